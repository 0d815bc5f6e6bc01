// The calls of an operator that only its source folder defines: by its patterns, or else with one shape throughout.
#include "harness/base/text.h"
#include "harness/generate/special_values.h"
#include "harness/generate/suite.h"
#include "harness/operators/kernel/defined.h"
#include "harness/operators/kernel/guesses.h"
#include "harness/operators/kernel/name_match.h"

namespace opconform::harness {
namespace {

// With its own seeds, in data that is quick to make. Indices keep the seed with which they were tried.
Call Reseeded(Call call, const Operator& op, uint64_t variant) {
  call.op = &op;
  for (const size_t position : call.prototype().inputs()) {
    Tensor& input = *call.TensorAt(position);
    const auto* values = std::get_if<Uniform>(&input.data);
    if (values != nullptr && !MayBeIndex(call, position))
      input.data = Repeating(Uniform{values->low, values->high, SplitMix(variant, position)}, Info(input.dtype));
  }
  return call;
}

class DefinedCases : public CaseSource {
 public:
  explicit DefinedCases(KernelDefinition definition)
      : definition_(std::move(definition)),
        match_(definition_.computes ? NameMatch::Of(definition_, *definition_.computes) : std::nullopt) {
    for (const CallPattern& pattern : definition_.patterns) {
      if (!pattern.is_given) guesses_.push_back(&pattern);
    }
  }

  Call Sample(const Operator& op, DType dtype, const Shape& shape, uint64_t variant) const override {
    std::vector<std::pair<const CallPattern*, std::vector<size_t>>> choices;
    for (const CallPattern* pattern : guesses_) {
      std::vector<size_t> tuples = pattern->tuples;
      std::erase_if(tuples, [&](size_t tuple) { return definition_.tuples[tuple][0] != dtype; });
      if (!tuples.empty()) choices.emplace_back(pattern, std::move(tuples));
    }
    if (!choices.empty()) {
      const auto& [pattern, tuples] = choices[variant % choices.size()];
      return Instance(op, *pattern, tuples[variant / choices.size() % tuples.size()], shape, variant);
    }
    const DTypeTuple* tuple = definition_.FirstTupleOf(dtype);
    return PlainCall(op, tuple != nullptr ? *tuple : DTypeTuple(definition_.tuples[0].size(), dtype), shape, variant);
  }

  void AddCases(Suite& suite) const override {
    for (const CallPattern& pattern : definition_.patterns) {
      if (pattern.is_given)
        suite.Add("the folder's own", Call{.op = &suite.op(), .arguments = pattern.example.arguments});
    }
    if (match_) AddCasesOfTheDescription(suite);
    if (guesses_.empty() || !suite.op().contract().IsGuess(PlainCall(suite.op(), definition_.tuples[0], {3, 5}, 0)))
      AddPlainCases(suite);
    for (const CallPattern* pattern : guesses_) {
      for (size_t i = 0; i < kShapesOfEachTuple.size(); ++i)
        suite.Add("each pattern", Instance(suite.op(), *pattern, pattern->tuples[i % pattern->tuples.size()],
                                           kShapesOfEachTuple[i], i));
    }
    for (size_t tuple = 0; tuple < definition_.tuples.size(); ++tuple) {
      std::vector<const CallPattern*> patterns = guesses_;
      std::erase_if(patterns, [&](const CallPattern* pattern) { return !Contains(pattern->tuples, tuple); });
      if (patterns.empty()) continue;
      // It is the one call that is known to be accepted.
      const Call example = Reseeded(InTuple(patterns[0]->example, definition_.tuples[tuple]), suite.op(), tuple);
      suite.Add("each row", {example, example});
      for (size_t i = 0; i < kShapesOfEachTuple.size(); i += 2) {
        Call call = Instance(suite.op(), *patterns[(tuple + i / 2) % patterns.size()], tuple, kShapesOfEachTuple[i], 0);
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

 private:
  inline static const std::vector<Shape> kShapesOfEachTuple = {{1},          {7},    {3, 5},    {4, 4},  {2, 3, 5},
                                                               {2, 3, 4, 5}, {1001}, {67, 131}, {70'001}};

  static Call WithSpecialInputs(Call call, Suite& suite) {
    for (Tensor* input : InputsOf(call)) {
      if (Info(input->dtype).IsFloating()) input->data = WithSpecials(*input, suite.NextSeed());
    }
    return call;
  }

  // The other families reach only the first tuple of each dtype.
  void AddPlainCases(Suite& suite) const {
    for (const DTypeTuple& tuple : definition_.tuples) {
      for (const Shape& shape : kShapesOfEachTuple) {
        for (uint64_t variant = 0; variant < kListGuesses; ++variant) {
          const Call call = PlainCall(suite.op(), tuple, shape, variant);
          if (suite.op().contract().IsGuess(call) ? guesses_.empty() : variant < 2)
            suite.Add("each row", variant == 1 ? WithSpecialInputs(call, suite) : call);
        }
      }
      for (size_t input = 0; definition_.signature.broadcasts && input < suite.op().prototype().inputs().size();
           ++input) {
        for (const Shape& smaller : {Shape{1}, {131}, {67, 1}}) {
          Call call = PlainCall(suite.op(), tuple, {67, 131}, 0);
          call.Input(input)->shape = smaller;
          suite.Add("broadcast", call);
        }
      }
    }
  }

  Call Instance(const Operator& op, const CallPattern& pattern, size_t tuple, const Shape& shape,
                uint64_t variant) const {
    return Reseeded(InTuple(pattern.With(pattern.LengthsFor(shape, variant)), definition_.tuples[tuple]), op, variant);
  }

  void AddCasesOfTheDescription(Suite& suite) const {
    Suite theirs = suite.For(match_->described());
    theirs.op().cases().AddCases(theirs);
    const Call usual = PlainCall(suite.op(), definition_.tuples[0], {1}, 0);
    for (const Case& test_case : theirs.TakeCases()) {
      std::vector<Call> steps;
      for (const Call& call : test_case.steps) {
        std::optional<Call> own = match_->ToOwn(call, usual);
        if (own && (definition_.signature.broadcasts || HaveOneShape(*own))) steps.push_back(*std::move(own));
      }
      if (!steps.empty()) suite.Add(std::string(Suite::TopicOf(test_case)), std::move(steps));
    }
  }

  Argument AttributeFor(const Parameter& parameter, const Shape& shape, uint64_t variant) const {
    Argument usual = definition_.DefaultOf(parameter);
    if (parameter.dtype == DType::kBool)
      return Scalar{DType::kBool, (variant + (usual == Argument(Scalar{DType::kBool, 1}) ? 1 : 0)) % 2};
    if (usual != Argument() || (parameter.is_optional && parameter.kind == Parameter::Kind::kIntArray)) return usual;
    if (parameter.dtype == DType::kString) return IntArray();
    if (parameter.kind == Parameter::Kind::kIntArray) return GuessList(shape, variant);
    return Scalar::Of(parameter.dtype, parameter.dtype == DType::kInt64 ? static_cast<double>(variant % 3) : 1.5);
  }

  // All its tensors have the shape.
  Call PlainCall(const Operator& op, const DTypeTuple& tuple, const Shape& shape, uint64_t variant) const {
    Call call = NullCall(op);
    for (const size_t position : op.prototype().attributes())
      call.arguments[position] = AttributeFor(op.prototype().parameters()[position], shape, variant);
    for (const size_t position : op.prototype().tensors()) {
      const DType dtype = tuple[ColumnOf(call, position)];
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

std::shared_ptr<const CaseSource> MakeDefinedCases(const KernelDefinition& definition) {
  return std::make_shared<DefinedCases>(definition);
}

}  // namespace opconform::harness
