// The model's transposes, sorting, fused instructions and result registers. The expected values are worked out from
// the calls' definitions.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "ops/npu/tests/rig.h"

namespace opconform::ops::model {
namespace {

using namespace AscendC;
using testing::ElementsAre;

template <typename T>
std::array<uint64_t, 16> BlockAddresses(const LocalTensor<T>& tensor) {
  std::array<uint64_t, 16> addresses;
  for (uint32_t i = 0; i < 16; ++i) addresses[i] = reinterpret_cast<uint64_t>(tensor[32 / sizeof(T) * i].GetPhyAddr());
  return addresses;
}

template <typename T>
void TransposeOnce(const LocalTensor<T>& dst, const LocalTensor<T>& src, const TransDataTo5HDParams& params = {}) {
  TransDataTo5HD<T>(BlockAddresses(dst).data(), BlockAddresses(src).data(), params);
}

TEST(Transposes, TransDataTo5HDMakesRowsOfColumnsAtEachWidth) {
  RunOnRig([](Rig& r) {
    const auto words = r.Fresh<int32_t>();
    TransposeOnce(words, r.Holding(Ascending<int32_t>(128)));
    EXPECT_THAT(At(words, {0, 1, 15, 16, 127}), ElementsAre(0, 8, 120, 1, 127));

    const auto bytes = r.Holding<uint8_t>();
    TransposeOnce(bytes, r.Holding(Ascending<uint8_t>(256)), {true, true, 1, 0, 0});
    EXPECT_THAT(At(bytes, {0, 16, 17, 48}), ElementsAre(0, 16, 48, 17));

    const auto source = r.Holding(Ascending<int16_t>(512));
    const auto halves = r.Holding<int16_t>();
    TransposeOnce(halves, source, {false, false, 2, 16, 16});
    EXPECT_THAT(At(halves, {1, 16, 256, 257}), ElementsAre(16, 1, 256, 272));
    // A single repeat starts one stride in.
    TransposeOnce(halves, source, {false, false, 1, 0, 16});
    EXPECT_THAT(At(halves, {0, 1}), ElementsAre(256, 272));
  });
}

TEST(Transposes, TransDataTo5HDTakesTensorsOfAddressesAndPointers) {
  RunOnRig([](Rig& r) {
    const auto result = r.Fresh<int16_t>();
    const auto to = BlockAddresses(result);
    const auto from = BlockAddresses(r.Holding(Ascending<int16_t>(256)));
    TransDataTo5HD<int16_t>(r.Holding<uint64_t>({to.begin(), to.end()}),
                            r.Holding<uint64_t>({from.begin(), from.end()}), {});
    EXPECT_THAT(At(result, {1, 16}), ElementsAre(16, 1));
    int16_t* blocks[16] = {result.GetPhyAddr()};
    for (int i = 1; i < 16; ++i) blocks[i] = blocks[i - 1] + 16;
    TransDataTo5HDImpl(blocks, blocks, {});
    EXPECT_THAT(At(result, {1, 16}), ElementsAre(1, 16));
    DuplicateImpl(blocks[1], 7, 1);
    EXPECT_THAT(At(result, {16, 17}), ElementsAre(7, 17));
  });
}

TEST(Transposes, TakingAddressesForThemHidesNoFault) {
  EXPECT_EQ(RuleBrokenBy([](Rig& r) {
              const auto result = r.Fresh();
              TransposeOnce(result, r.Fresh());
              result.GetValue(0);
            }),
            "undefined-read");
  EXPECT_EQ(RuleBrokenBy([](Rig& r) {
              const auto source = r.Fresh();
              DataCopy(source, r.Global(), 128);
              TransposeOnce(r.Fresh(), source);
            }),
            "missing-sync");
}

TEST(Transposes, TransposeTurnsASquareInPlaceAndMovesChannels) {
  RunOnRig([](Rig& r) {
    const auto square = r.Holding(Ascending<uint16_t>(256));
    Transpose(square, square);
    EXPECT_THAT(At(square, {1, 16, 35}), ElementsAre(16, 1, 50));
    const auto result = r.Fresh();
    const auto scratch = r.Fresh<uint8_t>(4096);
    Transpose(result, r.Holding(Ascending(48)), scratch, {2, 3, 1, 8, TransposeType::TRANSPOSE_NCHW2NHWC});
    EXPECT_THAT(At(result, {0, 1, 2, 3, 25}), ElementsAre(0, 8, 16, 1, 32));
    Transpose(result, r.Holding(Ascending(24)), scratch, {1, 3, 1, 8, TransposeType::TRANSPOSE_NHWC2NCHW});
    EXPECT_THAT(At(result, {1, 8}), ElementsAre(3, 1));
  });
  EXPECT_EQ(RuleBrokenBy([](Rig& r) {
              Transpose(r.Fresh(), r.Holding(), r.Fresh<uint8_t>(), {1, 3, 1, 8, TransposeType::TRANSPOSE_NCHW2NHWC});
            }),
            "ub-bounds");
}

TEST(Gathers, TakeBlocksOrTheMaskedLanes) {
  RunOnRig([](Rig& r) {
    const auto source = r.Holding(Ascending<uint32_t>(256));
    const auto result = r.Holding<uint32_t>();
    Gatherb(result, source, r.Holding<uint32_t>({64, 0, 32}), 1, {2, 8});
    EXPECT_THAT(At(result, {0, 7, 8, 17, 32}), ElementsAre(16, 23, 0, 1, 8));
    std::vector<uint32_t> offsets(128);
    offsets[1] = 8;
    offsets[65] = 20;
    const auto lanes = r.Holding<uint32_t>();
    Gather(lanes, source, r.Holding(offsets), 4, 2, 2, 1);
    EXPECT_THAT(At(lanes, {0, 1, 2, 8, 9}), ElementsAre(1, 3, 0, 1, 6));
    auto indices = r.Holding();
    CreateVecIndex(indices, 5.0F, 2, 2, 1, 1);
    EXPECT_THAT(At(indices, {0, 1, 2, 8}), ElementsAre(5, 6, 0, 69));
  });
}

TEST(Sorting, IsDescendingAndStable) {
  RunOnRig([](Rig& r) {
    std::vector<half> scores(64, half(-1));
    scores[3] = scores[5] = 2;
    scores[40] = 7;
    const auto source = r.Holding(scores);
    const auto indices = r.Holding(Ascending<uint32_t>(64));
    const auto records = r.Fresh<half>();
    Sort32(records, source, indices, 2);
    EXPECT_THAT(At(records.ReinterpretCast<uint32_t>(), {0, 1, 3, 5, 65}), ElementsAre(0x4000, 3, 5, 0, 40));

    LocalTensor<half> prepared;
    Concat(prepared, source, r.Fresh<half>(), 4);
    Sort<half, true>(records, prepared, indices, r.Fresh<half>(), 2);
    const auto sorted = r.Fresh<half>();
    const auto places = r.Fresh<uint32_t>();
    Extract(sorted, places, records, 2);
    EXPECT_THAT(Values(sorted, 4), ElementsAre(7, 2, 2, -1));
    EXPECT_THAT(At(places, {0, 1, 2, 3, 63}), ElementsAre(40, 3, 5, 0, 63));
  });
}

TEST(Sorting, MergesToTheEndOrUntilAListRunsOut) {
  RunOnRig([](Rig& r) {
    const auto lists = r.Holding<float>({9, 10, 4, 11, 8, 20, 4, 21, 1, 22});
    const auto merged = r.Fresh();
    const uint16_t lengths[] = {2, 3, 0, 0};
    MrgSort(merged, {lists, lists[4], {}, {}}, {lengths, false, 3, 1});
    EXPECT_THAT(Values(merged, 10), ElementsAre(9, 10, 8, 20, 4, 11, 4, 21, 1, 22));
    uint32_t taken[4];
    MrgSort<float, true>(merged, {lists, lists[4], {}, {}}, lengths, taken, 3, 1);
    EXPECT_THAT(taken, ElementsAre(2, 1, 0, 0));

    const auto singles = r.Holding<float>({1, 0, 3, 0, 2, 0, 4, 0, 5, 0, 8, 0, 7, 0, 6, 0});
    const uint16_t ones[] = {1, 1, 1, 1};
    const auto twice = r.Fresh();
    MrgSort(twice, {singles, singles[2], singles[4], singles[6]}, {ones, false, 15, 2});
    EXPECT_THAT(At(twice, {0, 6, 8, 14}), ElementsAre(4, 1, 8, 5));
  });
  EXPECT_EQ(RuleBrokenBy([](Rig&) {
              uint16_t count = 0;
              GetMrgSortResult(count, count, count, count);
            }),
            "undefined-read");
}

TEST(Sorting, TopKKeepsTheGreatestOrTheLeast) {
  RunOnRig([](Rig& r) {
    std::vector<float> rows = {3, 9, 5};
    rows.resize(32, 100);
    rows.insert(rows.end(), {7, 1, 4});
    const auto values = r.Fresh();
    const auto indices = r.Fresh<int32_t>();
    TopK<float, false, true>(values, indices, r.Holding(rows), {}, r.Holding<bool>({false, true}), 2, {}, {2, 32, 3});
    EXPECT_THAT(At(values, {0, 1, 8, 9}), ElementsAre(9, 5, 7, 4));
    EXPECT_THAT(At(indices, {0, 1, 8}), ElementsAre(1, 2, 3));
    TopK<float, true, false, false, TopKMode::TOPK_NSMALL>(
        values, indices, r.Holding(rows), r.Holding(Ascending<int32_t>(64)), {}, 2, {}, {2, 32, 3}, false);
    EXPECT_THAT(Values(values, 4), ElementsAre(3, 5, 1, 4));
    EXPECT_THAT(Values(indices, 4), ElementsAre(0, 2, 33, 34));
  });
}

TEST(FusedInstructions, ClampAtZeroAndCast) {
  RunOnRig([](Rig& r) {
    const auto a = r.Holding<half>({1.5F, -4, 100});
    const auto b = r.Holding<half>({1, 2, 100});
    const auto result = r.Fresh<half>();
    AddRelu(result, a, b, 3);
    EXPECT_THAT(Values(result, 3), ElementsAre(2.5, 0, 200));
    MulAddRelu(result, a, b, 2);
    EXPECT_THAT(Values(result, 2), ElementsAre(4.75, 2));
    SubRelu(result, b, a, 2, 1, {});
    EXPECT_THAT(Values(result, 2), ElementsAre(0, 6));
    const auto bytes = r.Fresh<int8_t>();
    AddReluCast(bytes, a, b, 3);
    EXPECT_THAT(Values(bytes, 3), ElementsAre(2, 0, 127));
    SubReluCast(bytes, b, a, 3);
    EXPECT_THAT(Values(bytes, 3), ElementsAre(0, 6, 0));
    MulCast(bytes, a, b, 3);
    EXPECT_THAT(Values(bytes, 3), ElementsAre(2, -8, 127));
    SetDeqScale(half(0.25F));
    AddDeqRelu(result, r.Holding<int32_t>({100000, -9}), r.Holding<int32_t>({96, 1}), 2);
    EXPECT_THAT(Values(result, 2), ElementsAre(25024, 0));
  });
  EXPECT_EQ(RuleBrokenBy([](Rig& r) { MulCast(r.Fresh<int8_t>(), r.Holding(), r.Holding(), 8); }), "dtype");
}

TEST(FusedInstructions, CastDequantFillsHalfOfEachBlock) {
  RunOnRig([](Rig& r) {
    const auto source = r.Holding(Ascending<int16_t>(32));
    const auto result = r.Holding<int8_t>();
    SetDeqScale(8.0F, -3, true);
    CastDequant<int8_t, int16_t, false, true>(result, source, 32);
    EXPECT_THAT(At(result, {0, 16, 17, 48, 49}), ElementsAre(0, -3, 5, 125, 127));
    VdeqInfo table;
    table.vdeqScale[1] = 2;
    table.vdeqOffset[1] = 1;
    SetDeqScale(r.Fresh<uint64_t>(), table);
    CastDequant<uint8_t, int16_t, true, false>(result.ReinterpretCast<uint8_t>(), source, 32);
    EXPECT_THAT(At(result, {1, 2, 33}), ElementsAre(3, 0, 35));
  });
}

TEST(FusedInstructions, BilinearInterpolationAddsWeightedBlocks) {
  RunOnRig([](Rig& r) {
    std::vector<uint32_t> offsets(16, 32);
    offsets[0] = 0;
    const auto result = r.Fresh<half>();
    BilinearInterpolation(result, r.Holding(Ascending<half>(32)), r.Holding(offsets), r.Holding<half>({2, 3}), 32, 2,
                          false, 1, 128, 1, r.Fresh<uint8_t>());
    EXPECT_THAT(At(result, {1, 17}), ElementsAre(1 * 2 + 17 * 3, 17 * 2 + 17 * 3));
  });
}

TEST(Int4, TwoShareAByteWithTheFirstInItsLowHalf) {
  RunOnRig([](Rig& r) {
    const auto nibbles = r.Fresh<int4b_t>();
    EXPECT_EQ(nibbles.GetSize(), 2048);
    Cast(nibbles[64], r.Holding<half>({1.25F, -2, 30, -30}), RoundMode::CAST_CEIL, 64);
    EXPECT_THAT(At(nibbles.ReinterpretCast<uint8_t>(), {32, 33}), ElementsAre(0xe2, 0x87));
    const auto halves = r.Fresh<half>();
    Cast(halves, nibbles[64], RoundMode::CAST_NONE, 4, 2, {1, 1, 1, 0});
    EXPECT_THAT(At(halves, {0, 1, 2, 3, 17}), ElementsAre(2, -2, 7, -8, -2));
    r.Sync<HardEvent::V_MTE3>();
    DataCopy(r.Global<int4b_t>()[128], nibbles[64], 64);
    PipeBarrier<PIPE_ALL>();
    EXPECT_EQ(r.Global<uint8_t>().GetValue(64), 0xe2);
    EXPECT_EQ(r.Global<uint8_t>().GetValue(96), 96);
  });
  EXPECT_EQ(RuleBrokenBy([](Rig& r) { Cast(r.Fresh<int4b_t>(), r.Holding<half>(), RoundMode::CAST_NONE, 3); }),
            "argument");
}

TEST(ResultRegisters, SelectTakesItsMaskScalarOrAddressFromTheComparisons) {
  RunOnRig([](Rig& r) {
    const auto a = r.Holding<float>({1, 5, NAN});
    const auto b = r.Holding<float>({2, 4, 0});
    const auto bits = r.Fresh<uint8_t>();
    const auto result = r.Fresh();
    Compare(a, b, CMPMODE::GT, 3, {});
    GetCmpMask(bits);
    EXPECT_EQ(bits.GetValue(0), 0b010);
    Select<float, SELMODE::VSEL_CMPMASK_SPR>(result, a, b, 1, {});
    EXPECT_THAT(Values(result, 3), ElementsAre(2, 5, 0));
    SetCmpMask(r.Holding<float>({9}));
    Select(result, bits, a, 1, {});
    EXPECT_THAT(Values(result, 3), ElementsAre(9, 5, 9));
    SetCmpMask(r.Holding<uint64_t>({reinterpret_cast<uint64_t>(bits.GetPhyAddr())}));
    Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(result, b, a, 1, {});
    EXPECT_THAT(Values(result, 2), ElementsAre(1, 4));
  });
}

TEST(ResultRegisters, HoldTheLastSumAndExtreme) {
  RunOnRig([](Rig& r) {
    const auto source = r.Holding(Ascending(128));
    ReduceSum(r.Fresh(), source, r.Fresh(), 100);
    EXPECT_EQ(GetReduceRepeatSumSpr<float>(), 4950);
    EXPECT_EQ(GetAccVal(), BitsOf(4950.0F));
    ReduceRepeat<ReduceType::MAX>(r.Fresh(), source, 64, 2, 1, 1, 8);
    float value = 0;
    float index = 0;
    GetReduceRepeatMaxMinSpr(value, index);
    EXPECT_EQ(value, 127);
    EXPECT_EQ(BitsOf(index), 127);
  });
  EXPECT_EQ(RuleBrokenBy([](Rig&) { GetAccVal(); }), "undefined-read");
}

TEST(Reductions, CombinePairsAndGoByTheirNewNames) {
  RunOnRig([](Rig& r) {
    const auto source = r.Holding(Ascending(128));
    const auto result = r.Fresh();
    ReducePairElem<ReduceType::SUM>(result, source, 4, 2, 2, 1, 8);
    EXPECT_THAT(At(result, {0, 1, 64}), ElementsAre(1, 5, 129));
    PairReduceSum(result, source, 1, 2, 1, 1, 8);
    EXPECT_EQ(result.GetValue(0), 1);
    RepeatReduceSum(result, source, 2, 3, 0, 1, 1, 8);
    EXPECT_THAT(Values(result, 2), ElementsAre(3, 195));
    ReduceDataBlock<ReduceType::MIN>(result, source, 16, 1, 1, 1, 8);
    EXPECT_THAT(Values(result, 2), ElementsAre(0, 8));
  });
}

}  // namespace
}  // namespace opconform::ops::model
