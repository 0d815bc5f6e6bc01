// The arguments of phase 1, as handles of the library.
#pragma once

#include <functional>
#include <vector>

#include "harness/cases/case.h"
#include "harness/operators/entry_point.h"
#include "harness/target/device.h"

namespace opconform::harness {

class Handles {
 public:
  // The addresses are those of the two storages on the device.
  Handles(Device& device, const Call& call, void* self_address, void* out_address);
  Handles(const Handles&) = delete;
  ~Handles();

  // In the order of the prototype, without the two pointers that receive phase 1's results.
  const std::vector<AbiValue>& arguments() const { return arguments_; }
  aclTensor* self() const { return self_; }
  aclTensor* result() const { return result_; }
  // The call that declined to make a handle, if one did. A library may turn a bad argument away that early.
  const char* refused_by() const { return refused_by_; }

 private:
  int64_t* Lend(std::vector<int64_t> values);
  aclTensor* MakeTensor(const std::optional<Tensor>& tensor, void* address);
  AbiValue MakeAttribute(const Attribute& attribute, bool by_value);
  template <typename Create, typename Destroy, typename... Arguments>
  auto* Make(const Create& create, const Destroy& destroy, Arguments... arguments);

  Device& device_;
  std::vector<std::vector<int64_t>> lent_;  // the host memory that the handles were made from
  std::vector<AbiValue> arguments_;
  std::vector<std::function<void()>> destroyers_;
  aclTensor* self_ = nullptr;
  aclTensor* result_ = nullptr;
  const char* refused_by_ = nullptr;
};

}  // namespace opconform::harness
