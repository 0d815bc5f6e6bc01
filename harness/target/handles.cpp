#include "harness/target/handles.h"

#include <algorithm>

#include "harness/cases/view.h"
#include "harness/operators/operator.h"

namespace opconform::harness {
// Never null, which would test something else.
int64_t* Handles::Lend(std::vector<int64_t> values) {
  if (values.empty()) values.push_back(0);
  return lent_.emplace_back(std::move(values)).data();
}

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
  // A handle must hold copies, since callers pass temporaries.
  for (std::vector<int64_t>& values : lent_) std::ranges::fill(values, 0);
}

Handles::~Handles() {
  for (const auto& destroy : destroyers_) destroy();
}

aclTensor* Handles::MakeTensor(const std::optional<Tensor>& tensor, void* address) {
  if (!tensor) return nullptr;
  const Shape storage = StorageOf(*tensor);
  const Runtime& runtime = device_.runtime();
  return Make(runtime.aclCreateTensor, runtime.aclDestroyTensor, Lend(tensor->shape), tensor->shape.size(),
              static_cast<aclDataType>(tensor->dtype), Lend(StridesOf(*tensor)), tensor->offset,
              static_cast<aclFormat>(tensor->format), Lend(storage), storage.size(), address);
}

AbiValue Handles::MakeAttribute(const Attribute& attribute, bool by_value) {
  const Runtime& runtime = device_.runtime();
  if (const auto* array = std::get_if<IntArray>(&attribute)) {
    return Make(runtime.aclCreateIntArray, runtime.aclDestroyIntArray, Lend(*array), array->size());
  }
  const auto* scalar = std::get_if<Scalar>(&attribute);
  if (scalar == nullptr) return static_cast<void*>(nullptr);
  if (!by_value) {
    return Make(runtime.aclCreateScalar, runtime.aclDestroyScalar, Lend({static_cast<int64_t>(scalar->bits), 0}),
                static_cast<aclDataType>(scalar->dtype));
  }
  if (scalar->dtype == DType::kFloat) return static_cast<float>(scalar->Value());
  return static_cast<int64_t>(scalar->bits);
}

}  // namespace opconform::harness
