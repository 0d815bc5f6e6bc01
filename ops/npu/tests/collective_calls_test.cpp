// The model's calls that combine lanes, repeats or cores, and its mathematical library.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include "ops/npu/tests/rig.h"

namespace opconform::ops::model {
namespace {

using namespace AscendC;
using testing::ElementsAre;
using testing::FloatEq;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Reductions, CombineATensorARepeatOrABlock) {
  RunOnRig([](Rig& r) {
    const auto source = r.Holding(Ascending(128));
    const auto result = r.Fresh();
    ReduceSum(result, source, r.Fresh(), 100);
    EXPECT_THAT(Values(result, 1), ElementsAre(4950));
    ReduceMax(result, source, r.Fresh(), 100, true);
    EXPECT_EQ(result.GetValue(0), 99);
    EXPECT_EQ(result.ReinterpretCast<uint32_t>().GetValue(1), 99);
    WholeReduceSum(result, source, 3, 2, 1, 1, 8);
    EXPECT_THAT(Values(result, 2), ElementsAre(0 + 1 + 2, 64 + 65 + 66));
    BlockReduceMax(result, source, 1, 64, 1, 1, 8);
    EXPECT_THAT(Values(result, 3), ElementsAre(7, 15, 23));
  });
}

TEST(Reductions, OfHalvesOverflowUnlessTheySaturate) {
  RunOnRig([](Rig& r) {
    const auto source = r.Holding<half>({60000, 60000, -30000, 100});
    const auto result = r.Fresh<half>();
    WholeReduceSum(result, source, 4, 1, 1, 1, 8);
    EXPECT_EQ(result.GetValue(0), INFINITY);
    SetSaturationFlag<SaturationMode::FLOAT>(true);
    WholeReduceSum(result, source, 4, 1, 1, 1, 8);
    Adds(result[16], source, 60000, 1);
    EXPECT_EQ(result.GetValue(0), 35584);  // 65504 - 29904, rounded
    EXPECT_EQ(result.GetValue(16), 65504);
  });
}

TEST(Reductions, GiveALoneIndexFourBytes) {
  RunOnRig([](Rig& r) {
    const auto result = r.Fresh<half>();
    WholeReduceMax(result, r.Holding<half>({1, 2, 3}), 3, 2, 1, 1, 0, ReduceOrder::ORDER_ONLY_INDEX);
    EXPECT_THAT(Values(result.ReinterpretCast<uint32_t>(), 2), ElementsAre(2, 2));
  });
}

TEST(Reductions, OfATensorSetTheirOwnFlags) {
  const auto kernel = [](Rig& r) {
    const auto sum = r.Fresh();
    ReduceSum(sum, r.Holding(Ascending(4)), sum, 4);
    EXPECT_EQ(sum.GetValue(0), 6);
    DataCopyPad(r.Global(), sum, DataCopyExtParams(1, 4, 0, 0, 0));
  };
  RunOnRig(kernel, "no-auto-sync");
}

TEST(MaskAndRepeat, TheMaskRegistersLastUntilACallSetsThem) {
  // How many lanes an instruction that relies on the registers changes.
  const auto lanes_after = [](void (*prepare)(const LocalTensor<float>& t)) {
    int64_t lanes = 0;
    RunOnRig([&](Rig& r) {
      const auto a = r.Holding();
      prepare(r.Holding());
      Adds<float, false>(a, a, 1.0F, 1);
      lanes = std::ranges::count(Values(a, 256), 1.0F);
    });
    return lanes;
  };
  static constexpr auto kCount = [](const LocalTensor<float>&) {
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(100);
  };
  EXPECT_EQ(lanes_after(kCount), 100);
  EXPECT_EQ(lanes_after([](auto&) { AscendCUtils::SetMask<float>(5); }), 5);
  EXPECT_EQ(lanes_after([](auto& t) { Abs(t, t, 3, 1, {}); }), 3);
  EXPECT_EQ(lanes_after([](auto& t) {
              kCount(t);
              Abs(t, t, 3);
            }),
            64);
}

TEST(MaskAndRepeat, AddFoldsItsRepeatsWithNoBarrier) {
  const auto kernel = [](Rig& r) {
    const auto sum = r.Holding();
    Add(sum, r.Holding(Ascending(256)), sum, 64, 4, {1, 1, 1, 0, 8, 0});
    r.Sync<HardEvent::V_S>();
    EXPECT_EQ(sum.GetValue(1), 1 + 65 + 129 + 193);
  };
  RunOnRig(kernel, "no-auto-sync");
}

TEST(MaskAndRepeat, CopyCountsEachRepeat) {
  RunOnRig([](Rig& r) {
    const auto result = r.Holding();
    const auto source = r.Holding(Ascending(256));
    SetMaskCount();
    Copy(result, source, 70, 2, {1, 1, 9, 16});
    EXPECT_THAT(Values(result[69], 5), ElementsAre(69, 0, 0, 128, 129));
  });
}

TEST(MaskAndRepeat, OnlyTheMaskedLanesOfEachRepeatChange) {
  RunOnRig([](Rig& r) {
    const auto source = r.Holding(Ascending(128));
    const auto result = r.Holding();
    uint64_t second_and_fourth[] = {0b1010, 0};
    Adds(result, source, 100.0F, second_and_fourth, 2, {1, 1, 1, 8});
    EXPECT_THAT(Values(result, 12), ElementsAre(0, 101, 0, 103, 0, 0, 0, 0, 0, 165, 0, 167));
  });
}

TEST(Library, ComputesItsFunctions) {
  RunOnRig([](Rig& r) {
    const auto source = r.Holding<float>({0.5, -2.5});
    const auto result = r.Fresh();
    Erf(result, source, 2);
    EXPECT_THAT(Values(result, 2), ElementsAre(FloatEq(0.5204999F), FloatEq(-0.999593F)));
    Floor(result, source, 2);
    EXPECT_THAT(Values(result, 2), ElementsAre(0, -3));
    Power(result, source, 2.0F, 2);
    EXPECT_THAT(Values(result, 2), ElementsAre(0.25, 6.25));
  });
}

// Each core adds its number to one sum, and then reads the sum.
void AddAndRead(Rig& r, bool waits) {
  const auto sum = r.Global<int32_t>();
  SetAtomicAdd<int32_t>();
  DataCopy(sum, r.Holding<int32_t>({static_cast<int32_t>(GetBlockIdx())}), 8);
  SetAtomicNone();
  PipeBarrier<PIPE_ALL>();
  if (waits) SyncAll();
  const int32_t total = sum.GetValue(0);
  if (waits) {
    EXPECT_EQ(total, 0x03020100 + 0 + 1 + 2 + 3);
  }
}

TEST(Cores, SeeEachOthersAtomicsOnlyAfterSyncAll) {
  RunOnRig([](Rig& r) { AddAndRead(r, true); }, "", 4);
  EXPECT_THAT([] { RunOnRig([](Rig& r) { AddAndRead(r, false); }, "", 4); },
              ThrowsMessage<Violation>(HasSubstr("[core-race]")));
}

TEST(Cores, OneThatSkipsSyncAllIsADeadlock) {
  const auto all_but_one = [](Rig&) {
    if (GetBlockIdx() != 1) SyncAll();
  };
  EXPECT_THAT([&] { RunOnRig(all_but_one, "", 3); }, ThrowsMessage<Violation>(HasSubstr("[deadlock]")));
}

TEST(Queues, TQueBindOrdersACopyInBeforeACopyOut) {
  RunOnRig([](Rig& r) {
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    r.pipe.InitBuffer(queue, 1, 32);
    auto tensor = queue.AllocTensor<uint8_t>();
    DataCopy(tensor, r.Global<uint8_t>()[32], 32);
    queue.EnQue(tensor);
    tensor = queue.DeQue<uint8_t>();
    DataCopy(r.Global<uint8_t>(), tensor, 32);
    queue.FreeTensor(tensor);
    PipeBarrier<PIPE_ALL>();
    EXPECT_EQ(r.Global<uint8_t>().GetValue(1), 33);
  });
}

}  // namespace
}  // namespace opconform::ops::model
