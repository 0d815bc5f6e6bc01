#include "harness/base/allocation.h"
#include "harness/base/operator.h"

#include <algorithm>
#include <ranges>

namespace opconform::harness {
namespace {

constexpr int64_t kBlockBytes = 32;
constexpr int64_t kAllocatorAlignment = 64;
constexpr int64_t kWidestElement = 16;
constexpr int64_t kWideSpan = int64_t{1} << 31;
constexpr int64_t kFewElements = 4096;

int64_t RoundUp(int64_t size, int64_t unit) { return (size + unit - 1) / unit * unit; }

int64_t StorageBytes(const Tensor& tensor) {
  return std::max(StoredCount(tensor), ReachOf(tensor).end) * Info(tensor.dtype).Size();
}

// A view may run backwards out of its storage.
int64_t BytesBefore(const Tensor& tensor) {
  return std::max<int64_t>(-ReachOf(tensor).begin, 0) * Info(tensor.dtype).Size();
}

std::vector<ByteRange> NearElements(const Tensor& tensor, const Allocation& allocation) {
  std::vector<int64_t> points = {0, allocation.storage_begin, allocation.storage_end, allocation.size};
  Cursor cursor(tensor);
  for (int64_t left = Count(tensor.shape); left > 0; --left)
    points.push_back(allocation.storage_begin + cursor.Next() * Info(tensor.dtype).Size());
  std::ranges::sort(points);
  std::vector<ByteRange> ranges = {{}};
  for (const int64_t point : points) {
    if (point - kGuardBytes > ranges.back().end) ranges.push_back({point - kGuardBytes});
    ranges.back().end = std::min(point + kGuardBytes, allocation.size);
  }
  return ranges;
}

Allocation LayOut(std::vector<BufferView> views, int64_t least_bytes, int64_t unit, Placement placement) {
  using enum Placement;
  int64_t before = 0;
  for (const BufferView& view : views) {
    before = std::max(before, BytesBefore(*view.tensor));
    least_bytes = std::max(least_bytes, StorageBytes(*view.tensor));
  }
  const bool is_bare = placement == kWholeAllocation || placement == kArena;
  const int64_t begin = (is_bare || placement == kAfterGuardPage ? 0 : kGuardBytes) + RoundUp(before, kGuardBytes) +
                        (placement == kAlignedTo32 ? kBlockBytes : 0);
  const int64_t end = begin + RoundUp(least_bytes, unit);
  int64_t slack_end = RoundUp(end, kBlockBytes) + kBlockBytes;
  if (placement == kWholeAllocation) slack_end = std::max<int64_t>(end, 1);
  const int64_t size = placement == kWholeAllocation                          ? slack_end
                       : placement == kArena || placement == kBeforeGuardPage ? RoundUp(slack_end, kAllocatorAlignment)
                                                                              : slack_end + kGuardBytes;
  Allocation allocation{std::move(views), begin, end, slack_end, size, {{0, size}}};
  for (const BufferView& view : allocation.views) {
    if (HasWideSpan(*view.tensor)) allocation.used = NearElements(*view.tensor, allocation);
  }
  return allocation;
}

// Anything but a dense tensor by itself is also kept whole on the host, and read back whole.
int64_t Footprint(const Tensor& tensor) {
  if (HasWideSpan(tensor)) return 3 * AllocationOf({&tensor, true}).UsedBytes();
  const int64_t storage = tensor.buffer ? 0 : BytesBefore(tensor) + StorageBytes(tensor);
  if (IsDense(tensor) && !tensor.buffer) return storage;
  return 3 * storage + 2 * Count(tensor.shape) * Info(tensor.dtype).Size();
}

}  // namespace

int64_t Allocation::UsedBytes() const {
  int64_t bytes = 0;
  for (const ByteRange& range : used) bytes += range.end - range.begin;
  return bytes;
}

Shape Allocation::DeclaredStorage(const Tensor& view) const {
  return view.buffer ? Shape{(storage_end - storage_begin) / Info(view.dtype).Size()} : StorageOf(view);
}

Allocation AllocationOf(BufferView view, Placement placement) { return LayOut({view}, 0, 1, placement); }

Allocation AllocationOf(const Case& test_case, int buffer) {
  std::vector<BufferView> views;
  for (const Call& call : std::views::reverse(test_case.steps)) {
    for (const bool is_input : {false, true}) {
      const auto tensors = is_input ? InputsOf(call) : OutputsOf(call);
      for (const Tensor* tensor : std::views::reverse(tensors)) {
        if (tensor->buffer == buffer) views.push_back({tensor, is_input});
      }
    }
  }
  // The storage then ends at the same byte in every dtype.
  return LayOut(std::move(views), test_case.buffers[buffer].bytes, kWidestElement, Placement::kPadded);
}

Allocation AllocationOf(const Case& test_case, const Call& call, size_t position) {
  const Tensor* tensor = call.TensorAt(position);
  if (tensor->buffer) return AllocationOf(test_case, *tensor->buffer);
  return AllocationOf({tensor, call.prototype().parameters()[position].IsRead()}, call.protocol.placement);
}

int64_t ArenaSize(const Call& call) {
  int64_t size = 0;
  for (const Tensor* tensor : TensorsOf(call)) size += AllocationOf({tensor, true}, Placement::kArena).size;
  return size;
}

int64_t Footprint(const Case& test_case) {
  const bool scripted = !test_case.script.empty();
  int64_t peak = 0;
  int64_t in_flight = 0;
  for (const Call& call : test_case.steps) {
    const bool doubled = call.protocol.reuse == Reuse::kRebind || call.protocol.fill == Fill::kInStream;
    const int copies = scripted ? 4 : doubled ? 2 : 1;
    for (const Tensor* tensor : TensorsOf(call)) in_flight += copies * Footprint(*tensor);
    peak = std::max(peak, in_flight + call.op->signature().reference_bytes * Size(call));
    if (call.protocol.order == Order::kAlone && !scripted) in_flight = 0;
  }
  for (int buffer = 0; buffer < std::ssize(test_case.buffers); ++buffer)
    peak += 3 * AllocationOf(test_case, buffer).size;
  return peak;
}

bool HasWideSpan(const Tensor& tensor) {
  return !tensor.buffer && Count(tensor.shape) <= kFewElements && StorageBytes(tensor) >= kWideSpan;
}

int64_t WideSpanBytes(const Case& test_case) {
  int64_t bytes = 0;
  for (const Call& call : test_case.steps) {
    for (const Tensor* tensor : TensorsOf(call)) bytes += HasWideSpan(*tensor) ? StorageBytes(*tensor) : 0;
  }
  return bytes;
}

}  // namespace opconform::harness
