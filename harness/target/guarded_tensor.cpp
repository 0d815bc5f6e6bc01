#include "harness/target/guarded_tensor.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "harness/cases/view.h"

namespace opconform::harness {
namespace {

constexpr int64_t kGuard = 512;
constexpr int64_t kBlock = 32;
constexpr int64_t kPiece = int64_t{1} << 18;
constexpr int64_t kLargestDrawn = int64_t{64} << 20;
// Some libraries ask for many megabytes of workspace on every call. Past this only its start is poisoned.
constexpr int64_t kPoisonedWorkspace = int64_t{4} << 20;

int64_t RoundUp(int64_t size, int64_t unit) { return (size + unit - 1) / unit * unit; }

int64_t StorageElements(const Tensor& tensor) { return std::max(StoredCount(tensor), ReachOf(tensor).end); }

int64_t ElementsBefore(const Tensor& tensor) { return std::max<int64_t>(-ReachOf(tensor).begin, 0); }

// Room for one piece, kept from call to call: for a small tensor, allocating it would cost more than checking it.
enum class Scratch { kExpected, kActual };
std::span<std::byte> Room(Scratch which, int64_t size) {
  thread_local std::array<Bytes, 2> rooms = {Bytes(kPiece), Bytes(kPiece)};
  return std::span(rooms.at(static_cast<size_t>(which))).first(size);
}

// Calls visit(stored, viewed, size) for each element of a strided view, with the first byte of each of its two places.
template <typename Visit>
void ForEachElement(const Tensor& tensor, Visit visit) {
  if (Count(tensor.shape) == 0) return;
  Shape strides = StridesOf(tensor);
  Shape rows = tensor.shape;
  const int64_t width = std::exchange(rows.back(), 1);
  const int64_t step = strides.back();
  const int64_t count = Count(tensor.shape);
  Cursor cursor(std::move(rows), std::move(strides), tensor.offset);
  WithElementSize(Info(tensor.dtype), [&](auto size) {
    for (int64_t first = 0; first < count; first += width) {
      const int64_t start = cursor.Next();
      for (int64_t i = 0; i < width; ++i) visit((start + i * step) * size, (first + i) * size, size);
    }
  });
}

void NoteChanges(std::span<const std::byte> before, std::span<const std::byte> now, int64_t begin,
                 std::optional<StrayWrite>& stray) {
  if (before.empty() || std::memcmp(before.data(), now.data(), before.size()) == 0) return;
  for (int64_t i = 0; i < std::ssize(before); ++i) {
    if (before[i] == now[i]) continue;
    if (!stray) stray = {begin + i, 0};
    ++stray->bytes;
  }
}

}  // namespace

GuardedTensor::GuardedTensor(Device& device, Tensor tensor, Role role)
    : device_(device),
      tensor_(std::move(tensor)),
      role_(role),
      element_size_(Info(tensor_.dtype).Size()),
      streamed_(IsDense(tensor_)),
      storage_begin_(kGuard + RoundUp(ElementsBefore(tensor_) * element_size_, kGuard)),
      storage_end_(storage_begin_ + StorageElements(tensor_) * element_size_),
      size_(RoundUp(storage_end_, kBlock) + kBlock + kGuard),
      memory_(device, size_) {
  Refill(tensor_.data);
}

int64_t GuardedTensor::Footprint(const Tensor& tensor) {
  const int64_t storage = ElementsBefore(tensor) + StorageElements(tensor);
  return Info(tensor.dtype).Size() * (IsDense(tensor) ? storage : 3 * storage + 2 * Count(tensor.shape));
}

int64_t GuardedTensor::ViewBegin() const { return storage_begin_ + tensor_.offset * element_size_; }

int64_t GuardedTensor::ViewEnd() const { return ViewBegin() + Count(tensor_.shape) * element_size_; }

// In every floating-point format this is an ordinary negative number, which each of the functions would change. NaN
// would pass through an in-place overrun unseen. Each role has its own bytes, so copying filler about shows as well.
void GuardedTensor::PaintFiller(int64_t begin, std::span<std::byte> bytes) const {
  const int base = 0xc1 + 3 * static_cast<int>(role_);
  for (std::byte& byte : bytes.first(std::min<size_t>(bytes.size(), 3)))
    byte = static_cast<std::byte>(base + begin++ % 3);
  RepeatStart(bytes, 3);
}

void GuardedTensor::PaintView(int64_t first, std::span<std::byte> elements) const {
  if (elements.empty()) return;
  if (!drawn_.empty()) {
    std::memcpy(elements.data(), drawn_.data() + first * element_size_, elements.size());
  } else if (role_ == Role::kInput) {
    Generate(tensor_.data, Info(tensor_.dtype), first, elements);
  } else {
    std::memset(elements.data(), std::to_integer<int>(kPoison), elements.size());
  }
}

void GuardedTensor::Prepare(const Data& data) {
  tensor_.data = data;
  const bool costly = std::holds_alternative<Uniform>(data) || std::holds_alternative<Bell>(data);
  const bool keep = IsStreamed() && role_ == Role::kInput && costly && ViewEnd() - ViewBegin() <= kLargestDrawn;
  drawn_ = keep ? Generate(data, Info(tensor_.dtype), 0, Count(tensor_.shape)) : Bytes();
  if (IsStreamed()) return;
  image_.resize(size_);
  PaintFiller(0, image_);
  Bytes elements(Count(tensor_.shape) * element_size_);
  PaintView(0, elements);
  ForEachElement(tensor_,
                 [to = &image_[storage_begin_], from = elements.data()](int64_t stored, int64_t viewed, auto size) {
                   std::memcpy(to + stored, from + viewed, size);
                 });
}

template <typename Use>
void GuardedTensor::ForEachPiece(bool with_view, Use use) {
  std::span<std::byte> buffer;
  const auto in_pieces = [&](int64_t begin, int64_t end, auto paint) {
    for (; begin < end; begin += kPiece) {
      buffer = Room(Scratch::kExpected, std::min(kPiece, end - begin));
      paint(begin);
      use(begin, buffer);
    }
  };
  const auto filler = [&](int64_t begin) { PaintFiller(begin, buffer); };
  const auto view = [&](int64_t begin) { PaintView((begin - ViewBegin()) / element_size_, buffer); };
  const int64_t view_end =
      role_ == Role::kWorkspace ? std::min(ViewEnd(), ViewBegin() + kPoisonedWorkspace) : ViewEnd();
  in_pieces(0, ViewBegin(), filler);
  if (with_view) in_pieces(ViewBegin(), view_end, view);
  in_pieces(ViewEnd(), storage_end_, filler);
  in_pieces(size_ - kGuard, size_, filler);
}

void GuardedTensor::Upload(DeviceMemory& memory) {
  if (!IsStreamed()) return memory.Write(0, image_);
  ForEachPiece(true, [&](int64_t begin, std::span<const std::byte> bytes) { memory.Write(begin, bytes); });
}

void GuardedTensor::Refill(const Data& data) {
  Prepare(data);
  Upload(memory_);
}

void GuardedTensor::RefillInStream(const Data& data, aclrtStream stream) {
  Prepare(data);
  staging_ = std::make_unique<DeviceMemory>(device_, size_);
  Upload(*staging_);
  device_.Require(device_.runtime().aclrtMemcpyAsync, memory_.At(0), storage_end_, staging_->At(0), storage_end_,
                  ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
}

std::optional<StrayWrite> GuardedTensor::FindStrayWrite(bool view_is_written) {
  std::optional<StrayWrite> stray;
  if (IsStreamed()) {
    ForEachPiece(!view_is_written, [&](int64_t begin, std::span<const std::byte> before) {
      const std::span now = Room(Scratch::kActual, std::ssize(before));
      memory_.Read(begin, now);
      NoteChanges(before, now, begin - storage_begin_, stray);
    });
    return stray;
  }
  Bytes now(size_);
  memory_.Read(0, now);
  const auto excuse = [to = &now[storage_begin_], from = &image_[storage_begin_]](int64_t stored, int64_t /*viewed*/,
                                                                                  auto size) {
    std::memcpy(to + stored, from + stored, size);
  };
  excuse(storage_end_ - storage_begin_, 0, size_ - kGuard - storage_end_);
  if (view_is_written) ForEachElement(tensor_, excuse);
  NoteChanges(image_, now, -storage_begin_, stray);
  return stray;
}

Bytes GuardedTensor::Gather(const Bytes& image) const {
  Bytes elements(Count(tensor_.shape) * element_size_);
  ForEachElement(tensor_,
                 [to = elements.data(), from = &image[storage_begin_]](int64_t stored, int64_t viewed, auto size) {
                   std::memcpy(to + viewed, from + stored, size);
                 });
  return elements;
}

ElementReader GuardedTensor::Original() {
  if (!IsStreamed()) return ReaderOf(Gather(image_), element_size_);
  return [this, window = Bytes()](int64_t first, int64_t count) mutable -> std::span<const std::byte> {
    window.resize(count * element_size_);
    PaintView(first, window);
    return window;
  };
}

ElementReader GuardedTensor::Current() {
  if (!IsStreamed()) {
    Bytes now(size_);
    memory_.Read(0, now);
    return ReaderOf(Gather(now), element_size_);
  }
  return [this, window = Bytes()](int64_t first, int64_t count) mutable -> std::span<const std::byte> {
    window.resize(count * element_size_);
    memory_.Read(ViewBegin() + first * element_size_, window);
    return window;
  };
}

}  // namespace opconform::harness
