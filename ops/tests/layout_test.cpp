// A result's bits depend on its input's value alone: not on the view, the position, the instruction set, the number of
// threads or the caller's floating-point mode.
#include <hwy/targets.h>
#include <oneapi/tbb/global_control.h>

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <random>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "ops/tests/support.h"

namespace opconform::ops::test {
namespace {

using Bytes = std::vector<uint8_t>;

struct Kernel {
  Op op;
  aclDataType in;
  aclDataType out;
};

std::vector<Kernel> Kernels() {
  std::vector<Kernel> kernels = {
      {Log2(), ACL_INT8, ACL_COMPLEX128}, {Erfc(), ACL_DOUBLE, ACL_FLOAT16}, {Log2(), ACL_COMPLEX128, ACL_COMPLEX128}};
  for (const aclDataType dtype : {ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_DOUBLE}) {
    for (const Op& op : {Log2(), Erfc(), Normal(1.5, 7, 8)}) kernels.push_back({op, dtype, dtype});
    if (dtype != ACL_DOUBLE) kernels.insert(kernels.end(), {{Celu(1.0F), dtype, dtype}, {Celu(0.7F), dtype, dtype}});
  }
  return kernels;
}

class SameBits : public OnDevice {
 protected:
  int64_t Below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  // Random bits, in which every other number has an exponent near 0.
  Bytes RandomData(aclDataType dtype, int64_t count) {
    const size_t size = aclDataTypeSize(dtype);
    Bytes bytes(count * size);
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random_());
    for (size_t top = size - 1; top < bytes.size(); top += 2 * size)
      bytes[top] = (bytes[top] & 0x80) | (0x3F + (bytes[top] & 1));
    return bytes;
  }

  // Permuted, stepped and reversed axes with gaps between them; an input may also repeat itself.
  Layout RandomLayout(const Dims& shape, bool input) {
    std::vector<size_t> order(shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    if (Below(2) == 0) std::shuffle(order.begin(), order.end(), random_);
    Layout layout{shape, Dims(shape.size()), Below(5)};
    int64_t stride = 1;
    for (const size_t axis : order) {
      if (input && Below(8) == 0) continue;
      if (Below(4) == 0) stride += 1 + Below(2);
      const bool reversed = Below(8) == 0;
      layout.strides[axis] = reversed ? -stride : stride;
      if (reversed) layout.offset += stride * (shape[axis] - 1);
      stride *= shape[axis];
    }
    return layout;
  }

  static Bytes Pick(const Bytes& storage, aclDataType dtype, const Dims& positions) {
    const size_t size = aclDataTypeSize(dtype);
    Bytes picked(positions.size() * size);
    for (size_t i = 0; i < positions.size(); ++i) std::memcpy(&picked[i * size], &storage[positions[i] * size], size);
    return picked;
  }

  static Bytes RunContiguous(const Kernel& kernel, Bytes in) {
    const auto count = static_cast<int64_t>(in.size() / aclDataTypeSize(kernel.in));
    Bytes out(count * aclDataTypeSize(kernel.out));
    kernel.op.Run({in.data(), count, kernel.in, {{count}}}, {out.data(), count, kernel.out, {{count}}});
    return out;
  }

  // Runs the kernel between random views. `expected` maps the input's elements to the output's, both in row-major
  // order.
  void ExpectOnRandomViews(const Kernel& kernel, const Dims& in_shape, const Dims& out_shape,
                           const std::function<Bytes(const Bytes&)>& expected) {
    const Layout from = RandomLayout(in_shape, true);
    const Layout to = RandomLayout(out_shape, false);
    const Dims read = Positions(from);
    const Dims written = Positions(to);
    const int64_t in_count = std::ranges::max(read) + 1;
    const int64_t out_count = std::ranges::max(written) + 3;
    Bytes in = RandomData(kernel.in, in_count);
    Bytes out = RandomData(kernel.out, out_count);

    Bytes wanted = out;
    const Bytes results = expected(Pick(in, kernel.in, read));
    const size_t size = aclDataTypeSize(kernel.out);
    for (size_t i = 0; i < written.size(); ++i) std::memcpy(&wanted[written[i] * size], &results[i * size], size);
    kernel.op.Run({in.data(), in_count, kernel.in, from}, {out.data(), out_count, kernel.out, to});
    EXPECT_TRUE(out == wanted) << "dtype " << kernel.in << ", shape " << testing::PrintToString(in_shape)
                               << ", strides " << testing::PrintToString(from.strides) << " to "
                               << testing::PrintToString(to.strides);
  }

  // `with` runs its argument in some unusual setting.
  void ExpectSameWith(int64_t count, const std::function<void(const std::function<void()>&)>& with) {
    for (const Kernel& kernel : Kernels()) {
      const Bytes in = RandomData(kernel.in, count);
      const Bytes usual = RunContiguous(kernel, in);
      Bytes unusual;
      with([&] { unusual = RunContiguous(kernel, in); });
      EXPECT_TRUE(unusual == usual) << "dtype " << kernel.in << " to " << kernel.out;
    }
  }

 private:
  std::mt19937_64 random_{1};
};

TEST_F(SameBits, InAnyView) {
  const std::vector<Dims> shapes = {
      {}, {1}, {33}, {2100}, {7, 300}, {130, 67}, {5, 70, 9}, {900, 3}, {2, 1, 3, 2, 2, 3, 1, 2}};
  for (const Kernel& kernel : Kernels()) {
    for (const Dims& shape : shapes) {
      for (int repeat = 0; repeat < 4; ++repeat)
        ExpectOnRandomViews(kernel, shape, shape, std::bind_front(RunContiguous, kernel));
    }
    ExpectOnRandomViews(kernel, {301, 333}, {301, 333}, std::bind_front(RunContiguous, kernel));
  }
}

TEST_F(SameBits, InPlaceAtEveryLength) {
  for (const Kernel& kernel : Kernels()) {
    if (kernel.in != kernel.out) continue;
    const Bytes in = RandomData(kernel.in, 140);
    const Bytes all = RunContiguous(kernel, in);
    for (int64_t count = 0; count <= 140; ++count) {
      Bytes data = in;
      const Tensor both(data.data(), count, kernel.in, {{count}});
      kernel.op.Run(both, both);
      Bytes wanted = in;
      std::copy_n(all.begin(), count * aclDataTypeSize(kernel.in), wanted.begin());
      ASSERT_TRUE(data == wanted) << "dtype " << kernel.in << ", length " << count;
    }
  }
}

TEST_F(SameBits, OnEveryInstructionSet) {
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    SCOPED_TRACE(hwy::TargetName(targets & -targets));
    ExpectSameWith(20'001, [&](const auto& run) {
      hwy::SetSupportedTargetsForTest(targets & -targets);
      run();
      hwy::SetSupportedTargetsForTest(0);
    });
  }
}

TEST_F(SameBits, OnOneThread) {
  ExpectSameWith(150'001, [](const auto& run) {
    const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
    run();
  });
}

TEST_F(SameBits, InAnyFloatingPointMode) {
  ExpectSameWith(70'001, [](const auto& run) {
    std::fesetround(FE_UPWARD);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040);  // flush subnormal inputs and results
#endif
    run();
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    std::fesetenv(FE_DFL_ENV);
  });
}

TEST_F(SameBits, PaddedInAnyView) {
  const std::vector<Dims> shapes = {{1, 1},     {3, 2},    {70, 4},     {2, 3, 7},    {5, 16},
                                    {3, 4, 50}, {70, 130}, {2, 40'000}, {3, 5'000, 5}};
  for (const aclDataType dtype : {ACL_BOOL, ACL_BF16, ACL_FLOAT, ACL_INT64, ACL_COMPLEX128}) {
    for (size_t round = 0; round < 6 * shapes.size(); ++round) {
      const Dims& shape = shapes[round % shapes.size()];
      const int64_t width = shape.back();
      const int64_t left = Below(width);
      const int64_t right = Below(width);
      Dims sources;
      for (int64_t start = 0; start < Count(shape); start += width) {
        for (int64_t i = left; i > 0; --i) sources.push_back(start + i);
        for (int64_t i = 0; i < width; ++i) sources.push_back(start + i);
        for (int64_t i = 0; i < right; ++i) sources.push_back(start + width - 2 - i);
      }
      Dims padded = shape;
      padded.back() += left + right;
      ExpectOnRandomViews({Pad({left, right}), dtype, dtype}, shape, padded,
                          [&](const Bytes& in) { return Pick(in, dtype, sources); });
    }
  }
}

// The copy chooses its direction by where in a page the output lies against the input.
TEST_F(SameBits, PaddedAtEveryDistanceOnEveryInstructionSet) {
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets & -targets);
    for (int64_t start = 400; start < 400 + 4096; start += 13) {
      const int64_t width = 33 + start % 300;
      Bytes data = RandomData(ACL_UINT8, 5000);
      Bytes wanted = data;
      std::copy_n(data.begin(), width, wanted.begin() + start + 1);
      wanted[start] = data[1];
      Pad({1, 0}).Run({data.data(), width, ACL_UINT8, {{1, width}}},
                      {&data[start], width + 1, ACL_UINT8, {{1, width + 1}}});
      EXPECT_TRUE(data == wanted) << hwy::TargetName(targets & -targets) << ", output at " << start;
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST_F(SameBits, WithABroadcastMean) {
  std::vector<float> column = {100, 200, 300};
  std::vector<float> out(12);
  Normal(2, 5, 4).Run({column, {{3, 1}}}, {out, {{2, 3, 2}}});
  const std::vector<float> repeated = {100, 100, 200, 200, 300, 300, 100, 100, 200, 200, 300, 300};
  EXPECT_EQ(out, Normal(2, 5, 4).Map<float>(repeated));
  EXPECT_EQ(Normal(0, 5, 4).Map<float>(repeated), repeated);
}

}  // namespace
}  // namespace opconform::ops::test
