// What the model computes, above all where the core differs from C++.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>

#include "ops/npu/tests/rig.h"

namespace opconform::ops::model {
namespace {

using namespace AscendC;
using enum AscendC::RoundMode;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <typename To, typename From>
std::vector<To> Casted(const std::vector<From>& values, RoundMode mode) {
  std::vector<To> results;
  RunOnRig([&](Rig& r) {
    const auto dst = r.Fresh<To>();
    Cast(dst, r.Holding(values), mode, values.size());
    results = Values(dst, values.size());
  });
  return results;
}

template <typename T>
std::vector<uint64_t> Bits(const std::vector<T>& values) {
  std::vector<uint64_t> bits(values.size());
  for (size_t i = 0; i < values.size(); ++i) bits[i] = BitsOf(values[i]);
  return bits;
}

using Words = std::vector<uint64_t>;
using Ints = std::vector<int32_t>;
using Floats = std::vector<float>;

TEST(Cast, ToIntegersRoundsSaturatesAndDropsNan) {
  const Floats values = {2.5F, -2.5F, 3.5F, 1e20F, -kInfinity, kNan};
  EXPECT_EQ(Casted<int32_t>(values, CAST_RINT), (Ints{2, -2, 4, INT32_MAX, INT32_MIN, 0}));
  EXPECT_EQ(Casted<int32_t>(values, CAST_ROUND), (Ints{3, -3, 4, INT32_MAX, INT32_MIN, 0}));
  EXPECT_EQ(Casted<int32_t>(values, CAST_FLOOR), (Ints{2, -3, 3, INT32_MAX, INT32_MIN, 0}));
  EXPECT_EQ(Casted<int32_t>(values, CAST_CEIL), (Ints{3, -2, 4, INT32_MAX, INT32_MIN, 0}));
  EXPECT_EQ(Casted<int32_t>(values, CAST_TRUNC), (Ints{2, -2, 3, INT32_MAX, INT32_MIN, 0}));
  EXPECT_EQ(Casted<int32_t>(std::vector<int64_t>{1LL << 40, -5}, CAST_NONE), (Ints{INT32_MAX, -5}));
}

TEST(Cast, ToNarrowFloatsRoundsAndOverflows) {
  const Floats values = {1 + 0x1p-11F, -1 - 0x1p-11F, 0x1p-25F, 0x1.8p-24F, 65520, -0.0F};
  EXPECT_EQ(Bits(Casted<half>(values, CAST_RINT)), (Words{0x3c00, 0xbc00, 0, 2, 0x7c00, 0x8000}));
  EXPECT_EQ(Bits(Casted<half>(values, CAST_FLOOR)), (Words{0x3c00, 0xbc01, 0, 1, 0x7bff, 0x8000}));
  EXPECT_EQ(Bits(Casted<half>(values, CAST_ODD)), (Words{0x3c01, 0xbc01, 1, 1, 0x7bff, 0x8000}));
  EXPECT_EQ(Bits(Casted<bfloat16_t>(Floats{0x1.01p0F, 0x1.03p0F, 0x1.ffp127F, kNan}, CAST_RINT)),
            (Words{0x3f80, 0x3f82, 0x7f80, 0x7fc0}));
  EXPECT_EQ(Casted<float>(Ints{(1 << 24) + 1, -(1 << 24) - 1}, CAST_CEIL), (Floats{0x1.000002p24F, -0x1p24F}));
}

TEST(Cast, FromFloatToFloatLosesTheSignOfZero) { EXPECT_EQ(Bits(Casted<float>(Floats{-0.0F}, CAST_RINT)), Words{0}); }

TEST(Half, SurvivesTheTripThroughFloat) {
  for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
    const float wide = FromBits<half>(bits);
    ASSERT_EQ(std::isnan(wide), (bits & 0x7fff) > 0x7c00);
    ASSERT_TRUE(std::isnan(wide) || half(wide).bits == bits) << bits;
  }
  EXPECT_EQ(FromBits<half>(1), 0x1p-24F);
  EXPECT_EQ(FromBits<half>(0xfbff), -65504.0F);
}

TEST(Vector, MaxAndMinKeepNanAndOrderZeros) {
  RunOnRig([](Rig& r) {
    const auto a = r.Holding(Floats{-0.0F, 0.0F, -3, kNan, 1});
    const auto b = r.Holding(Floats{0.0F, -0.0F, 2, 1, kNan});
    const auto greatest = r.Fresh();
    const auto least = r.Fresh();
    Max(greatest, a, b, 5);
    Min(least, a, b, 5);
    EXPECT_EQ(Bits(Values(greatest, 3)), Bits(Floats{0.0F, 0.0F, 2}));
    EXPECT_EQ(Bits(Values(least, 3)), Bits(Floats{-0.0F, -0.0F, -3}));
    for (const uint32_t i : {3, 4}) EXPECT_TRUE(std::isnan(greatest.GetValue(i)) && std::isnan(least.GetValue(i)));
  });
}

TEST(Vector, NotEqualIsFalseForNanAndSelectFollowsTheMask) {
  RunOnRig([](Rig& r) {
    const auto a = r.Holding(Floats{kNan, 5, 0, 7});
    const auto mask = r.Fresh<uint8_t>();
    CompareScalar(mask, a, 0.0F, CMPMODE::NE, 64);
    EXPECT_EQ(mask.GetValue(0), 0b1010);
    Select(a, mask, a, -1.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 4);
    EXPECT_EQ(Values(a, 5), (Floats{-1, 5, -1, 7, 0}));
  });
}

TEST(Vector, IntegersWrapAndSignedShiftsKeepTheSign) {
  RunOnRig([](Rig& r) {
    const auto a = r.Holding(Ints{0x40000001, INT32_MIN + 1});
    const auto b = r.Fresh<int32_t>();
    Muls(b, a, 4, 2);
    EXPECT_EQ(Values(b, 2), (Ints{4, 4}));
    ShiftLeft(b, a, 1, 2);
    EXPECT_EQ(Values(b, 2), (Ints{2, INT32_MIN + 2}));
    ShiftRight(b, a, 32, 2);
    EXPECT_EQ(Values(b, 2), (Ints{0, -1}));
    ShiftRight(b, r.Holding(Ints{17, 15, -17}), 5, 3, 1, {}, true);
    EXPECT_EQ(Values(b, 3), (Ints{1, 0, -1}));
  });
}

TEST(Vector, LeakyReluLeavesZeroAlone) {
  RunOnRig([](Rig& r) {
    const auto a = r.Holding();
    LeakyRelu(a, a, -1.0F, 1);
    EXPECT_EQ(Bits(Values(a, 1)), Words{0});
  });
}

TEST(Vector, CreateVecIndexWritesAWholeBlock) {
  RunOnRig([](Rig& r) {
    const auto a = r.Holding<int32_t>();
    CreateVecIndex(a, 10, 2);
    EXPECT_EQ(Values(a, 9), (Ints{10, 11, 12, 13, 14, 15, 16, 17, 0}));
  });
}

TEST(Copy, PadsEachBurstToABlock) {
  using Shorts = std::vector<uint16_t>;
  RunOnRig([](Rig& r) {
    const auto a = r.Fresh<uint16_t>();
    DataCopyPad(a, r.Global<uint16_t>(), DataCopyExtParams(2, 4, 2, 1, 0), {});
    EXPECT_EQ(Values(a, 3), (Shorts{0x0100, 0x0302, 0x0100}));
    EXPECT_EQ(Values(a[32], 3), (Shorts{0x0706, 0x0908, 0x0706}));
    const auto b = r.Fresh<uint16_t>();
    DataCopyPad(b, r.Global<uint16_t>(), DataCopyParams(1, 2, 0, 0), DataCopyPadParams(true, 2, 1, 9));
    EXPECT_EQ(Values(b, 5), (Shorts{9, 9, 0x0100, 9, 9}));
  });
}

TEST(Copy, CountsBlocksWhenGivenParams) {
  RunOnRig([](Rig& r) {
    const auto a = r.Fresh<uint8_t>();
    DataCopy(a, r.Global<uint8_t>(), DataCopyParams(2, 1, 2, 0));
    const auto b = r.Fresh<uint8_t>();
    r.Sync<HardEvent::MTE2_V>();
    DataCopy(b, a, 64);
    EXPECT_EQ(Values(b[31], 2), (std::vector<uint8_t>{31, 96}));
  });
}

TEST(Options, FuseRemovesOneRounding) {
  for (const bool fuse : {false, true}) {
    const auto kernel = [&](Rig& r) {
      const auto sum = r.Holding(Floats{-1});
      Axpy(sum, r.Holding(Floats{1 + 0x1p-13F}), 1 - 0x1p-13F, 1);
      EXPECT_EQ(sum.GetValue(0), fuse ? -0x1p-26F : 0);
    };
    RunOnRig(kernel, fuse ? "fuse" : "");
  }
}

TEST(Options, PerturbMovesResultsBothWaysButNotSpecialValues) {
  const auto kernel = [](Rig& r) {
    const auto a = r.Holding(Floats{0, kInfinity});
    for (uint32_t i = 2; i < 64; ++i) a.SetValue(i, i * i);
    Sqrt(a, a, 64);
    EXPECT_EQ(Values(a, 2), (Floats{0, kInfinity}));
    Ints moves;
    for (uint32_t i = 2; i < 64; ++i) {
      moves.push_back(std::bit_cast<int32_t>(a.GetValue(i)) - std::bit_cast<int32_t>(static_cast<float>(i)));
    }
    EXPECT_THAT(moves, testing::Each(testing::AnyOf(-2, 2)));
    EXPECT_THAT(moves, testing::IsSupersetOf({-2, 2}));
  };
  RunOnRig(kernel, "perturb=2");
}

TEST(Options, RefuseWhatTheyDoNotKnow) {
  for (const char* text : {"fused", "perturb=", "perturb=2x", "cores=0", "cores=49", "fuse,,counts"}) {
    EXPECT_THROW(Options::Parse(text), std::invalid_argument) << text;
  }
}

TEST(Counts, AreKeptForEachCore) {
  const auto kernel = [](Rig& r) {
    const auto a = r.Fresh();
    DataCopyPad(a, r.Global(), DataCopyExtParams(10, 12, 0, 0, 0), {});
    r.Sync<HardEvent::MTE2_V>();
    if (GetBlockIdx() == 1) Abs(a, a, 65);
  };
  EXPECT_EQ(Summarize(RunOnRig(kernel, "", 2)),
            "2 cores; in all (and most on one): vector instructions 1 (1), repeats 2 (2), copies 2 (1), "
            "bursts 20 (10), bytes in 240 (120), bytes out 0 (0)");
}

TEST(DeviceMemoryDeathTest, CannotBeReadByTheHost) {
  DeviceMemory memory;
  const auto* address = static_cast<volatile char*>(memory.Allocate(64));
  EXPECT_DEATH(static_cast<void>(*address), "");
}

}  // namespace
}  // namespace opconform::ops::model
