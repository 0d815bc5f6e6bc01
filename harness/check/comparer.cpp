#include "harness/check/comparer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/base/describe.h"
#include "harness/base/rules.h"

namespace opconform::harness {
namespace {

// A result is compared with as many of the latest as fit these bounds.
constexpr size_t kKeptSteps = 16;
constexpr int64_t kKeptElements = int64_t{1} << 23;

// A library may round otherwise in another layout.
bool HaveOneLayout(const Tensor* a, const Tensor* b) {
  return a->dtype == b->dtype && a->offset == b->offset && StridesOf(*a) == StridesOf(*b) && a->shape == b->shape;
}

bool AskTheSame(const KeptResult& first, const KeptResult& second) {
  const Call& a = *first.call;
  const Call& b = *second.call;
  if (a.op != b.op || !AreSame(first.inputs, second.inputs)) return false;
  if (a.in_place == b.in_place) return a.arguments == b.arguments;
  return InPlace(a).arguments == InPlace(b).arguments && std::ranges::equal(OutputsOf(a), OutputsOf(b), HaveOneLayout);
}

// No page says which payload a NaN has.
std::optional<int64_t> FirstDifference(const DTypeInfo& type, const Bytes& a, const Bytes& b) {
  for (int64_t part = 0; part < std::ssize(a) / type.part_size; ++part) {
    const uint64_t x = LoadPart(type, a, part);
    const uint64_t y = LoadPart(type, b, part);
    if (x != y && !(std::isnan(PartValue(type, x)) && std::isnan(PartValue(type, y)))) return part / type.Parts();
  }
  return std::nullopt;
}

void CheckSame(const KeptResult& latest, const KeptResult& earlier, Judgement& judgement) {
  const bool other_mode = latest.call->protocol.float_mode != earlier.call->protocol.float_mode;
  const bool other_form = latest.call->in_place != earlier.call->in_place;
  const Rule& rule = other_mode ? rules::kAnyFloatMode : other_form ? rules::kInPlace : rules::kDeterminism;
  if (other_mode && !judgement.outcome().violations.empty()) return;
  judgement.Exercise(rule);
  if (AreSame(latest.outputs, earlier.outputs)) return;
  for (size_t output = 0; output < latest.outputs.size(); ++output) {
    const DTypeInfo& type = Info(latest.call->Output(output)->dtype);
    const auto index = FirstDifference(type, latest.outputs[output], earlier.outputs[output]);
    if (!index) continue;
    Violation& violation = judgement.Violate(
        rule, symptoms::kDiffers,
        fmt::format("{} = {}, as in {}", DescribeResultElement(*latest.call, *index, output),
                    DescribeElement(type, earlier.outputs[output], *index),
                    earlier.step == latest.step ? "its first run" : fmt::format("step {}", earlier.step + 1)),
        fmt::format("{} in step {}", DescribeElement(type, latest.outputs[output], *index), latest.step + 1),
        {"Differences", {earlier.step}});
    // Both results have met the standard, and no page asks for more.
    if (other_mode) violation.severity = reports::Severity::kWarning;
    return;
  }
}

}  // namespace

void ResultComparer::Add(int step, const CallResult& result, Judgement& judgement) {
  const Call& call = result.call;
  if (Size(call) > kKeptElements) return;
  KeptResult latest{step, &call, ReadAll(result.inputs, InputsOf(call)), ReadAll(result.outputs, OutputsOf(call))};
  const auto same = std::ranges::find_if(kept_, [&](const KeptResult& kept) { return AskTheSame(kept, latest); });
  if (same != kept_.end()) return CheckSame(latest, *same, judgement);
  call.op->checker().CheckAgainst(latest, kept_, judgement);

  kept_elements_ += Size(call);
  kept_.push_back(std::move(latest));
  while (kept_.size() > kKeptSteps || kept_elements_ > kKeptElements) {
    kept_elements_ -= Size(*kept_.front().call);
    kept_.erase(kept_.begin());
  }
}

}  // namespace opconform::harness
