// The high-level calls that pad, permute or filter a matrix.
#include "ops/npu/model/api/layouts.h"

#include "ops/npu/model/computation.h"

namespace opconform::ops::model {
namespace {

void RequirePaddable(const Local& tensor) {
  using enum Lane;
  RequireLane(tensor, {kInt16, kUint16, kHalf, kInt32, kUint32, kFloat});
}

// A stack of matrices whose rows are padded to 16 elements. In the NZ format each strip of 16 columns is contiguous.
struct MatrixStack {
  int64_t size() const { return count * height() * RoundUp(columns, 16); }
  int64_t height() const { return is_fractal ? RoundUp(rows, 16) : rows; }
  int64_t IndexOf(int64_t matrix, int64_t row, int64_t column) const {
    const int64_t width = RoundUp(columns, 16);
    return matrix * height() * width +
           (is_fractal ? (column / 16 * height() + row) * 16 + column % 16 : row * width + column);
  }

  int64_t count;
  int64_t rows;
  int64_t columns;
  bool is_fractal;
};

// How attention's axes, of batch, head, sequence and depth, make up a stack.
enum class HeadLayout : uint8_t { kByHead, kBySequence, kJoined };

struct Heads {
  Heads(HeadLayout how, bool is_fractal, const ConfusionTransposeTiling& tiling)
      : layout(how), heads(tiling.param1), length(tiling.param2), depth(tiling.param3) {
    const int64_t batch = tiling.param0;
    stack = how == HeadLayout::kByHead       ? MatrixStack{batch * heads, length, depth, is_fractal}
            : how == HeadLayout::kBySequence ? MatrixStack{batch * length, heads, depth, is_fractal}
                                             : MatrixStack{batch, length, heads * depth, is_fractal};
  }

  // Of element i of [batch, head, sequence, depth].
  int64_t IndexOf(int64_t i) const {
    const int64_t d = i % depth;
    const int64_t s = i / depth % length;
    const int64_t n = i / depth / length % heads;
    const int64_t b = i / depth / length / heads;
    return layout == HeadLayout::kByHead       ? stack.IndexOf(b * heads + n, s, d)
           : layout == HeadLayout::kBySequence ? stack.IndexOf(b * length + s, n, d)
                                               : stack.IndexOf(b, s, n * depth + d);
  }

  HeadLayout layout;
  int64_t heads;
  int64_t length;
  int64_t depth;
  MatrixStack stack;
};

}  // namespace

void PadRows(const Local& dst, const Local& src, const Local& scratch, int64_t left, int64_t right, uint64_t bits,
             const PadTiling& tiling) {
  const int64_t width = RoundUpToBlocks(src, tiling.srcWidth);
  LibraryCall call("Pad", src, tiling.srcHeight * width, &scratch, Overlap::kExact);
  RequirePaddable(src);
  // Rows that are whole blocks already are padded in place of their last columns.
  const bool is_whole = width == tiling.srcWidth;
  const int64_t used = is_whole ? tiling.srcOriWidth : tiling.srcWidth;
  RequireRange("leftPad", left, 0, is_whole ? 0 : width - used);
  RequireRange("rightPad", right, 0, width - used - left);
  const Matrix x = call.Read(AsUnsigned(src), {tiling.srcHeight, used, tiling.srcWidth});
  call.Write(AsUnsigned(dst), Matrix(x.rows(), left + used + right, [&](int64_t i, int64_t j) {
                                return j >= left && j < left + used ? x(i, j - left)
                                                                    : Number{static_cast<double>(bits)};
                              }).Resized(width));
}

void UnpadRows(const Local& dst, const Local& src, const Local& scratch, int64_t right, const UnPadTiling& tiling) {
  LibraryCall call("UnPad", src, int64_t{tiling.srcHeight} * tiling.srcWidth, &scratch, Overlap::kExact);
  RequirePaddable(src);
  RequireWholeBlocks(src, tiling.srcHeight, tiling.srcWidth);
  RequireRange("rightPad", right, 1, std::min<int64_t>(LanesInBlock(src), tiling.srcWidth) - 1);
  call.Write(AsUnsigned(dst), call.Read(AsUnsigned(src), {tiling.srcHeight, tiling.srcWidth - right, tiling.srcWidth}));
}

void PermuteAxes(const Local& dst, const Local& src, const Local& scratch, AscendC::TransposeType type,
                 const ConfusionTransposeTiling& tiling) {
  using enum AscendC::TransposeType;
  using enum HeadLayout;
  Core::Enter("Transpose");
  RequirePaddable(src);
  RequireRange("the transpose type", static_cast<int>(type), 1, static_cast<int>(TRANSPOSE_ND2ND_ONLY));
  for (const int64_t extent : {tiling.param0, tiling.param1, tiling.param2, tiling.param3})
    RequireRange("an extent in the tiling", extent, 1, UINT16_MAX / 2);
  const int64_t count = int64_t{tiling.param0} * tiling.param1 * tiling.param2 * tiling.param3;
  LibraryCall call("Transpose", src, count, &scratch, Overlap::kNone);
  if (type == TRANSPOSE_ND2ND_ONLY) {
    if (tiling.param0 % 16 != 0 || tiling.param1 % 16 != 0) Fail(rule::kArgument, "H and W must be multiples of 16");
    call.Write(AsUnsigned(dst), call.Read(AsUnsigned(src), {tiling.param0, tiling.param1}).Transposed());
    return;
  }
  const bool splits = type == TRANSPOSE_NZ2NZ_012_WITH_N || type == TRANSPOSE_NZ2ND_012_WITH_N;
  const bool swaps = type == TRANSPOSE_NZ2ND_0213 || type == TRANSPOSE_NZ2NZ_0213;
  const bool to_fractal =
      type == TRANSPOSE_NZ2NZ_0213 || type == TRANSPOSE_NZ2NZ_012_WITH_N || type == TRANSPOSE_NZ2NZ_012_WITHOUT_N;
  const Heads from(splits ? kJoined : kByHead, true, tiling);
  const Heads to(splits ? kByHead : swaps ? kBySequence : kJoined, to_fractal, tiling);
  const Matrix x = call.Read(AsUnsigned(src), from.stack.size());
  Matrix y(1, to.stack.size(), [](int64_t, int64_t) { return kNoValue; });
  for (int64_t i = 0; i < count; ++i) y[to.IndexOf(i)] = x[from.IndexOf(i)];
  call.Write(AsUnsigned(dst), y);
}

void ChooseByBytes(const Local& dst, Source if_zero, Source otherwise, const Local& mask, const Local& scratch,
                   const AscendC::DropOutShapeInfo& shape, bool reuses_mask) {
  using enum Lane;
  LibraryCall call("Select", dst, int64_t{shape.firstAxis} * shape.srcLastAxis, &scratch, Overlap::kExact);
  RequireReal(dst);
  RequireLane(mask, {kInt8, kUint8, kInt16, kUint16, kInt32, kUint32});
  RequireWholeBlocks(dst, shape.firstAxis, shape.srcLastAxis);
  RequireWholeBlocks(mask, shape.firstAxis, shape.maskLastAxis);
  RequireRange("srcLastAxis", shape.srcLastAxis, 0, shape.maskLastAxis);
  const Matrix picks = call.Read(mask, {shape.firstAxis, shape.srcLastAxis, shape.maskLastAxis});
  const std::array sources = {call.Read(if_zero, dst.lane, picks.size()), call.Read(otherwise, dst.lane, picks.size())};
  if (reuses_mask && shape.maskLastAxis != shape.srcLastAxis) call.Consume(mask, picks.rows() * shape.maskLastAxis);
  call.Write(dst, {1, picks.size(),
                   [&](int64_t, int64_t i) { return Depending(sources[picks[i].value != 0](0, i), picks[i]); }});
}

// The modes are: 0, as the shape implies; 1 and 2, a byte for each element; 3 and 4, a bit. 1 and 4 have padded masks.
void DropElements(const Local& dst, const Local& src, const Local& mask, const Local& scratch, float keep,
                  const AscendC::DropOutShapeInfo& shape, uint32_t mode) {
  const int64_t columns = shape.srcLastAxis;
  LibraryCall call("DropOut", src, shape.firstAxis * columns, &scratch, Overlap::kExact);
  RequireReal(src);
  RequireRange("dropOutMode", mode, 0, 4);
  if (keep <= 0 || keep > 1) Irregular(rule::kArgument, "keepProb is {}, outside 0 to 1", keep);
  const int64_t per_byte = (mode == 0 ? shape.maskLastAxis < columns : mode > 2) ? 8 : 1;
  const bool is_packed = mode == 2 || mode == 3;
  const Matrix x =
      call.Read(src, {is_packed ? 1 : shape.firstAxis, is_packed ? shape.firstAxis * columns : columns}) / keep;
  const int64_t mask_columns = CeilDiv(x.columns(), per_byte);
  const Matrix bytes = call.Read(mask, {x.rows(), mask_columns, is_packed ? mask_columns : shape.maskLastAxis});
  if (!is_packed && shape.maskLastAxis != mask_columns) call.Consume(mask, x.rows() * shape.maskLastAxis);
  call.Write(dst, {x.rows(), x.columns(), [&](int64_t i, int64_t j) {
                     const Number byte = bytes(i, j / per_byte);
                     const uint32_t bits = per_byte == 1 ? 0xff : 1U << j % 8;
                     const bool keeps = (static_cast<uint32_t>(byte.value) & bits) != 0;
                     return Depending(keeps ? x(i, j) : Number(), {0, byte.undefined & bits});
                   }});
}

}  // namespace opconform::ops::model
