#include "harness/device/handles.h"
#include "harness/base/text.h"

#include <algorithm>

namespace opconform::harness {

// Never null, which would test something else.
int64_t* Handles::Temporary(std::vector<int64_t> values) {
  if (values.empty()) values.push_back(0);
  return temporaries_.emplace_back(std::move(values)).data();
}

template <typename Create, typename Destroy, typename... Arguments>
AbiValue Handles::Make(const Create& create, const Destroy& destroy, Arguments... arguments) {
  auto* handle = device_.Invoke(create, arguments...);
  if (handle == nullptr) {
    refused_by_ = create.name;
  } else {
    destroyers_.emplace_back(AbiPointer(handle), [this, &destroy, handle] { device_.Release(destroy, handle); });
  }
  return AbiPointer(handle);
}

Handles::Handles(Device& device, const Call& call, std::span<const std::shared_ptr<GuardedBuffer>> buffers)
    : device_(device) {
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const Tensor* tensor = call.TensorAt(i);
    arguments_.push_back(tensor != nullptr ? MakeTensor(*tensor, *buffers[i], call.protocol.strides)
                                           : MakeAttribute(call.arguments[i], call.prototype().parameters()[i]));
  }
  for (size_t i = 0; i < call.arguments.size() && refused_by_ == nullptr; ++i) {
    if (const auto* list = std::get_if<TensorList>(&call.arguments[i])) arguments_[i] = MakeList(i, list->size);
  }
  // A handle must hold copies, since callers pass temporaries.
  for (std::vector<int64_t>& values : temporaries_) std::ranges::fill(values, 0);
}

Handles::~Handles() {
  for (const auto& [handle, destroy] : destroyers_) destroy();
}

AbiValue Handles::MakeTensor(const Tensor& tensor, const GuardedBuffer& buffer, DenseStrides dense) {
  const int64_t* strides = dense == DenseStrides::kNull && IsDense(tensor) ? nullptr : Temporary(StridesOf(tensor));
  const Shape storage = buffer.allocation().DeclaredStorage(tensor);
  const Runtime& runtime = device_.runtime();
  return Make(runtime.aclCreateTensor, runtime.aclDestroyTensor, Temporary(tensor.shape), tensor.shape.size(),
              static_cast<aclDataType>(tensor.dtype), strides, tensor.offset, static_cast<aclFormat>(tensor.format),
              Temporary(storage), storage.size(), buffer.Address());
}

// The list takes over its members.
AbiValue Handles::MakeList(size_t position, size_t size) {
  const std::span members = std::span(arguments_).subspan(position + 1, size);
  const Runtime& runtime = device_.runtime();
  const AbiValue list =
      Make(runtime.aclCreateTensorList, runtime.aclDestroyTensorList,
           reinterpret_cast<const aclTensor* const*>(Temporary({members.begin(), members.end()})), size);
  if (refused_by_ == nullptr) std::erase_if(destroyers_, [&](const auto& own) { return Contains(members, own.first); });
  return list;
}

AbiValue Handles::MakeAttribute(const Argument& attribute, const Parameter& parameter) {
  const Runtime& runtime = device_.runtime();
  const auto* array = std::get_if<IntArray>(&attribute);
  if (array != nullptr && parameter.dtype == DType::kString)
    return AbiPointer(texts_.emplace_back(array->begin(), array->end()).data());
  if (array != nullptr)
    return Make(runtime.aclCreateIntArray, runtime.aclDestroyIntArray, Temporary(*array), array->size());
  const auto* scalar = std::get_if<Scalar>(&attribute);
  if (scalar == nullptr) return AbiPointer(nullptr);
  if (!parameter.IsPointer()) return scalar->bits;
  return Make(runtime.aclCreateScalar, runtime.aclDestroyScalar, Temporary({static_cast<int64_t>(scalar->bits), 0}),
              static_cast<aclDataType>(scalar->dtype));
}

}  // namespace opconform::harness
