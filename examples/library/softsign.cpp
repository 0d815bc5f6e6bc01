// A whole aclnn library with one operator, out = self / (1 + |self|) in FLOAT.
//
// It has one bug, which docs/tutorial.md finds and fixes.
#include <acl/acl.h>
#include <aclnn/acl_meta.h>

#include <cfenv>
#include <cmath>
#include <memory>
#include <vector>

namespace {

constexpr aclnnStatus kNullPointer = 161001;
constexpr aclnnStatus kInvalidArgument = 161002;
constexpr aclnnStatus kRuntimeError = 361001;

std::vector<int64_t> ReadList(decltype(aclGetViewShape)* get, const aclTensor* tensor) {
  int64_t* values = nullptr;
  uint64_t count = 0;
  get(tensor, &values, &count);
  const std::unique_ptr<int64_t[]> owner(values);
  return {values, values + count};
}

struct View {
  explicit View(const aclTensor* tensor)
      : shape(ReadList(aclGetViewShape, tensor)), strides(ReadList(aclGetViewStrides, tensor)) {
    aclGetDataType(tensor, &dtype);
    aclGetViewOffset(tensor, &offset);
    aclGetRawTensorAddr(tensor, &storage);
  }

  int64_t Count() const {
    int64_t count = 1;
    for (const int64_t extent : shape) count *= extent;
    return count;
  }

  // The runtime that this library borrows keeps device memory on the host.
  float* First() const { return static_cast<float*>(storage) + offset; }

  // The element with this index in row-major order.
  float& At(int64_t index) const {
    float* element = First();
    for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) element += index % shape[axis] * strides[axis];
    return *element;
  }

  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
  aclDataType dtype = ACL_DT_UNDEFINED;
  int64_t offset = 0;
  void* storage = nullptr;
};

struct Executor {
  View self;
  View out;
};

float Softsign(float x) { return std::isinf(x) ? std::copysign(1.0F, x) : x / (1 + std::abs(x)); }

}  // namespace

// Phase 1 checks the arguments, and keeps them in an executor.
extern "C" ACL_FUNC_VISIBILITY aclnnStatus aclnnSoftsignGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                                                         uint64_t* workspace_size,
                                                                         aclOpExecutor** executor) {
  if (self == nullptr || out == nullptr || workspace_size == nullptr || executor == nullptr) return kNullPointer;
  auto call = std::make_unique<Executor>(Executor{View(self), View(out)});
  if (call->self.dtype != ACL_FLOAT || call->out.dtype != ACL_FLOAT) return kInvalidArgument;
  if (call->self.shape != call->out.shape || call->self.shape.size() > 8) return kInvalidArgument;
  *workspace_size = 0;
  *executor = reinterpret_cast<aclOpExecutor*>(call.release());
  return ACL_SUCCESS;
}

// Phase 2 computes, once the stream's earlier work is done, and frees the executor.
extern "C" ACL_FUNC_VISIBILITY aclnnStatus aclnnSoftsign(void* /*workspace*/, uint64_t /*workspace_size*/,
                                                         aclOpExecutor* executor, aclrtStream stream) {
  if (executor == nullptr) return kNullPointer;
  const std::unique_ptr<Executor> call(reinterpret_cast<Executor*>(executor));
  if (aclrtSynchronizeStream(stream) != ACL_SUCCESS) return kRuntimeError;
  // The caller's thread may round in another direction, or flush subnormals.
  std::fenv_t callers_mode;
  std::fegetenv(&callers_mode);
  std::fesetenv(FE_DFL_ENV);
  const auto& [self, out] = *call;
  for (int64_t i = 0, count = self.Count(); i < count; ++i) out.First()[i] = Softsign(self.At(i));
  std::fesetenv(&callers_mode);
  return ACL_SUCCESS;
}
