#include "harness/device/device_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>

#include "harness/base/data.h"

namespace opconform::harness {
namespace {

int64_t PageSize() { return sysconf(_SC_PAGESIZE); }

// How far it is from an address to the start of a page.
int64_t ToPageStart(const void* address) {
  return static_cast<int64_t>(-reinterpret_cast<uintptr_t>(address) % PageSize());
}

}  // namespace

DeviceMemory::DeviceMemory(Device& device, int64_t size) : device_(&device) {
  void* start = nullptr;
  device.Require(device.runtime().aclrtMalloc, &start, size, ACL_MEM_MALLOC_HUGE_FIRST);
  start_.reset(static_cast<std::byte*>(start),
               [&device](std::byte* block) { device.Release(device.runtime().aclrtFree, block); });
}

DeviceMemory DeviceMemory::BesideGuardPage(Device& device, int64_t size, bool page_comes_first) {
  const DeviceMemory block(device, size + 2 * PageSize());
  const int64_t room_before = page_comes_first ? 0 : size;
  const int64_t page = room_before + ToPageStart(block.At(room_before));
  mprotect(block.At(page), PageSize(), PROT_NONE);
  DeviceMemory memory = block;
  memory.start_.reset(
      static_cast<std::byte*>(block.At(page_comes_first ? page + PageSize() : page - size)),
      [block, page](std::byte* /*start*/) { mprotect(block.At(page), PageSize(), PROT_READ | PROT_WRITE); });
  return memory;
}

DeviceMemory DeviceMemory::From(int64_t offset) const {
  DeviceMemory part = *this;
  part.start_ = {start_, start_.get() + offset};
  return part;
}

void DeviceMemory::Write(int64_t offset, std::span<const std::byte> bytes) const {
  if (bytes.empty()) return;
  device_->Require(device_->runtime().aclrtMemcpy, At(offset), bytes.size(), bytes.data(), bytes.size(),
                   ACL_MEMCPY_HOST_TO_DEVICE);
}

void DeviceMemory::Read(int64_t offset, std::span<std::byte> bytes) const {
  if (bytes.empty()) return;
  device_->Require(device_->runtime().aclrtMemcpy, bytes.data(), bytes.size(), At(offset), bytes.size(),
                   ACL_MEMCPY_DEVICE_TO_HOST);
}

// The kernel reads the address, so that one which is not the host's gives an error and no signal.
bool CanGuardPages(Device& device) {
  const DeviceMemory block(device, 2 * PageSize());
  const DeviceMemory page = block.From(ToPageStart(block.At(0)));
  const Bytes written = Generate(RandomBits{}, Info(DType::kUint8), 0, 32);
  page.Write(0, written);
  Bytes seen(written.size());
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return false;
  const bool readable = write(ends[1], page.At(0), seen.size()) > 0 && read(ends[0], seen.data(), seen.size()) > 0;
  for (const int end : ends) close(end);
  return readable && seen == written && mprotect(page.At(0), PageSize(), PROT_READ | PROT_WRITE) == 0;
}

}  // namespace opconform::harness
