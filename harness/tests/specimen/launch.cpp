// What a launch does with memory: a strided input is gathered into the workspace, and a kernel writes the output's
// view.

#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

#include "harness/tests/specimen/conditions.h"

namespace opconform::specimen {
namespace {

constexpr int64_t kBlockBytes = 32;
constexpr int64_t kVectorBytes = 256;
constexpr int64_t kTileElements = 4096;
constexpr int64_t kCores = 40;

int64_t RoundUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }
bool IsPermuted(const Tensor& view) { return !view.IsDense() && view.span() == view.count(); }
bool HasAlignedRows(const Tensor& view) {
  const auto aligned = [&](int64_t elements) { return elements * view.item_size() % kBlockBytes == 0; };
  return !view.IsDense() && view.rank() > 1 && view.strides.back() == 1 && aligned(view.offset) &&
         std::all_of(view.strides.begin(), view.strides.end() - 1, aligned);
}
int64_t StorageBytes(const Tensor& tensor) { return tensor.storage * tensor.item_size(); }

std::byte* MapStorage(const void* data, int64_t bytes) {
  Forbidden(reinterpret_cast<uintptr_t>(data) % kBlockBytes != 0, "a buffer that is not aligned to 32 bytes");
  return Map(data, Chosen().contrary ? WithSlack(bytes) : bytes);
}

// The input's view as the kernel understands it.
Tensor InputView(const Call& call) {
  Tensor view = call.self;
  if ((call.Has("log2-vector-step-ignored") && view.rank() == 1) ||
      (call.Has("erfc-permuted-read-as-dense") && IsPermuted(view)) ||
      (call.Has("pad-row-pitch-ignored") && view.strides.back() == 1) || call.Has("normal-mean-strides-ignored")) {
    view.strides = view.DenseStrides();
  }
  if (call.Has("erfc-batch-transposed-as-one") && view.rank() == 3 && view.strides[1] == 1 &&
      view.strides[0] > view.strides[2]) {
    view.strides = {view.shape[1], 1, view.shape[0] * view.shape[1]};
  }
  if (call.Has("celu-dense-if-storage-is-shape") && view.storage_shape == view.shape)
    view.strides = view.DenseStrides();
  if (call.Has("erfc-channels-last-misread") && view.rank() == 4 && IsPermuted(view) && view.shape[1] > 16 &&
      view.strides[1] == 1 && view.strides[0] > view.strides[2] && view.strides[2] > view.strides[3]) {
    view.strides = {view.strides[0], 1, view.shape[1], view.shape[1] * view.shape[2]};
  }
  if (call.Has("erfc-gap-in-16-bit-blocks") && HasAlignedRows(view)) view.strides[0] %= 0x10000 * kBlockBytes / 4;
  if (call.Has("pad-aligned-rows-lose-offset") && HasAlignedRows(view)) view.offset = 0;
  if (call.Has("log2-like-views-share-offset") && !view.IsDense() && view.strides == call.out.strides &&
      view.rank() > 2) {
    view.offset = std::min(view.offset, call.out.offset);
  }
  if (call.Has("erfc-eighth-stride-ignored") && view.rank() == 8) view.strides[0] = view.shape[1] * view.strides[1];
  if (call.Has("celu-stride-0-assumed-outermost") && view.span() < view.count() && view.count() % view.span() == 0) {
    view.shape = {call.self.count() / call.self.span(), call.self.span()};
    view.strides = {0, 1};
  }
  if (call.Has("celu-stride-in-16-bits") && !view.IsDense()) {
    for (int64_t& stride : view.strides) stride &= 0xffff;
  }
  if (call.Has("erfc-byte-stride-in-32-bits")) {
    for (int64_t& stride : view.strides) stride %= (int64_t{1} << 32) / view.item_size();
  }
  if (call.Has("celu-offset-in-31-bits")) view.offset &= INT32_MAX;
  if (call.Has("pad-null-strides-are-zeros") && !view.had_strides) view.strides.assign(view.rank(), 0);
  if (call.Has("erfc-dense-input-offset-ignored") && view.IsDense()) view.offset = 0;
  if (call.Has("normal-mean-offset-ignored")) view.offset = 0;
  if (call.Has("celu-offset-aligned-down")) view.offset -= view.offset % (kBlockBytes / view.item_size());
  return view.FitsStorage() ? view : call.self;
}

// The output's view as the kernel understands it.
Tensor OutputView(const Call& call) {
  Tensor view = call.out;
  if ((call.Has("celu-permuted-written-as-dense") && IsPermuted(view)) || call.Has("pad-output-strides-ignored") ||
      call.Has("normal-output-strides-ignored") || call.Has("celu-output-strides-ignored")) {
    view.strides = view.DenseStrides();
  }
  if (call.Has("erfc-one-storage-means-in-place") && view.data == call.self.data) view = call.self;
  if (call.Has("log2-offset-in-input-elements")) view.offset = view.offset * call.self.item_size() / view.item_size();
  if (call.Has("pad-strided-output-offset-ignored") && !view.IsDense()) view.offset = 0;
  return view;
}

// How many of the output's elements the kernel writes.
int64_t OutputCount(const Call& call) {
  const int64_t count = call.out.count();
  if (call.Has("celu-rank-0-unwritten") && call.out.rank() == 0) return 0;
  if (call.Has("log2-inplace-view-not-written") && call.inplace && !call.out.IsDense()) return 0;
  if (call.Has("log2-lone-tail-element-dropped") && count > kTileElements && count % kTileElements == 1) {
    return count - 1;
  }
  if (call.Has("erfc-whole-last-tile-dropped") && count > 0 && count % 11008 == 0) return count - 11008;
  if (call.Has("normal-odd-last-unwritten") && count > 4) return count - count % 2;
  if (call.Has("celu-core-remainder-dropped") && count > kCores * kTileElements) return count - count % kCores;
  if (call.Has("pad-count-in-32-bits") || call.Has("celu-count-in-32-bits")) return count & 0x7fffffff;
  if (call.Has("pad-rows-in-16-bits")) return (count / call.out.shape.back() & 0xffff) * call.out.shape.back();
  if (call.Has("pad-channels-in-16-bits") && call.out.rank() == 3 && call.out.shape[1] > 0xffff) return 0;
  return count;
}

void CopyElement(std::byte* to, const std::byte* from, int64_t size) {
  if (size == 1) return Write(to, Read<uint8_t>(from));
  if (size == 2) return Write(to, Read<uint16_t>(from));
  if (size == 4) return Write(to, Read<uint32_t>(from));
  std::memcpy(to, from, size);
}

void Gather(const Call& call, Cursor from, std::byte* to) {
  const int64_t size = call.self.item_size();
  int64_t count = call.self.count();
  if (call.Has("log2-gather-extent-in-16-bits") && std::ranges::max(call.self.shape) > 0xffff) count &= 0xffff;
  // A matrix is transposed in tiles of 64 by 64, and the last one is ragged both ways.
  const std::vector<int64_t>& shape = call.self.shape;
  if (call.Has("log2-transposing-loses-corner") && shape.size() == 2 && call.self.strides[0] == 1 &&
      std::ranges::all_of(shape, [](int64_t extent) { return extent > 64 && extent % 64 != 0; })) {
    count -= shape[1] % 64;
  }
  for (int64_t i = 0; i < count; ++i, to += size) {
    if (call.Has("erfc-workspace-assumed-zero")) {
      Write(to, Read<uint32_t>(to) | Read<uint32_t>(from.Next()));
    } else {
      CopyElement(to, from.Next(), call.Has("pad-gather-copies-8-bytes") ? 8 : size);
    }
  }
}

// The input column that fills output column `column`.
int64_t Reflect(const Call& call, int64_t width, int64_t column) {
  int64_t left = call.padding[0];
  if (call.Has("pad-rank-3-swaps-sides") && call.self.rank() == 3) left = call.padding[1];
  const int64_t shifted = column - left;
  if (shifted < 0) return call.Has("pad-amount-in-8-bits") ? -shifted & 0xff : -shifted;
  if (shifted < width) return call.Has("pad-width-in-16-bits") ? shifted & 0xffff : shifted;
  const bool repeats_edge = call.Has("pad-right-repeats-edge") ||
                            (call.Has("pad-long-row-off-by-one") && width > 4 * kTileElements) ||
                            (call.Has("pad-long-row-without-left") && left == 0 && width > kTileElements);
  return 2 * (width - 1) - shifted + (repeats_edge ? 1 : 0);
}

// The faults of a copy that passes through arithmetic.
void DamageCopy(const Call& call, std::byte* element) {
  const double value = Load(call.self.dtype, element).re;
  if (call.Has("pad-flushes-subnormals") && std::fabs(value) < 0x1p-126) Write(element, static_cast<float>(value * 0));
  if (call.Has("pad-quiets-nans") && std::isnan(value)) Write<uint16_t>(element, Read<uint16_t>(element) | 0x200);
  if (call.Has("pad-loses-minus-zero") && value == 0) Write(element, 0.0);
  if (call.Has("pad-copies-through-double") && value < 0x1p63) Write(element, static_cast<int64_t>(value));
}

void RunPad(const Call& call, const std::byte* in, Cursor out, int64_t count) {
  const int64_t size = call.self.item_size();
  const int64_t width = call.self.shape.back();
  const int64_t padded = call.out.shape.back();
  const int64_t rows = call.self.count() / width;
  // In a race, the last column of a row comes from the row before.
  const bool races = (call.Has("pad-many-short-rows") && rows >= 4096 && width <= 8) ||
                     (call.Has("pad-comes-and-goes") && OneTimeIn(8));
  for (int64_t row = 0; row * padded < count; ++row) {
    for (int64_t column = 0; column < padded; ++column) {
      const int64_t from = races && row == rows / 2 && row > 0 && column == padded - 1 ? row - 1 : row;
      std::byte* const to = out.Next();
      CopyElement(to, in + (from * width + Reflect(call, width, column)) * size, size);
      if (call.faults.any()) DamageCopy(call, to);
    }
  }
}

bool HoldsMinusZero(const Call& call, const std::byte* in) {
  for (int64_t i = 0; i < call.self.count(); ++i) {
    if (Read<uint64_t>(in + i * 8) == std::bit_cast<uint64_t>(-0.0)) return true;
  }
  return false;
}

void FailToFinish(const Call& call, const std::byte* in) {
  const Tensor& self = call.self;
  if (call.Has("erfc-rank-8-view-throws") && self.rank() == 8 && !self.IsDense()) throw std::out_of_range("axis 7");
  if (call.Has("log2-exits-quietly") && IsComplex(call.out.dtype)) std::_Exit(0);
  if (call.Has("erfc-unaligned-view-traps") && self.offset * self.item_size() % kBlockBytes != 0) throw DeviceError{};
  if (call.Has("celu-stores-assume-64-bytes") && reinterpret_cast<uintptr_t>(call.out.data) % 64 != 0)
    throw DeviceError{};
  if (call.Has("pad-width-1-kills-device") && self.shape.back() == 1) throw DeviceError{.lasting = true};
  if ((call.Has("log2-hangs-on-minus-zero") && HoldsMinusZero(call, in)) ||
      (call.Has("pad-hangs-without-padding") && self.shape == call.out.shape)) {
    for (;;) pause();
  }
}

// The values are not used.
void ReadAstray(const Call& call, const std::byte* storage) {
  const auto touch = [&](int64_t byte) { return *reinterpret_cast<const volatile uint8_t*>(storage + byte); };
  const int64_t begin = call.self.offset * call.self.item_size();
  if (call.Has("log2-loads-whole-last-vector"))
    touch(begin + RoundUp(call.self.span() * call.self.item_size(), kVectorBytes) - 1);
  if (call.Has("pad-loads-before-first-row") && call.padding[0] > 0) touch(begin - 1);
}

void WriteAstray(const Call& call) {
  const Tensor& out = call.out;
  const int64_t size = out.item_size();
  const int64_t begin = out.offset * size;
  const int64_t bytes = out.span() * size;
  const int64_t end = begin + bytes;
  if (call.Has("erfc-empty-writes-one") && out.count() == 0) Scribble(out.data, begin, begin + size);
  if (call.idle) return;
  if (call.Has("erfc-writes-before-view") && !call.inplace && begin > 0) Scribble(out.data, begin - size, begin);
  if (call.Has("pad-writes-one-past-view") && call.padding[1] > 0) Scribble(out.data, end, end + size);
  if (out.IsDense()) {
    if (call.Has("celu-writes-whole-last-block")) Scribble(out.data, end, begin + RoundUp(bytes, kBlockBytes));
    if (call.Has("log2-writes-whole-last-vector")) Scribble(out.data, end, begin + RoundUp(bytes, kVectorBytes));
  }
  if ((call.Has("log2-input-used-as-scratch") && out.dtype != call.self.dtype) ||
      (call.Has("normal-mean-used-as-scratch") && call.self.shape != out.shape)) {
    const int64_t first = call.self.offset * call.self.item_size();
    Scribble(call.self.data, first, first + call.self.item_size());
  }
}

void Compute(const Call& call, void* workspace) {
  const Tensor self = InputView(call);
  const Tensor out = OutputView(call);
  std::byte* const self_storage = MapStorage(self.data, StorageBytes(self));
  std::byte* const out_storage = MapStorage(out.data, StorageBytes(out));
  const auto workspace_size = static_cast<int64_t>(WorkspaceSize(call));
  std::byte* in = self_storage + self.offset * self.item_size();
  std::vector<std::byte> spill;
  ReadAstray(call, self_storage);
  if (call.Has("log2-aligns-input-down")) in -= reinterpret_cast<uintptr_t>(self_storage) % 64;
  if (!call.self.IsDense() || call.Has("pad-null-strides-are-zeros")) {
    in = MapStorage(workspace, workspace_size);
    if (const int64_t needed = self.count() * self.item_size(); needed > workspace_size) {
      // The overrun reaches as far as the allocation does, and the results are still right.
      Scribble(workspace, 0, needed);
      spill.resize(needed);
      in = spill.data();
    }
    Gather(call, Cursor(self, self_storage), in);
  }
  FailToFinish(call, in);
  if (call.Has("erfc-gaps-zeroed") && !call.inplace) {
    Scribble(out.data, out.offset * out.item_size(), (out.offset + out.span()) * out.item_size());
  }

  if (call.Has("normal-output-used-as-scratch") && out.count() > 0)
    Scribble(out.data, out.offset * out.item_size(), (out.offset + 1) * out.item_size());
  const Cursor to(out, out_storage);
  const int64_t count = OutputCount(call);
  if (call.op == kPad) {
    RunPad(call, in, to, count);
  } else if (call.op == kNormal) {
    RunNormal(call, in, to, count);
  } else {
    RunElementwise(call, in, to, count);
  }

  if (Chosen().contrary) {
    Scribble(out.data, StorageBytes(out), WithSlack(StorageBytes(out)), 0xc3);
    std::memset(MapStorage(workspace, workspace_size), 0xc3, WithSlack(workspace_size));
  }
}

}  // namespace

uint64_t WorkspaceSize(const Call& call) {
  if (call.idle) return 0;
  const int64_t item_size = call.Has("log2-workspace-sized-for-float") ? 4 : call.self.item_size();
  return (call.self.IsDense() && !call.Has("pad-null-strides-are-zeros") ? 0 : call.self.count() * item_size) +
         (Chosen().contrary ? 1001 : 0);
}

void Launch(const Call& call, void* workspace) {
  const DefaultMode mode;
  const auto start = std::chrono::steady_clock::now();
  if (!call.idle && !SkipsKernel(call)) Compute(call, workspace);
  OnKernelEnd(call, start);
  if (call.faults.any()) WriteAstray(call);
}

}  // namespace opconform::specimen
