// BEGIN_TILING_DATA_DEF and its kin. The host's classes know their fields, and the build writes the kernel's structs
// from them, so the kernel never reads the host's header.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ops/npu/model/api/tilings.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define END_TILING_DATA_DEF \
  }                         \
  ;

#ifdef ASCENDC_TPL_KERNEL
#define BEGIN_TILING_DATA_DEF(Name) struct OpconformHostOnly##Name {
#define TILING_DATA_FIELD_DEF(...)
#define TILING_DATA_FIELD_DEF_ARR(...)
#define TILING_DATA_FIELD_DEF_STRUCT(...)
#define REGISTER_TILING_DATA_CLASS(...)
#else

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace optiling {

// A field is aligned to its size, and a struct and its size to 8 bytes.
class TilingDef {
 public:
  // With SetDataPtr, it also stores the high-level API's structs, whose setters cannot write through.
  size_t GetDataSize() const;
  const char* GetTilingClassName() const { return name_; }
  // Saves nothing if there is too little room.
  void SaveToBuffer(void* buffer, size_t capacity) const;
  // From now on the fields are set and read there.
  void SetDataPtr(void* buffer);

  // Not in the vendor's class: adds the kernel's struct to the text, after those in it, unless it is there already.
  void AddKernelStruct(std::string& text) const;

 protected:
  explicit TilingDef(const char* name) : name_(name) {}

  // These return the field's offset. A `count` of -1 is for a field that is no array.
  size_t OpconformAdd(const char* type, const char* name, size_t size, int64_t count = -1);
  template <typename Struct>
  size_t OpconformAddStruct(const char* type, const char* name, const Struct& member) {
    if constexpr (std::is_base_of_v<TilingDef, Struct>) {
      const TilingDef& nested = member;
      return AddMember({nested.name_, name, Kind::kNested}, &nested, nested.bytes_.size());
    } else {
      return AddMember({type, name, Kind::kPlain}, &member, sizeof member);
    }
  }
  void* OpconformAt(size_t offset) const;

 private:
  enum class Kind { kValue, kNested, kPlain };
  struct Field {
    const char* type;
    const char* name;
    Kind kind;
    int64_t count = -1;
    size_t offset = 0;
    size_t size = 0;
    ptrdiff_t member = 0;  // for a struct, how far its object lies from this one
  };

  size_t AddField(Field field, size_t size, size_t alignment);
  size_t AddMember(Field field, const void* member, size_t size);
  TilingDef* MemberFor(const Field& field) const;

  const char* name_;
  std::vector<Field> fields_;
  size_t used_ = 0;
  mutable std::vector<std::byte> bytes_;
  std::byte* buffer_ = nullptr;
};

}  // namespace optiling

namespace opconform::ops::framework {
// `key` is an operator's type, alone for its default class or else with a tiling key after it.
bool AddTilingClass(const char* key, std::shared_ptr<optiling::TilingDef> (*make)());
// The structs of the classes that are registered for an operator.
std::string KernelStructsOf(const std::string& type);
}  // namespace opconform::ops::framework
#pragma GCC visibility pop

#define BEGIN_TILING_DATA_DEF(Name)           \
  class Name : public ::optiling::TilingDef { \
   public:                                    \
    Name() : Name(nullptr) {}                 \
    explicit Name(void* buffer) : TilingDef(#Name) { SetDataPtr(buffer); }
#define TILING_DATA_FIELD_DEF(Type, field)                                                      \
  void set_##field(Type value_) { *static_cast<Type*>(OpconformAt(field##_offset_)) = value_; } \
  Type get_##field() const { return *static_cast<Type*>(OpconformAt(field##_offset_)); }        \
  size_t field##_offset_ = OpconformAdd(#Type, #field, sizeof(Type));
#define TILING_DATA_FIELD_DEF_ARR(Type, count, field)                                                     \
  void set_##field(const Type* values_) { std::memmove(get_##field(), values_, sizeof(Type) * (count)); } \
  Type* get_##field() const { return static_cast<Type*>(OpconformAt(field##_offset_)); }                  \
  size_t field##_offset_ = OpconformAdd(#Type, #field, sizeof(Type), count);
#define TILING_DATA_FIELD_DEF_STRUCT(Type, field) \
  Type field{};                                   \
  size_t field##_offset_ = OpconformAddStruct(#Type, #field, field);
#define REGISTER_TILING_DATA_CLASS(key, Name)                                                  \
  static const bool opconform_class_##key##Name = ::opconform::ops::framework::AddTilingClass( \
      #key, []() -> std::shared_ptr<::optiling::TilingDef> { return std::make_shared<Name>(); });

#endif
// NOLINTEND(bugprone-macro-parentheses)
