// BEGIN_TILING_DATA_DEF and its kin, as msopgen's projects use them. One struct serves the host and the kernel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ops/npu/model/api/tilings.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define BEGIN_TILING_DATA_DEF(Name)                                               \
  struct Name {                                                                   \
    size_t GetDataSize() const { return sizeof(Name); }                           \
    void SaveToBuffer(void* buffer, size_t capacity) const {                      \
      if (sizeof(Name) <= capacity) __builtin_memcpy(buffer, this, sizeof(Name)); \
    }
#define TILING_DATA_FIELD_DEF(Type, field)          \
  void set_##field(Type value_) { field = value_; } \
  Type get_##field() const { return field; }        \
  Type field{};
#define TILING_DATA_FIELD_DEF_ARR(Type, count, field)                                       \
  void set_##field(const Type* values_) { __builtin_memcpy(field, values_, sizeof field); } \
  Type* get_##field() { return field; }                                                     \
  Type field[count]{};
#define TILING_DATA_FIELD_DEF_STRUCT(Type, field) Type field;
#define END_TILING_DATA_DEF }
#define REGISTER_TILING_DATA_CLASS(op_type, Name) using OpconformTilingOf##op_type = Name;
// NOLINTEND(bugprone-macro-parentheses)
