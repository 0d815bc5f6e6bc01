#include "harness/device/run_at_once.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <system_error>

#include "harness/base/data.h"

namespace opconform::harness {
namespace {

// In nanoseconds. A thread runs for once to twice the first, and pauses for longer than that.
constexpr int64_t kShortestRun = 12'000;
constexpr timespec kPause{.tv_nsec = 25'000};

// From the far end of the real-time signals, which libraries seldom use.
int Signal() { return SIGRTMAX - 3; }

// While it lives, a timer stops this thread at arbitrary instructions, up to `times` times, for long enough that
// another thread gets through whole calls. So a race shows on one core or a busy machine as well as on many idle ones.
class Preemption {
 public:
  explicit Preemption(int64_t times);
  Preemption(const Preemption&) = delete;
  ~Preemption();

 private:
  static void Pause(int signal);
  void Arm();

  timer_t timer_{};
  int64_t left_;
  int timer_slack_;
};

thread_local std::atomic<Preemption*> active = nullptr;

Preemption::Preemption(int64_t times) : left_(times), timer_slack_(prctl(PR_GET_TIMERSLACK)) {
  struct sigaction action{};
  action.sa_handler = Pause;
  action.sa_flags = SA_RESTART;
  sigevent event{.sigev_signo = Signal(), .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = gettid();
  if (sigaction(Signal(), &action, nullptr) != 0 || timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a timer");
  prctl(PR_SET_TIMERSLACK, 1);
  active = this;
  Arm();
}

Preemption::~Preemption() {
  active = nullptr;
  timer_delete(timer_);
  prctl(PR_SET_TIMERSLACK, timer_slack_);
}

void Preemption::Arm() {
  if (left_-- <= 0) return;
  const itimerspec once{
      .it_value = {.tv_nsec = kShortestRun + static_cast<int64_t>(SplitMix(0, left_) % kShortestRun)}};
  timer_settime(timer_, 0, &once, nullptr);
}

void Preemption::Pause(int /*signal*/) {
  Preemption* preemption = active;
  if (preemption == nullptr) return;
  const int saved_errno = errno;
  nanosleep(&kPause, nullptr);
  preemption->Arm();
  errno = saved_errno;
}

}  // namespace

// It spins, since waking from a sleep would take longer than a call does.
void Partner::Meet() const {
  if (own_ == nullptr || *own_ >= kLeft) return;
  for (const int reached = ++*own_; *other_ < reached;) std::this_thread::yield();
}

void Partner::Leave(bool failed) const {
  if (own_ != nullptr) *own_ = failed ? kFailed : kLeft;
}

void RunAtOnce(Device& device, const std::array<Work, 2>& work, int64_t preemptions) {
  std::array<std::atomic<int>, 2> meetings{};
  const auto run = [&](size_t own) {
    const Partner partner(meetings.at(own), meetings.at(1 - own));
    try {
      partner.Meet();
      const Preemption preemption(preemptions);
      work.at(own)(partner);
    } catch (...) {
      partner.Leave(true);
      throw;
    }
    partner.Leave();
  };
  std::future<void> other = device.OnOtherThread(Device::Role::kCaller, [&] { run(1); });
  std::future<void> own = std::async(std::launch::deferred, run, 0);
  own.wait();
  other.get();
  own.get();
}

}  // namespace opconform::harness
