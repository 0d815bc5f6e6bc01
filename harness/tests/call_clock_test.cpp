#include "harness/run/call_clock.h"

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>
#include <vector>

#include "harness/run/machine.h"

namespace opconform::harness {
namespace {

using namespace std::chrono_literals;

class CallClockTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists("/proc/self/schedstat")) GTEST_SKIP() << "the kernel keeps no scheduler statistics";
    CPU_SET(sched_getcpu(), &one_processor_);
  }

  void TearDown() override {
    for (const pid_t child : children_) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
    }
  }

  pid_t Start(bool spins) {
    const pid_t child = fork();
    if (child < 0) std::abort();
    if (child > 0) return children_.emplace_back(child);
    alarm(60);
    sched_setaffinity(0, sizeof one_processor_, &one_processor_);
    for (;;) spins ? sched_getcpu() : pause();
  }

  // The share of a call's wall time that counts against it.
  double ShareCounted(CallClock& clock) {
    activity_.Enter("aclrtSynchronizeStream");
    for (int poll = 0; poll < 40; ++poll) {
      clock.Read();
      std::this_thread::sleep_for(25ms);
    }
    const auto wall = activity_.TimeInLibrary();
    return clock.Read() / wall;
  }

  Activity activity_;
  cpu_set_t one_processor_{};
  std::vector<pid_t> children_;
};

TEST_F(CallClockTest, ABlockedCallCountsInFull) {
  CallClock clock(Start(false), activity_);
  EXPECT_GT(ShareCounted(clock), 0.5);
}

TEST_F(CallClockTest, ThreadsThatWaitForEachOtherAreNotExcused) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    for (int i = 0; i < 64 * SchedulableCores(); ++i)
      std::thread([] {
        for (;;) sched_getcpu();
      }).detach();
    for (;;) pause();
  }
  CallClock clock(children_.emplace_back(child), activity_);
  EXPECT_GT(ShareCounted(clock), 0.2);
}

TEST_F(CallClockTest, WaitingForAProcessorDoesNotCountNorCarryOverToTheNextCall) {
  CallClock clock(Start(true), activity_);
  for (int rival = 0; rival < 7; ++rival) Start(true);
  EXPECT_LT(ShareCounted(clock), 0.5);
  activity_.Enter("aclrtFree");
  EXPECT_GE(clock.Read().count(), 0);
}

}  // namespace
}  // namespace opconform::harness
