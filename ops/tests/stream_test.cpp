// Streams, events, contexts and threads. These also run under ThreadSanitizer, which cannot see into oneTBB, so every
// tensor is too small to be shared among cores.
#include <atomic>
#include <chrono>
#include <thread>

#include "ops/tests/support.h"

namespace opconform::ops::test {
namespace {

class Streams : public OnDevice {
 protected:
  Streams() {
    for (aclrtStream* stream : {&first_, &second_}) EXPECT_EQ(aclrtCreateStream(stream), ACL_SUCCESS);
    for (aclrtEvent* event : {&start_, &end_}) EXPECT_EQ(aclrtCreateEvent(event), ACL_SUCCESS);
  }
  ~Streams() override {
    for (aclrtStream stream : {first_, second_}) EXPECT_EQ(aclrtDestroyStream(stream), ACL_SUCCESS);
    for (aclrtEvent event : {start_, end_}) EXPECT_EQ(aclrtDestroyEvent(event), ACL_SUCCESS);
  }

  // Queues tens of milliseconds of work, in microseconds.
  void KeepBusy(aclrtStream stream) {
    for (int i = 0; i < 8; ++i) Log2().Launch(Tensor(slow_in_), Tensor(slow_out_), stream);
  }

  void TakeLog2(aclrtStream stream) { Log2().Launch(Tensor(value_), Tensor(value_), stream); }

  std::vector<float> value_ = {65536};  // then 16, 4, 2, 1 and 0
  std::vector<std::complex<double>> slow_in_ = std::vector(60'000, std::complex(0.6, 0.8));
  std::vector<std::complex<double>> slow_out_ = slow_in_;
  aclrtStream first_ = nullptr;
  aclrtStream second_ = nullptr;
  aclrtEvent start_ = nullptr;
  aclrtEvent end_ = nullptr;
};

TEST_F(Streams, WorkRunsInOrderBetweenCopies) {
  void* device = nullptr;
  void* pinned = nullptr;
  ASSERT_EQ(aclrtMalloc(&device, 4, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
  ASSERT_EQ(aclrtMallocHost(&pinned, 4), ACL_SUCCESS);
  const Tensor tensor(device, 1, ACL_FLOAT, {{1}});
  EXPECT_EQ(aclrtMemsetAsync(device, 4, 0, 4, first_), ACL_SUCCESS);
  Erfc().Launch(tensor, tensor, first_);
  EXPECT_EQ(aclrtMemcpyAsync(pinned, 4, device, 4, ACL_MEMCPY_DEVICE_TO_HOST, first_), ACL_SUCCESS);
  Log2().Launch(tensor, tensor, first_);
  // A copy to pageable memory returns only when it is done.
  EXPECT_EQ(aclrtMemcpyAsync(value_.data(), 4, device, 4, ACL_MEMCPY_DEVICE_TO_HOST, first_), ACL_SUCCESS);
  EXPECT_EQ(value_[0], 0);
  EXPECT_EQ(*static_cast<float*>(pinned), 1);

  Log2().Launch(tensor, tensor, first_);  // still queued when its memory is freed
  EXPECT_EQ(aclrtFree(device), ACL_SUCCESS);
  EXPECT_EQ(aclrtFreeHost(pinned), ACL_SUCCESS);
}

TEST_F(Streams, ALaunchReturnsBeforeItsWorkIsDone) {
  // This thread may be descheduled for as long as the work takes, but not every time.
  aclError status = ACL_SUCCESS;
  for (int attempt = 0; attempt < 50 && status == ACL_SUCCESS; ++attempt) {
    KeepBusy(first_);
    status = aclrtSynchronizeStreamWithTimeout(first_, 0);
  }
  EXPECT_EQ(status, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(first_, 600'000), ACL_SUCCESS);
}

TEST_F(Streams, SmallWorkFinishesThoughNobodyRunsIt) {
  for (const float expected : {16.0F, 4.0F}) {
    TakeLog2(first_);
    EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(first_, 600'000), ACL_SUCCESS);
    EXPECT_EQ(value_[0], expected);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));  // the stream's thread falls asleep
  }
}

TEST_F(Streams, AnEventOrdersTwoStreams) {
  KeepBusy(first_);
  TakeLog2(first_);
  EXPECT_EQ(aclrtRecordEvent(start_, first_), ACL_SUCCESS);
  EXPECT_EQ(aclrtStreamWaitEvent(second_, start_), ACL_SUCCESS);
  TakeLog2(second_);
  EXPECT_EQ(aclrtRecordEvent(start_, second_), ACL_SUCCESS);
  EXPECT_EQ(aclrtStreamWaitEvent(first_, start_), ACL_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeStream(first_), ACL_SUCCESS);
  EXPECT_EQ(value_[0], 4);
}

TEST_F(Streams, EventsTimeTheWorkBetweenThem) {
  float ms = 0;
  EXPECT_EQ(aclrtEventElapsedTime(&ms, start_, end_), ACL_ERROR_RT_PARAM_INVALID);
  EXPECT_EQ(aclrtRecordEvent(start_, first_), ACL_SUCCESS);
  KeepBusy(first_);
  TakeLog2(first_);
  EXPECT_EQ(aclrtRecordEvent(end_, first_), ACL_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeEvent(end_), ACL_SUCCESS);
  EXPECT_EQ(value_[0], 16);
  EXPECT_EQ(aclrtEventElapsedTime(&ms, start_, end_), ACL_SUCCESS);
  EXPECT_GT(ms, 0);
}

TEST_F(Streams, DestroyingOneFinishesItsWork) {
  aclrtStream stream = nullptr;
  ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
  TakeLog2(stream);
  EXPECT_EQ(aclrtDestroyStream(stream), ACL_SUCCESS);
  EXPECT_EQ(value_[0], 16);
  EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_CONTEXT);
  EXPECT_EQ(aclrtDestroyStream(stream), ACL_ERROR_RT_STREAM_CONTEXT);

  aclOpExecutor* const executor = Log2().Prepare(Tensor(value_), Tensor(value_));
  EXPECT_EQ(aclnnLog2(nullptr, 0, executor, stream), ACLNN_ERR_RUNTIME_ERROR);
}

TEST_F(Streams, ANewOneInheritsNothingFromADestroyedOne) {
  aclrtStream stale = first_;
  KeepBusy(stale);
  EXPECT_EQ(aclrtRecordEvent(start_, stale), ACL_SUCCESS);
  EXPECT_EQ(aclrtDestroyStream(stale), ACL_SUCCESS);
  ASSERT_EQ(aclrtCreateStream(&first_), ACL_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeEvent(start_), ACL_SUCCESS);
  TakeLog2(first_);
  EXPECT_EQ(aclrtSynchronizeStream(stale), ACL_ERROR_RT_STREAM_CONTEXT);
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(first_, 600'000), ACL_SUCCESS);
  EXPECT_EQ(value_[0], 16);
}

TEST_F(Streams, AThreadWhoseContextIsDestroyedUsesThePrimaryOnesStream) {
  aclrtContext other = nullptr;
  ASSERT_EQ(aclrtCreateContext(&other, 0), ACL_SUCCESS);
  TakeLog2(nullptr);
  EXPECT_EQ(aclrtDestroyContext(other), ACL_SUCCESS);
  TakeLog2(nullptr);
  EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS);
  EXPECT_EQ(value_[0], 4);
}

TEST_F(Streams, EachContextHasADefaultStream) {
  aclrtContext primary = nullptr;
  aclrtContext other = nullptr;
  aclrtContext current = nullptr;
  ASSERT_EQ(aclrtGetCurrentContext(&primary), ACL_SUCCESS);
  ASSERT_EQ(aclrtCreateContext(&other, 0), ACL_SUCCESS);
  EXPECT_EQ(aclrtGetCurrentContext(&current), ACL_SUCCESS);
  EXPECT_EQ(current, other);
  TakeLog2(nullptr);
  EXPECT_EQ(aclrtSetCurrentContext(primary), ACL_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeDevice(), ACL_SUCCESS);
  EXPECT_EQ(value_[0], 16);
  EXPECT_EQ(aclrtDestroyContext(other), ACL_SUCCESS);
  EXPECT_EQ(aclrtSetCurrentContext(other), ACL_ERROR_RT_CONTEXT_NULL);
  EXPECT_EQ(aclrtDestroyContext(primary), ACL_ERROR_RT_PARAM_INVALID);
}

void OnThreads(const std::function<void(int)>& body) {
  std::array<std::jthread, 4> threads;
  for (int i = 0; i < std::ssize(threads); ++i) threads[i] = std::jthread(body, i);
}

TEST_F(Streams, ThreadsShareStreamsEventsAndMemory) {
  OnThreads([&](int thread) {
    EXPECT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
    for (int round = 0; round < 200; ++round) {
      aclrtStream stream = std::array<aclrtStream, 3>{first_, second_, nullptr}[(thread + round) % 3];
      void* block = nullptr;
      ASSERT_EQ(aclrtMalloc(&block, 4, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
      std::vector<float> in = {std::ldexp(1.0F, thread + round % 100)};
      EXPECT_EQ(aclrtStreamWaitEvent(stream, start_), ACL_SUCCESS);
      Log2().Launch(Tensor(in), {block, 1, ACL_FLOAT, {{1}}}, stream);
      EXPECT_EQ(aclrtRecordEvent(start_, stream), ACL_SUCCESS);
      EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
      EXPECT_EQ(*static_cast<float*>(block), thread + round % 100);
      EXPECT_EQ(aclrtFree(block), ACL_SUCCESS);
    }
    EXPECT_EQ(aclrtResetDevice(0), ACL_SUCCESS);
  });
}

TEST_F(Streams, OnlyOneThreadSpendsAnExecutorAndOnlyTheOthersHearOfIt) {
  aclOpExecutor* const executor = Log2().Prepare(Tensor(value_), Tensor(value_));
  std::atomic<int> launches = 0;
  OnThreads([&](int /*thread*/) {
    const bool launched = aclnnLog2(nullptr, 0, executor, first_) == ACLNN_SUCCESS;
    EXPECT_EQ(RecentError().empty(), launched);
    launches += launched ? 1 : 0;
  });
  EXPECT_EQ(aclrtSynchronizeStream(first_), ACL_SUCCESS);
  EXPECT_EQ(launches, 1);
  EXPECT_EQ(value_[0], 16);
}

}  // namespace
}  // namespace opconform::ops::test
