#include "harness/judge/execute.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <list>
#include <ranges>

#include "harness/cases/describe.h"
#include "harness/cases/view.h"
#include "harness/judge/script_run.h"
#include "harness/judge/step.h"
#include "harness/operators/rules.h"

namespace opconform::harness {
namespace {

// A step is compared with as many of the latest results as fit these bounds.
constexpr size_t kKeptSteps = 16;
constexpr int64_t kKeptElements = int64_t{1} << 23;

bool AskTheSame(const Call& a, const Call& b) {
  if (a.op != b.op || a.self != b.self || a.attributes != b.attributes) return false;
  if (a.in_place == b.in_place) return a.out == b.out;
  // A library may round otherwise in another layout.
  const Tensor& x = *a.Result();
  const Tensor& y = *b.Result();
  return x.dtype == y.dtype && x.offset == y.offset && StridesOf(x) == StridesOf(y);
}

// NaN's payload is nobody's promise.
std::optional<int64_t> FirstDifference(const DTypeInfo& type, const Bytes& a, const Bytes& b) {
  if (a == b) return std::nullopt;
  for (int64_t part = 0; part < std::ssize(a) / type.part_size; ++part) {
    const uint64_t x = LoadPart(type, a, part);
    const uint64_t y = LoadPart(type, b, part);
    if (x != y && !(std::isnan(PartValue(type, x)) && std::isnan(PartValue(type, y)))) return part / type.Parts();
  }
  return std::nullopt;
}

void JudgeRepeat(const KeptResult& latest, const KeptResult& earlier, Judgement& judgement) {
  const Rule& rule = latest.call.in_place == earlier.call.in_place ? rules::kDeterminism : rules::kInPlace;
  judgement.Exercise(rule);
  const DTypeInfo& type = Info(latest.call.Result()->dtype);
  const auto index = FirstDifference(type, latest.output, earlier.output);
  if (!index) return;
  judgement.Violate(rule, symptoms::kDiffers,
                    fmt::format("{} = {}, as in step {}", DescribeResultElement(latest.call, *index),
                                DescribeElement(type, earlier.output, *index), earlier.step + 1),
                    fmt::format("{} in step {}", DescribeElement(type, latest.output, *index), latest.step + 1),
                    {"Differences", {earlier.step}});
}

class Execution {
 public:
  Execution(Device& device, const Case& test_case, Judgement& judgement)
      : device_(device), case_(test_case), judgement_(judgement) {}

  void Run() {
    for (const int index : UnscriptedSteps(case_)) {
      const Order order = case_.steps[index].protocol.order;
      Step& step = in_flight_.emplace_back(device_, case_, index, judgement_);
      step.Plan(case_.steps[index].protocol.RepeatsExecutor());
      if (order != Order::kInterleaved) step.Launch();
      if (order == Order::kAlone) FinishAll();
    }
    FinishAll();
  }

 private:
  void FinishAll() {
    for (Step& step : std::views::reverse(in_flight_)) step.Launch();
    for (Step& step : in_flight_) {
      const size_t violations = judgement_.outcome().violations.size();
      auto result = step.Finish(case_.steps.size() > 1 ? kKeptElements : -1);
      // A result that is wrong in itself would only be reported again for differing from a right one.
      const bool sound = judgement_.outcome().violations.size() == violations;
      if (result && sound) Compare(*std::move(result));
    }
    in_flight_.clear();
  }

  void Compare(KeptResult latest) {
    const auto same =
        std::ranges::find_if(kept_, [&](const KeptResult& kept) { return AskTheSame(kept.call, latest.call); });
    if (same != kept_.end()) return JudgeRepeat(latest, *same, judgement_);
    OperatorNamed(latest.call.op).JudgeAgainst(latest, kept_, judgement_);

    kept_elements_ += Size(latest.call);
    kept_.push_back(std::move(latest));
    while (kept_.size() > kKeptSteps || kept_elements_ > kKeptElements) {
      kept_elements_ -= Size(kept_.front().call);
      kept_.erase(kept_.begin());
    }
  }

  Device& device_;
  const Case& case_;
  Judgement& judgement_;
  std::list<Step> in_flight_;
  std::vector<KeptResult> kept_;
  int64_t kept_elements_ = 0;
};

}  // namespace

Outcome Execute(Device& device, const Case& test_case, const Criteria& criteria) {
  Judgement judgement(criteria);
  Execution execution(device, test_case, judgement);
  ScriptRun script(device, test_case, judgement);
  try {
    execution.Run();
    script.Run();
  } catch (const OutOfDeviceMemory& error) {
    judgement.Omit(fmt::format("the device is out of memory, or will not give any ({})", error.what()), true);
    judgement.outcome().out_of_memory = true;
    device.Drain();
  } catch (const DeviceError& error) {
    judgement.Violate(rules::kValidCall, symptoms::kDeviceError, "every runtime call succeeds", error.what(), {})
        .cause_unknown = true;
    judgement.outcome().device_lost = true;
  }
  return std::move(judgement.outcome());
}

int64_t Footprint(const Case& test_case) {
  const bool scripted = !test_case.script.empty();
  int64_t peak = 0;
  int64_t in_flight = 0;
  for (const Call& call : test_case.steps) {
    const bool doubled = call.protocol.reuse == Reuse::kRebind || call.protocol.fill == Fill::kInStream;
    const int copies = scripted ? 4 : doubled ? 2 : 1;
    for (const Tensor* tensor : TensorsOf(call)) in_flight += copies * GuardedTensor::Footprint(*tensor);
    peak = std::max(peak, in_flight);
    if (call.protocol.order == Order::kAlone && !scripted) in_flight = 0;
  }
  return peak;
}

}  // namespace opconform::harness
