#include "ops/npu/direct/heap.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

namespace opconform::ops::direct {
namespace {

constexpr size_t kGuardBytes = 256 << 10;
constexpr size_t kPeriod = 4096;

// What new memory holds. It varies, so that a store seldom leaves it as it was. In every floating type it is large and
// not NaN, which a check such as `error > limit` would let pass.
const std::array<std::byte, kPeriod>& Garbage() {
  static const auto kBytes = [] {
    std::array<std::byte, kPeriod> bytes{};
    std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): every run gets the same
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(0xd0 + random() % 0x28);
    return bytes;
  }();
  return kBytes;
}

size_t MappedBytes(size_t size) { return size + 2 * kGuardBytes; }

}  // namespace

void Block::SetOpen(bool open) const {
  mprotect(allocation->bytes, allocation->size, open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

// A store may leave some bytes of a word as they were, so one changed byte counts for its word.
void Block::NoteRawStores() {
  constexpr size_t kWord = 4;
  for (size_t first = 0; first < contents.size(); first += kPeriod) {
    const std::span part = ContentsAt(allocation->bytes + first, kPeriod);
    const std::byte* bytes = allocation->bytes + first;
    if (std::memchr(part.data(), static_cast<int>(Content::kUnwritten), part.size()) == nullptr ||
        std::memcmp(bytes, Garbage().data(), part.size()) == 0)
      continue;
    for (size_t i = 0; i < part.size(); ++i) {
      if (part[i] != Content::kUnwritten || bytes[i] == Garbage()[i]) continue;
      std::ranges::replace(ContentsAt(bytes + i / kWord * kWord, kWord), Content::kUnwritten, Content::kDefined);
    }
  }
}

std::span<Content> Block::ContentsAt(const void* address, size_t count) {
  const size_t first = std::min(reinterpret_cast<uintptr_t>(address) - allocation->address, contents.size());
  return std::span(contents).subspan(first, std::min(count, contents.size() - first));
}

std::string Block::Describe(const void* address) const {
  return allocation->Describe(reinterpret_cast<uintptr_t>(address));
}

Heap::~Heap() {
  for (const auto& [address, block] : blocks_)
    munmap(block.allocation->bytes - kGuardBytes, MappedBytes(block.allocation->size));
}

void* Heap::Allocate(size_t size, size_t padding, Role role) {
  // Each byte takes another for its content.
  if (size > static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2) return nullptr;
  void* mapped = mmap(nullptr, MappedBytes(size), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  std::byte* bytes = static_cast<std::byte*>(mapped) + kGuardBytes;
  const auto address = reinterpret_cast<uintptr_t>(bytes);
  Block& block = blocks_[address];
  block.contents.assign(size - padding, Content::kUnwritten);
  memory_.Add({address, size, bytes, nullptr, role, "an allocation", size - padding, block.contents.data()});
  block.allocation = memory_.Find(address, size);
  block.SetOpen(true);
  for (size_t at = 0; at < size; at += kPeriod) std::memcpy(bytes + at, Garbage().data(), std::min(kPeriod, size - at));
  block.SetOpen(false);
  return bytes;
}

void Heap::Free(void* address) {
  madvise(address, Holding(address)->allocation->size, MADV_DONTNEED);
  memory_.Free(address);
  blocks_.erase(reinterpret_cast<uintptr_t>(address));
}

Block* Heap::Near(const void* address) {
  const uintptr_t shifted = reinterpret_cast<uintptr_t>(address) + kGuardBytes;
  const auto after = blocks_.upper_bound(shifted);
  if (after == blocks_.begin()) return nullptr;
  auto& [start, block] = *std::prev(after);
  return shifted - start < MappedBytes(block.allocation->size) ? &block : nullptr;
}

Block* Heap::Holding(const void* address) {
  return memory_.Find(reinterpret_cast<uintptr_t>(address), 0) ? Near(address) : nullptr;
}

}  // namespace opconform::ops::direct
