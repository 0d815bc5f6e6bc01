#include "harness/run/call_clock.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <utility>

#include "harness/run/machine.h"

namespace opconform::harness {
namespace {

// Nearly every call is over by then, and costs no look at /proc.
constexpr std::chrono::milliseconds kLongCall{50};

}  // namespace

Seconds CallClock::Read() {
  const Seconds earlier = std::exchange(elapsed_, activity_.TimeInLibrary());
  if (elapsed_ < std::max<Seconds>(earlier, kLongCall)) {
    excused_ = running_ = sampled_ = {};
    times_.clear();
    return elapsed_;
  }
  if (elapsed_ - sampled_ >= kLongCall / 2) {
    sampled_ = elapsed_;
    TimesByThread before = std::exchange(times_, ReadTimes());
    if (before.empty()) before = times_;
    Seconds longest{};
    for (const auto& [thread, times] : times_) {
      longest = std::max(longest, times.waiting - before[thread].waiting);
      running_ += times.running - before[thread].running;
    }
    excused_ += longest;
  }
  return std::max(elapsed_ - excused_, running_ / SchedulableCores());
}

// Empty where the kernel keeps no scheduler statistics, which leaves the wall clock.
CallClock::TimesByThread CallClock::ReadTimes() const {
  namespace fs = std::filesystem;
  TimesByThread times;
  std::error_code gone;
  for (fs::directory_iterator thread("/proc/" + std::to_string(worker_) + "/task", gone);
       thread != fs::directory_iterator(); thread.increment(gone)) {
    int64_t running = 0;
    int64_t waiting = 0;
    if (std::ifstream(thread->path() / "schedstat") >> running >> waiting)
      times[thread->path().filename()] = {std::chrono::nanoseconds(running), std::chrono::nanoseconds(waiting)};
  }
  return times;
}

}  // namespace opconform::harness
