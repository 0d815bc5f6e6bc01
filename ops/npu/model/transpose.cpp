// The instructions that move or transpose whole blocks.
#include <cstring>
#include <map>

#include "ops/npu/model/api/transposes.h"
#include "ops/npu/model/computation.h"

namespace opconform::ops::model {
namespace {

constexpr int64_t kTransposedBlocks = 16;

struct MovedBlock {
  std::array<std::byte, kBlockBytes> data{};
  std::array<uint8_t, kBlockBytes> undefined{};

  void CopyFrom(int64_t at, const MovedBlock& other, int64_t from, int64_t bytes) {
    std::copy_n(&other.data[from], bytes, &data[at]);
    std::copy_n(&other.undefined[from], bytes, &undefined[at]);
  }
};

// Holds an instruction's writes back until its end, to make one of each run of blocks. Kernels fill a list up with
// blocks that hold nothing, so reading those is no fault even in a strict launch.
class BlockMover {
 public:
  // Of each block that it stores, only `bytes` from `first` are written.
  explicit BlockMover(Core& core, int64_t first = 0, int64_t bytes = kBlockBytes)
      : core_(core), first_(first), bytes_(bytes) {}

  MovedBlock Load(const Local& at) {
    const Operand from = core_.Scan(at, kBlockBytes);
    MovedBlock block;
    std::copy_n(from.data, kBlockBytes, block.data.begin());
    std::ranges::copy(from.undefined, block.undefined.begin());
    if (const auto stored = stored_.find({at.buffer, at.begin}); stored != stored_.end()) {
      Irregular(rule::kOperandOverlap, "a repeat reads the block at byte {}, which an earlier one wrote", at.begin);
      block.CopyFrom(first_, stored->second.second, 0, bytes_);
    }
    return block;
  }

  void Store(const Local& at, const MovedBlock& block) {
    core_.Locate(at, first_ + bytes_);
    stored_[{at.buffer, at.begin}] = {at, block};
  }

  void Flush() {
    for (auto next = stored_.begin(); next != stored_.end();) {
      const Local start = next->second.first;
      std::vector<std::byte> data;
      Undefined undefined;
      for (; next != stored_.end() && next->first == Key(start.buffer, start.begin + std::ssize(data)); ++next) {
        const MovedBlock& block = next->second.second;
        data.insert(data.end(), block.data.begin(), block.data.begin() + bytes_);
        undefined.insert(undefined.end(), block.undefined.begin(), block.undefined.begin() + bytes_);
      }
      if (!AnyOf(undefined, 0, std::ssize(undefined))) undefined.clear();
      std::ranges::copy(data, core_.Write(Advanced(start, first_), std::ssize(data), undefined, 1));
    }
  }

 private:
  using Key = std::pair<int32_t, int64_t>;

  Core& core_;
  int64_t first_;
  int64_t bytes_;
  std::map<Key, std::pair<Local, MovedBlock>> stored_;
};

void RequireTransposable(const Local& tensor) {
  using enum Lane;
  // The page leaves bfloat16_t out, but the core sees only the width.
  if (tensor.lane == kBfloat16) return Irregular(rule::kDtype, "it is not documented for bfloat16_t");
  RequireLane(tensor, {kInt8, kUint8, kInt16, kUint16, kHalf, kInt32, kUint32, kFloat});
}

}  // namespace

// Lane k of the 16 sources becomes row k of the result: half a block of bytes, one of halves, or two of floats.
void TransposeBlocks(const char* call, const Local* dst, const Local* src,
                     const AscendC::TransDataTo5HDParams& params) {
  Core& core = Core::IssueVector(call, params.repeatTimes, kRepeatBytes);
  if (params.repeatTimes == 0) return;
  RequireTransposable(src[0]);
  const int64_t size = src[0].lane_bytes;
  const int64_t stored_bytes = size == 1 ? kBlockBytes / 2 : kBlockBytes;
  const int64_t first_source = size == 1 && params.srcHighHalf ? stored_bytes : 0;
  BlockMover mover(core, size == 1 && params.dstHighHalf ? stored_bytes : 0, stored_bytes);
  for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
    // A single repeat starts one stride in.
    const int64_t step = (params.repeatTimes == 1 ? 1 : repeat) * kBlockBytes;
    std::array<MovedBlock, kTransposedBlocks> results;
    for (int64_t i = 0; i < kTransposedBlocks; ++i) {
      const MovedBlock block = mover.Load(Advanced(src[i], step * params.srcRepStride));
      for (int64_t k = 0; k < stored_bytes / size; ++k) {
        const int64_t to = (k * kTransposedBlocks + i) * size;
        results[to / stored_bytes].CopyFrom(to % stored_bytes, block, first_source + k * size, size);
      }
    }
    for (int64_t i = 0; i < kTransposedBlocks; ++i)
      mover.Store(Advanced(dst[i], step * params.dstRepStride), results[i]);
  }
  mover.Flush();
}

void TransposeAddressed(const Local& type, const uint64_t* dst, const uint64_t* src,
                        const AscendC::TransDataTo5HDParams& params) {
  Core& core = Core::Enter("TransDataTo5HD");
  std::array<Local, kTransposedBlocks> to;
  std::array<Local, kTransposedBlocks> from;
  for (int64_t i = 0; i < kTransposedBlocks && params.repeatTimes > 0; ++i) {
    to[i] = core.TensorAt(dst[i], type);
    from[i] = core.TensorAt(src[i], type);
  }
  TransposeBlocks("TransDataTo5HD", to.data(), from.data(), params);
}

void TransposeListed(const Local& type, const Local& dst, const Local& src,
                     const AscendC::TransDataTo5HDParams& params) {
  const auto addresses = [](const Local& list) {
    std::array<uint64_t, kTransposedBlocks> words;
    const Operand read = Core::Issue("TransDataTo5HD", PIPE_V).Read(list, sizeof words);
    if (!read.undefined.empty()) Fail(rule::kUndefinedRead, "an address comes from memory that nothing has written");
    std::memcpy(words.data(), read.data, sizeof words);
    return words;
  };
  TransposeAddressed(type, addresses(dst).data(), addresses(src).data(), params);
}

void TransposeSquare(const Local& dst, const Local& src) {
  Core::Enter("Transpose");
  if (src.lane_bytes != 2) RequireLane(src, {});
  std::array<Local, kTransposedBlocks> to;
  std::array<Local, kTransposedBlocks> from;
  for (int64_t i = 0; i < kTransposedBlocks; ++i) {
    to[i] = Advanced(dst, i * kBlockBytes);
    from[i] = Advanced(src, i * kBlockBytes);
  }
  TransposeBlocks("Transpose", to.data(), from.data(), {});
}

void TransposeImages(const Local& dst, const Local& src, const Local& scratch,
                     const AscendC::TransposeParamsExt& params) {
  using enum AscendC::TransposeType;
  Core& core = Core::Enter("Transpose");
  if (params.transposeType == TRANSPOSE_TYPE_NONE) return;
  if (params.transposeType == TRANSPOSE_ND2ND_B16) {
    if (params.hSize != 16 || params.wSize != 16) Irregular(rule::kArgument, "hSize and wSize must be 16");
    return TransposeSquare(dst, src);
  }
  const bool channels_first = params.transposeType == TRANSPOSE_NCHW2NHWC;
  if (!channels_first && params.transposeType != TRANSPOSE_NHWC2NCHW)
    Fail(rule::kArgument, "this form lacks the transpose type {}", static_cast<int>(params.transposeType));
  const int64_t channels = params.cSize;
  const int64_t pixels = int64_t{params.hSize} * params.wSize;
  if (params.nSize * channels * pixels == 0) return;
  RequireTransposable(src);
  RequireRange("cSize", channels, 0, 4095);
  RequireRange("hSize * wSize", pixels, 0, 4095);
  RequireWholeBlocks(src, channels, pixels);

  LibraryCall call("Transpose", src, params.nSize * channels * pixels, nullptr, Overlap::kNone);
  const int64_t rows = channels_first ? channels : pixels;
  const int64_t columns = channels_first ? pixels : channels;
  const Matrix images = call.Read(AsUnsigned(src), {params.nSize, rows * columns});
  const int64_t tile_bytes = (src.lane_bytes == 1 ? 32 : 16) * kBlockBytes;
  const int64_t scratch_bytes = (channels_first ? channels + 2 : 2 * channels + 1) * tile_bytes;
  core.RequireScratch(scratch, scratch_bytes);
  core.UseAsScratch(scratch, scratch_bytes);
  call.Write(AsUnsigned(dst), {params.nSize, rows * columns,
                               [&](int64_t n, int64_t i) { return images(n, i % rows * columns + i / rows); }});
}

void CollectBlocks(const Local& dst, const Local& src, const Local& offsets, int64_t repeats, Strides strides) {
  Computation call("Gatherb", repeats, kRepeatBytes, Overlap::kNone);
  if (src.lane_bytes != 2 && src.lane_bytes != 4) RequireLane(src, {});
  const Matrix starts = call.Read(offsets, 8 * repeats);
  BlockMover mover(call.core());
  for (int64_t i = 0; i < starts.size(); ++i) {
    if (starts[i].undefined != 0) Fail(rule::kUndefinedRead, "an offset comes from memory that nothing has written");
    const int64_t block = i / 8 * strides.repeat + i % 8 * std::max<int64_t>(strides.block, 1);
    mover.Store(Advanced(dst, block * kBlockBytes), mover.Load(Advanced(src, static_cast<int64_t>(starts[i].value))));
  }
  mover.Flush();
}

}  // namespace opconform::ops::model
