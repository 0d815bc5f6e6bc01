#include "harness/operators/kernel/defined.h"

#include <fmt/core.h>
#include "harness/check/bounded_reference.h"
#include "harness/check/result_checker.h"
#include "harness/generate/special_values.h"
#include "harness/generate/suite.h"
#include "harness/model/excuse.h"
#include "harness/model/review.h"
#include "harness/model/rules.h"
#include "harness/operators/kernel/guesses.h"
#include "harness/operators/kernel/name_match.h"
#include "harness/operators/python/python.h"
#include "reports/merge.h"

namespace opconform::harness {
namespace {

using enum Parameter::Kind;

// A list's member goes with the same one of the first list. Any other output has the shape to which the inputs
// broadcast.
Shape PlainShape(const Call& call, size_t position) {
  const Parameter& parameter = ParameterAt(call, position);
  if (parameter.IsRead()) return call.TensorAt(position)->shape;
  Shape shape;
  for (const size_t input : call.prototype().inputs()) {
    const Tensor* tensor = call.TensorAt(input);
    if (tensor == nullptr) continue;
    if (parameter.member && ParameterAt(call, input).member == parameter.member) return tensor->shape;
    shape = BroadcastShape(shape, tensor->shape).value_or(shape);
  }
  return shape;
}

// Of the inputs, or of each member across the lists.
bool HaveOneShape(const Call& call) {
  std::map<std::optional<size_t>, Shape> shapes;
  for (const size_t position : call.prototype().inputs()) {
    const Shape& shape = call.TensorAt(position)->shape;
    if (shapes.try_emplace(ParameterAt(call, position).member, shape).first->second != shape) return false;
  }
  return true;
}

// With its own seeds, in data that is quick to make.
Call Reseeded(Call call, const Operator& op, uint64_t variant) {
  call.op = &op;
  for (const size_t position : call.prototype().inputs()) {
    Tensor& input = *call.TensorAt(position);
    const auto* values = std::get_if<Uniform>(&input.data);
    if (values != nullptr)
      input.data = Repeating(Uniform{values->low, values->high, SplitMix(variant, position)}, Info(input.dtype));
  }
  return call;
}

class DefinedOperator : public Contract, public CaseSource, public ResultChecker {
 public:
  explicit DefinedOperator(KernelDefinition definition)
      : definition_(std::move(definition)),
        match_(definition_.computes ? NameMatch::Of(definition_, *definition_.computes) : std::nullopt) {
    for (const CallPattern& pattern : definition_.patterns) {
      if (!pattern.is_given) guesses_.push_back(&pattern);
    }
  }

  RuleList OwnRules() const override { return {}; }
  RuleList ResultRules() const override {
    if (!definition_.signature.reference.empty()) return BoundedRules();
    return match_ ? match_->described().contract().ResultRules() : RuleList();
  }
  bool MayDecline() const override { return true; }

  // The description sweeps only the dtypes that it lists.
  bool DefinesValues(const Call& call) const override {
    if (!definition_.signature.reference.empty()) return !definition_.has_own_reference;
    const std::optional<Call> described = Described(call);
    return described && HasJudgedValues(*described, Product::kAtlasA2) &&
           Contains(described->op->contract().InputDTypes(Product::kAtlasA2), LeadingDType(call));
  }

  void Review(const Call& call, Product /*product*/, RuleList& found) const override {
    if (!HasNullArgument(call) && definition_.RowFor(call) == nullptr) found.push_back(&rules::kInputDType);
  }

  std::vector<DType> InputDTypes(Product /*product*/) const override {
    std::vector<DType> dtypes;
    for (const DTypeInfo& type : NamedDTypes()) {
      if (FindRow(type.dtype) != nullptr) dtypes.push_back(type.dtype);
    }
    return dtypes;
  }

  // The library corrects the shape, if it infers any.
  Tensor DefaultOutput(const Call& call, size_t number) const override {
    const size_t position = call.prototype().outputs()[number];
    const auto fits_inputs = [&](const DTypeRow& row) {
      return std::ranges::all_of(call.prototype().inputs(), [&](size_t input) {
        return call.TensorAt(input) == nullptr || call.TensorAt(input)->dtype == row[ColumnOf(call, input)];
      });
    };
    const auto row = std::ranges::find_if(definition_.rows, fits_inputs);
    const DType dtype = row != definition_.rows.end() ? (*row)[ColumnOf(call, position)] : LeadingDType(call);
    for (const CallPattern* pattern : guesses_) {
      if (const auto lengths = pattern->LengthsOf(call))
        return {dtype, pattern->With(*lengths).TensorAt(position)->shape};
    }
    return {dtype, PlainShape(call, position)};
  }

  // Only an element-wise call, or one from the folder's tests, is sure to be one that the operator was meant to get.
  bool IsGuess(const Call& call) const override {
    const auto is_it = [&](const CallPattern& pattern) { return pattern.is_given && AreAlike(pattern.example, call); };
    if (HasNullArgument(call) || std::ranges::any_of(definition_.patterns, is_it)) return false;
    const Prototype& prototype = call.prototype();
    const auto is_member = [&](size_t position) { return ParameterAt(call, position).member.has_value(); };
    const bool has_only_lists = std::ranges::all_of(prototype.tensors(), is_member);
    const bool broadcasts = definition_.signature.broadcasts;
    const bool relates_shapes = definition_.reads_shape && !broadcasts && !has_only_lists;
    if (!has_only_lists && std::ranges::any_of(prototype.tensors(), is_member)) return true;
    if (relates_shapes && (prototype.inputs().size() > 1 || (!definition_.infers_shapes && !match_))) return true;
    if (!broadcasts && !HaveOneShape(call)) return true;
    for (size_t position = 0; position < call.arguments.size(); ++position) {
      const Parameter& parameter = ParameterAt(call, position);
      const Argument& argument = call.arguments[position];
      if (parameter.IsTensor()) {
        const Tensor* tensor = call.TensorAt(position);
        if (tensor == nullptr || tensor->shape != PlainShape(call, position)) return true;
        if (MayBeIndex(call, position) && prototype.inputs().size() > 1) return true;
      } else if (parameter.kind == kIntArray || parameter.dtype == DType::kInt64) {
        if ((relates_shapes && argument != Argument()) || argument != definition_.DefaultOf(parameter)) return true;
      }
    }
    return false;
  }

  Call Sample(const Operator& op, DType dtype, const Shape& shape, uint64_t variant) const override {
    std::vector<std::pair<const CallPattern*, std::vector<size_t>>> choices;
    for (const CallPattern* pattern : guesses_) {
      std::vector<size_t> rows = pattern->rows;
      std::erase_if(rows, [&](size_t row) { return definition_.rows[row][0] != dtype; });
      if (!rows.empty()) choices.emplace_back(pattern, std::move(rows));
    }
    if (!choices.empty()) {
      const auto& [pattern, rows] = choices[variant % choices.size()];
      return Instance(op, *pattern, rows[variant / choices.size() % rows.size()], shape, variant);
    }
    const DTypeRow* row = FindRow(dtype);
    return PlainCall(op, row != nullptr ? *row : DTypeRow(definition_.rows[0].size(), dtype), shape, variant);
  }

  void AddCases(Suite& suite) const override {
    for (const CallPattern& pattern : definition_.patterns) {
      if (pattern.is_given)
        suite.Add("the folder's own", Call{.op = &suite.op(), .arguments = pattern.example.arguments});
    }
    if (match_) AddCasesOfTheDescription(suite);
    if (guesses_.empty() || !IsGuess(PlainCall(suite.op(), definition_.rows[0], {3, 5}, 0))) AddPlainCases(suite);
    for (const CallPattern* pattern : guesses_) {
      for (size_t i = 0; i < kShapesOfEachRow.size(); ++i)
        suite.Add("each pattern",
                  Instance(suite.op(), *pattern, pattern->rows[i % pattern->rows.size()], kShapesOfEachRow[i], i));
    }
    for (size_t row = 0; row < definition_.rows.size(); ++row) {
      std::vector<const CallPattern*> patterns = guesses_;
      std::erase_if(patterns, [&](const CallPattern* pattern) { return !Contains(pattern->rows, row); });
      if (patterns.empty()) continue;
      suite.Add("each row", Reseeded(InRow(patterns[0]->example, definition_.rows[row]), suite.op(), row));
      for (size_t i = 0; i < kShapesOfEachRow.size(); i += 2) {
        Call call = Instance(suite.op(), *patterns[(row + i / 2) % patterns.size()], row, kShapesOfEachRow[i], 0);
        suite.Add("each row", i == 2 ? WithSpecialInputs(std::move(call), suite) : std::move(call));
      }
    }
  }

  std::vector<CallEdit> ShapeEdits(const Call& call) const override {
    std::vector<CallEdit> edits;
    for (const CallPattern* pattern : guesses_) {
      const std::optional<Shape> lengths = pattern->LengthsOf(call);
      if (lengths && edits.empty()) edits = pattern->ShorterAxes(*lengths);
    }
    // The usual edits would break the relations.
    if (!guesses_.empty() || !HaveOneShape(call)) edits.emplace_back([](Call& /*call*/) {});
    return definition_.signature.broadcasts && guesses_.empty() ? std::vector<CallEdit>() : edits;
  }

  std::vector<Call> PlainerAttributes(const Call& call) const override {
    Call plain = call;
    for (const size_t position : call.prototype().attributes()) {
      const Parameter& parameter = call.prototype().parameters()[position];
      if (guesses_.empty() && definition_.defaults.contains(parameter.name))
        plain.arguments[position] = definition_.DefaultOf(parameter);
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
  inline static const std::vector<Shape> kShapesOfEachRow = {{1},          {7},    {3, 5},    {4, 4},  {2, 3, 5},
                                                             {2, 3, 4, 5}, {1001}, {67, 131}, {70'001}};

  // The first that starts so.
  const DTypeRow* FindRow(DType dtype) const {
    const auto found = std::ranges::find(definition_.rows, dtype, [](const DTypeRow& row) { return row[0]; });
    return found == definition_.rows.end() ? nullptr : &*found;
  }

  static Call WithSpecialInputs(Call call, Suite& suite) {
    for (Tensor* input : InputsOf(call)) {
      if (Info(input->dtype).IsFloating()) input->data = WithSpecials(*input, suite.NextSeed());
    }
    return call;
  }

  // The other families reach only the first row of each dtype.
  void AddPlainCases(Suite& suite) const {
    for (const DTypeRow& row : definition_.rows) {
      for (const Shape& shape : kShapesOfEachRow) {
        for (uint64_t variant = 0; variant < kListGuesses; ++variant) {
          const Call call = PlainCall(suite.op(), row, shape, variant);
          if (variant < 2 || IsGuess(call)) suite.Add("each row", variant == 1 ? WithSpecialInputs(call, suite) : call);
        }
      }
      for (size_t input = 0; definition_.signature.broadcasts && input < suite.op().prototype().inputs().size();
           ++input) {
        for (const Shape& smaller : {Shape{1}, {131}, {67, 1}}) {
          Call call = PlainCall(suite.op(), row, {67, 131}, 0);
          call.Input(input)->shape = smaller;
          suite.Add("broadcast", call);
        }
      }
    }
  }

  Call Instance(const Operator& op, const CallPattern& pattern, size_t row, const Shape& shape,
                uint64_t variant) const {
    return Reseeded(InRow(pattern.With(pattern.LengthsFor(shape, variant)), definition_.rows[row]), op, variant);
  }

  std::optional<Call> Described(const Call& call) const { return match_ ? match_->ToDescribed(call) : std::nullopt; }

  void AddCasesOfTheDescription(Suite& suite) const {
    Suite theirs = suite.For(match_->described());
    theirs.op().cases().AddCases(theirs);
    const Call usual = PlainCall(suite.op(), definition_.rows[0], {1}, 0);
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
    if (parameter.dtype == DType::kString) return IntArray();
    if (parameter.kind == kIntArray) return GuessList(shape, variant);
    return Scalar::Of(parameter.dtype, parameter.dtype == DType::kInt64 ? static_cast<double>(variant % 3) : 1.5);
  }

  // All its tensors have the shape.
  Call PlainCall(const Operator& op, const DTypeRow& row, const Shape& shape, uint64_t variant) const {
    Call call = NullCall(op);
    for (const size_t position : op.prototype().attributes())
      call.arguments[position] = AttributeFor(op.prototype().parameters()[position], shape, variant);
    for (const size_t position : op.prototype().tensors()) {
      const DType dtype = row[ColumnOf(call, position)];
      const bool is_read = ParameterAt(call, position).IsRead();
      call.arguments[position] = Tensor{.dtype = dtype, .shape = shape, .data = is_read ? UsualData(dtype, 0) : Data()};
    }
    return Reseeded(std::move(call), op, variant);
  }

  KernelDefinition definition_;
  std::optional<NameMatch> match_;
  std::vector<const CallPattern*> guesses_;
};

}  // namespace

const DTypeRow* KernelDefinition::RowFor(const Call& call) const {
  const auto found = std::ranges::find(rows, 0, [&](const DTypeRow& row) { return CountMisfits(call, row); });
  return found == rows.end() ? nullptr : &*found;
}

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
  // Of a guess, only the sizes that were tried are known to be accepted.
  for (const CallPattern& pattern : definition.patterns) {
    if (pattern.is_given) continue;
    signature.least_size = std::max(signature.least_size, Size(pattern.example));
    signature.greatest_size = std::min(signature.greatest_size, Size(pattern.example));
  }
  const auto parts = std::make_shared<DefinedOperator>(std::move(definition));
  return std::make_shared<Operator>(signature, parts, parts,
                                    signature.reference.empty() ? parts : MakePythonChecker({kLimits}));
}

}  // namespace opconform::harness
