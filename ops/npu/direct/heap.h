// Device memory that outlives a launch, and what is known of each of its bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ops/npu/model/device.h"

namespace opconform::ops::direct {

using Content = model::DeviceMemory::Content;
using Role = model::DeviceMemory::Role;

// One allocation. It has a host address, so that a kernel's raw pointers work, but any access faults unless the block
// is open. So does one to the pages around it.
struct Block {
  void SetOpen(bool open) const;
  // Marks as defined what a raw pointer has stored. The block must be open.
  void NoteRawStores();
  std::span<Content> ContentsAt(const void* address, size_t count);  // without the padding
  // "byte 40 of argument 2"
  std::string Describe(const void* address) const;

  std::shared_ptr<model::DeviceMemory::Allocation> allocation;
  std::vector<Content> contents;
  std::string undefined_store;  // the last that a kernel made, in words
};

// Not thread-safe.
class Heap {
 public:
  Heap() = default;
  Heap(const Heap&) = delete;
  ~Heap();

  // The last `padding` bytes of `size` hold no data. Returns null if there is no room.
  void* Allocate(size_t size, size_t padding, Role role);
  // Its address is never used again, so that a stale pointer faults.
  void Free(void* address);

  // The block that holds the address or has it in its guard pages, or null.
  Block* Near(const void* address);
  Block* Holding(const void* address);

  std::map<uintptr_t, Block>& blocks() { return blocks_; }
  const model::DeviceMemory& memory() const { return memory_; }

 private:
  std::map<uintptr_t, Block> blocks_;
  model::DeviceMemory memory_;
};

}  // namespace opconform::ops::direct
