#include "ops/npu/framework/api/tiling_data.h"

#include <fmt/core.h>

#include <map>

#include "ops/api/immortal.h"

namespace optiling {
namespace {

constexpr size_t kStructAlignment = 8;

size_t AlignedTo(size_t unit, size_t offset) { return (offset + unit - 1) / unit * unit; }

}  // namespace

size_t TilingDef::AddField(Field field, size_t size, size_t alignment) {
  field.offset = AlignedTo(alignment, used_);
  field.size = size;
  used_ = field.offset + size;
  bytes_.resize(AlignedTo(kStructAlignment, used_));
  return fields_.emplace_back(field).offset;
}

size_t TilingDef::OpconformAdd(const char* type, const char* name, size_t size, int64_t count) {
  return AddField({type, name, Kind::kValue, count}, size * (count < 0 ? 1 : count), size);
}

size_t TilingDef::AddMember(Field field, const void* member, size_t size) {
  field.member = static_cast<const std::byte*>(member) - reinterpret_cast<const std::byte*>(this);
  return AddField(field, size, kStructAlignment);
}

void* TilingDef::OpconformAt(size_t offset) const { return (buffer_ != nullptr ? buffer_ : bytes_.data()) + offset; }

TilingDef* TilingDef::MemberFor(const Field& field) const {
  return reinterpret_cast<TilingDef*>(reinterpret_cast<std::byte*>(const_cast<TilingDef*>(this)) + field.member);
}

size_t TilingDef::GetDataSize() const {
  if (buffer_ != nullptr) SaveToBuffer(buffer_, bytes_.size());
  return bytes_.size();
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
  if (capacity < bytes_.size() || bytes_.empty()) return;
  std::memmove(buffer, OpconformAt(0), bytes_.size());
  for (const Field& field : fields_) {
    void* place = static_cast<std::byte*>(buffer) + field.offset;
    if (field.kind == Kind::kNested) MemberFor(field)->SaveToBuffer(place, field.size);
    if (field.kind == Kind::kPlain) std::memcpy(place, static_cast<const void*>(MemberFor(field)), field.size);
  }
}

void TilingDef::SetDataPtr(void* buffer) {
  if (buffer == nullptr) return;
  buffer_ = static_cast<std::byte*>(buffer);
  for (const Field& field : fields_) {
    if (field.kind == Kind::kNested) MemberFor(field)->SetDataPtr(buffer_ + field.offset);
  }
}

void TilingDef::AddKernelStruct(std::string& text) const {
  std::string own = fmt::format("struct alignas({}) {} {{\n", kStructAlignment, name_);
  if (text.find(own) != std::string::npos) return;
  for (const Field& field : fields_) {
    if (field.kind == Kind::kNested) MemberFor(field)->AddKernelStruct(text);
    own += fmt::format("  {}{} {}{}{{}};\n", field.kind == Kind::kPlain ? "alignas(8) " : "", field.type, field.name,
                       field.count < 0 ? "" : fmt::format("[{}]", field.count));
  }
  text += own + "};\n";
}

}  // namespace optiling

namespace opconform::ops::framework {
namespace {

auto& TilingClasses() { return Immortal<std::map<std::string, std::shared_ptr<optiling::TilingDef> (*)()>>(); }

}  // namespace

bool AddTilingClass(const char* key, std::shared_ptr<optiling::TilingDef> (*make)()) {
  return TilingClasses().emplace(key, make).second;
}

// The default class comes first in the map. Without one, that of the lowest key stands in.
std::string KernelStructsOf(const std::string& type) {
  std::string text;
  for (const auto& [key, make] : TilingClasses()) {
    if (key != type && !key.starts_with(type + "_")) continue;
    const bool is_default = text.empty();
    const auto tiling = make();
    tiling->AddKernelStruct(text);
    if (is_default) text += fmt::format("using OpconformTiling = {};\n", tiling->GetTilingClassName());
  }
  return text;
}

}  // namespace opconform::ops::framework
