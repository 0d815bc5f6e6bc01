#include "harness/operators/kernel/defined.h"

#include <fmt/core.h>
#include "harness/check/bounded_reference.h"
#include "harness/check/result_checker.h"
#include "harness/generate/special_values.h"
#include "harness/generate/suite.h"
#include "harness/model/excuse.h"
#include "harness/model/review.h"
#include "harness/model/rules.h"
#include "harness/operators/kernel/name_match.h"
#include "harness/operators/python/python.h"
#include "reports/merge.h"

namespace opconform::harness {
namespace {

using enum Parameter::Kind;

constexpr uint64_t kListGuesses = 6;

// What such a list often is: an axis, a padding, a number for each axis or two, or a shape. The numbers stay small,
// so that a wrong guess cannot ask for too much memory.
IntArray GuessList(Shape shape, uint64_t variant) {
  for (int64_t& extent : shape) extent = std::min<int64_t>(extent, 5);
  const std::array<IntArray, kListGuesses> guesses = {
      IntArray{0}, {1, 1}, {-1}, IntArray(shape.size(), 1), IntArray(2 * shape.size(), 1), shape};
  return guesses[variant % kListGuesses];
}

class DefinedOperator : public Contract, public CaseSource, public ResultChecker {
 public:
  explicit DefinedOperator(KernelDefinition definition)
      : definition_(std::move(definition)),
        match_(definition_.computes ? NameMatch::Of(definition_, *definition_.computes) : std::nullopt) {}

  RuleList OwnRules() const override { return {}; }
  RuleList ResultRules() const override {
    if (!definition_.signature.reference.empty()) return BoundedRules();
    return match_ ? match_->described().contract().ResultRules() : RuleList();
  }
  bool MayDecline() const override { return true; }

  // The description sweeps only the dtypes that it lists.
  bool DefinesValues(const Call& call) const override {
    if (!definition_.signature.reference.empty()) return true;
    const std::optional<Call> described = Described(call);
    return described && HasJudgedValues(*described, Product::kAtlasA2) &&
           Contains(described->op->contract().InputDTypes(Product::kAtlasA2), LeadingDType(call));
  }

  void Review(const Call& call, Product /*product*/, RuleList& found) const override {
    if (!HasNullArgument(call) && !Contains(definition_.rows, RowOf(call))) found.push_back(&rules::kInputDType);
    for (const size_t position : call.prototype().attributes()) {
      // The one optional kind stands for a string, which is only ever left null.
      if (call.prototype().parameters()[position].is_optional && call.arguments[position] != Argument())
        found.push_back(&rules::kAttributeRange);
    }
  }

  std::vector<DType> InputDTypes(Product /*product*/) const override {
    std::vector<DType> dtypes;
    for (const DTypeInfo& type : NamedDTypes()) {
      if (FindRow({type.dtype}) != nullptr) dtypes.push_back(type.dtype);
    }
    return dtypes;
  }

  // The library corrects the shape.
  Tensor DefaultOutput(const Call& call, size_t number) const override {
    DTypeRow given;
    Shape shape;
    for (const Tensor* input : InputsOf(call)) {
      given.push_back(input->dtype);
      shape = BroadcastShape(shape, input->shape).value_or(shape);
    }
    const Prototype::Positions& tensors = call.prototype().tensors();
    const DTypeRow* row = FindRow(given);
    const auto place = std::ranges::find(tensors, call.prototype().outputs()[number]) - tensors.begin();
    return {row != nullptr ? (*row)[place] : given[0], shape};
  }

  // Only an element-wise call is sure to be one that the operator was meant to get.
  bool IsGuess(const Call& call) const override {
    const bool relates_shapes = definition_.reads_shape && !definition_.signature.broadcasts;
    if (relates_shapes && call.prototype().inputs().size() > 1) return true;
    for (const size_t position : call.prototype().attributes()) {
      const Parameter& parameter = call.prototype().parameters()[position];
      const bool takes_any = parameter.kind != kIntArray && parameter.dtype != DType::kInt64;
      if (!takes_any && (relates_shapes || call.arguments[position] != definition_.DefaultOf(parameter))) return true;
    }
    return std::ranges::any_of(OutputsOf(call),
                               [&](const Tensor* output) { return output->shape != DefaultOutput(call, 0).shape; });
  }

  Call Sample(const Operator& op, DType dtype, const Shape& shape, uint64_t variant) const override {
    const DTypeRow* row = FindRow({dtype});
    return SampleIn(op, row != nullptr ? *row : DTypeRow(definition_.rows[0].size(), dtype), shape, variant);
  }

  // The other families reach only the first row of each dtype.
  void AddCases(Suite& suite) const override {
    if (match_) AddCasesOfTheDescription(suite);
    for (const DTypeRow& row : definition_.rows) {
      for (const Shape& shape : {Shape{1}, {7}, {3, 5}, {4, 4}, {2, 3, 5}, {2, 3, 4, 5}, {1001}, {67, 131}, {70'001}}) {
        for (uint64_t variant = 0; variant < kListGuesses; ++variant) {
          Call call = SampleIn(suite.op(), row, shape, variant);
          for (Tensor* input : InputsOf(call)) {
            if (variant == 1 && Info(input->dtype).IsFloating()) input->data = WithSpecials(*input, suite.NextSeed());
          }
          if (variant < 2 || IsGuess(call)) suite.Add("each row", call);
        }
      }
      for (size_t input = 0; definition_.signature.broadcasts && input < suite.op().prototype().inputs().size();
           ++input) {
        for (const Shape& smaller : {Shape{1}, {131}, {67, 1}}) {
          Call call = SampleIn(suite.op(), row, {67, 131}, 0);
          call.Input(input)->shape = smaller;
          suite.Add("broadcast", call);
        }
      }
    }
  }

  std::vector<Call> PlainerAttributes(const Call& call) const override {
    Call plain = call;
    for (const size_t position : call.prototype().attributes()) {
      const Parameter& parameter = call.prototype().parameters()[position];
      if (definition_.defaults.contains(parameter.name)) plain.arguments[position] = definition_.DefaultOf(parameter);
    }
    return {plain};
  }

  void Check(const CallResult& result, Judgement& judgement) const override {
    if (!match_) return;
    std::optional<Call> described = Described(result.call);
    if (described && HasJudgedValues(*described, Product::kAtlasA2)) return CheckAs(*described, result, judgement);
    if (described) described->Output()->shape = described->op->contract().DefaultOutput(*described, 0).shape;
    if (!described || !HasJudgedValues(*described, Product::kAtlasA2))
      return judgement.ExcuseValues(Excuse::kNoFormula, Count(result.call.Output()->shape));
    judgement.Omit(fmt::format("the operator infers another shape than {} has, which was matched by name; if it "
                               "computes something else, add --no-match",
                               described->op->name()),
                   ResultRules());
  }

  Bytes RoundedResult(const Call& call, std::span<const ElementReader> inputs, size_t output) const override {
    const std::optional<Call> described = Described(call);
    if (!described || !HasJudgedValues(*described, Product::kAtlasA2)) return {};
    return described->op->checker().RoundedResult(*described, inputs, output);
  }

 private:
  // The first that starts so.
  const DTypeRow* FindRow(const DTypeRow& start) const {
    const auto found = std::ranges::find_if(definition_.rows, [&](const DTypeRow& row) {
      return std::ranges::equal(start, std::span(row).first(start.size()));
    });
    return found == definition_.rows.end() ? nullptr : &*found;
  }

  std::optional<Call> Described(const Call& call) const { return match_ ? match_->ToDescribed(call) : std::nullopt; }

  void AddCasesOfTheDescription(Suite& suite) const {
    Suite theirs = suite.For(match_->described());
    theirs.op().cases().AddCases(theirs);
    const Call usual = SampleIn(suite.op(), definition_.rows[0], {1}, 0);
    for (const Case& test_case : theirs.TakeCases()) {
      std::vector<Call> steps;
      for (const Call& call : test_case.steps) {
        if (std::optional<Call> own = match_->ToOwn(call, usual)) steps.push_back(*std::move(own));
      }
      if (!steps.empty()) suite.Add(std::string(Suite::TopicOf(test_case)), std::move(steps));
    }
  }

  // The figures and the findings go under the folder's name.
  void CheckAs(const Call& described, const CallResult& result, Judgement& judgement) const {
    const size_t before = judgement.outcome().violations.size();
    described.op->checker().Check({described, result.inputs, result.outputs}, judgement);
    for (Violation& violation : std::span(judgement.outcome().violations).subspan(before))
      violation.expected += fmt::format("; the formula is that of {}, matched by name", described.op->name());
    reports::Measurements renamed;
    const auto rename = [&](auto& from, auto& to) {
      const auto& name = described.op->name();
      for (auto row = from.lower_bound({name}); row != from.end() && row->first.op == name; row = from.erase(row))
        to[{result.call.op->name(), row->first.dtype}] = std::move(row->second);
    };
    rename(judgement.measurements().accuracy, renamed.accuracy);
    rename(judgement.measurements().distributions, renamed.distributions);
    Merge(judgement.measurements(), renamed);
  }

  Argument AttributeFor(const Parameter& parameter, const Shape& shape, uint64_t variant) const {
    if (parameter.dtype == DType::kBool) return Scalar{DType::kBool, variant % 2};
    if (Argument usual = definition_.DefaultOf(parameter); usual != Argument() || parameter.is_optional) return usual;
    if (parameter.kind == kIntArray) return GuessList(shape, variant);
    return Scalar::Of(parameter.dtype, parameter.dtype == DType::kInt64 ? static_cast<double>(variant % 3) : 1.5);
  }

  // Integers are small and positive, since they may be indices or divisors.
  Call SampleIn(const Operator& op, const DTypeRow& row, const Shape& shape, uint64_t variant) const {
    Call call = NullCall(op);
    for (size_t position = 0, place = 0; position < call.arguments.size(); ++position) {
      const Parameter& parameter = call.prototype().parameters()[position];
      if (!parameter.IsTensor()) {
        call.arguments[position] = AttributeFor(parameter, shape, variant);
        continue;
      }
      const DTypeInfo& type = Info(row[place++]);
      const bool is_bool = type.kind == NumberKind::kBool;
      const Uniform values{type.IsFloating() ? -4.0 : is_bool ? 0 : 1, is_bool ? 1.0 : 4, SplitMix(variant, position)};
      call.arguments[position] =
          Tensor{.dtype = type.dtype, .shape = shape, .data = parameter.IsRead() ? Repeating(values, type) : Literal()};
    }
    return call;
  }

  KernelDefinition definition_;
  std::optional<NameMatch> match_;
};

}  // namespace

Argument KernelDefinition::DefaultOf(const Parameter& parameter) const {
  const auto found = defaults.find(parameter.name);
  if (found == defaults.end()) return {};
  if (parameter.kind == kIntArray) return IntArray(found->second.begin(), found->second.end());
  return Scalar::Of(parameter.dtype, found->second.empty() ? 0 : found->second[0]);
}

std::shared_ptr<const Operator> MakeDefined(KernelDefinition definition) {
  // A golden file states no limit. These allow for the few steps of an element-wise kernel.
  constexpr OpenClLimits kLimits{.wide = 16, .narrow = 4, .complex = 16};
  Signature signature = definition.signature;
  if (!signature.reference.empty()) signature.reference_bytes = kPythonBytes;
  const auto parts = std::make_shared<DefinedOperator>(std::move(definition));
  return std::make_shared<Operator>(signature, parts, parts,
                                    signature.reference.empty() ? parts : MakePythonChecker({kLimits}));
}

}  // namespace opconform::harness
