// Runs a bare Ascend C kernel on the model, from a test of your own. Link the CMake target opconform::model.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "kernel_operator.h"
#include "ops/npu/direct/api/kernel_call.h"

namespace opconform {

// Host memory that stands for a pointer to a copy of it in global memory.
struct KernelBuffer {
  const void* source;  // null if the kernel must write all of it
  void* destination;   // null if the kernel must not write it
  size_t bytes;
};

template <typename T>
KernelBuffer In(const std::vector<T>& values) {
  return {values.data(), nullptr, values.size() * sizeof(T)};
}
template <typename T>
KernelBuffer Out(std::vector<T>& values) {
  return {nullptr, values.data(), values.size() * sizeof(T)};
}
template <typename T>
KernelBuffer InOut(std::vector<T>& values) {
  return {values.data(), values.data(), values.size() * sizeof(T)};
}

// Its message starts with the rule, as in "[kernel.gm-bounds] add.cpp:12: DataCopy on core 3: ...".
struct KernelFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace ops::direct {

#pragma GCC visibility push(default)
// `bind` gets the device's address of each buffer. Returns the message of the first fault, if there is one.
std::string LaunchBare(const std::vector<KernelBuffer>& buffers,
                       const std::function<KernelCall(void* const* addresses)>& bind);
#pragma GCC visibility pop

template <typename Parameter, typename Argument>
Parameter AsParameter(const Argument& argument, void* const*& addresses) {
  if constexpr (std::is_same_v<Argument, KernelBuffer>) {
    return static_cast<Parameter>(*addresses++);
  } else {
    return argument;
  }
}

template <typename Argument>
void Collect(std::vector<KernelBuffer>& buffers, const Argument& argument) {
  if constexpr (std::is_same_v<Argument, KernelBuffer>) buffers.push_back(argument);
}

}  // namespace ops::direct

// Runs the kernel on each core. Throws KernelFault if it breaks a rule, and prints warnings on standard error.
template <typename... Parameters, typename... Arguments>
void Launch(void (*kernel)(Parameters...), int64_t cores, const Arguments&... arguments) {
  static_assert(sizeof...(Parameters) == sizeof...(Arguments), "the kernel takes another number of arguments");
  std::vector<KernelBuffer> buffers;
  (ops::direct::Collect(buffers, arguments), ...);
  const std::string fault = ops::direct::LaunchBare(buffers, [&]([[maybe_unused]] void* const* addresses) {
    // Braces take the addresses in order.
    const std::tuple<Parameters...> values{ops::direct::AsParameter<Parameters>(arguments, addresses)...};
    return std::apply([&](auto... each) { return ops::direct::Bind(cores, /*auto_sync=*/true, kernel, each...); },
                      values);
  });
  if (!fault.empty()) throw KernelFault(fault);
}

}  // namespace opconform
