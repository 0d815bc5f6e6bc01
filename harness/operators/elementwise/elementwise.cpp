#include "harness/operators/elementwise/elementwise.h"

#include <utility>

#include "harness/check/input_records.h"
#include "harness/check/values.h"
#include "harness/operators/elementwise/computation.h"
#include "harness/operators/elementwise/own_rules.h"

namespace opconform::harness {
namespace {

// Makes the reader give 1 for each byte but 0. True if that changes any.
bool MakePlainBools(const Tensor& tensor, ElementReader& reader) {
  if (tensor.dtype != DType::kBool) return false;
  const std::span<const std::byte> given = reader(0, Count(tensor.shape));
  if (std::ranges::all_of(given, [](std::byte bits) { return bits <= std::byte{1}; })) return false;
  Bytes plain(given.size());
  std::ranges::transform(given, plain.begin(), [](std::byte bits) { return std::min(bits, std::byte{1}); });
  reader = ReaderOf(std::move(plain), 1);
  return true;
}

// Nothing if every BOOL input holds only 0 and 1, as one does unless it views a shared buffer.
std::optional<CallResult> WithPlainBools(const CallResult& result) {
  if (!UsesSharedBuffer(result.call)) return std::nullopt;
  CallResult plain = result;
  bool changed = false;
  for (size_t i = 0; i < plain.inputs.size(); ++i) changed |= MakePlainBools(*result.call.Input(i), plain.inputs[i]);
  if (!changed) return std::nullopt;
  MakePlainBools(*result.call.Output(), plain.outputs[0]);
  return plain;
}

class ElementwiseChecker : public ResultChecker {
 public:
  explicit ElementwiseChecker(SharedDescription description) : description_(std::move(description)) {}

  void Check(const CallResult& result, Judgement& judgement) const override {
    const ElementwiseRules chosen = RulesFor(*description_, result.call, judgement.criteria().product);
    const Computation computation = ComputationOf(result.call, chosen);
    if (const std::optional<CallResult> plain = WithPlainBools(result))
      return CheckForDeviations(rules::kBoolBytes, *plain, computation, judgement);
    if (HasOpenLargeScalar(*description_, chosen, result.call, computation.dtype))
      return CheckForDeviations(rules::kLargeScalar, result, computation, judgement);
    CheckValues(result, computation, description_->opencl, judgement);
  }

  bool ReadsAnyBoolByte() const override { return true; }

  Bytes Reference(const Call& call, std::span<const ElementReader> inputs) const override {
    const Computation computation = ComputationOf(call, description_->rules);
    const std::vector<oracle::Function>& parts = computation.formula().parts;
    const DTypeInfo& to = Info(call.Output()->dtype);
    const int64_t count = Count(call.Output()->shape);
    const bool is_whole = to.kind == NumberKind::kInteger && Info(computation.dtype).kind == NumberKind::kInteger;
    InputRecords records(call, inputs);
    const auto elements = records.Next(count);
    Bytes output(count * to.Size());
    for (int64_t i = 0; i < count; ++i) {
      oracle::Argument argument{.attributes = computation.attributes[0]};
      records.Load(elements, i, argument.inputs);
      if (const auto wrapped = is_whole ? parts[0].LowBits(argument) : std::nullopt) {
        StorePart(to, output, i, *wrapped);
        continue;
      }
      for (int part = 0; part < std::ssize(parts); ++part) {
        const uint64_t bits =
            oracle::CorrectlyRounded(parts[part], argument, to.IsFloating() ? to.format : oracle::kDouble);
        StorePart(to, output, i * to.Parts() + part,
                  to.IsFloating() ? bits : PartBits(to, std::bit_cast<double>(bits)));
      }
    }
    return output;
  }

 private:
  // It refers to `chosen`.
  Computation ComputationOf(const Call& call, const ElementwiseRules& chosen) const {
    const DType dtype = ComputedDType(*description_, call).value();
    const bool has_domain = chosen.domain && chosen.domain->is_complex == (Info(dtype).Parts() == 2);
    return {.formulas = description_->FormulasIn(dtype),
            .dtype = dtype,
            .attributes = AttributeReadings(*description_, chosen, call, dtype),
            .domain = has_domain ? &chosen.domain->holds : nullptr};
  }

  // No page asks for these values. So a wrong one is a deviation under `rule`, and none counts towards the accuracy.
  void CheckForDeviations(const Rule& rule, const CallResult& result, const Computation& computation,
                          Judgement& judgement) const {
    std::vector<Violation>& violations = judgement.outcome().violations;
    const size_t earlier = violations.size();
    auto accuracy = std::exchange(judgement.measurements().accuracy, {});
    CheckValues(result, computation, description_->opencl, judgement);
    judgement.measurements().accuracy = std::move(accuracy);
    judgement.Exercise(rule);
    for (Violation& violation : std::span(violations).subspan(earlier)) {
      if (violation.severity != reports::Severity::kFailure) continue;
      violation.rule = rule.id;
      violation.cause_unknown = false;
      violation.severity = reports::Severity::kDeviation;
    }
  }

  SharedDescription description_;
};

}  // namespace

std::shared_ptr<const Operator> MakeElementwise(ElementwiseDescription description) {
  const auto shared = std::make_shared<const ElementwiseDescription>(std::move(description));
  return std::make_shared<Operator>(shared->signature, MakeElementwiseContract(shared), MakeElementwiseCases(shared),
                                    std::make_shared<ElementwiseChecker>(shared));
}

}  // namespace opconform::harness
