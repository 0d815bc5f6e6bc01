// A kernel's arguments in memory of their own: each tensor packed, with the padding that the vendor's allocator adds.
#pragma once

#include <memory>
#include <span>

#include "ops/npu/framework/launch.h"
#include "ops/npu/model/device.h"

namespace opconform::ops::framework {

class Staging {
 public:
  // Whatever holds no value starts as `garbage`.
  Staging(const Tiling& tiling, const std::vector<std::optional<View>>& views, std::byte garbage);

  const model::DeviceMemory& memory() const { return memory_; }
  // The inputs, the outputs, the workspace and the tiling data.
  uint8_t* const* arguments() const { return arguments_.data(); }
  uint8_t* workspace() const { return arguments_.rbegin()[1]; }

  std::span<const std::byte> BytesAt(size_t place) const { return {Address(place), parts_[place].bytes}; }
  // Whether the model saw no store to the byte, and no raw pointer has changed it.
  bool LooksUnwritten(size_t place, size_t byte) const;
  bool HasIntactPadding(size_t place) const;
  void Unpack(size_t place, const View& view) const;

 private:
  struct Part {
    std::string name;
    model::DeviceMemory::Role role;
    size_t bytes = 0;
    size_t offset = 0;
    std::vector<model::DeviceMemory::Content> contents;
  };

  std::byte* Address(size_t place) const { return reinterpret_cast<std::byte*>(arguments_[place]); }

  std::byte garbage_;
  std::vector<Part> parts_;
  std::unique_ptr<std::byte[]> block_;
  std::vector<uint8_t*> arguments_;
  model::DeviceMemory memory_;
};

}  // namespace opconform::ops::framework
