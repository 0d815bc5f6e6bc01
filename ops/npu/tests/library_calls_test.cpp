// The model's high-level API. The expected values come from NumPy, or are worked out from the calls' definitions.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ops/npu/framework/api/library_tiling.h"
#include "ops/npu/tests/rig.h"

namespace opconform::ops::model {
namespace {

using namespace AscendC;
using testing::ElementsAre;

auto AreNear(const std::vector<float>& values, float tolerance = 1e-6F) {
  return testing::Pointwise(testing::FloatNear(tolerance), values);
}

ge::Shape ShapeOf(const std::vector<int64_t>& extents) { return ge::Shape(extents); }

TEST(HighLevel, Activations) {
  RunOnRig([](Rig& r) {
    const auto x = r.Holding<float>({0.5, -1.5});
    const auto two = r.Holding<float>({2, 2});
    const auto y = r.Fresh();
    SwiGLU(y, two, x, 1.5F, r.Fresh<uint8_t>(), 1);
    GeGLU(y[8], two, x, 1);
    ReGlu(y[16], two, x, 2);
    FasterGelu<float, true, false>(y[24], x, 1);
    Swish(y[32], x, 1, 2.0F);
    EXPECT_THAT(At(y, {0, 8, 16, 17, 24, 32}), AreNear({0.6791787, 0.6914280, 1, 0, 0.3503884, 0.3655293}));
    FasterGeluV2(y, r.Holding<float>({-1.251, 1.074, -4}), 3);
    EXPECT_THAT(Values(y, 3), AreNear({-0.1411, 0.916, 0}, 3e-4));
  });
}

TEST(HighLevel, Mathematics) {
  RunOnRig([](Rig& r) {
    const auto x = r.Holding<float>({1, 1.5, -0.5});
    const auto y = r.Fresh();
    // Minus Euler's constant, and twice 2 - 2 ln 2 less it.
    Digamma(y, x, 3);
    EXPECT_THAT(Values(y, 3), AreNear({-0.5772157, 0.0364900, 0.0364900}));
    Exp<float, 2>(y, x, 2);
    EXPECT_THAT(Values(y, 2), AreNear({2.7182818, 4.4172080}));
    Exp<float, 0>(y, x, 2);
    EXPECT_THAT(Values(y, 2), AreNear({2.7182818, 4.4816891}));
    ClampMax(y, x, 1.25F, 3);
    ClampMin(y[8], x, 0.0F, 3);
    Axpy(y, r.Holding<half>({4}), half(0.5F), r.Fresh<uint8_t>(), 1);
    EXPECT_THAT(At(y, {0, 1, 2, 9, 10}), ElementsAre(3, 1.25, -0.5, 1.5, 0));
  });
}

TEST(HighLevel, ScratchAndAReusedSourceHoldNothingAfterwards) {
  EXPECT_EQ(RuleBrokenBy([](Rig& r) {
              const auto scratch = r.Holding<uint8_t>();
              Sum(r.Fresh(), r.Holding(), scratch, {1, 8, 8});
              scratch.GetValue(0);
            }),
            "undefined-read");
  EXPECT_EQ(RuleBrokenBy([](Rig& r) {
              const auto source = r.Holding();
              const uint32_t shape[] = {2, 8};
              ReduceSum<float, Pattern::Reduce::AR, true>(r.Fresh(), source, shape, true);
              source.GetValue(9);
            }),
            "undefined-read");
}

TEST(HighLevel, CallsAreOrderedAndCheckedLikeInstructions) {
  EXPECT_EQ(RuleBrokenBy([](Rig& r) {
              const auto x = r.Fresh();
              DataCopy(x, r.Global(), 8);
              SoftMax(x, x, SoftMaxTiling(), {1, 8, 1, 8});
            }),
            "missing-sync");
  EXPECT_EQ(RuleBrokenBy([](Rig& r) { SoftMax(r.Fresh(), r.Holding(), SoftMaxTiling(), {2, 5, 2, 5}); }), "argument");
  EXPECT_EQ(RuleBrokenBy([](Rig& r) { SoftMax(r.Fresh(), r.Holding(), SoftMaxTiling(), {1, 512, 1, 512}); }),
            "ub-bounds");
  EXPECT_EQ(RuleBrokenBy([](Rig& r) { Mean(r.Fresh<int32_t>(), r.Holding<int32_t>(), {1, 8, 8}); }), "dtype");
  EXPECT_EQ(RuleBrokenBy([](Rig& r) {
              SoftMax<float, false, false, true>(r.Fresh(), r.Fresh(), r.Fresh(), r.Holding(), SoftMaxTiling(),
                                                 {16, 16, 16, 16});
            }),
            "unsupported");
}

TEST(HighLevel, SoftmaxLeavesPaddingOutOfItsStatistics) {
  RunOnRig([](Rig& r) {
    const auto x = r.Holding<float>({1, 2, 3, 50});
    const auto y = r.Fresh();
    const auto sum = r.Fresh();
    const auto max = r.Fresh();
    const SoftMaxShapeInfo shape = {1, 8, 1, 3};
    SoftMax(y, sum, max, x, SoftMaxTiling(), shape);
    SimpleSoftMax(y[8], sum, max, x, SoftMaxTiling(), shape);
    LogSoftMax(y[16], sum, max, x, r.Fresh<uint8_t>(), SoftMaxTiling(), shape);
    EXPECT_THAT(At(y, {0, 2, 9, 16}), AreNear({0.0900306, 0.6652410, 0.2447285, -1.0456100}));
    EXPECT_THAT(At(sum, {0, 7}), AreNear({1.5032147, 1.5032147}));
    EXPECT_TRUE(AdjustSoftMaxRes(y, max, 0x40400000, 7.0F, shape));
    EXPECT_EQ(y.GetValue(1), 7);

    SoftMaxTiling tiling;
    SoftMaxGradTilingFunc(ShapeOf({1, 8}), 4, 0, tiling);
    const auto probabilities = r.Holding<float>({0.25, 0.75});
    SoftmaxGrad(y, x, probabilities, tiling);
    SoftmaxGradFront(sum, x, probabilities, tiling);
    EXPECT_THAT(Values(y, 2), ElementsAre(-0.1875, 0.1875));
    EXPECT_EQ(sum.GetValue(7), 1.75);
  });
}

TEST(HighLevel, SoftmaxThatOverwritesLaterRowsSpoilsOnlyThose) {
  DeviceMemory memory;
  Warnings warnings;
  const auto kernel = [&] {
    Rig r{};
    const auto x = r.Holding();
    SoftMax(x[8], x, SoftMaxTiling(), {16, 8, 16, 8});
    EXPECT_EQ(x.GetValue(8), 0.125);
    EXPECT_FALSE(warnings.undefined_scalar);
    x.GetValue(16);
  };
  Launch("sample", 1, memory, {.strict = false}, kernel, &warnings);
  EXPECT_TRUE(warnings.undefined_scalar);
  EXPECT_THAT(warnings.irregular, ElementsAre(testing::Field(&Diagnostic::rule, testing::StrEq("operand-overlap"))));
}

TEST(HighLevel, FlashSoftmaxCarriesItsStatisticsOn) {
  RunOnRig([](Rig& r) {
    const auto x = r.Holding<float>({1, 2, 3});
    const auto y = r.Fresh();
    const auto decay = r.Fresh();
    const auto filled = [&](float value) { return r.Holding(std::vector<float>(64, value)); };
    const auto sum = filled(2);
    const auto max = filled(1);
    SoftmaxFlashV2<float, true>(y, sum, max, x, decay, sum, max, SoftMaxTiling(), {1, 8, 1, 3});
    EXPECT_THAT((std::vector{y.GetValue(1), sum.GetValue(7), max.GetValue(7), decay.GetValue(7)}),
                AreNear({0.3678794, 1.7738853, 3, 0.1353353}));
    SoftmaxFlash(y, sum, max, x, decay, filled(2), filled(4), {}, true, {1, 8, 1, 3});
    EXPECT_THAT((std::vector{y.GetValue(2), decay.GetValue(0)}), AreNear({0.1440968, 0.7833917}));

    // The first eighth is 8, so the mean is 1, and with alpha 0.5 the eighths are shifted to 15 and -1.
    const auto row = r.Fresh<half>(8192);
    Duplicate(row, half(0), 4096);
    PipeBarrier<PIPE_V>();
    Duplicate(row, half(8), 64);
    const auto mean = r.Fresh();
    SoftmaxFlashV3<half, float>(row, mean, sum, max, row, {}, {}, {}, {}, {}, {8, 512, 8, 512, 1, 8, 0.5F});
    EXPECT_THAT((std::vector{mean.GetValue(0), max.GetValue(0), sum.GetValue(0)}), AreNear({1, 15, 64.00005}, 1e-5));
  });
}

// Its mean is 2 and its variance 4.25.
const std::vector<float> kLayer = {1, 2, 3, 6, 0, 0, 4, 0};

TEST(HighLevel, LayerNorms) {
  RunOnRig([](Rig& r) {
    const auto x = r.Holding(kLayer);
    const auto gamma = r.Holding(std::vector<float>(8, 2));
    const auto beta = r.Holding<float>({10});
    const auto y = r.Fresh();
    const auto mean = r.Fresh();
    const auto spread = r.Fresh();
    const auto results = [&] {
      return std::vector{y.GetValue(0), y.GetValue(3), mean.GetValue(0), spread.GetValue(0)};
    };
    LayerNormTiling layer;
    GetLayerNormNDTilingInfo(ShapeOf({1, 1, 8, 8}), 0, 4, false, layer);
    LayerNorm(y, mean, spread, x, gamma, beta, 0.25F, layer);
    EXPECT_THAT(results(), AreNear({9.0571910, 3.7712362, 2, 4.25}));
    Normalize<float, float, false, NLCFG_NOBETA>(y, r.Fresh(), mean, spread, x, gamma, beta, 0.25F, {1, 8, 8});
    EXPECT_THAT(results(), AreNear({-0.9428090, 3.7712362, 2, 4.25}));
    LayerNorm(y, mean, spread, x, gamma, beta, 0.25F, LayerNormPara{1, 8, 8}, {});
    EXPECT_THAT(results(), AreNear({9.0571910, 3.7712362, 2, 0.4714045}));
    DeepNormTiling deep;
    ASSERT_TRUE(GetDeepNormTilingInfo(ShapeOf({1, 1, 8}), ShapeOf({1, 1, 8}), 0, 4, false, false, deep));
    DeepNorm(y, mean, spread, x, x, beta, gamma, 1.0F, 1.0F, deep);
    EXPECT_THAT(results(), AreNear({9.0571910, 3.7712362, 4, 17}));
    RmsNormTiling rms;
    ASSERT_TRUE(GetRmsNormTilingInfo(ShapeOf({1, 1, 8}), ShapeOf({1, 1, 2}), 0, 4, rms));
    RmsNorm(y, x, gamma, 1.5F, rms);
    EXPECT_THAT(Values(y, 2), ElementsAre(1, 2));
  });
}

TEST(HighLevel, BatchAndGroupNorms) {
  RunOnRig([](Rig& r) {
    const auto x = r.Holding(Ascending(32));
    const auto gamma = r.Holding<float>({1, 2, 3, 4});
    const auto y = r.Fresh();
    const auto mean = r.Fresh();
    const auto variance = r.Fresh();
    BatchNormTiling batch;
    ASSERT_TRUE(GetBatchNormNDTilingInfo(ShapeOf({2, 1, 8}), ShapeOf({2, 1, 8}), 0, 4, false, batch));
    BatchNorm(y, mean, variance, x, gamma, gamma, 0.0F, batch);
    EXPECT_THAT((std::vector{y.GetValue(1), y.GetValue(9), mean.GetValue(1), variance.GetValue(1)}),
                ElementsAre(0, 4, 5, 16));
    GroupNormTiling group;
    GetGroupNormNDTilingInfo(ShapeOf({1, 4, 2, 4}), 0, 4, false, 2, group);
    GroupNorm(y, mean, variance, x, gamma, gamma, 3.75F, group);
    EXPECT_THAT((std::vector{y.GetValue(0), y.GetValue(31), mean.GetValue(1), variance.GetValue(1)}),
                AreNear({-0.5, 10, 23.5, 21.25}));
  });
}

TEST(HighLevel, LayerNormGradientsMatchFiniteDifferences) {
  RunOnRig([](Rig& r) {
    const auto dy = r.Holding(Ascending(8));
    const auto dx = r.Fresh();
    const auto z = r.Fresh();
    LayerNormGradTiling tiling;
    GetLayerNormGradNDTilingInfo(ShapeOf({1, 1, 8, 8}), 0, 4, false, tiling);
    LayerNormGrad(dx, z, dy, r.Holding(kLayer), r.Holding<float>({4.25}), r.Holding<float>({2}),
                  r.Holding(std::vector<float>(8, 2)), 0.25F, tiling);
    EXPECT_THAT(Values(dx, 3), AreNear({-3.4569665, -2.3570226, -1.2570787}, 1e-5));
    LayerNormGradBetaTiling rows;
    GetLayerNormGradBetaNDTilingInfo(ShapeOf({2, 1, 8, 8}), 0, 4, false, rows);
    const auto ramp = r.Holding(Ascending(16));
    LayerNormGradBeta(dx, z, ramp, ramp, rows);
    EXPECT_EQ(dx.GetValue(1), 1 + 81);
    EXPECT_EQ(z.GetValue(1), 1 + 9);
  });
}

TEST(HighLevel, WelfordsStepsGiveTheMomentsOfTheWhole) {
  RunOnRig([](Rig& r) {
    const auto x = r.Holding(Ascending(16));
    const auto means = r.Holding();
    const auto squares = r.Holding();
    WelfordUpdate(means, squares, means, squares, x, {1, 8, 8, 1});
    WelfordUpdate(means, squares, means, squares, x[8], {1, 8, 8, 0.5});
    const auto moments = r.Fresh();
    WelfordFinalize(moments, moments[8], means, squares, {2, 8, 2, 8, 0, 0, 1.0F / 8, 1.0F / 16});
    WelfordFinalize(moments[16], moments[24], means, squares, r.Holding(std::vector<int32_t>(8, 2)),
                    {2, 8, 0, 0, 0, 0, 0, 1.0F / 16});
    EXPECT_THAT(At(moments, {0, 8, 16, 24}), ElementsAre(7.5, 21.25, 7.5, 21.25));
  });
}

TEST(HighLevel, ReductionsAlongEitherAxis) {
  RunOnRig([](Rig& r) {
    const auto x = r.Holding<float>({1, 2, 3, 99, 0, 0, 0, 0, 4, 5, 6, 99});
    const auto y = r.Fresh();
    const uint32_t shape[] = {2, 3};
    Sum(y, x, {2, 8, 3});
    Mean(y[8], x, {2, 8, 3});
    ReduceProd<float, Pattern::Reduce::AR>(y[16], x, shape, true);
    ReduceMin<float, Pattern::Reduce::AR>(y[24], x, shape, true);
    EXPECT_THAT(At(y, {0, 1, 9, 17, 25}), ElementsAre(6, 15, 5, 120, 4));
    ReduceSum<float, Pattern::Reduce::RA>(y, x, r.Fresh<uint8_t>(), shape, true);
    ReduceMean<float, Pattern::Reduce::RA>(y[8], x, shape, true);
    ReduceMax<float, Pattern::Reduce::RA>(y[16], x, shape, true);
    EXPECT_THAT(At(y, {0, 2, 8, 18}), ElementsAre(5, 9, 2.5, 6));
    const auto truths = r.Holding<float>({1, 1, 1, 0, 0, 0, 0, 0, 0, 1});
    ReduceAll<float, Pattern::Reduce::AR>(y, truths, shape, true);
    ReduceAny<float, Pattern::Reduce::AR>(y[8], truths, shape, true);
    EXPECT_THAT(At(y, {0, 1, 9}), ElementsAre(1, 0, 1));

    static constexpr CumSumConfig kDown = {false};
    CumSum(y, y[16], x, {2, 8});
    CumSum<float, kDown>(y[24], {}, x, {2, 8});
    EXPECT_THAT(At(y, {2, 8, 18, 26, 34}), ElementsAre(6, 4, 15, 3, 9));
    const auto total = r.Fresh<int16_t>();
    ReduceXorSum(total, r.Holding<int16_t>({3, 30000, 30000}), r.Holding<int16_t>({1}), 2);
    EXPECT_EQ(total.GetValue(0), 30002);
  });
}

TEST(HighLevel, PadsAndPermutations) {
  RunOnRig([](Rig& r) {
    const auto x = r.Holding(Ascending<int16_t>(512));
    const auto y = r.Fresh<int16_t>();
    PadTiling pad;
    PadTilingFunc(ShapeOf({2, 13}), ShapeOf({2, 13}), 0, 2, pad);
    Pad(y, x, {1, 2, -7}, pad);
    EXPECT_THAT(At(y, {0, 1, 13, 15, 17}), ElementsAre(-7, 0, 12, -7, 13));
    UnPadTiling unpad;
    UnPadTilingFunc(ShapeOf({2, 16}), 0, 2, unpad);
    UnPad(y, x, {0, 3}, unpad);
    EXPECT_THAT(At(y, {12, 13}), ElementsAre(12, 16));
    ConfusionTransposeTiling axes;
    GetTransposeTilingInfo(ShapeOf({16, 32}), 0, 2, 7, axes);
    Transpose(y, x, TransposeType::TRANSPOSE_ND2ND_ONLY, axes);
    EXPECT_THAT(At(y, {1, 16}), ElementsAre(32, 1));
    // Two heads of 16 by 16.
    GetTransposeTilingInfo(ShapeOf({1, 2, 16, 16}), 0, 2, 1, axes);
    Transpose(y, x, TransposeType::TRANSPOSE_NZ2ND_0213, axes);
    EXPECT_THAT(At(y, {1, 16, 32}), ElementsAre(1, 256, 16));
  });
}

TEST(HighLevel, Filters) {
  RunOnRig([](Rig& r) {
    const auto x = r.Holding(Ascending(16));
    const auto y = r.Fresh();
    std::vector<uint8_t> mask(64);
    mask[1] = mask[34] = 5;
    Select<float, uint8_t, false>(y, x, -1.0F, r.Holding(mask), r.Fresh<uint8_t>(), {2, 8, 32});
    EXPECT_THAT(At(y, {1, 2, 9, 10}), ElementsAre(-1, 2, 9, -1));
    DropOut(y, x, r.Holding(mask), 0.5F, {2, 8, 32});
    EXPECT_THAT(At(y, {1, 2, 10}), ElementsAre(2, 0, 20));
    DropOut(y, x, r.Holding(mask), 0.5F, {2, 8, 1});
    EXPECT_THAT(At(y, {1, 8, 9, 10}), ElementsAre(0, 16, 0, 20));
  });
}

TEST(HighLevel, Quantisation) {
  RunOnRig([](Rig& r) {
    const auto bytes = r.Fresh<int8_t>();
    const auto x = r.Holding<float>({0.75, -3, 100});
    AscendQuant(bytes, x, 2.0F, 1.0F, 32);
    AscendQuant(bytes[32], x, r.Holding<float>({4, 2}), 1.0F, 32, 32);
    EXPECT_THAT(At(bytes, {0, 1, 2, 32, 33, 34}), ElementsAre(2, -5, 127, 4, -5, 1));
    const auto y = r.Fresh();
    AscendDequant(y, r.Holding(Ascending<int32_t>(16)), r.Holding<float>({2, 0.5}), {2, 8, 2});
    EXPECT_THAT(At(y, {1, 8, 9}), ElementsAre(0.5, 16, 4.5));

    auto source = r.Holding(Ascending<int8_t>(64));
    source.SetSize(64);
    const auto halves = r.Fresh<half>();
    AscendAntiQuant<int8_t, half, false>(halves, source, r.Holding<half>({1, 2}), r.Holding<half>({3, 0.5F}), 2,
                                         {1, 32, 1, 32});
    EXPECT_THAT(At(halves, {0, 1, 32, 33}), ElementsAre(3, 1.5, 99, 17.5));
    auto offsets = r.Holding<half>({1, 2});
    const uint32_t one_group[] = {1, 32};
    offsets.SetShapeInfo({2, one_group});
    AscendAntiQuant<int8_t, half, false>(halves, source, offsets, r.Holding<half>({3, 2}), 2);
    EXPECT_EQ(halves.GetValue(33), 70);
    AscendAntiQuant<int4b_t, half, true>(halves, source.ReinterpretCast<int4b_t>(), half(1), half(2), 64);
    EXPECT_THAT(At(halves, {62, 63}), ElementsAre(0, 4));
  });
}

}  // namespace
}  // namespace opconform::ops::model
