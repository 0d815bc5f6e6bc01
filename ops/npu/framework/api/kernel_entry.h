// What the toolkit's build gives a kernel beside kernel_operator.h: its tiling data, its key and its workspace.
#pragma once

#include "kernel_operator.h"
#include "ops/npu/framework/api/built_ins.h"
#include "ops/npu/framework/api/dtypes.h"

#pragma GCC visibility push(default)
namespace opconform::ops::framework {

using KernelEntry = void (*)(uint8_t* const* arguments);

uint64_t CurrentTilingKey();
// Returns true.
bool DeclareTilingKey(uint64_t key);
uint8_t* CurrentWorkspace();
// Findings show the tiling data by its fields. Only the first core's are wanted.
bool WantsTilingFields();
void AddTilingField(const char* name, const long double* values, size_t count);
void EndTilingFields();

}  // namespace opconform::ops::framework
#pragma GCC visibility pop

namespace opconform::ops::framework {

inline constexpr uint64_t kNoTilingKey = UINT64_MAX;

// Each key that the kernel tests for is declared when its library is loaded, whether or not the test is reached.
template <uint64_t kKey>
inline const bool kIsDeclared = kKey == kNoTilingKey || DeclareTilingKey(kKey);

// `get` is a generic lambda, so a name that is no field of this struct only fails to match.
template <typename Tiling, typename Get>
auto AddField(const Tiling& tiling, const char* name, Get get, int /*preferred*/) -> decltype(get(tiling), void()) {
  using Field = std::remove_reference_t<decltype(get(tiling))>;
  using Element = std::remove_all_extents_t<Field>;
  if constexpr (std::is_arithmetic_v<Element>) {
    constexpr size_t kCount = sizeof(Field) / sizeof(Element);  // NOLINT(bugprone-sizeof-expression)
    long double values[kCount < 8 ? kCount : 8];
    size_t count = 0;
    for (long double& value : values) value = reinterpret_cast<const Element*>(&get(tiling))[count++];
    AddTilingField(name, values, count);
  }
}
template <typename Tiling, typename Get>
void AddField(const Tiling& /*tiling*/, const char* /*name*/, Get /*get*/, ...) {}

#define OPCONFORM_FIELD(name) AddField(tiling, #name, [](auto& of) -> decltype((of.name)) { return of.name; }, 0);

// The build defines it, with an OPCONFORM_FIELD for each name that may be a field.
template <typename Tiling>
void AddFields(const Tiling& tiling);

template <typename Tiling>
const Tiling& TilingAt(const void* address) {
  const auto& tiling = *static_cast<const Tiling*>(address);
  if (WantsTilingFields()) {
    AddFields(tiling);
    EndTilingFields();
  }
  return tiling;
}

}  // namespace opconform::ops::framework

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier): the vendor's names, and declarations
#define REGISTER_TILING_DEFAULT(Tiling) using OpconformTiling = Tiling
#define REGISTER_TILING_FOR_TILINGKEY(condition, Tiling)
#define REGISTER_NONE_TILING
#define GET_TILING_DATA_WITH_STRUCT(Tiling, name, address) \
  Tiling name = opconform::ops::framework::TilingAt<Tiling>(address);
#define GET_TILING_DATA_PTR_WITH_STRUCT(Tiling, name, address) \
  auto* name = const_cast<Tiling*>(&opconform::ops::framework::TilingAt<Tiling>(address));
#define GET_TILING_DATA_MEMBER(Tiling, member, name, address) \
  auto name = opconform::ops::framework::TilingAt<Tiling>(address).member;
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(OpconformTiling, name, address)
#define COPY_TILING_WITH_STRUCT(Tiling, member, name) \
  const Tiling name##_copy = member;                  \
  const Tiling* name = &name##_copy;
#define COPY_TILING_WITH_ARRAY(Element, count, member, name)  \
  Element name##_copy[count];                                 \
  __builtin_memcpy(name##_copy, member, sizeof(name##_copy)); \
  const auto* name = &name##_copy;
#define __tiling_data_ptr__
#define OPCONFORM_IF_CONSTANT(key) (__builtin_constant_p(key) ? uint64_t(key) : opconform::ops::framework::kNoTilingKey)
#define TILING_KEY_IS(key)                                               \
  (opconform::ops::framework::kIsDeclared<OPCONFORM_IF_CONSTANT(key)> && \
   opconform::ops::framework::CurrentTilingKey() == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier)

namespace AscendC {

// An entry is given the user's part of the workspace already.
inline uint8_t* GetUserWorkspace(uint8_t* /*workspace*/) { return opconform::ops::framework::CurrentWorkspace(); }
inline void SetSysWorkspace(uint8_t* /*workspace*/) {}

}  // namespace AscendC

// The system's part lies before the user's. The model has nothing there.
inline uint8_t* GetSysWorkSpacePtr() {
  const auto address = reinterpret_cast<uintptr_t>(AscendC::GetUserWorkspace(nullptr)) - AscendC::RESERVED_WORKSPACE;
  return reinterpret_cast<uint8_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}
