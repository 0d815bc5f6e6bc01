// The model's calls outside the vector unit: copies, memory, the order of cores, and scalars.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>

#include "ops/npu/tests/rig.h"

namespace opconform::ops::model {
namespace {

using namespace AscendC;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Copy, PadsWithTheValueSetOutside) {
  RunOnRig([](Rig& r) {
    const auto a = r.Fresh<uint8_t>();
    SetPadValue<uint8_t>(9);
    DataCopyPad(a, r.Global<uint8_t>()[5], DataCopyExtParams(1, 1, 0, 0, 0), {false, 1, 1, 7});
    EXPECT_THAT(Values(a, 4), ElementsAre(9, 5, 9, 9));
  });
}

TEST(Copy, TakesGapsByBothNames) {
  DataCopyParams blocks;
  blocks.srcGap = 3;
  blocks.dstGap = 4;
  EXPECT_THAT((std::array{blocks.srcStride, blocks.dstStride}), ElementsAre(3, 4));
}

TEST(Copy, ConvertsBetweenNdAndNz) {
  RunOnRig([](Rig& r) {
    // Two rows of 33 bytes, which are 40 apart.
    const auto a = r.Fresh<uint8_t>();
    DataCopy(a, r.Global<uint8_t>(), Nd2NzParams(1, 2, 33, 0, 40, 2, 1, 1));
    EXPECT_THAT(Values(a[31], 2), ElementsAre(31, 40));
    EXPECT_THAT(Values(a[64], 2), ElementsAre(32, 0));
    EXPECT_THAT(Values(a[96], 2), ElementsAre(72, 0));

    // Two rows of two strips.
    const auto b = r.Holding<int32_t>();
    for (uint32_t i = 0; i < 4; ++i) b.SetValue(16 * i, i + 1);
    const auto out = r.Global<int32_t>()[256];
    DataCopy(out, b, Nz2NdParamsFull(1, 2, 32, 1, 2, 40, 1));
    EXPECT_THAT((std::array{out.GetValue(0), out.GetValue(16), out.GetValue(40), out.GetValue(56)}),
                ElementsAre(1, 3, 2, 4));
  });
}

TEST(Copy, MovesSlices) {
  RunOnRig([](Rig& r) {
    const SliceInfo sparse[] = {{2, 68, 3, 1, 70}, {0, 2, 1, 1, 3}};
    const SliceInfo dense[] = {{0, 63, 0, 1, 64}, {0, 1, 0, 1, 2}};
    const auto a = r.Fresh<uint8_t>();
    DataCopy(a, r.Global<uint8_t>(), dense, sparse, 2);
    EXPECT_THAT((std::array{a.GetValue(0), a.GetValue(32), a.GetValue(64), a.GetValue(96)}),
                ElementsAre(2, 37, 142, 177));
    DataCopy(r.Global<uint8_t>()[1024], a, sparse, dense, 2);
    EXPECT_EQ(r.Global<uint8_t>().GetValue(1024 + 177), 177);
  });
}

TEST(Copy, FillsCombinesAndSpills) {
  RunOnRig([](Rig& r) {
    const auto out = r.Global<int32_t>();
    InitOutput(out, 8, 5);
    SetAtomicAdd<float>();
    SetAtomicType<int32_t>();
    DataCopyUB2GMImpl(out.GetPhyAddr(), r.Holding<int32_t>({2}).GetPhyAddr(), {1, 1, 0, 0});
    InitSocState();
    EXPECT_EQ(ReadGmByPassDCache(out.GetPhyAddr()), 7);

    const auto back = r.Fresh<int32_t>();
    r.pipe.InitSpmBuffer(out[64], 64);
    r.pipe.WriteSpmBuffer(r.Holding<int32_t>({3}), 8, 32);
    r.pipe.ReadSpmBuffer(back, {1, 1, 0, 0}, 32);
    EXPECT_EQ(back.GetValue(0), 3);
  });
}

TEST(Memory, StaticTensorsShareTheirAddresses) {
  RunOnRig([](Rig&) {
    LocalMemAllocator<> allocator;
    allocator.Alloc<uint8_t, 33>();
    const auto a = allocator.Alloc<TPosition::VECIN, float>(8);
    EXPECT_EQ(allocator.GetCurAddr(), 96);
    EXPECT_EQ(a.GetPosition(), static_cast<int32_t>(TPosition::VECIN));
    Duplicate(a, 2.0F, 8);
    EXPECT_EQ(LocalTensor<float>(TPosition::VECCALC, 32, 16).GetValue(8), 2);
  });
}

TEST(Memory, PopStackBufferGivesWhatIsLeft) {
  RunOnRig([](Rig& r) {
    const auto* used = r.Fresh<uint8_t>().GetPhyAddr();
    LocalTensor<uint8_t> rest;
    EXPECT_TRUE((PopStackBuffer<uint8_t, TPosition::LCM>(rest)));
    EXPECT_EQ(rest.GetLength(), 184 * 1024 - 1024);
    EXPECT_EQ(rest.GetPhyAddr(), used + 1024);
    EXPECT_EQ(r.pipe.GetBaseAddr(static_cast<int8_t>(TPosition::VECIN)), used);
  });
}

TEST(Memory, PoolsThatShareBytesSpoilEachOthersData) {
  const auto kernel = [](bool reads_first) {
    return [=](Rig& r) {
      TBufPool<TPosition::VECCALC> pools[2];
      TBuf<> buffers[2];
      r.pipe.InitBufPool(pools[0], 150'000);
      r.pipe.InitBufPool(pools[1], 150'000, pools[0]);
      for (const int i : {0, 1}) {
        pools[i].InitBuffer(buffers[i], 100'000);
        Duplicate(buffers[i].Get<float>(), static_cast<float>(i), 8);
        pools[i].Reset();
      }
      EXPECT_EQ(buffers[reads_first ? 0 : 1].Get<float>().GetValue(0), 1);
    };
  };
  EXPECT_THAT(Verdict(kernel(false)), IsEmpty());
  EXPECT_THAT(Verdict(kernel(true)), HasSubstr(rule::kUndefinedRead));
}

struct OwnPool {
  EXTERN_IMPL_BUFPOOL(OwnPool, TPosition::VECCALC, 2);
};
static_assert(OwnPool::poolPos == TPosition::VECCALC);

TEST(Memory, AKernelMayPlaceItsOwnBuffers) {
  RunOnRig([](Rig& r) {
    r.Fresh(64);
    OwnPool pool;
    r.pipe.InitBufPool(pool, 64);
    TBuf<> buffer;
    buffer.InitStartBufHandle(pool.GetBufHandle(0), 1, 32);
    buffer.InitBufHandle(&pool, 0, pool.GetBufHandle(0), pool.GetCurAddr() + 32, 32);
    TQue<TPosition::VECOUT, 0> queue;
    r.pipe.InitBuffer(queue, Std::make_tuple(96, 32));
    LocalTensor<float> tensor;
    queue.AllocTensor(tensor);
    EXPECT_FALSE(queue.HasIdleBuffer());
    tensor.SetValue(0, 4);
    tensor.SetUserTag(6);
    queue.EnQue(tensor);
    queue.DeQue(tensor);
    EXPECT_EQ(tensor.GetUserTag(), 6);
    EXPECT_EQ(buffer.Get<float>().GetValue(0), 4);
    queue.FreeTensor(tensor);
    EXPECT_EQ(r.pipe.FetchEventID(HardEvent::MTE3_V), 1);
    queue.FreeAllEvent();
    EXPECT_EQ(r.pipe.FetchEventID(HardEvent::MTE3_V), 0);
  });
}

TEST(Memory, OnlyDestroyWaitsForThePipes) {
  for (const auto destroy : {&TPipe::Destroy, &TPipe::DestroyWithoutPipeAll}) {
    const auto kernel = [&](Rig& r) {
      DataCopy(r.Fresh(), r.Global(), 8);
      (r.pipe.*destroy)();
      r.pipe.Init();
      Duplicate(r.Fresh(), 0.0F, 8);
    };
    EXPECT_EQ(Verdict(kernel).empty(), destroy == &TPipe::Destroy);
  }
}

TEST(Tensors, CarryAShapeAndComputeWithOperators) {
  RunOnRig([](Rig& r) {
    auto a = r.Holding<float>({1, 5});
    const uint32_t extents[] = {4, 64};
    a.SetShapeInfo({2, extents});
    EXPECT_EQ(GetShapeSize(a.GetShapeInfo()), 256);
    a = a * a;
    a(0) -= 3;
    auto less = r.Fresh<uint8_t>();
    less = a < r.Holding<float>({0, 0, 1});
    EXPECT_THAT(Values(a, 2), ElementsAre(-2, 25));
    EXPECT_EQ(less.GetValue(0), 0b101);
  });
}

TEST(Tensors, AreFoundInAList) {
  RunOnRig([](Rig& r) {
    const uint64_t words[] = {48, 1, 7, 2 + (1ULL << 32), 3, 4, 0x100, 0x200};
    for (size_t i = 0; i < std::size(words); ++i) r.Global<uint64_t>().SetValue(i, words[i]);
    const ListTensorDesc list(r.global, sizeof(words), 2);
    uint64_t shape[2];
    TensorDesc<float> second;
    second.SetShapeAddr(shape);
    list.GetDesc(second, 1);
    EXPECT_THAT((std::array{uint64_t{list.GetSize()}, second.GetDim(), second.GetIndex(), second.GetShape(1),
                            second.GetDataObj().GetSize(), reinterpret_cast<uint64_t>(second.GetDataPtr())}),
                ElementsAre(2, 2, 1, 4, 12, 0x200));
  });
}

// Each core stores a block, and then loads that of the core before it.
struct Handover {
  const char* name;
  const char* rule;  // null if it is in order
  void (*before)(Rig& r);
  void (*between)(Rig& r);
};

GlobalTensor<int32_t> Flags(Rig& r) { return r.Global<int32_t>()[512]; }
void ClearFlags(Rig& r) {
  if (GetBlockIdx() == 0) InitOutput(Flags(r), 64);
}
int32_t OwnIndex() { return static_cast<int32_t>(GetBlockIdx()); }
void Nothing(Rig& /*r*/) {}
template <pipe_t kPipe>
void CrossCore(Rig& /*r*/) {
  CrossCoreSetFlag<0, kPipe>(3);
  CrossCoreWaitFlag(3);
}
void TakeTurn(Rig& r) {
  WaitPreBlock(Flags(r), r.Fresh<int32_t>());
  NotifyNextBlock(Flags(r), r.Fresh<int32_t>());
}

// clang-format off
const Handover kHandovers[] = {
    {"CoreFlag", nullptr, Nothing, CrossCore<PIPE_MTE3>},
    {"CoreFlagOnAnotherPipe", rule::kCoreRace, Nothing, CrossCore<PIPE_V>},
    {"CoreFlagOnAllPipes", rule::kArgument, Nothing, CrossCore<PIPE_ALL>},
    {"CoreFlagThatNobodySets", rule::kDeadlock, Nothing, [](Rig&) { CrossCoreWaitFlag(3); }},
    {"CoreFlagLeftSet", rule::kFlagPairing, Nothing, [](Rig&) { CrossCoreSetFlag<0, PIPE_V>(3); }},
    {"CoreFlagForTheCubeUnit", rule::kUnsupported, Nothing, [](Rig&) { CrossCoreSetFlag<2, PIPE_V>(3); }},
    {"SyncAllInAMixedType", nullptr, Nothing, [](Rig&) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); SyncAll(); }},
    {"SyncAllInAVectorType", rule::kDeadlock, Nothing, [](Rig&) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); SyncAll(); }},
    {"SyncAllWithTheCubeUnits", rule::kDeadlock, Nothing, [](Rig&) { SyncAll<false>(); }},
    {"Polling", nullptr, ClearFlags, [](Rig& r) { SyncAll(Flags(r), r.Fresh<int32_t>(96)); }},
    {"PollingOfUnclearedFlags", rule::kDeadlock, Nothing, [](Rig& r) { SyncAll(Flags(r), r.Fresh<int32_t>()); }},
    {"PollingWithTooLittleScratch", rule::kUbBounds, ClearFlags, [](Rig& r) { SyncAll(Flags(r), r.Fresh<int32_t>(64)); }},
    {"PollingBySomeCores", rule::kCoreRace, ClearFlags, [](Rig& r) {
       if (GetBlockIdx() < 2) SyncAll(Flags(r), r.Fresh<int32_t>(), 2); }},
    {"Pairs", nullptr, ClearFlags, [](Rig& r) {
       IBSet(Flags(r), r.Fresh<int32_t>(), OwnIndex(), 1);
       if (GetBlockIdx() > 0) IBWait(Flags(r), r.Fresh<int32_t>(), OwnIndex() - 1, 1); }},
    {"PairsOnDifferentEvents", rule::kDeadlock, ClearFlags, [](Rig& r) {
       IBSet(Flags(r), r.Fresh<int32_t>(), OwnIndex(), 1); IBWait(Flags(r), r.Fresh<int32_t>(), 0, 0); }},
    {"Turns", nullptr, [](Rig& r) { InitDetermineComputeWorkspace(Flags(r), r.Fresh<int32_t>()); TakeTurn(r); }, TakeTurn},
    {"TurnsWithoutPreparing", rule::kDeadlock, Nothing, TakeTurn},
};
// clang-format on

TEST(Cores, AreOrderedOnlyByWhatTheySignal) {
  for (const Handover& handover : kHandovers) {
    const auto kernel = [&](Rig& r) {
      handover.before(r);
      DataCopy(r.Global()[8 * block_idx], r.Holding(), 8);
      handover.between(r);
      if (block_idx > 0) DataCopy(r.Fresh(), r.Global()[8 * (block_idx - 1)], 8);
    };
    const std::string verdict = Verdict(kernel, "", 3);
    EXPECT_TRUE(handover.rule == nullptr ? verdict.empty() : verdict.find(handover.rule) != std::string::npos)
        << handover.name << ": " << verdict;
  }
}

// Each core publishes a block and then a flag. It reads the next core's block once all the flags are up.
void ExchangeByFlags(Rig& r, int64_t cores, bool polls) {
  const auto flags = r.Global<int32_t>()[64];
  DataCopy(r.Global()[8 * block_idx], r.Holding(), 8);
  PipeBarrier<PIPE_ALL>();
  flags.SetValue(16 * block_idx, 12345);
  DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flags[16 * block_idx]);
  for (int64_t core = 0; core < cores;) {
    DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flags[16 * core]);
    core += flags.GetValue(16 * core) == 12345 || !polls ? 1 : 0;
  }
  DataCopy(r.Fresh(), r.Global()[8 * ((block_idx + 1) % 3)], 8);
}

TEST(Cores, MayPollAFlagOfTheirOwn) {
  EXPECT_THAT(Verdict([](Rig& r) { ExchangeByFlags(r, 3, true); }, "", 3), IsEmpty());
  EXPECT_THAT(Verdict([](Rig& r) { ExchangeByFlags(r, 3, false); }, "", 3), testing::HasSubstr(rule::kCoreRace));
  EXPECT_THAT(Verdict([](Rig& r) { ExchangeByFlags(r, 4, true); }, "", 3), testing::HasSubstr(rule::kDeadlock));
  const auto hand_over = [](Rig& r, int64_t sender) {
    int32_t* flag = r.Global<int32_t>().GetPhyAddr();
    if (block_idx == sender) WriteGmByPassDCache(flag, 12345);
    while (ReadGmByPassDCache(flag) != 12345) {
    }
  };
  for (const int64_t sender : {0, 1}) EXPECT_THAT(Verdict([&](Rig& r) { hand_over(r, sender); }, "", 2), IsEmpty());
}

TEST(Cores, MayPollWithACopy) {
  const auto hand_over = [](int64_t sender) {
    return [=](Rig& r) {
      const auto flag = r.Holding<int32_t>({12345});
      if (block_idx == sender) return DataCopy(r.Global<int32_t>(), flag, 8);
      do {
        DataCopy(flag, r.Global<int32_t>(), 8);
        r.Sync<HardEvent::MTE2_S>();
      } while (flag.GetValue(0) != 12345);
    };
  };
  EXPECT_THAT(Verdict(hand_over(1), "", 2), IsEmpty());
  EXPECT_THAT(Verdict(hand_over(2), "", 2), testing::HasSubstr(rule::kDeadlock));
}

TEST(Cores, MayShareACacheLineIfTheyBypassTheCache) {
  EXPECT_THAT(Verdict([](Rig& r) { WriteGmByPassDCache(r.Global<int32_t>().GetPhyAddr(block_idx), 1); }, "", 2),
              IsEmpty());
}

static_assert(GetBitCount<0>(0b1011) == 61 && GetSFFValue<0>(0b1011) == 2 && GetSFFValue<1>(0) == -1);
static_assert(CountLeadingZero(0) == 64 && CountLeadingZero(1ULL << 56) == 7);
static_assert(CountBitsCntSameAsSignBit(1LL << 56) == 6 && CountBitsCntSameAsSignBit(-1) == -1);
static_assert(NumericLimits<half>::Lowest() == -65504.0F && NumericLimits<int16_t>::Max() == 32767);

TEST(Scalars, RoundAsTheyAreTold) {
  RunOnRig([](Rig&) {
    EXPECT_EQ((ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(-2.5F)), -3);
    EXPECT_EQ((Cast<float, half, RoundMode::CAST_ODD>(1 + 0x1p-12F)).bits, 0x3c01);
    EXPECT_EQ(Cast(Cast(0x1.03p0F)), 0x1.04p0F);
    const int64_t before = GetSystemCycle();
    EXPECT_GT(GetSystemCycle(), before);
  });
}

TEST(Debugging, DumpingATensorBreaksNoRule) {
  testing::internal::CaptureStdout();
  RunOnRig(
      [](Rig& r) {
        const auto a = r.Fresh<uint8_t>(32);
        DataCopy(a, r.Global<uint8_t>(), 32);
        DumpAccChkPoint(a, 7, 2, 3);
        a[30].Print();
        const std::string path = testing::TempDir() + "dumped-tensor";
        EXPECT_EQ(a[9].ToFile(path), 0);
        EXPECT_EQ(std::ifstream(path).get(), 9);
        std::remove(path.c_str());
      },
      "no-auto-sync");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "DumpTensor 7: 2 3 4\nDumpTensor 0: 30 31\n");
}

template <typename T>
using ByCount = void(const LocalTensor<T>&, const LocalTensor<T>&, const int32_t&);
template <typename T>
using ByRepeats = void(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&, uint64_t, uint8_t,
                       const BinaryRepeatParams&);

template <ByCount<float>* kUnary, ByRepeats<float>* kBinary>
void ThroughPointers(Rig& r, int32_t count) {
  const auto a = r.Holding<float>({9});
  kUnary(a, a, count);
  kBinary(a, a, a, 1, 1, {});
  void (*const with_scalar)(const LocalTensor<float>&, const LocalTensor<float>&, const float&, const int32_t&) =
      Muls<float, true>;
  with_scalar(a, a, 2, 1);
  EXPECT_EQ(a.GetValue(0), 12);
}

TEST(Instructions, AreFunctionPointersAndStillKnowTheirLine) {
  RunOnRig([](Rig& r) { ThroughPointers<Sqrt, Add<float>>(r, 1); });
  EXPECT_THAT(Verdict([](Rig& r) { ThroughPointers<Abs, Add>(r, -1); }),
              AllOf(HasSubstr("call Abs"), HasSubstr("through a pointer")));
  const int line = __LINE__ + 1;
  const auto faulty = [](Rig&) { Duplicate(LocalTensor<float>(), 0.0F, -1L); };
  EXPECT_THAT(Verdict(faulty), HasSubstr(fmt::format("-1 ({}:{})", __FILE__, line)));
}

}  // namespace
}  // namespace opconform::ops::model
