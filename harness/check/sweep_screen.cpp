#include "harness/check/sweep_screen.h"

#include <algorithm>
#include <cmath>

#include "harness/base/operator.h"
#include "harness/base/tensor.h"
#include "oracle/work_budget.h"

namespace opconform::harness {
namespace {

// Shorter runs of consecutive inputs are not worth recording.
constexpr uint64_t kLeastSwept = 1 << 16;

// Null unless the one input's elements are those of a range, in order.
const BitRange* RangeOf(const Call& call) {
  const Tensor& input = *call.Input();
  const bool is_plain = call.prototype().inputs().size() == 1 && IsDense(input) && !input.buffer;
  return is_plain ? std::get_if<BitRange>(&input.data) : nullptr;
}

// Whether the run of inputs, which the screen has found to be in one binade, is surely inside the domain.
bool IsInDomain(const Computation& computation, std::span<const std::byte> run) {
  const double first = LoadValue(Info(DType::kFloat), run, 0).real();
  const double last = LoadValue(Info(DType::kFloat), run, oracle::kScreenRun - 1).real();
  // An estimate's ends are excluded.
  const double radius = std::isnan(first) ? 0 : std::abs(last - first) / 2 * (1 + 0x1p-20);
  const oracle::Estimate<double> inside =
      computation.domain->InDouble({{oracle::Number{(first + last) / 2}}, computation.attributes[0], radius});
  return inside.anchor == 1 && inside.margin == 0;
}

}  // namespace

SweepScreen::SweepScreen(const Call& call, const Computation& computation, double tightest)
    : computation_(computation), tightest_(tightest) {
  const BitRange* range = RangeOf(call);
  if (range != nullptr && call.Input()->dtype == DType::kFloat && call.Output()->dtype == DType::kFloat &&
      !call.vendor_inputs)
    step_ = static_cast<uint32_t>(range->step);
}

// All the runs are screened before any is judged. Where the error grows with the input, each is the worst so far, but
// only the last needs a closer look.
int64_t SweepScreen::Screen(std::span<const std::byte> input, std::span<const std::byte> output) {
  if (!step_) return 0;
  const std::span results(reinterpret_cast<const float*>(output.data()), output.size() / sizeof(float));
  const auto first = static_cast<uint32_t>(LoadPart(Info(DType::kFloat), input, 0));
  screenings_.resize(results.size() / oracle::kScreenRun);
  oracle::WorkBudget::Grant(std::ssize(screenings_) * oracle::WorkBudget::kStepsPerElement);
  oracle::Screen({computation_.formula().parts[0], computation_.attributes[0], first, *step_}, results, screenings_);
  for (size_t run = 0; run < screenings_.size() && computation_.domain; ++run) {
    if (screenings_[run] && !IsInDomain(computation_, input.subspan(run * oracle::kScreenRun * sizeof(float))))
      screenings_[run].reset();
  }

  const bool is_measured_plainly = !computation_.formula().may_cancel && !computation_.formulas.error_scale &&
                                   computation_.formulas.alternatives.empty();
  for (const std::optional<oracle::Screening>& screening : screenings_) {
    // A larger error may yet be explained by a flush, and any by cancellation or another formula.
    if (screening && screening->worst + screening->margin < tightest_ && is_measured_plainly)
      worst_at_least_ = std::max(worst_at_least_, screening->worst - screening->margin);
  }
  return std::ssize(screenings_);
}

const oracle::Screening* SweepScreen::Passed(int64_t run, double worst_so_far) const {
  const std::optional<oracle::Screening>& screening = screenings_[run];
  const double bound = std::min(tightest_, std::max(worst_so_far, worst_at_least_));
  return screening && screening->worst + screening->margin < bound ? &*screening : nullptr;
}

// Attributes and further tensors multiply the inputs past counting.
void NoteWhatWasSwept(const Call& call, reports::Accuracy& accuracy) {
  const DTypeInfo& type = Info(call.Input()->dtype);
  if (type.Size() > 4 || type.Parts() > 1 ||
      call.prototype().inputs().size() + call.prototype().attributes().size() > 1)
    return;
  accuracy.domain = type.kind == NumberKind::kBool ? 2 : uint64_t{1} << (8 * type.Size());
  const BitRange* range = RangeOf(call);
  const auto count = static_cast<uint64_t>(Count(call.Input()->shape));
  if (range != nullptr && range->step == 1 && range->first % count == 0 &&
      count >= std::min(kLeastSwept, accuracy.domain))
    accuracy.swept[range->first] = range->first + count;
}

}  // namespace opconform::harness
