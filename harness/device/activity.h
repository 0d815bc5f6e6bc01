#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace opconform::harness {

using Seconds = std::chrono::duration<double>;

// What a worker is doing, kept in memory that its parent shares. It names the call that crashed, and lets the time
// limit apply to the library alone and not to the judging.
class Activity {
 public:
  using Clock = std::chrono::steady_clock;

  // A loop that has gone on past its count, to see whether memory stops growing.
  struct LongerLoop {
    int step = 0;
    int calls = 0;
  };

  void BeginCase() { step_ = 0, longer_loop_ = LongerLoop(); }
  void BeginStep(int step) { step_ = step; }
  void BeginFurtherCall(int number) { longer_loop_ = LongerLoop{step_, number}; }
  // `thread` is 0, or 1 for the other thread. Each member has one writer, so none needs a locked instruction.
  void Enter(std::string_view function, int thread = 0) {
    Caller& caller = callers_.at(thread);
    caller.function[function.copy(caller.function.data(), caller.function.size() - 1)] = '\0';
    caller.entered.store(Now(), std::memory_order_release);
  }
  void Leave(int thread = 0) {
    std::atomic<Clock::rep>& entered = callers_.at(thread).entered;
    if (thread == 0) finished_.store(finished_ + (Now() - entered), std::memory_order_release);
    entered.store(0, std::memory_order_release);
  }

  int step() const { return step_; }
  // The last in the case, or else one of no calls.
  LongerLoop longer_loop() const { return longer_loop_; }
  bool InLibrary() const { return Oldest().entered != 0; }
  Seconds TimeInLibrary() const {
    const Clock::duration entered(Oldest().entered);
    return entered.count() == 0 ? entered : Clock::now().time_since_epoch() - entered;
  }
  // The other thread's are left out, since most of them overlap the first's.
  Seconds TimeOfFinishedCalls() const { return Clock::duration(finished_); }
  // The call in progress, or else the last one. A wild write may have removed the terminator.
  std::string Function() const {
    const Caller& caller = Oldest();
    const std::string_view text(caller.function.data(), caller.function.size());
    return std::string(text.substr(0, text.find('\0')));
  }

 private:
  struct Caller {
    std::atomic<Clock::rep> entered = 0;
    std::array<char, 64> function{};
  };

  static Clock::rep Now() { return Clock::now().time_since_epoch().count(); }

  // The thread that has been in the library for longest; the first, if neither is in it.
  const Caller& Oldest() const {
    const auto& [first, other] = callers_;
    return other.entered != 0 && (first.entered == 0 || other.entered < first.entered) ? other : first;
  }

  std::atomic<int> step_ = 0;
  std::atomic<LongerLoop> longer_loop_{LongerLoop{0, 0}};
  std::atomic<Clock::rep> finished_ = 0;
  std::array<Caller, 2> callers_;
};

}  // namespace opconform::harness
