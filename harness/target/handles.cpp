#include "harness/target/handles.h"

#include <array>

#include "harness/cases/view.h"
#include "harness/operators/operator.h"

namespace opconform::harness {
namespace {

// An empty vector's data may be null, which would test something else.
const int64_t* NonNull(const std::vector<int64_t>& values) {
  static constexpr int64_t kUnread = 0;
  return values.empty() ? &kUnread : values.data();
}

}  // namespace

template <typename Create, typename Destroy, typename... Arguments>
auto* Handles::Make(const Create& create, const Destroy& destroy, Arguments... arguments) {
  auto* handle = device_.Invoke(create, arguments...);
  if (handle == nullptr) {
    refused_by_ = create.name;
  } else {
    destroyers_.emplace_back([this, &destroy, handle] { device_.Invoke(destroy, handle); });
  }
  return handle;
}

Handles::Handles(Device& device, const Call& call, void* self_address, void* out_address) : device_(device) {
  self_ = MakeTensor(call.self, self_address);
  result_ = call.in_place ? self_ : MakeTensor(call.out, out_address);
  arguments_.emplace_back(self_);
  for (const Parameter& parameter : OperatorNamed(call.op).signature().attributes) {
    arguments_.push_back(
        MakeAttribute(call.attributes[arguments_.size() - 1], parameter.kind != Parameter::Kind::kScalar));
  }
  if (!call.in_place) arguments_.emplace_back(result_);
}

Handles::~Handles() {
  for (const auto& destroy : destroyers_) destroy();
}

aclTensor* Handles::MakeTensor(const std::optional<Tensor>& tensor, void* address) {
  if (!tensor) return nullptr;
  const Shape strides = StridesOf(*tensor);
  const Shape storage = StorageOf(*tensor);
  const Runtime& runtime = device_.runtime();
  return Make(runtime.aclCreateTensor, runtime.aclDestroyTensor, NonNull(tensor->shape), tensor->shape.size(),
              static_cast<aclDataType>(tensor->dtype), NonNull(strides), tensor->offset,
              static_cast<aclFormat>(tensor->format), NonNull(storage), storage.size(), address);
}

AbiValue Handles::MakeAttribute(const Attribute& attribute, bool by_value) {
  const Runtime& runtime = device_.runtime();
  if (const auto* array = std::get_if<IntArray>(&attribute)) {
    return Make(runtime.aclCreateIntArray, runtime.aclDestroyIntArray, NonNull(*array), array->size());
  }
  const auto* scalar = std::get_if<Scalar>(&attribute);
  if (scalar == nullptr) return static_cast<void*>(nullptr);
  if (!by_value) {
    std::array<uint64_t, 2> value = {scalar->bits, 0};
    return Make(runtime.aclCreateScalar, runtime.aclDestroyScalar, value.data(),
                static_cast<aclDataType>(scalar->dtype));
  }
  if (scalar->dtype == DType::kFloat) return static_cast<float>(scalar->Value());
  return static_cast<int64_t>(scalar->bits);
}

}  // namespace opconform::harness
