// The arguments of phase 1, as handles of the library.
#pragma once

#include <functional>
#include <list>
#include <vector>

#include "harness/device/foreign_call.h"
#include "harness/device/guarded_buffer.h"

namespace opconform::harness {

class Handles {
 public:
  // `buffers` has, at the position of each tensor, the buffer that it views.
  Handles(Device& device, const Call& call, std::span<const std::shared_ptr<GuardedBuffer>> buffers);
  Handles(const Handles&) = delete;
  ~Handles();

  // In the order of the prototype, with the members of lists, and without the two pointers that receive phase 1's
  // results.
  const std::vector<AbiValue>& arguments() const { return arguments_; }
  aclTensor* TensorAt(size_t position) const { return std::bit_cast<aclTensor*>(arguments_[position]); }
  // The call that declined to make a handle, if one did. A library may turn a bad argument away that early.
  const char* refused_by() const { return refused_by_; }

 private:
  int64_t* Temporary(std::vector<int64_t> values);
  AbiValue MakeTensor(const Tensor& tensor, const GuardedBuffer& buffer, DenseStrides dense);
  AbiValue MakeAttribute(const Argument& attribute, const Parameter& parameter);
  AbiValue MakeList(size_t position, size_t size);
  template <typename Create, typename Destroy, typename... Arguments>
  AbiValue Make(const Create& create, const Destroy& destroy, Arguments... arguments);

  Device& device_;
  std::vector<std::vector<int64_t>> temporaries_;  // the host memory that the handles were made from
  std::list<std::string> texts_;
  std::vector<AbiValue> arguments_;
  std::vector<std::pair<AbiValue, std::function<void()>>> destroyers_;  // with their handles
  const char* refused_by_ = nullptr;
};

}  // namespace opconform::harness
