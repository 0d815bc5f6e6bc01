// A kernel with its arguments, as the caller's templates hand it to the model.
#pragma once

#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

namespace opconform::ops::direct {

struct KernelCall {
  int64_t cores;
  bool auto_sync;
  std::function<void()> body;         // what each core runs
  std::vector<const void*> pointers;  // one for each argument; null if that is no pointer
};

template <typename Argument>
const void* PointerIn(const Argument& argument) {
  if constexpr (std::is_convertible_v<Argument, const volatile void*> && std::is_pointer_v<Argument>) {
    return const_cast<const void*>(static_cast<const volatile void*>(argument));
  } else {
    return nullptr;
  }
}

// The arguments are copied now, and again for each core.
template <typename Kernel, typename... Arguments>
KernelCall Bind(int64_t cores, bool auto_sync, Kernel kernel, Arguments... arguments) {
  const auto call = [kernel](Arguments... copies) { kernel(copies...); };
  return {cores, auto_sync, [=] { call(arguments...); }, {PointerIn(arguments)...}};
}

}  // namespace opconform::ops::direct
