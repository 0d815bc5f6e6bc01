// What the library refuses and how it says so; handles, executors and memory.
#include <sys/wait.h>
#include <unistd.h>

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "ops/tests/support.h"

namespace opconform::ops::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int64_t kHuge = int64_t{1} << 62;

#define EXPECT_ERROR(call, status, message)         \
  do {                                              \
    EXPECT_EQ(call, status);                        \
    EXPECT_THAT(RecentError(), HasSubstr(message)); \
  } while (false)

class Api : public OnDevice {
 protected:
  Tensor In(const Layout& layout, aclDataType dtype = ACL_FLOAT) { return {in_.data(), 64, dtype, layout}; }
  Tensor Out(const Layout& layout, aclDataType dtype = ACL_FLOAT) { return {out_.data(), 64, dtype, layout}; }

  // The status of phase 1. A refusal must leave both results alone.
  static aclnnStatus Try(const Op& op, const Tensor& in, const Tensor& out) {
    uint64_t size = 77;
    aclOpExecutor* executor = nullptr;
    const aclnnStatus status = op.prepare(in.get(), out.get(), &size, &executor);
    if (status == ACLNN_SUCCESS) return aclDestroyAclOpExecutor(executor);
    EXPECT_EQ(size, 77);
    EXPECT_EQ(executor, nullptr);
    return status;
  }

  static void ExpectInvalid(const Op& op, const Tensor& in, const Tensor& out, const std::string& message) {
    EXPECT_ERROR(Try(op, in, out), ACLNN_ERR_PARAM_INVALID, message);
  }

  std::vector<float> in_ = std::vector<float>(256, 8);
  std::vector<float> out_ = std::vector<float>(256, -1);
  uint64_t size_ = 0;
  aclOpExecutor* executor_ = nullptr;
};

TEST_F(Api, NullPointersOutrankOtherFaults) {
  for (const Op& op : {Celu(0.0F), Log2(), Erfc(), Pad({9, 9}), Normal(-1, 0, 0)}) {
    EXPECT_ERROR(Try(op, {}, Out({{2}}, ACL_STRING)), ACLNN_ERR_PARAM_NULLPTR, "is a null pointer");
    EXPECT_ERROR(Try(op, In({{2}}, ACL_STRING), {}), ACLNN_ERR_PARAM_NULLPTR, "out is a null pointer");
    EXPECT_ERROR(op.prepare(nullptr, nullptr, nullptr, &executor_), ACLNN_ERR_PARAM_NULLPTR, "workspaceSize");
    EXPECT_ERROR(op.prepare(nullptr, nullptr, &size_, nullptr), ACLNN_ERR_PARAM_NULLPTR, "executor");
    EXPECT_ERROR(op.launch(nullptr, 0, nullptr, nullptr), ACLNN_ERR_PARAM_NULLPTR, "executor");
  }
  EXPECT_ERROR(aclnnInplaceCeluGetWorkspaceSize(In({{2}}).get(), nullptr, &size_, &executor_), ACLNN_ERR_PARAM_NULLPTR,
               "alpha");
  EXPECT_ERROR(aclnnInplaceErfcGetWorkspaceSize(nullptr, &size_, &executor_), ACLNN_ERR_PARAM_NULLPTR, "selfRef");
}

TEST_F(Api, AMessageNamesTheCallAndIsReadOnce) {
  Try(Celu(1.0F), In({{2}}, ACL_DOUBLE), Out({{2}}));
  EXPECT_EQ(RecentError(), "aclnnCeluGetWorkspaceSize: self has dtype DOUBLE; it must be one of FLOAT, FLOAT16, BF16");
  EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
}

TEST_F(Api, RefusesWhatThePagesName) {
  const Dims rank9(9, 1);
  ExpectInvalid(Erfc(), In({{2}}, ACL_INT32), Out({{2}}), "self has dtype INT32");
  ExpectInvalid(Erfc(), In({{2}}), Out({{2}}, ACL_COMPLEX64), "out has dtype COMPLEX64");
  ExpectInvalid(Log2(), In({{2}}, static_cast<aclDataType>(999)), Out({{2}}), "self has dtype 999");
  ExpectInvalid(Log2(), In({{2}}, ACL_COMPLEX64), Out({{2}}), "must be complex");
  ExpectInvalid(Log2(), In({.shape = {2}, .format = ACL_FORMAT_NHWC}), Out({{2}}), "self has format 1");
  ExpectInvalid(Log2(), In({{2, 3}}), Out({{3, 2}}), "out has shape [3, 2]");
  ExpectInvalid(Log2(), In({rank9}), Out({rank9}), "has rank 9");
  ExpectInvalid(Normal(1, 0, 0), In({{4, 3}}), Out({{1, 3}}), "does not broadcast");
  ExpectInvalid(Normal(1, 0, 0), In({{1, 3}}), Out({{3}}), "does not broadcast");
  ExpectInvalid(Normal(-1, 0, 0), In({{3}}), Out({{3}}), "std is -1");
  ExpectInvalid(Normal(NAN, 0, 0), In({{3}}), Out({{3}}), "std is nan");
  EXPECT_ERROR(aclnnInplaceLog2GetWorkspaceSize(In({{2}}, ACL_INT32).get(), &size_, &executor_),
               ACLNN_ERR_PARAM_INVALID, "selfRef has dtype INT32");
}

TEST_F(Api, AlphaIsRoundedToFloatFromAnyRealDType) {
  for (const Op& op : {Celu(0.0F), Celu(1e-60), Celu(NAN), Celu(Bool{0}), Celu(Float16{0x8000})}) {
    ExpectInvalid(op, In({{2}}), Out({{2}}), "alpha is");
  }
  ExpectInvalid(Celu(std::complex<float>(1)), In({{2}}), Out({{2}}), "alpha has dtype COMPLEX64");
  for (const Op& op :
       {Celu(-3.0), Celu(int8_t{-3}), Celu(int64_t{-3}), Celu(Float16{0xC200}), Celu(Bfloat16{0xC040})}) {
    EXPECT_FLOAT_EQ(op.Map<float>(std::vector<float>{-3})[0], -5.1548455F);
  }
}

TEST_F(Api, RefusesBadPadding) {
  ExpectInvalid(Pad({3, 0}), In({{2, 3}}), Out({{2, 6}}), "padding is [3, 0]");
  ExpectInvalid(Pad({0, -1}), In({{2, 3}}), Out({{2, 2}}), "padding is [0, -1]");
  ExpectInvalid(Pad({1}), In({{2, 3}}), Out({{2, 4}}), "padding has 1 values");
  ExpectInvalid(Pad({1, 1}), In({{3}}), Out({{5}}), "self has rank 1");
  ExpectInvalid(Pad({1, 1}), In({{2, 3}}), Out({{3, 5}}), "[2, 5]");
  ExpectInvalid(Pad({1, 1}), In({{2, 3}}), Out({{2, 5}}, ACL_INT32), "out has dtype INT32");
  ExpectInvalid(Pad({1, 1}), In({{2, 0, 3}}), Out({{2, 0, 5}}), "only the first extent may be 0");
  ExpectInvalid(Pad({kHuge - 1, 1}), In({{0, kHuge}}), Out({{0, 1}}), "overflows");
}

TEST_F(Api, RefusesUnsafeViews) {
  ExpectInvalid(Log2(), In({{65}}), Out({{64}}), "outside its storage of 64 elements");
  ExpectInvalid(Log2(), In({{2}, {1}, 63}), Out({{2}}), "offset 63");
  ExpectInvalid(Log2(), In({{2}, {-1}}), Out({{2}}), "outside its storage");
  ExpectInvalid(Log2(), In({{5}, {kHuge}}), Out({{5}}), "outside its storage");
  ExpectInvalid(Log2(), In({{kHuge, 4}, {0, 0}}), Out({{2}}), "size overflows");
  ExpectInvalid(Log2(), In({{-2}}), Out({{2}}), "negative");
  ExpectInvalid(Log2(), In({{2}}), Out({{2}, {0}}), "overlaps itself");
  ExpectInvalid(Log2(), In({{4}}), In({{4}, {1}, 3}), "overlaps self");
  ExpectInvalid(Log2(), In({{4}}, ACL_FLOAT16), In({{4}}), "overlaps self");
  ExpectInvalid(Log2(), {reinterpret_cast<char*>(in_.data()) + 1, 2, ACL_FLOAT, {{2}}}, Out({{2}}), "aligned to 4");
}

TEST_F(Api, OverlapIsDecidedExactly) {
  std::mt19937 random(1);
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    const Dims shape = {1 + below(3), 1 + below(3), 1 + below(3)};
    const auto pick = [&] { return Layout{shape, {below(11) - 3, below(11) - 3, below(11) - 3}, 18 + below(4)}; };
    const Layout from = pick();
    const Layout to = pick();
    const Dims read = Positions(from);
    const Dims written = Positions(to);
    const std::set distinct(written.begin(), written.end());
    const bool meet = std::ranges::any_of(read, [&](int64_t position) { return distinct.contains(position); });
    const bool safe = distinct.size() == written.size() && (read == written || !meet);
    ASSERT_EQ(Try(Log2(), In(from), In(to)) == ACLNN_SUCCESS, safe) << "round " << round << ": " << RecentError();
    accepted += safe ? 1 : 0;
  }
  EXPECT_GT(accepted, 300);
}

TEST_F(Api, LargeInterleavedViewsAreAccepted) {
  constexpr int64_t kSide = 1 << 20;
  const auto view = [&](int64_t step, int64_t offset) {
    return Tensor(in_.data(), 2 * kSide * kSide, ACL_FLOAT, {{kSide, kSide}, {2 * kSide, step}, offset});
  };
  EXPECT_EQ(Try(Log2(), view(2, 0), view(2, 1)), ACLNN_SUCCESS);
  EXPECT_EQ(Try(Log2(), view(1, 0), view(1, kSide)), ACLNN_SUCCESS);
}

TEST_F(Api, EmptyTensorsNeedNoMemory) {
  const auto empty = [](const Dims& shape) { return Tensor(nullptr, 0, ACL_FLOAT, {shape}); };
  for (const Op& op : {Celu(1.0F), Log2(), Erfc(), Normal(1, 0, 0)}) op.Run(empty({3, 0}), empty({3, 0}));
  Pad({1, 2}).Run(empty({0, 3, 10}), empty({0, 3, 13}));
  Pad({1, 2}).Run(empty({0, 10}), empty({0, 13}));
}

TEST_F(Api, InPlaceFormsWriteTheirInput) {
  float one = 1;
  const std::shared_ptr<aclScalar> alpha(aclCreateScalar(&one, ACL_FLOAT), aclDestroyScalar);
  in_ = {8, 0, -100, 5};
  ASSERT_EQ(aclnnInplaceLog2GetWorkspaceSize(In({{1}, {1}, 0}).get(), &size_, &executor_), ACLNN_SUCCESS);
  ASSERT_EQ(aclnnInplaceLog2(nullptr, 0, executor_, nullptr), ACLNN_SUCCESS);
  ASSERT_EQ(aclnnInplaceErfcGetWorkspaceSize(In({{1}, {1}, 1}).get(), &size_, &executor_), ACLNN_SUCCESS);
  ASSERT_EQ(aclnnInplaceErfc(nullptr, 0, executor_, nullptr), ACLNN_SUCCESS);
  ASSERT_EQ(aclnnInplaceCeluGetWorkspaceSize(In({{1}, {1}, 2}).get(), alpha.get(), &size_, &executor_), ACLNN_SUCCESS);
  ASSERT_EQ(aclnnInplaceCelu(nullptr, 0, executor_, nullptr), ACLNN_SUCCESS);
  ASSERT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS);
  EXPECT_THAT(in_, ElementsAre(3, 1, -1, 5));
}

TEST_F(Api, ALaunchSpendsItsExecutorAndARefusalDoesNot) {
  aclOpExecutor* const executor = Log2().Prepare(In({{1}}), Out({{1}}));
  EXPECT_ERROR(aclnnErfc(nullptr, 0, executor, nullptr), ACLNN_ERR_PARAM_INVALID, "made for Log2");
  EXPECT_ERROR(aclnnLog2(nullptr, 8, executor, nullptr), ACLNN_ERR_PARAM_NULLPTR, "workspace");
  EXPECT_EQ(out_[0], -1);
  EXPECT_EQ(aclnnLog2(nullptr, 0, executor, nullptr), ACLNN_SUCCESS);
  aclOpExecutor* const successor = Log2().Prepare(In({{1}}), Out({{1}}));
  EXPECT_ERROR(aclnnLog2(nullptr, 0, executor, nullptr), ACLNN_ERR_PARAM_INVALID, "spent");
  EXPECT_ERROR(aclnnLog2(nullptr, 0, reinterpret_cast<aclOpExecutor*>(&size_), nullptr), ACLNN_ERR_PARAM_INVALID,
               "not made by this library");
  EXPECT_EQ(aclDestroyAclOpExecutor(successor), ACLNN_SUCCESS);
  EXPECT_EQ(aclDestroyAclOpExecutor(successor), ACLNN_ERR_PARAM_INVALID);
  EXPECT_EQ(aclDestroyAclOpExecutor(nullptr), ACLNN_ERR_INNER_NULLPTR);
  EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS);
  EXPECT_EQ(out_[0], 3);
}

TEST_F(Api, ARepeatableExecutorTakesNewAddresses) {
  const Tensor in(nullptr, 2, ACL_FLOAT, {{2}});
  const Tensor out = Out({{2}});
  aclOpExecutor* const executor = Log2().Prepare(in, out);
  ASSERT_EQ(aclSetAclOpExecutorRepeatable(executor), ACLNN_SUCCESS);
  EXPECT_ERROR(aclnnLog2(nullptr, 0, executor, nullptr), ACLNN_ERR_PARAM_NULLPTR, "self is not empty");
  EXPECT_ERROR(aclSetTensorAddr(executor, 0, In({{2}}).get(), in_.data()), ACLNN_ERR_PARAM_INVALID, "not made with");

  in_ = {2, 4, 8, 16};
  for (const size_t at : {0, 2}) {
    EXPECT_EQ(aclSetInputTensorAddr(executor, 0, in.get(), &in_[at]), ACLNN_SUCCESS);
    EXPECT_EQ(AclSetOutputTensorAddr(executor, 0, out.get(), &out_[at]), ACLNN_SUCCESS);
    EXPECT_EQ(aclnnLog2(nullptr, 0, executor, nullptr), ACLNN_SUCCESS);
  }
  EXPECT_EQ(aclSetRawTensorAddr(in.get(), &out_[3]), ACLNN_SUCCESS);
  EXPECT_ERROR(aclnnLog2(nullptr, 0, executor, nullptr), ACLNN_ERR_PARAM_INVALID, "overlaps");
  EXPECT_EQ(aclDestroyAclOpExecutor(executor), ACLNN_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS);
  EXPECT_THAT(std::vector(&out_[0], &out_[5]), ElementsAre(1, 2, 3, 4, -1));
}

TEST_F(Api, HandlesGiveBackWhatWentIn) {
  const Tensor tensor = In({{2, 3, 4}, {}, 5, ACL_FORMAT_NCL}, ACL_BF16);
  const auto values = [&](auto getter) {
    int64_t* array = nullptr;
    uint64_t count = 0;
    EXPECT_EQ(getter(tensor.get(), &array, &count), ACLNN_SUCCESS);
    const std::unique_ptr<int64_t[]> owner(array);
    return Dims(array, array + count);
  };
  EXPECT_THAT(values(aclGetViewShape), ElementsAre(2, 3, 4));
  EXPECT_THAT(values(aclGetViewStrides), ElementsAre(12, 4, 1));
  EXPECT_THAT(values(aclGetStorageShape), ElementsAre(64));
  const auto value = [&]<typename T>(aclnnStatus (*getter)(const aclTensor*, T*)) {
    T result{};
    EXPECT_EQ(getter(tensor.get(), nullptr), ACLNN_ERR_PARAM_NULLPTR);
    EXPECT_EQ(getter(tensor.get(), &result), ACLNN_SUCCESS);
    return result;
  };
  EXPECT_EQ(value(aclGetViewOffset), 5);
  EXPECT_EQ(value(aclGetFormat), ACL_FORMAT_NCL);
  EXPECT_EQ(value(aclGetDataType), ACL_BF16);
  EXPECT_EQ(value(aclGetRawTensorAddr), in_.data());
}

TEST_F(Api, HandlesSurviveMisuse) {
  EXPECT_EQ(aclCreateTensor(nullptr, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr), nullptr);
  EXPECT_EQ(aclCreateScalar(nullptr, ACL_FLOAT), nullptr);
  EXPECT_EQ(aclDestroyTensor(nullptr), ACLNN_SUCCESS);
  aclIntArray* const array = aclCreateIntArray(nullptr, 3);
  size_ = 1;
  EXPECT_EQ(aclGetIntArraySize(array, &size_), ACLNN_SUCCESS);
  EXPECT_EQ(size_, 0);
  EXPECT_EQ(aclDestroyIntArray(array), ACLNN_SUCCESS);
  EXPECT_ERROR(aclDestroyIntArray(array), ACLNN_ERR_PARAM_INVALID, "destroyed");

  // Neither its successor nor a handle of another kind is taken for it.
  aclIntArray* const successor = aclCreateIntArray(nullptr, 0);
  EXPECT_ERROR(aclDestroyIntArray(array), ACLNN_ERR_PARAM_INVALID, "destroyed");
  float value = 1;
  const std::shared_ptr<aclScalar> scalar(aclCreateScalar(&value, ACL_FLOAT), aclDestroyScalar);
  EXPECT_ERROR(aclDestroyIntArray(reinterpret_cast<aclIntArray*>(scalar.get())), ACLNN_ERR_PARAM_INVALID, "not made");
  EXPECT_EQ(aclDestroyIntArray(successor), ACLNN_SUCCESS);
}

TEST_F(Api, AListDestroysItsMembers) {
  const auto make = [] {
    return aclCreateTensor(nullptr, 0, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr);
  };
  std::array<aclTensor*, 3> members = {make(), nullptr, make()};
  aclTensorList* list = aclCreateTensorList(members.data(), members.size());
  EXPECT_EQ(aclGetTensorListSize(list, &size_), ACLNN_SUCCESS);
  EXPECT_EQ(size_, 3);
  EXPECT_EQ(aclDestroyTensorList(list), ACLNN_SUCCESS);
  EXPECT_ERROR(aclDestroyTensor(members[0]), ACLNN_ERR_PARAM_INVALID, "destroyed");
  EXPECT_ERROR(aclDestroyTensor(members[2]), ACLNN_ERR_PARAM_INVALID, "destroyed");
  EXPECT_ERROR(aclDestroyTensorList(list), ACLNN_ERR_PARAM_INVALID, "destroyed");
  EXPECT_ERROR(aclGetTensorListSize(list, &size_), ACLNN_ERR_PARAM_INVALID, "destroyed");
  EXPECT_ERROR(aclGetTensorListSize(nullptr, &size_), ACLNN_ERR_PARAM_NULLPTR, "tensorList");
  EXPECT_EQ(aclDestroyTensorList(nullptr), ACLNN_SUCCESS);

  // A stale member is reported, and does not keep the others alive.
  members[2] = make();
  list = aclCreateTensorList(members.data(), members.size());
  EXPECT_ERROR(aclDestroyTensorList(list), ACLNN_ERR_PARAM_INVALID, "a member");
  EXPECT_ERROR(aclDestroyTensor(members[2]), ACLNN_ERR_PARAM_INVALID, "destroyed");
}

TEST_F(Api, MemoryIsAlignedAndItsMisuseIsAnError) {
  void* block = nullptr;
  EXPECT_ERROR(aclrtMalloc(&block, 0, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_INVALID_PARAM, "size is 0");
  EXPECT_ERROR(aclrtMalloc(&block, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION, "no room");
  EXPECT_ERROR(aclrtMalloc(&block, kHuge, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION, "no room");
  ASSERT_EQ(aclrtMalloc(&block, 4, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
  EXPECT_EQ(std::bit_cast<uintptr_t>(block) % 64, 0);
  EXPECT_EQ(aclrtMemset(block, 64, 0, 64), ACL_SUCCESS);  // the slack
  EXPECT_ERROR(aclrtMemset(block, 65, 0, 65), ACL_ERROR_RT_PARAM_INVALID, "ends after 64 bytes");
  EXPECT_ERROR(aclrtMemcpy(out_.data(), 4, block, 8, ACL_MEMCPY_DEVICE_TO_HOST), ACL_ERROR_RT_PARAM_INVALID, "destMax");
  EXPECT_EQ(aclrtMemcpy(nullptr, 0, nullptr, 0, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemcpy(out_.data(), 4, block, 4, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);
  EXPECT_THAT(std::vector(&out_[0], &out_[2]), ElementsAre(0, -1));
  EXPECT_ERROR(aclrtFreeHost(block), ACL_ERROR_RT_PARAM_INVALID, "did not come from aclrtMallocHost");
  EXPECT_EQ(aclrtFree(block), ACL_SUCCESS);
  EXPECT_ERROR(aclrtFree(block), ACL_ERROR_RT_PARAM_INVALID, "already freed");
  EXPECT_EQ(aclrtFree(nullptr), ACL_ERROR_INVALID_PARAM);
}

TEST(Runtime, InitialisationAndTheDeviceAreCounted) {
  EXPECT_EQ(aclInit(nullptr), ACL_SUCCESS);
  EXPECT_EQ(aclInit(nullptr), ACL_ERROR_REPEAT_INITIALIZE);
  EXPECT_STREQ(aclrtGetSocName(), "opconform-host");
  EXPECT_EQ(aclrtSetDevice(1), ACL_ERROR_RT_INVALID_DEVICEID);
  int32_t device = -1;
  for (int i = 0; i < 2; ++i) EXPECT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(aclrtGetDevice(&device), ACL_SUCCESS);
    EXPECT_EQ(aclrtResetDevice(0), ACL_SUCCESS);
  }
  EXPECT_ERROR(aclrtGetDevice(&device), ACL_ERROR_RT_CONTEXT_NULL, "call aclrtSetDevice first");
  EXPECT_EQ(aclFinalize(), ACL_SUCCESS);
  EXPECT_EQ(aclFinalize(), ACL_ERROR_REPEAT_FINALIZE);
}

TEST(Fork, AChildCanUseAndTearDownWhatItInherits) {
  aclrtStream stream = nullptr;
  ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
  ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
  // A fork just after a large call meets the library's threads at some step of going to sleep, so it is tried often.
  for (int round = 0; round < 100 && !HasFailure(); ++round) {
    const size_t count = round == 0 ? 1 : 1 << 18;
    std::vector<float> values(count, 65536);
    const Tensor tensor(values);
    Log2().Launch(tensor, tensor, stream);
    const pid_t child = fork();
    if (child == 0) {
      alarm(30);
      Log2().Launch(tensor, tensor, stream);
      _exit(aclrtDestroyStream(stream) + aclrtResetDevice(0) == ACL_SUCCESS && values.back() == 4 ? 0 : 1);
    }
    int status = -1;
    EXPECT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
    EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
    EXPECT_EQ(values.back(), 16);
  }
  EXPECT_EQ(aclrtDestroyStream(stream) + aclrtResetDevice(0), ACL_SUCCESS);
}

}  // namespace
}  // namespace opconform::ops::test
