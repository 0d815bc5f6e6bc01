// Tensors and calls for the tests. The host library's device memory is ordinary memory, so any vector will do.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnn/opdev/op_errno.h"
#include "aclnnop/aclnn_celu.h"
#include "aclnnop/aclnn_erfc.h"
#include "aclnnop/aclnn_log2.h"
#include "aclnnop/aclnn_normal_out.h"
#include "aclnnop/aclnn_reflection_pad1d.h"

namespace opconform::ops::test {

using Dims = std::vector<int64_t>;

class OnDevice : public testing::Test {
 protected:
  OnDevice() { EXPECT_EQ(aclrtSetDevice(0), ACL_SUCCESS); }
  ~OnDevice() override { EXPECT_EQ(aclrtResetDevice(0), ACL_SUCCESS); }
};

inline std::string RecentError() {
  const char* message = aclGetRecentErrMsg();
  return message != nullptr ? message : "";
}

// A 16-bit float, decoded from the format's definition.
template <int kFractionBits>
struct Half {
  static constexpr int kBias = (1 << (14 - kFractionBits)) - 1;
  uint16_t bits;

  explicit operator long double() const {
    const int exponent = (bits & 0x7FFF) >> kFractionBits;
    const int fraction = bits & ((1 << kFractionBits) - 1);
    const int significand = exponent == 0 ? 2 * fraction : fraction + (1 << kFractionBits);
    long double magnitude = std::ldexp(static_cast<double>(significand), exponent - kBias - kFractionBits);
    if (exponent == 2 * kBias + 1) magnitude = fraction == 0 ? INFINITY : NAN;
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
  }
};
using Float16 = Half<10>;
using Bfloat16 = Half<7>;

struct Bool {
  uint8_t byte;
  explicit operator long double() const { return byte != 0 ? 1 : 0; }
};

// clang-format off
template <typename T> inline constexpr aclDataType kDType = ACL_DT_UNDEFINED;
template <> inline constexpr aclDataType kDType<float> = ACL_FLOAT;
template <> inline constexpr aclDataType kDType<double> = ACL_DOUBLE;
template <> inline constexpr aclDataType kDType<Float16> = ACL_FLOAT16;
template <> inline constexpr aclDataType kDType<Bfloat16> = ACL_BF16;
template <> inline constexpr aclDataType kDType<std::complex<float>> = ACL_COMPLEX64;
template <> inline constexpr aclDataType kDType<std::complex<double>> = ACL_COMPLEX128;
template <> inline constexpr aclDataType kDType<Bool> = ACL_BOOL;
template <> inline constexpr aclDataType kDType<uint8_t> = ACL_UINT8;
template <> inline constexpr aclDataType kDType<int8_t> = ACL_INT8;
template <> inline constexpr aclDataType kDType<int16_t> = ACL_INT16;
template <> inline constexpr aclDataType kDType<int32_t> = ACL_INT32;
template <> inline constexpr aclDataType kDType<int64_t> = ACL_INT64;
// clang-format on

struct Layout {
  Dims shape;
  Dims strides;  // row-major if empty
  int64_t offset = 0;
  aclFormat format = ACL_FORMAT_ND;
};

inline int64_t Count(const Dims& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

// Where each element of a layout with strides is stored, in row-major order.
inline Dims Positions(const Layout& layout) {
  Dims positions(Count(layout.shape), layout.offset);
  for (size_t i = 0; i < positions.size(); ++i) {
    auto rest = static_cast<int64_t>(i);
    for (size_t axis = layout.shape.size(); axis-- > 0; rest /= layout.shape[axis]) {
      positions[i] += rest % layout.shape[axis] * layout.strides[axis];
    }
  }
  return positions;
}

class Tensor {
 public:
  Tensor() = default;
  Tensor(void* data, int64_t stored, aclDataType dtype, const Layout& layout)
      : handle_(aclCreateTensor(layout.shape.data(), layout.shape.size(), dtype,
                                layout.strides.empty() ? nullptr : layout.strides.data(), layout.offset, layout.format,
                                &stored, 1, data),
                aclDestroyTensor) {}
  template <typename T>
  Tensor(std::vector<T>& storage, const Layout& layout)
      : Tensor(storage.data(), std::ssize(storage), kDType<T>, layout) {}
  template <typename T>
  explicit Tensor(std::vector<T>& storage) : Tensor(storage, {{std::ssize(storage)}}) {}

  aclTensor* get() const { return handle_.get(); }

 private:
  std::shared_ptr<aclTensor> handle_;
};

// An operator with its attributes.
struct Op {
  std::function<aclnnStatus(aclTensor* in, aclTensor* out, uint64_t* size, aclOpExecutor** executor)> prepare;
  aclnnStatus (*launch)(void*, uint64_t, aclOpExecutor*, aclrtStream);

  aclOpExecutor* Prepare(const Tensor& in, const Tensor& out) const {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    EXPECT_EQ(prepare(in.get(), out.get(), &size, &executor), ACLNN_SUCCESS) << RecentError();
    return executor;
  }

  void Launch(const Tensor& in, const Tensor& out, aclrtStream stream) const {
    EXPECT_EQ(launch(nullptr, 0, Prepare(in, out), stream), ACLNN_SUCCESS) << RecentError();
  }

  void Run(const Tensor& in, const Tensor& out) const {
    Launch(in, out, nullptr);
    EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS) << RecentError();
  }

  template <typename Out, typename In>
  std::vector<Out> Map(std::vector<In> in) const {
    std::vector<Out> out(in.size());
    Run(Tensor(in), Tensor(out));
    return out;
  }
};

inline Op Log2() { return {aclnnLog2GetWorkspaceSize, aclnnLog2}; }

inline Op Erfc() { return {aclnnErfcGetWorkspaceSize, aclnnErfc}; }

template <typename T>
Op Celu(T value) {
  const std::shared_ptr<aclScalar> alpha(aclCreateScalar(&value, kDType<T>), aclDestroyScalar);
  return {[alpha](aclTensor* in, auto... rest) { return aclnnCeluGetWorkspaceSize(in, alpha.get(), rest...); },
          aclnnCelu};
}

inline Op Pad(const Dims& values) {
  const std::shared_ptr<aclIntArray> padding(aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray);
  return {[padding](aclTensor* in, auto... rest) {
            return aclnnReflectionPad1dGetWorkspaceSize(in, padding.get(), rest...);
          },
          aclnnReflectionPad1d};
}

inline Op Normal(float std, int64_t seed, int64_t offset) {
  return {[=](aclTensor* in, auto... rest) {
            return aclnnNormalTensorFloatGetWorkspaceSize(in, std, seed, offset, rest...);
          },
          aclnnNormalTensorFloat};
}

}  // namespace opconform::ops::test
