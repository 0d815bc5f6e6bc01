// A step whose loop is timed. That is one round of a reports::Timing.
#include "harness/base/describe.h"
#include "harness/device/load_probe.h"
#include "harness/device/stream_timer.h"
#include "harness/execute/step.h"

namespace opconform::harness {
namespace {

// A loop ends early once it has made this many calls and lasted this long.
constexpr int64_t kFewestTimedCalls = 4;
constexpr Seconds kLengthOfARound{0.002};

class Samples {
 public:
  void Add(Nanoseconds time) { times_.push_back(std::max<int64_t>(time.count(), 1)); }
  bool NextIsLast(int64_t most) const {
    const int64_t next = std::ssize(times_) + 1;
    return next >= most || (next >= kFewestTimedCalls && Activity::Clock::now() - start_ >= kLengthOfARound);
  }

  // The first quarter is the warm-up.
  reports::Times Round() const {
    const std::vector<uint64_t> warm(times_.begin() + std::ssize(times_) / 4, times_.end());
    return {.medians = {reports::Quantile(warm, 0.5)}, .fastest = {std::ranges::min(warm)}};
  }

 private:
  Activity::Clock::time_point start_ = Activity::Clock::now();
  std::vector<uint64_t> times_;
};

// Each element is read or written once, and in place both.
uint64_t BytesMoved(const Call& call) {
  int64_t bytes = 0;
  for (const auto& tensors : {InputsOf(call), OutputsOf(call)}) {
    for (const Tensor* tensor : tensors) bytes += Count(tensor->shape) * Info(tensor->dtype).Size();
  }
  return bytes;
}

// Of a copy that reads and writes that many bytes in all. Empty if the library makes none.
reports::Times TimeCopy(Device& device, StreamTimer& timer, uint64_t bytes_moved, int64_t most) {
  const int64_t bytes = std::max<int64_t>(static_cast<int64_t>(bytes_moved) / 2, 1);
  const DeviceMemory from(device, bytes);
  const DeviceMemory to(device, bytes);
  bool accepted = false;
  // Memory that was never written may all be one page of zeros.
  timer.Time([&] { accepted = timer.EnqueueCopy(from.At(0), to.At(0), bytes); });
  Samples samples;
  for (bool last = false; accepted && !last;) {
    last = samples.NextIsLast(most);
    samples.Add(timer.Time([&] { accepted = timer.EnqueueCopy(to.At(0), from.At(0), bytes); }));
  }
  return accepted ? samples.Round() : reports::Times();
}

reports::WorkCounts TakeCounts(Device& device) {
  opconformCounts counts{};
  device.Invoke(device.runtime().opconformTakeCounts, &counts);
  return {counts.vector_instructions, counts.vector_repeats, counts.copy_instructions, counts.copy_bursts};
}

}  // namespace

void Step::TimeLoop(int stream) {
  loop_ = std::make_unique<LoopRecord>();
  const bool is_model = static_cast<bool>(device_.runtime().opconformTakeCounts);
  reports::Timing timing{.op = call_.op->name(),
                         .dtype = Name(LeadingDType(call_)),
                         .layout = case_.timed_as,
                         .call = DescribeWithoutData(call_),
                         .elements = static_cast<uint64_t>(Size(call_)),
                         .bytes = BytesMoved(call_)};
  StreamTimer timer(device_, stream, judgement_.criteria().hardware);
  if (is_model) TakeCounts(device_);
  Samples plans;
  Samples launches;
  Samples loads;
  for (bool last = false; !last;) {
    last = is_model || launches.NextIsLast(call_.protocol.times);
    if (loop_->calls++ > 0) {
      handles_.emplace(device_, call_, memory_->buffers());
      // The last call is the one that is checked, so it must not find an earlier result.
      if (last || call_.in_place) memory_->RestoreOutputs();
    }
    const Nanoseconds load_before = ProbeLoad();
    Round& round = loop_->last = {CallPhase1({})};
    if (!MayLaunch(round.plan)) return;
    AllocateWorkspace();
    plans.Add(plan_time_);
    launches.Add(timer.Time([&] { round.launch = CallPhase2(stream); }));
    loads.Add(std::max(load_before, ProbeLoad()));
    if (round.launch->status != kStatusSuccess) return;
  }
  if (is_model) {
    timing.counts = TakeCounts(device_);
  } else {
    timing.plan = plans.Round();
    timing.launch = launches.Round();
    timing.load = loads.Round().fastest;
    timing.by_events = timer.uses_events();
    timing.copy = TimeCopy(device_, timer, timing.bytes, call_.protocol.times);
  }
  loop_->timing = std::move(timing);
}

// A call that is merely inaccurate has still done all its work.
void Step::KeepTiming() {
  if (loop_ && loop_->timing && std::ranges::all_of(judgement_.outcome().violations, &Violation::IsInaccuracy))
    judgement_.measurements().timings[case_.name] = *std::move(loop_->timing);
}

}  // namespace opconform::harness
