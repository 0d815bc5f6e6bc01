// Our own tensors, scalars, arrays and lists: the calls of acl_meta.h. As in the vendor's library, making a handle
// checks almost nothing; the operator that receives it does.
#include <algorithm>
#include <cstring>

#include "aclnn/acl_meta.h"
#include "ops/api/executor.h"
#include "ops/api/handle_table.h"

namespace opconform::ops {
namespace {

struct OwnTensor : TensorDescriptor {
  std::atomic<void*> address;
};

using Members = std::vector<const aclTensor*>;

auto& Tensors() { return Immortal<HandleTable<aclTensor*, OwnTensor, ACLNN_ERR_PARAM_INVALID>>(); }
auto& Scalars() { return Immortal<HandleTable<aclScalar*, ScalarDescriptor, ACLNN_ERR_PARAM_INVALID>>(); }
auto& Arrays() { return Immortal<HandleTable<aclIntArray*, std::vector<int64_t>, ACLNN_ERR_PARAM_INVALID>>(); }
auto& Lists() { return Immortal<HandleTable<aclTensorList*, Members, ACLNN_ERR_PARAM_INVALID>>(); }

template <typename T>
T* Required(T* pointer, const char* name) {
  return NotNull(pointer, name, ACLNN_ERR_PARAM_NULLPTR);
}

// The executor calls have a code of their own for null.
aclOpExecutor* RequiredExecutor(aclOpExecutor* executor) {
  return NotNull(executor, "executor", ACLNN_ERR_INNER_NULLPTR);
}

std::shared_ptr<OwnTensor> Find(const aclTensor* tensor) { return Tensors().Get(Required(tensor, "tensor"), "tensor"); }

template <typename T>
std::vector<T> CopyValues(const T* values, uint64_t count, const char* name) {
  constexpr uint64_t kMaxCount = 1 << 24;
  if (count == 0) return {};
  if (count > kMaxCount) Refuse("{} has {} values; the limit is {}", name, count, kMaxCount);
  return {Required(values, name), values + count};
}

std::vector<int64_t> RowMajorStrides(const std::vector<int64_t>& shape) {
  std::vector<int64_t> strides(shape.size());
  uint64_t stride = 1;  // wraps for a shape that every operator refuses
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) strides[axis] = static_cast<int64_t>(stride);
  return strides;
}

aclnnStatus GetValues(const char* function, const aclTensor* tensor, std::vector<int64_t> TensorDescriptor::* field,
                      int64_t** values, uint64_t* count) {
  return Guarded(function, [&] {
    Required(values, "the pointer for the values");
    Required(count, "the pointer for their number");
    const auto found = Find(tensor);
    const std::vector<int64_t>& source = *found.*field;
    *values = new int64_t[source.size()];
    *count = source.size();
    std::ranges::copy(source, *values);
  });
}

// As in the vendor's library, the address goes into the tensor, which makes the index needless.
aclnnStatus Rebind(const char* function, aclOpExecutor* executor, aclTensor* tensor, void* address) {
  return Guarded(function, [&] {
    if (!ExecutorUses(RequiredExecutor(executor), NotNull(tensor, "tensor", ACLNN_ERR_INNER_NULLPTR))) {
      Refuse("tensor is {}, which the executor was not made with", static_cast<void*>(tensor));
    }
    Find(tensor)->address = address;
  });
}

}  // namespace

std::shared_ptr<const TensorDescriptor> Describe(const aclTensor* tensor, const char* name) {
  return Tensors().Get(tensor, name);
}

ScalarDescriptor Describe(const aclScalar* scalar, const char* name) { return Scalars().Copy(scalar, name); }

std::vector<int64_t> Describe(const aclIntArray* array, const char* name) { return Arrays().Copy(array, name); }

Members Describe(const aclTensorList* list, const char* name) { return Lists().Copy(list, name); }

}  // namespace opconform::ops

using namespace opconform::ops;

extern "C" {

aclTensor* aclCreateTensor(const int64_t* view_dims, uint64_t rank, aclDataType dtype, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storage_dims, uint64_t storage_rank,
                           void* data) {
  aclTensor* handle = nullptr;
  Guarded(__func__, [&] {
    auto tensor = std::make_shared<OwnTensor>();
    tensor->dtype = dtype;
    tensor->format = format;
    tensor->shape = CopyValues(view_dims, rank, "viewDims");
    tensor->strides = strides != nullptr ? CopyValues(strides, rank, "stride") : RowMajorStrides(tensor->shape);
    tensor->offset = offset;
    tensor->storage_shape = CopyValues(storage_dims, storage_rank, "storageDims");
    tensor->storage = [&address = tensor->address] { return address.load(); };
    tensor->address = data;
    handle = Tensors().Add(std::move(tensor));
  });
  return handle;
}

aclScalar* aclCreateScalar(void* value, aclDataType dtype) {
  aclScalar* handle = nullptr;
  Guarded(__func__, [&] {
    auto scalar = std::make_shared<ScalarDescriptor>(ScalarDescriptor{.dtype = dtype});
    std::memcpy(scalar->bytes.data(), Required(value, "value"), SizeOf(dtype));
    handle = Scalars().Add(std::move(scalar));
  });
  return handle;
}

aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t size) {
  aclIntArray* handle = nullptr;
  Guarded(__func__, [&] {
    handle =
        Arrays().Add(std::make_shared<std::vector<int64_t>>(CopyValues(values, values != nullptr ? size : 0, "value")));
  });
  return handle;
}

aclTensorList* aclCreateTensorList(const aclTensor* const* members, uint64_t size) {
  aclTensorList* handle = nullptr;
  Guarded(__func__, [&] {
    handle = Lists().Add(std::make_shared<Members>(CopyValues(members, members != nullptr ? size : 0, "value")));
  });
  return handle;
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) {
  return tensor == nullptr ? ACLNN_SUCCESS : Guarded(__func__, [&] { Tensors().Remove(tensor, "tensor"); });
}

aclnnStatus aclDestroyScalar(const aclScalar* scalar) {
  return scalar == nullptr ? ACLNN_SUCCESS : Guarded(__func__, [&] { Scalars().Remove(scalar, "scalar"); });
}

aclnnStatus aclDestroyIntArray(const aclIntArray* array) {
  return array == nullptr ? ACLNN_SUCCESS : Guarded(__func__, [&] { Arrays().Remove(array, "array"); });
}

// A member that is already destroyed is an error, but the rest are still destroyed.
aclnnStatus aclDestroyTensorList(const aclTensorList* list) {
  if (list == nullptr) return ACLNN_SUCCESS;
  Members members;
  aclnnStatus status = Guarded(__func__, [&] { members = std::move(*Lists().Remove(list, "array")); });
  for (const aclTensor* member : members) {
    if (member != nullptr) status = std::max(status, Guarded(__func__, [&] { Tensors().Remove(member, "a member"); }));
  }
  return status;
}

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** dims, uint64_t* count) {
  return GetValues(__func__, tensor, &TensorDescriptor::shape, dims, count);
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** dims, uint64_t* count) {
  return GetValues(__func__, tensor, &TensorDescriptor::storage_shape, dims, count);
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** strides, uint64_t* count) {
  return GetValues(__func__, tensor, &TensorDescriptor::strides, strides, count);
}

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return Guarded(__func__, [&] { *Required(offset, "offset") = Find(tensor)->offset; });
}

aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return Guarded(__func__, [&] { *Required(format, "format") = Find(tensor)->format; });
}

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dtype) {
  return Guarded(__func__, [&] { *Required(dtype, "dataType") = Find(tensor)->dtype; });
}

aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size) {
  return Guarded(__func__, [&] { *Required(size, "size") = Arrays().Get(Required(array, "array"), "array")->size(); });
}

aclnnStatus aclGetTensorListSize(const aclTensorList* list, uint64_t* size) {
  return Guarded(__func__,
                 [&] { *Required(size, "size") = Lists().Get(Required(list, "tensorList"), "tensorList")->size(); });
}

aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** address) {
  return Guarded(__func__, [&] { *Required(address, "addr") = Find(tensor)->address; });
}

aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* address) {
  return Guarded(__func__, [&] { Find(tensor)->address = address; });
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return Guarded(__func__, [&] { MakeRepeatable(RequiredExecutor(executor)); });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  return Guarded(__func__, [&] { DestroyExecutor(RequiredExecutor(executor)); });
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* address) {
  return Rebind(__func__, executor, tensor, address);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* address) {
  return Rebind(__func__, executor, tensor, address);
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* address) {
  return Rebind(__func__, executor, tensor, address);
}

aclnnStatus AclSetInputTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* address) {
  return Rebind(__func__, executor, tensor, address);
}

aclnnStatus AclSetOutputTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* address) {
  return Rebind(__func__, executor, tensor, address);
}

aclnnStatus AclSetTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* address) {
  return Rebind(__func__, executor, tensor, address);
}

}  // extern "C"
