// The back end and the kernels on the model, with every switch set against them. The host's kernels are the reference.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "acl/acl.h"
#include "ops/api/backend.h"
#include "ops/api/error.h"
#include "ops/host/kernels.h"
#include "ops/npu/kernels/philox.h"
#include "ops/npu/model/device.h"
#include "ops/npu/self_test.h"
#include "ops/npu/tiling.h"
#include "ops/runtime/device.h"

namespace opconform::ops::npu {
namespace {

using Shape = std::vector<int64_t>;

// A view, with storage on the device that the test reaches by the model's back door.
class DeviceTensor {
 public:
  DeviceTensor(aclDataType dtype, const Shape& shape, Shape strides = {}) {
    view_ = {.dtype = dtype, .rank = static_cast<int>(shape.size())};
    int64_t below = 0;
    int64_t above = 1;
    for (int axis = view_.rank - 1; axis >= 0; --axis) {
      view_.shape[axis] = shape[axis];
      view_.strides[axis] = shape[axis] == 1 ? 0 : strides.empty() ? view_.elements : strides[axis];
      view_.elements *= shape[axis];
      (view_.strides[axis] < 0 ? below : above) += std::abs(view_.strides[axis]) * (shape[axis] - 1);
    }
    size_ = (below + above) * SizeOf(dtype);
    storage_ = static_cast<std::byte*>(device::Allocate(size_));  // with no slack, so that a stray byte faults
    view_.data = storage_ + below * SizeOf(dtype);
  }
  ~DeviceTensor() { device::Free(storage_, size_); }
  DeviceTensor(const DeviceTensor&) = delete;
  DeviceTensor& operator=(const DeviceTensor&) = delete;

  const View& view() const { return view_; }
  View mapped() const {
    View view = view_;
    view.data = static_cast<std::byte*>(device::HostAddress(view_.data, 1));
    return view;
  }
  template <typename T = uint8_t>
  std::span<T> storage() const {
    return {static_cast<T*>(device::HostAddress(storage_, size_)), size_ / sizeof(T)};
  }

 private:
  View view_;
  std::byte* storage_;
  size_t size_;
};

void CopyElements(const View& from, const View& to) {
  const int64_t size = SizeOf(from.dtype);
  for (int64_t i = 0; i < from.elements; ++i) {
    int64_t source = 0;
    int64_t target = 0;
    for (int64_t axis = from.rank - 1, rest = i; axis >= 0; rest /= from.shape[axis--]) {
      source += rest % from.shape[axis] * from.strides[axis];
      target += rest % from.shape[axis] * to.strides[axis];
    }
    std::memcpy(to.data + target * size, from.data + source * size, size);
  }
}

class Kernels : public testing::Test {
 protected:
  void SetUp() override {
    UseCores(3);  // Few, so that each takes several tiles.
    aclInit(nullptr);
    ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
  }

  static void UseCores(int cores) {
    setenv("OPCONFORM_NPU_MODEL", fmt::format("perturb=2,fuse,no-auto-sync,cores={}", cores).c_str(), 1);
  }

  static void Execute(const Operation& operation, const View& input, const View& output) {
    const Plan plan{operation, input, output};
    const DeviceTensor workspace(ACL_UINT8, {static_cast<int64_t>(backend::WorkspaceSize(plan)) + 1});
    backend::Launch(plan, workspace.view().data, nullptr);
    ASSERT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS) << aclGetRecentErrMsg();
  }

  int64_t Between(int64_t least, int64_t most) { return least + static_cast<int64_t>(random_() % (most - least + 1)); }

  void Scramble(const DeviceTensor& tensor) {
    for (uint8_t& byte : tensor.storage()) byte = random_();
  }

  // One axis is long, so that tiles end inside rows as well as between them.
  Shape RandomShape(int64_t rank) {
    Shape shape(rank);
    for (int64_t& extent : shape) extent = Between(1, rank > 4 ? 2 : 4);
    if (rank > 0) shape[Between(0, rank - 1)] = Between(1, int64_t{1} << Between(2, rank > 3 ? 8 : 13));
    return shape;
  }

  // Permuted, with gaps, flips and, for an input, broadcast and overlapping axes.
  Shape RandomStrides(const Shape& shape, bool input) {
    if (Between(0, 3) == 0) return {};
    std::vector<size_t> order(shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    if (Between(0, 2) == 0) std::ranges::shuffle(order, random_);
    Shape strides(shape.size());
    int64_t step = Between(0, 2) == 0 ? Between(2, 3) : 1;
    for (const size_t axis : order) {
      strides[axis] = Between(0, 7) == 0 ? -step : step;
      if (input && Between(0, 4) == 0) strides[axis] = Between(0, 2) / 2;
      step = step * shape[axis] + (Between(0, 1) == 0 ? Between(1, 9) : 0);
    }
    return strides;
  }

  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[Between(0, std::ssize(choices) - 1)];
  }

  // The largest error in ULP of FLOAT.
  template <typename Reference>
  static double WorstError(const Operation& operation, const std::vector<float>& inputs, Reference reference) {
    const DeviceTensor tensor(ACL_FLOAT, {std::ssize(inputs)});
    const std::span<float> results = tensor.storage<float>();
    std::ranges::copy(inputs, results.begin());
    Execute(operation, tensor.view(), tensor.view());
    double worst = 0;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const double want = reference(inputs[i]);
      if (std::isnan(want) || std::isnan(results[i]) || std::abs(want) >= 0x1p128) {
        const bool same = std::isnan(want) ? std::isnan(results[i]) : results[i] == want * HUGE_VAL;
        if (!same) return HUGE_VAL;
        continue;
      }
      const double got = std::clamp<double>(results[i], -0x1p128, 0x1p128);
      worst = std::max(worst, std::abs(got - want) / std::ldexp(1.0, std::max(std::ilogb(want), -126) - 23));
    }
    return worst;
  }

  // Special values, bit patterns of every exponent, and values spread over [low, high].
  std::vector<float> Samples(size_t count, double low, double high) {
    std::vector<float> samples = {0.0F,      -0.0F, 1,         -1,         INFINITY,
                                  -INFINITY, NAN,   0x1p-149F, -0x1p-149F, -0x1.fffffep127F};
    while (samples.size() < count) {
      samples.push_back(std::bit_cast<float>(static_cast<uint32_t>(random_())));
      const double value = low + (high - low) * 0x1p-32 * static_cast<double>(random_());
      if (std::abs(value) < 0x1p127) samples.push_back(static_cast<float>(value));
    }
    return samples;
  }

  std::mt19937 random_{20240229};
};

TEST_F(Kernels, Log2IsWithin2Ulp) {
  EXPECT_LE(WorstError(Log2{}, Samples(100'000, 0.4, 2.5), [](double x) { return std::log2(x); }), 2);
}

TEST_F(Kernels, Log2IsExactOnPowersOfTwo) {
  std::vector<float> powers;
  for (int exponent = -149; exponent <= 127; ++exponent) powers.push_back(std::ldexp(1.0F, exponent));
  EXPECT_EQ(WorstError(Log2{}, powers, [](double x) { return std::ilogb(x); }), 0);
}

TEST_F(Kernels, ErfcIsWithin4Ulp) {
  EXPECT_LE(WorstError(Erfc{}, Samples(100'000, -4, 10.5), [](double x) { return std::erfc(x); }), 4);
}

TEST_F(Kernels, CeluIsWithin2UlpForAnyAlpha) {
  std::vector<float> alphas = Samples(60, 0, 3);
  std::erase_if(alphas, [](float alpha) { return !std::isfinite(alpha) || alpha == 0; });
  for (const float magnitude : alphas) {
    for (const double alpha : {magnitude, -magnitude}) {
      const auto celu = [=](double x) { return x < 0 ? alpha * std::expm1(x / alpha) : x; };
      for (const double reach : {1.5, 200.0}) {
        EXPECT_LE(WorstError(Celu{static_cast<float>(alpha)}, Samples(1000, -reach * std::abs(alpha), 0), celu), 2)
            << alpha;
      }
    }
  }
}

TEST_F(Kernels, CeluWithInfiniteAlphaIsTheIdentity) {
  for (const float alpha : {INFINITY, -INFINITY}) {
    EXPECT_EQ(WorstError(Celu{alpha}, Samples(100, -9, 9), [](double x) { return x; }), 0);
  }
}

TEST_F(Kernels, Every16BitInputIsWithinAStepOfTheHost) {
  for (const aclDataType dtype : {ACL_FLOAT16, ACL_BF16}) {
    const int infinity = dtype == ACL_FLOAT16 ? 0x7c00 : 0x7f80;
    const DeviceTensor input(dtype, {65536});
    const DeviceTensor got(dtype, {65536});
    const DeviceTensor want(dtype, {65536});
    std::iota(input.storage<uint16_t>().begin(), input.storage<uint16_t>().end(), 0);
    for (const Operation& operation : std::initializer_list<Operation>{Celu{1.5F}, Celu{-0.3F}, Log2{}, Erfc{}}) {
      Execute(operation, input.view(), got.view());
      host::Run({operation, input.mapped(), want.mapped()});
      const auto close = [=](int a, int b) {
        const bool nan = std::max(a & 0x7fff, b & 0x7fff) > infinity;
        return nan ? std::min(a & 0x7fff, b & 0x7fff) > infinity : std::abs(a - b) <= 1 || (a | b) == 0x8000;
      };
      EXPECT_TRUE(std::ranges::equal(got.storage<uint16_t>(), want.storage<uint16_t>(), close)) << operation.index();
    }
  }
}

TEST_F(Kernels, IntegersConvertAsOnTheHost) {
  for (const aclDataType dtype : {ACL_BOOL, ACL_INT8, ACL_UINT8, ACL_INT16, ACL_INT32, ACL_INT64}) {
    const DeviceTensor input(dtype, {5000});
    const DeviceTensor got(ACL_FLOAT, {5000});
    const DeviceTensor want(ACL_FLOAT, {5000});
    Scramble(input);
    Execute(Log2{}, input.view(), got.view());
    host::Run({Log2{}, input.mapped(), want.mapped()});
    const auto close = [](float a, float b) {
      return a == b || std::abs(a - b) <= b * 0x1p-22F || (std::isnan(a) && std::isnan(b));
    };
    EXPECT_TRUE(std::ranges::equal(got.storage<float>(), want.storage<float>(), close)) << NameOf(dtype);
  }
}

TEST_F(Kernels, NormalFollowsTheHostsStream) {
  const Normal normal{1, 0xfedcba9876543210, 0x8000000180000001};
  const DeviceTensor mean(ACL_FLOAT, {200'001}, {0});
  const DeviceTensor got(ACL_FLOAT, {200'001});
  const DeviceTensor want(ACL_FLOAT, {200'001});
  mean.storage<float>()[0] = 0;
  Execute(normal, mean.view(), got.view());
  host::Run({normal, mean.mapped(), want.mapped()});
  EXPECT_TRUE(std::ranges::equal(got.storage<float>(), want.storage<float>(),
                                 [](float a, float b) { return std::abs(a - b) <= 4e-6F; }));
}

// Each row ends in a tile of one element, which once left three of a block's four draws unread.
TEST_F(Kernels, NormalTakesTilesShorterThanABlock) {
  UseCores(1);
  const DeviceTensor tensor(ACL_FLOAT, {2, 769}, {2000, 2});
  Scramble(tensor);
  ASSERT_EQ(TilingFor({Normal{}, tensor.view(), tensor.view()}, 1).grid.tile_cols, 384);
  Execute(Normal{1, 2, 3}, tensor.view(), tensor.view());
}

// No tensor that fits in memory reaches the carry, so this drives the generator alone. The answer is Random123's.
TEST_F(Kernels, PhiloxCarriesIntoTheCountersSecondWord) {
  constexpr uint64_t kKey = 0x299f31d0'a4093822;
  constexpr uint64_t kStream = 0x03707344'13198a2e;
  model::Launch("philox", 1, model::DeviceMemory(), {}, [] {
    AscendC::TPipe pipe;
    Planes scratch(pipe, Philox::kSlices, 8);
    const Philox philox(VectorUnit(8), scratch, 0, 8);
    const auto block = [&](uint64_t first, uint32_t lane) {
      std::vector<uint32_t> words;
      for (const Ints& word : philox.Generate(first, kStream, kKey).word) words.push_back(word.GetValue(lane));
      return words;
    };
    EXPECT_EQ(block(0x85a308d3'243f6a88, 0), (std::vector<uint32_t>{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
    for (uint32_t lane = 0; lane < 8; ++lane) EXPECT_EQ(block(0x1'fffffffc, lane), block(0x1'fffffffc + lane, 0));
  });
}

// The run on packed tensors, with the host doing the packing, must give the same bytes, gaps included.
TEST_F(Kernels, LayoutChangesNoResult) {
  for (int round = 0; round < 300 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    UseCores(OneOf({1, 3, 48}));
    const auto operation = OneOf<Operation>({Log2{}, Log2{}, Normal{2, 3, 4}});
    const aclDataType output_type = OneOf({ACL_FLOAT, ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_DOUBLE});
    const aclDataType input_type = std::holds_alternative<Normal>(operation)
                                       ? output_type
                                       : OneOf({ACL_FLOAT, ACL_BF16, ACL_INT8, ACL_BOOL, ACL_INT16, ACL_INT64});
    const Shape shape = RandomShape(Between(0, 8));
    const Shape output_strides = RandomStrides(shape, false);
    const DeviceTensor input(input_type, shape, RandomStrides(shape, true));
    const DeviceTensor got(output_type, shape, output_strides);
    const DeviceTensor want(output_type, shape, output_strides);
    const DeviceTensor packed_input(input_type, shape);
    const DeviceTensor packed_output(output_type, shape);
    Scramble(input);
    Scramble(got);
    std::ranges::copy(got.storage(), want.storage().begin());

    Execute(operation, input.view(), got.view());
    CopyElements(input.mapped(), packed_input.mapped());
    Execute(operation, packed_input.view(), packed_output.view());
    CopyElements(packed_output.mapped(), want.mapped());
    EXPECT_TRUE(std::ranges::equal(got.storage(), want.storage()));
  }
}

TEST_F(Kernels, PaddingEqualsTheHostsBitForBit) {
  for (int round = 0; round < 400 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    UseCores(OneOf({1, 3, 48}));
    const aclDataType dtype = OneOf({ACL_BOOL, ACL_INT8, ACL_UINT8, ACL_INT16, ACL_INT32, ACL_INT64, ACL_FLOAT16,
                                     ACL_BF16, ACL_FLOAT, ACL_DOUBLE, ACL_COMPLEX64, ACL_COMPLEX128});
    Shape shape = RandomShape(Between(2, 3));
    const DeviceTensor input(dtype, shape, RandomStrides(shape, true));
    const int64_t most = shape.back() - 1;
    const ReflectionPad1d padding{OneOf({int64_t{0}, most, Between(0, most)}),
                                  OneOf({int64_t{0}, most, Between(0, most)})};
    shape.back() += padding.left + padding.right;
    const Shape strides = RandomStrides(shape, false);
    const DeviceTensor got(dtype, shape, strides);
    const DeviceTensor want(dtype, shape, strides);
    Scramble(input);
    Scramble(got);
    std::ranges::copy(got.storage(), want.storage().begin());

    Execute(padding, input.view(), got.view());
    host::Run({padding, input.mapped(), want.mapped()});
    EXPECT_TRUE(std::ranges::equal(got.storage(), want.storage()));
  }
}

// Only the pages that are touched take up memory.
TEST_F(Kernels, OffsetsAndGapsMayExceed32Bits) {
  constexpr int64_t kStride = (int64_t{1} << 30) + 8;
  const DeviceTensor tensor(ACL_FLOAT, {2, 2}, {kStride, 1});
  tensor.storage<float>()[0] = tensor.storage<float>()[1] = 4;
  tensor.storage<float>()[kStride] = tensor.storage<float>()[kStride + 1] = 8;
  Execute(Log2{}, tensor.view(), tensor.view());
  EXPECT_EQ(tensor.storage<float>()[1], 2);
  EXPECT_EQ(tensor.storage<float>()[kStride + 1], 3);
}

TEST_F(Kernels, AViolationFailsTheSync) {
  const DeviceTensor tensor(ACL_FLOAT, {100});
  View longer = tensor.view();
  longer.elements = longer.shape[0] = 101;
  backend::Launch({Erfc{}, longer, longer}, nullptr, nullptr);
  EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION);
  EXPECT_NE(std::strstr(aclGetRecentErrMsg(), "kernel opconform_erfc, core 0, call DataCopyPad: [gm-bounds]"), nullptr);
}

TEST_F(Kernels, ABadSwitchIsRefusedWhenAContextIsMade) {
  setenv("OPCONFORM_NPU_MODEL", "fused", 1);
  aclrtContext context = nullptr;
  EXPECT_EQ(aclrtCreateContext(&context, 0), ACL_ERROR_INVALID_PARAM);
  EXPECT_NE(std::strstr(aclGetRecentErrMsg(), "OPCONFORM_NPU_MODEL: 'fused'"), nullptr);
}

TEST(Tiling, ManyShortRowsFillLargeDenseTilesOnEveryCore) {
  constexpr int64_t kRows = int64_t{1} << 33;
  const View input{ACL_FLOAT, 3, {kRows, 1, 2}, {2, 0, 1}, kRows * 2};
  const View output{ACL_FLOAT, 3, {kRows, 1, 4}, {4, 0, 1}, kRows * 4};
  const Tiling tiling = TilingFor({ReflectionPad1d{1, 1}, input, output}, 40);
  EXPECT_EQ(tiling.cores, 40);
  EXPECT_EQ(tiling.grid.rows, kRows);
  EXPECT_EQ(tiling.grid.tile_rows, kPaddingLanes / 4);
  EXPECT_TRUE(tiling.input_view.dense && tiling.output_view.dense);
}

TEST(SelfTest, RefusesALauncherThatReturnsZeroAndRunsNothing) {
  ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
  EXPECT_NO_THROW(TestLauncher(aclrtlaunch_opconform_reflection_pad1d));
  EXPECT_THROW(TestLauncher([](auto...) { return uint32_t{0}; }), Error);
}

}  // namespace
}  // namespace opconform::ops::npu
