// The forms of DataCopy that change the layout. As in the vendor's library, each is a series of plain copies.
#include <algorithm>

#include "ops/npu/model/core.h"

namespace opconform::ops::model {
namespace {

Global AdvancedGlobal(Global tensor, int64_t bytes) {
  tensor.begin += bytes;
  return tensor;
}

void RequireLaneBytes(const Local& tensor, int32_t least) {
  Core::Enter("DataCopy");
  if (tensor.lane_bytes < least || tensor.lane_bytes > 4)
    Fail(rule::kDtype, "this form does not take {}", NameOf(tensor.lane));
}

// Where each burst starts, in elements. The first axis is the innermost.
std::vector<int64_t> StartsOf(Slices slices, int64_t rank, int64_t burst) {
  std::vector<int64_t> starts = {0};
  int64_t pitch = 1;
  for (int64_t axis = 0; axis < rank; ++axis) {
    const AscendC::SliceInfo& slice = slices.axes[axis];
    const int64_t extent = slice.shapeValue != 0 ? slice.shapeValue : slices.shape[axis];
    const int64_t length = axis == 0 ? burst : 1;
    const int64_t step = length + slice.stride;
    if (axis > 0) RequireRange("burstLen", slice.burstLen, 1, 1);
    RequireRange("endIndex", slice.endIndex, slice.startIndex, extent);
    if ((int64_t{slice.endIndex} - slice.startIndex + 1 + slice.stride) % step != 0)
      Fail(rule::kArgument, "the slice of axis {} does not end with a whole burst", axis);
    std::vector<int64_t> more;
    for (int64_t index = slice.startIndex; index <= slice.endIndex; index += step) {
      for (const int64_t start : starts) more.push_back(index * pitch + start);
      RequireRange("the number of bursts", std::ssize(more), 1, kUbBytes / kBlockBytes);
    }
    starts = std::move(more);
    pitch *= extent;
  }
  return starts;
}

}  // namespace

void CopyToNz(const Local& dst, const Global& src, const AscendC::Nd2NzParams& layout) {
  RequireLaneBytes(dst, 1);
  RequireRange("ndNum", layout.ndNum, 0, 4095);
  RequireRange("nValue", layout.nValue, 0, 16384);
  RequireRange("srcDValue", layout.srcDValue, 1, UINT16_MAX);
  RequireRange("dstNzC0Stride", layout.dstNzC0Stride, 1, 16384);
  RequireRange("dstNzNStride", layout.dstNzNStride, 1, 16384);
  const int64_t size = dst.lane_bytes;
  const int64_t block = kBlockBytes / size;
  for (int64_t matrix = 0; matrix < layout.ndNum; ++matrix) {
    for (int64_t row = 0; row < layout.nValue; ++row) {
      for (int64_t column = 0; column < layout.dValue; column += block) {
        const int64_t count = std::min(block, layout.dValue - column);
        const int64_t blocks = column / block * layout.dstNzC0Stride + row * layout.dstNzNStride;
        Copy(Advanced(dst, matrix * layout.dstNzMatrixStride * size + blocks * kBlockBytes),
             AdvancedGlobal(src, (matrix * layout.srcNdMatrixStride + row * layout.srcDValue + column) * size),
             {1, count * size, 0, 0, count == block}, {true, 0, static_cast<int32_t>(block - count), 0});
      }
    }
  }
}

void CopyFromNz(const Global& dst, const Local& src, const AscendC::Nz2NdParamsFull& layout) {
  constexpr int64_t kStrip = 16;  // columns
  RequireLaneBytes(src, 2);
  RequireRange("ndNum", layout.ndNum, 0, 4095);
  RequireRange("nValue", layout.nValue, 1, 8192);
  RequireRange("dValue", layout.dValue, 1, 8192);
  RequireRange("srcNdMatrixStride", layout.srcNdMatrixStride, layout.ndNum > 1 ? 1 : 0, 512);
  RequireRange("srcNStride", layout.srcNStride, 0, 4096);
  RequireRange("dstDStride", layout.dstDStride, 1, UINT16_MAX);
  if (layout.dValue % kStrip != 0) Fail(rule::kArgument, "dValue {} is not a multiple of {}", layout.dValue, kStrip);
  const int64_t size = src.lane_bytes;
  for (int64_t matrix = 0; matrix < layout.ndNum; ++matrix) {
    for (int64_t row = 0; row < layout.nValue; ++row) {
      for (int64_t strip = 0; strip < layout.dValue / kStrip; ++strip) {
        const int64_t from = (matrix * layout.srcNdMatrixStride * kStrip + strip * layout.srcNStride + row) * kStrip;
        const int64_t to = matrix * layout.dstNdMatrixStride + row * layout.dstDStride + strip * kStrip;
        Copy(AdvancedGlobal(dst, to * size), Advanced(src, from * size), {1, kStrip * size, 0, 0, true});
      }
    }
  }
}

void CopySlices(bool inward, const Local& local, Slices of_local, const Global& global, Slices of_global,
                int64_t rank) {
  RequireLaneBytes(local, 1);
  RequireRange("dimValue", rank, 1, 8);
  const int64_t size = local.lane_bytes;
  const Bursts burst{1, of_local.axes[0].burstLen * kBlockBytes, 0, 0, true};
  RequireRange("burstLen", of_local.axes[0].burstLen, 1, kUbBytes / kBlockBytes);
  const std::vector<int64_t> locals = StartsOf(of_local, rank, burst.length / size);
  const std::vector<int64_t> globals = StartsOf(of_global, rank, burst.length / size);
  if (of_local.axes[0].burstLen != of_global.axes[0].burstLen || locals.size() != globals.size())
    Fail(rule::kArgument, "the two slices differ in the length or number of their bursts");
  for (size_t i = 0; i < locals.size(); ++i) {
    const Local here = Advanced(local, locals[i] * size);
    const Global there = AdvancedGlobal(global, globals[i] * size);
    inward ? Copy(here, there, burst) : Copy(there, here, burst);
  }
}

}  // namespace opconform::ops::model
