#include "ops/npu/model/pieces.h"

namespace opconform::ops::model {
namespace {

bool TakesPart(const Mask& mask, int64_t lane) {
  return mask.by_bits ? (mask.bits[lane / 64] >> lane % 64) % 2 == 1 : static_cast<uint64_t>(lane) < mask.count;
}

int64_t OffsetOf(const Local& operand, Strides strides, int64_t repeat, int64_t lane) {
  const int64_t byte = lane * operand.lane_bytes;
  return (repeat * strides.repeat + byte / kBlockBytes * strides.block) * kBlockBytes + byte % kBlockBytes;
}

}  // namespace

void ForEachPiece(const char* call, const Extent& extent, int64_t lane_bytes, std::array<const Local*, 3> operands,
                  const std::function<void(const Piece&)>& visit) {
  Piece whole{.first = 0, .count = extent.count};
  for (size_t i = 0; i < operands.size(); ++i) whole.operands[i] = operands[i] != nullptr ? *operands[i] : Local();
  if (!extent.repeated) return visit(whole);

  Core& core = Core::Enter(call);
  const int64_t lanes = kRepeatBytes / lane_bytes;
  const Mask mask = extent.sets_mask ? extent.mask : core.registers().mask;
  const bool by_count = core.registers().mask_is_count;
  const auto count = static_cast<int64_t>(mask.by_bits ? mask.bits[0] : mask.count);
  const int64_t total = by_count ? count : extent.repeats * lanes;
  if (!by_count && !mask.by_bits && count > lanes)
    Irregular(rule::kArgument, "the mask asks for {} lanes, and a repeat has {}", count, lanes);
  if (total < 0 || total > kUbBytes * 8) Fail(rule::kArgument, "it asks for {} lanes", total);
  for (const Local* operand : operands) {
    if (operand != nullptr) core.Locate(*operand, 0);
  }

  const Counts before = core.counts();
  Piece piece{.count = 0};
  for (int64_t lane = 0; lane < total; ++lane) {
    if (!by_count && !TakesPart(mask, lane % lanes)) continue;
    Piece next{whole.operands, lane, 1};
    bool adjoins = piece.count > 0 && piece.first + piece.count == lane;
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operands[i] == nullptr) continue;
      Local& operand = next.operands[i];
      operand.begin += OffsetOf(operand, extent.strides[i], lane / lanes, lane % lanes);
      operand.is_piece = true;
      adjoins &= operand.begin == piece.operands[i].begin + piece.count * operand.lane_bytes;
    }
    // A repeat may read what the one before it wrote.
    if (lane % lanes == 0 && whole.operands[0].buffer == whole.operands[1].buffer)
      adjoins &= next.operands[0].begin == next.operands[1].begin;
    if (lane % lanes == 0 && whole.operands[0].buffer == whole.operands[2].buffer)
      adjoins &= next.operands[0].begin == next.operands[2].begin;
    if (adjoins) {
      ++piece.count;
      continue;
    }
    if (piece.count > 0) visit(piece);
    piece = next;
  }
  if (piece.count > 0) visit(piece);
  core.counts().vector_instructions = before.vector_instructions + 1;
  core.counts().vector_repeats = before.vector_repeats + CeilDiv(total, lanes);
}

void SetMask(const Mask& mask) { Core::Enter("SetVectorMask").registers().mask = mask; }
void SetMaskMode(AscendC::MaskMode mode) {
  Core::Enter("SetMaskCount").registers().mask_is_count = mode == AscendC::MaskMode::COUNTER;
}

}  // namespace opconform::ops::model
