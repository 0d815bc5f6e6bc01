#include "harness/device/guarded_buffer.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "harness/base/text.h"
#include "harness/device/view_walk.h"

namespace opconform::harness {
namespace {

constexpr int64_t kPiece = int64_t{1} << 18;
constexpr int64_t kLargestCached = int64_t{64} << 20;
// Some libraries ask for many megabytes of workspace on every call. Past this only its start is poisoned.
constexpr int64_t kPoisonedWorkspace = int64_t{4} << 20;

int64_t BytesOf(const Tensor& view) { return Count(view.shape) * Info(view.dtype).Size(); }

// Room for one piece, kept from call to call: for a small tensor, allocating it would cost more than checking it.
enum class Scratch { kExpected, kActual };
std::span<std::byte> Room(Scratch which, int64_t size) {
  thread_local std::array<Bytes, 2> rooms = {Bytes(kPiece), Bytes(kPiece)};
  return std::span(rooms.at(static_cast<size_t>(which))).first(size);
}

// `fill(first, window)` gives the elements from that one on.
ElementReader WindowReader(const Tensor& view, auto fill) {
  return [fill = std::move(fill), size = Info(view.dtype).Size(), room = std::shared_ptr<std::byte[]>(),
          capacity = int64_t{0}](int64_t first, int64_t count) mutable -> std::span<const std::byte> {
    if (count > capacity) room = std::make_unique_for_overwrite<std::byte[]>((capacity = count) * size);
    const std::span window(room.get(), count * size);
    fill(first, window);
    return window;
  };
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

GuardedBuffer::GuardedBuffer(Device& device, Allocation allocation, DeviceMemory memory, bool zeroed, bool is_workspace)
    : device_(device),
      allocation_(std::move(allocation)),
      is_workspace_(is_workspace),
      streamed_(!allocation_.views[0].tensor->buffer && IsDense(*allocation_.views[0].tensor) &&
                !allocation_.IsSparse()),
      memory_(std::move(memory)) {
  Reset(zeroed);
}

template <typename Use>
void GuardedBuffer::ForEachRange(const Image& image, Use use) const {
  std::span rest(image.get(), allocation_.UsedBytes());
  for (const auto [begin, end] : allocation_.used) {
    use(begin, rest.first(end - begin));
    rest = rest.subspan(end - begin);
  }
}

int64_t GuardedBuffer::InImage(int64_t byte) const {
  int64_t before = 0;
  for (const auto [begin, end] : allocation_.used) before += std::clamp(byte, begin, end) - begin;
  return before;
}

template <typename Visit>
void GuardedBuffer::ForEachElement(const Tensor& view, int64_t first, int64_t count, Visit visit) const {
  const int64_t begin = allocation_.storage_begin;
  if (allocation_.IsSparse()) {
    WalkView(view, first, count,
             [&](int64_t stored, int64_t viewed, auto size) { visit(InImage(begin + stored), viewed, size); });
  } else {
    WalkView(view, first, count,
             [=](int64_t stored, int64_t viewed, auto size) { visit(begin + stored, viewed, size); });
  }
}

int64_t GuardedBuffer::ViewBegin() const {
  const Tensor& view = *allocation_.views[0].tensor;
  return allocation_.storage_begin + view.offset * Info(view.dtype).Size();
}

int64_t GuardedBuffer::ViewEnd() const { return ViewBegin() + BytesOf(*allocation_.views[0].tensor); }

// In every floating-point format this is an ordinary negative number, which each of the functions would change. NaN
// would pass through an in-place overrun unseen. Inputs, outputs and workspaces differ, so copied filler shows as well.
void GuardedBuffer::MakeFiller(int64_t begin, std::span<std::byte> bytes) const {
  const int base = is_workspace_ ? 0xc7 : allocation_.views[0].is_input ? 0xc1 : 0xc4;
  for (std::byte& byte : bytes.first(std::min<size_t>(bytes.size(), 3)))
    byte = static_cast<std::byte>(base + begin++ % 3);
  RepeatStart(bytes, 3);
}

void GuardedBuffer::MakeElements(const BufferView& view, int64_t first, std::span<std::byte> elements) const {
  if (elements.empty()) return;
  const DTypeInfo& type = Info(view.tensor->dtype);
  if (!cached_.empty()) {
    std::memcpy(elements.data(), cached_.data() + first * type.Size(), elements.size());
  } else if (view.is_input && !zeroed_) {
    Generate(view.tensor->data, type, first, elements);
  } else {
    std::memset(elements.data(), view.is_input ? 0 : std::to_integer<int>(kPoison), elements.size());
  }
}

void GuardedBuffer::Prepare(bool zeroed) {
  zeroed_ = zeroed;
  written_.clear();
  cached_.clear();
  if (streamed_) {
    const auto [view, is_input] = allocation_.views[0];
    const bool costly = !std::holds_alternative<Literal>(view->data) && !std::holds_alternative<BitRange>(view->data) &&
                        !std::holds_alternative<Patched>(view->data);
    if (is_input && !zeroed && costly && BytesOf(*view) <= kLargestCached)
      cached_ = Generate(view->data, Info(view->dtype), 0, Count(view->shape));
    return;
  }
  image_ = NewImage();
  MakeFiller(0, std::span(image_.get(), allocation_.UsedBytes()));
  for (const BufferView& view : allocation_.views) {
    const int64_t count = Count(view.tensor->shape);
    const int64_t size = Info(view.tensor->dtype).Size();
    // Where all elements lie in one place, it holds the last.
    const bool has_one_place = count > 0 && view.tensor->strides == Shape(view.tensor->shape.size(), 0);
    for (int64_t first = has_one_place ? count - 1 : 0; first < count; first += kPiece / size) {
      const std::span elements = Room(Scratch::kExpected, std::min(kPiece, (count - first) * size));
      MakeElements(view, first, elements);
      ForEachElement(*view.tensor, first, std::ssize(elements) / size,
                     [to = image_.get(), from = elements.data()](int64_t stored, int64_t viewed, auto bytes) {
                       std::memcpy(to + stored, from + viewed, bytes);
                     });
    }
  }
}

template <typename Use>
void GuardedBuffer::ForEachPiece(bool with_view, Use use) {
  std::span<std::byte> piece;
  const auto in_pieces = [&](int64_t begin, int64_t end, auto make) {
    for (; begin < end; begin += kPiece) {
      piece = Room(Scratch::kExpected, std::min(kPiece, end - begin));
      make(begin);
      use(begin, piece);
    }
  };
  const BufferView& view = allocation_.views[0];
  const int64_t view_begin = ViewBegin();
  const int64_t view_end = ViewEnd();
  const auto filler = [&](int64_t begin) { MakeFiller(begin, piece); };
  const auto elements = [&](int64_t begin) {
    MakeElements(view, (begin - view_begin) / Info(view.tensor->dtype).Size(), piece);
  };
  in_pieces(0, view_begin, filler);
  if (with_view)
    in_pieces(view_begin, is_workspace_ ? std::min(view_end, view_begin + kPoisonedWorkspace) : view_end, elements);
  in_pieces(view_end, allocation_.storage_end, filler);
  in_pieces(allocation_.slack_end, allocation_.size, filler);
}

void GuardedBuffer::Upload(const DeviceMemory& memory) {
  const auto write = [&](int64_t begin, std::span<const std::byte> bytes) { memory.Write(begin, bytes); };
  return streamed_ ? ForEachPiece(true, write) : ForEachRange(image_, write);
}

void GuardedBuffer::Reset(bool zeroed) {
  Prepare(zeroed);
  Upload(memory_);
}

void GuardedBuffer::ResetInStream(aclrtStream stream) {
  Prepare(false);
  staging_ = DeviceMemory(device_, allocation_.size);
  Upload(*staging_);
  device_.Require(device_.runtime().aclrtMemcpyAsync, memory_.At(0), allocation_.storage_end, staging_->At(0),
                  allocation_.storage_end, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
}

void GuardedBuffer::BeginWrite(const Tensor& view) {
  if (!Contains(written_, &view)) written_.push_back(&view);
}

void GuardedBuffer::EndWrite(const Tensor& view) {
  if (!view.buffer) return;
  CopyView(view, Download(), image_);
  std::erase(written_, &view);
}

std::optional<StrayWrite> GuardedBuffer::FindStrayWrite() {
  std::optional<StrayWrite> stray;
  if (streamed_) {
    ForEachPiece(!IsBeingWritten(), [&](int64_t begin, std::span<const std::byte> before) {
      const std::span now = Room(Scratch::kActual, std::ssize(before));
      memory_.Read(begin, now);
      NoteChanges(before, now, begin - allocation_.storage_begin, stray);
    });
    return stray;
  }
  const Image now = Download();
  const int64_t slack = InImage(allocation_.storage_end);
  std::copy(image_.get() + slack, image_.get() + InImage(allocation_.slack_end), now.get() + slack);
  for (const Tensor* view : written_) CopyView(*view, image_, now);
  ForEachRange(now, [&](int64_t begin, std::span<const std::byte> bytes) {
    NoteChanges({image_.get() + InImage(begin), bytes.size()}, bytes, begin - allocation_.storage_begin, stray);
  });
  return stray;
}

GuardedBuffer::Image GuardedBuffer::NewImage() const {
  return std::make_unique_for_overwrite<std::byte[]>(allocation_.UsedBytes());
}

GuardedBuffer::Image GuardedBuffer::Download() const {
  Image now = NewImage();
  ForEachRange(now, [&](int64_t begin, std::span<std::byte> bytes) { memory_.Read(begin, bytes); });
  return now;
}

void GuardedBuffer::CopyView(const Tensor& view, const Image& from, const Image& to) const {
  ForEachElement(view, 0, Count(view.shape),
                 [target = to.get(), source = from.get()](int64_t stored, int64_t /*viewed*/, auto size) {
                   std::memcpy(target + stored, source + stored, size);
                 });
}

ElementReader GuardedBuffer::ReaderIn(Image image, const Tensor& view) const {
  return WindowReader(view, [this, &view, image = std::move(image)](int64_t first, std::span<std::byte> window) {
    ForEachElement(view, first, std::ssize(window) / Info(view.dtype).Size(),
                   [to = window.data(), from = image.get()](int64_t stored, int64_t viewed, auto size) {
                     std::memcpy(to + viewed, from + stored, size);
                   });
  });
}

ElementReader GuardedBuffer::Original(const Tensor& view) {
  if (!streamed_) return ReaderIn(image_, view);
  return WindowReader(
      view, [this](int64_t first, std::span<std::byte> window) { MakeElements(allocation_.views[0], first, window); });
}

ElementReader GuardedBuffer::Current(const Tensor& view) {
  if (!streamed_) return ReaderIn(Download(), view);
  return WindowReader(view, [this, size = Info(view.dtype).Size()](int64_t first, std::span<std::byte> window) {
    memory_.Read(ViewBegin() + first * size, window);
  });
}

}  // namespace opconform::harness
