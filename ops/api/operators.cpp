// The sixteen entry points, and the rules of each operator's API page. The dtype lists are those of Atlas A2.
#include <algorithm>
#include <cmath>

#include "aclnnop/aclnn_celu.h"
#include "aclnnop/aclnn_erfc.h"
#include "aclnnop/aclnn_log2.h"
#include "aclnnop/aclnn_normal_out.h"
#include "aclnnop/aclnn_reflection_pad1d.h"
#include "ops/api/executor.h"
#include "ops/api/scalar.h"

namespace opconform::ops {
namespace {

constexpr aclDataType kCeluTypes[] = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16};
constexpr aclDataType kRealTypes[] = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_DOUBLE};
constexpr aclDataType kErfcInputTypes[] = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_DOUBLE, ACL_BOOL, ACL_INT64};
constexpr aclDataType kLog2OutputTypes[] = {ACL_FLOAT,  ACL_FLOAT16,   ACL_BF16,
                                            ACL_DOUBLE, ACL_COMPLEX64, ACL_COMPLEX128};
constexpr aclDataType kAllTypes[] = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16,  ACL_DOUBLE, ACL_COMPLEX64, ACL_COMPLEX128,
                                     ACL_BOOL,  ACL_INT8,    ACL_INT16, ACL_INT32,  ACL_INT64,     ACL_UINT8};

// A null pointer outranks every other fault of a call.
void RequirePointers(std::initializer_list<std::pair<const char*, const void*>> arguments) {
  for (const auto& [name, pointer] : arguments) NotNull(pointer, name, ACLNN_ERR_PARAM_NULLPTR);
}

Call Elementwise(const Operation& operation, const aclTensor* input, std::span<const aclDataType> input_types,
                 const aclTensor* output, std::span<const aclDataType> output_types) {
  Call call{operation, {"self", input, input_types}, {"out", output, output_types}};
  const Tensor& self = call.input;
  const Tensor& out = call.output;
  if (IsComplex(self.dtype()) && !IsComplex(out.dtype())) {
    Refuse("out has dtype {}; it must be complex, as self is {}", NameOf(out.dtype()), NameOf(self.dtype()));
  }
  if (!std::ranges::equal(self.shape(), out.shape())) {
    Refuse("out has shape {}; it must equal self's {}", ListText(out.shape()), ListText(self.shape()));
  }
  return call;
}

Call InPlace(Operation operation, const Tensor& self) { return {operation, self, self}; }

Celu CheckCelu(const aclScalar* handle) {
  const float alpha =
      VisitScalar(Describe(handle, "alpha"), "alpha", [](auto value) { return static_cast<float>(value); });
  if (alpha == 0 || std::isnan(alpha)) Refuse("alpha is {} as a FLOAT; it must be a number other than 0", alpha);
  return {alpha};
}

Call CheckReflectionPad1d(Tensor self, const std::vector<int64_t>& padding, Tensor out) {
  if (out.dtype() != self.dtype()) {
    Refuse("out has dtype {}; it must equal self's {}", NameOf(out.dtype()), NameOf(self.dtype()));
  }
  if (self.rank() != 2 && self.rank() != 3) Refuse("self has rank {}; it must be 2 or 3", self.rank());
  const int64_t width = self.shape().back();
  if (self.shape()[1] == 0 || width == 0) {
    Refuse("self has shape {}; only the first extent may be 0", ListText(self.shape()));
  }
  if (padding.size() != 2) Refuse("padding has {} values; it must have 2", padding.size());
  if (std::ranges::min(padding) < 0 || std::ranges::max(padding) >= width) {
    Refuse("padding is {}; each value must be at least 0 and less than self's last extent, {}", ListText(padding),
           width);
  }
  std::vector<int64_t> padded(self.shape().begin(), self.shape().end());
  for (const int64_t amount : padding) {
    if (__builtin_add_overflow(padded.back(), amount, &padded.back())) {
      Refuse("padding is {}, which overflows when added to self's last extent, {}", ListText(padding), width);
    }
  }
  if (!std::ranges::equal(out.shape(), padded)) {
    Refuse("out has shape {}; it must be self's shape with the padding, {}", ListText(out.shape()), ListText(padded));
  }
  return {ReflectionPad1d{padding[0], padding[1]}, std::move(self), std::move(out)};
}

Call CheckNormal(Tensor mean, Normal normal, Tensor out) {
  if (!(normal.std >= 0)) Refuse("std is {}; it must be at least 0", normal.std);
  mean.BroadcastTo(out);
  return {normal, std::move(mean), std::move(out)};
}

}  // namespace
}  // namespace opconform::ops

using namespace opconform::ops;

extern "C" {

aclnnStatus aclnnCeluGetWorkspaceSize(const aclTensor* self, const aclScalar* alpha, aclTensor* out,
                                      uint64_t* workspace_size, aclOpExecutor** executor) {
  return PhaseOne(__func__, workspace_size, executor, [&] {
    RequirePointers({{"self", self}, {"alpha", alpha}, {"out", out}});
    return Elementwise(CheckCelu(alpha), self, kCeluTypes, out, kCeluTypes);
  });
}

aclnnStatus aclnnInplaceCeluGetWorkspaceSize(aclTensor* self, const aclScalar* alpha, uint64_t* workspace_size,
                                             aclOpExecutor** executor) {
  return PhaseOne(__func__, workspace_size, executor, [&] {
    RequirePointers({{"selfRef", self}, {"alpha", alpha}});
    return InPlace(CheckCelu(alpha), {"selfRef", self, kCeluTypes});
  });
}

aclnnStatus aclnnLog2GetWorkspaceSize(const aclTensor* self, const aclTensor* out, uint64_t* workspace_size,
                                      aclOpExecutor** executor) {
  return PhaseOne(__func__, workspace_size, executor, [&] {
    RequirePointers({{"self", self}, {"out", out}});
    return Elementwise(Log2{}, self, kAllTypes, out, kLog2OutputTypes);
  });
}

aclnnStatus aclnnInplaceLog2GetWorkspaceSize(const aclTensor* self, uint64_t* workspace_size,
                                             aclOpExecutor** executor) {
  return PhaseOne(__func__, workspace_size, executor,
                  [&] { return InPlace(Log2{}, {"selfRef", self, kLog2OutputTypes}); });
}

aclnnStatus aclnnErfcGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspace_size,
                                      aclOpExecutor** executor) {
  return PhaseOne(__func__, workspace_size, executor, [&] {
    RequirePointers({{"self", self}, {"out", out}});
    return Elementwise(Erfc{}, self, kErfcInputTypes, out, kRealTypes);
  });
}

aclnnStatus aclnnInplaceErfcGetWorkspaceSize(const aclTensor* self, uint64_t* workspace_size,
                                             aclOpExecutor** executor) {
  return PhaseOne(__func__, workspace_size, executor, [&] { return InPlace(Erfc{}, {"selfRef", self, kRealTypes}); });
}

aclnnStatus aclnnReflectionPad1dGetWorkspaceSize(const aclTensor* self, const aclIntArray* padding, aclTensor* out,
                                                 uint64_t* workspace_size, aclOpExecutor** executor) {
  return PhaseOne(__func__, workspace_size, executor, [&] {
    RequirePointers({{"self", self}, {"padding", padding}, {"out", out}});
    return CheckReflectionPad1d({"self", self, kAllTypes}, Describe(padding, "padding"), {"out", out, kAllTypes});
  });
}

aclnnStatus aclnnNormalTensorFloatGetWorkspaceSize(const aclTensor* mean, float std, int64_t seed, int64_t offset,
                                                   aclTensor* out, uint64_t* workspace_size, aclOpExecutor** executor) {
  return PhaseOne(__func__, workspace_size, executor, [&] {
    RequirePointers({{"mean", mean}, {"out", out}});
    const Normal normal{std, static_cast<uint64_t>(seed), static_cast<uint64_t>(offset)};
    return CheckNormal({"mean", mean, kRealTypes}, normal, {"out", out, kRealTypes});
  });
}

aclnnStatus aclnnCelu(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
  return PhaseTwo<Celu>(__func__, workspace, size, executor, stream);
}

aclnnStatus aclnnInplaceCelu(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
  return PhaseTwo<Celu>(__func__, workspace, size, executor, stream);
}

aclnnStatus aclnnLog2(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
  return PhaseTwo<Log2>(__func__, workspace, size, executor, stream);
}

aclnnStatus aclnnInplaceLog2(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
  return PhaseTwo<Log2>(__func__, workspace, size, executor, stream);
}

aclnnStatus aclnnErfc(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
  return PhaseTwo<Erfc>(__func__, workspace, size, executor, stream);
}

aclnnStatus aclnnInplaceErfc(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
  return PhaseTwo<Erfc>(__func__, workspace, size, executor, stream);
}

aclnnStatus aclnnReflectionPad1d(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
  return PhaseTwo<ReflectionPad1d>(__func__, workspace, size, executor, stream);
}

aclnnStatus aclnnNormalTensorFloat(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
  return PhaseTwo<Normal>(__func__, workspace, size, executor, stream);
}

}  // extern "C"
