// Calls a phase-1 entry point through the very prototype that its header declares.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

namespace opconform::harness {

using AbiValue = std::variant<void*, float, int64_t>;

struct EntryPoint {
  std::string_view name;  // of phase 2
  int32_t (*plan)(void* address, std::span<const AbiValue> arguments) = nullptr;

  std::string PlanName() const { return std::string(name) + "GetWorkspaceSize"; }
};

template <typename Parameter>
Parameter FromAbiValue(const AbiValue& value) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return static_cast<Parameter>(std::get<void*>(value));
  } else {
    return std::get<Parameter>(value);
  }
}

template <typename Prototype>
struct Caller;

template <typename... Parameters>
struct Caller<int32_t(Parameters...)> {
  static int32_t Plan(void* address, std::span<const AbiValue> arguments) {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return reinterpret_cast<int32_t (*)(Parameters...)>(address)(FromAbiValue<Parameters>(arguments[kIndex])...);
    }(std::index_sequence_for<Parameters...>{});
  }
};

#define OPCONFORM_ENTRY_POINT(name) \
  ::opconform::harness::EntryPoint { #name, &::opconform::harness::Caller<decltype(name##GetWorkspaceSize)>::Plan }

}  // namespace opconform::harness
