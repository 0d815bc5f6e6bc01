#include "ops/npu/model/pieces.h"

#include <algorithm>
#include <bit>

namespace opconform::ops::model {
namespace {

struct Stretch {
  int64_t first;
  int64_t count;
};

// As the register holds it.
Mask AsBits(const Mask& mask) {
  if (mask.by_bits) return mask;
  const auto ones = [](uint64_t count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; };
  return std::array{ones(mask.count), mask.count > 64 ? ones(mask.count - 64) : 0}.data();
}

// The lanes of one repeat that take part, which are all if `mask` is null, cut at each multiple of `unit`.
std::vector<Stretch> StretchesOf(const Mask* mask, int64_t lanes, int64_t unit) {
  std::vector<Stretch> stretches;
  for (int64_t lane = 0; lane < lanes;) {
    int64_t count = std::min(unit - lane % unit, lanes - lane);
    if (mask != nullptr) count = std::min<int64_t>(count, std::countr_one(mask->bits[lane / 64 % 2] >> lane % 64));
    if (count > 0) stretches.push_back({lane, count});
    lane += std::max<int64_t>(count, 1);
  }
  return stretches;
}

int64_t BytesIn(const Local& operand, int64_t lanes) {
  return operand.lane == Lane::kInt4 ? lanes / 2 : lanes * operand.lane_bytes;
}

int64_t OffsetOf(const Local& operand, Strides strides, int64_t repeat, int64_t lane) {
  const int64_t byte = BytesIn(operand, lane);
  return (repeat * strides.repeat + byte / kBlockBytes * strides.block) * kBlockBytes + byte % kBlockBytes;
}

int64_t EndOf(const Local& operand, int64_t count) { return operand.begin + BytesIn(operand, count); }

// Whether `next` goes on where `piece` ends. A repeat that may read what the one before it wrote starts a new piece.
bool Continues(const Piece& piece, const Piece& next, const std::array<const Local*, 3>& used, bool starts_repeat) {
  if (piece.count == 0 || piece.first + piece.count != next.first) return false;
  const Local& dst = next.operands[0];
  for (size_t i = 0; i < used.size(); ++i) {
    const Local& operand = next.operands[i];
    if (used[i] == nullptr) continue;
    if (operand.begin != EndOf(piece.operands[i], piece.count)) return false;
    if (starts_repeat && operand.buffer == dst.buffer && operand.begin != dst.begin) return false;
  }
  return true;
}

// The repeats overlap in time, so one cannot count on seeing another's result.
class WrittenSoFar {
 public:
  void CheckAndAdd(const Piece& piece) {
    const Local& dst = piece.operands[0];
    for (const Local& src : {piece.operands[1], piece.operands[2]}) {
      const int64_t end = EndOf(src, piece.count);
      if (src.buffer != dst.buffer || src.begin >= all_.end || end <= all_.begin) continue;
      if (std::ranges::any_of(ranges_, [&](const auto& range) { return src.begin < range.end && range.begin < end; }))
        Fail(rule::kOperandOverlap, "it reads byte {}, which an earlier part of the instruction writes", src.begin);
    }
    ranges_.push_back({dst.begin, EndOf(dst, piece.count)});
    all_ = {std::min(all_.begin, dst.begin), std::max(all_.end, ranges_.back().end)};
  }

 private:
  std::vector<LocalHistory::Range> ranges_;
  LocalHistory::Range all_{INT64_MAX, 0};
};

struct Repeats {
  int64_t count;
  int64_t lanes;     // of each
  int64_t total;     // The last may be cut short.
  const Mask* mask;  // null for all lanes
};

// Also sets the mask register, if the instruction does.
Repeats RepeatsOf(Registers& registers, const Extent& extent, int64_t lanes, const Quirks& quirks) {
  if (registers.mask_is_count) {
    if (extent.sets_mask)
      registers.mask = extent.mask.by_bits ? extent.mask : Mask(std::array{extent.mask.count, uint64_t{0}}.data());
    const auto count = static_cast<int64_t>(registers.mask.bits[0]);
    if (count < 0 || count > kUbBytes * 8)
      Fail(rule::kArgument, "the mask is a count here, and asks for {} lanes", count);
    if (quirks.counts_each_repeat) return {extent.repeats, count, extent.repeats * count, nullptr};
    return {CeilDiv(count, lanes), lanes, quirks.ignores_mask ? RoundUp(count, lanes) : count, nullptr};
  }
  if (extent.repeats < 0 || extent.repeats > (quirks.takes_any_repeats ? kUbBytes : kMostRepeats))
    Fail(rule::kArgument, "it asks for {} repeats, and an instruction has at most {}", extent.repeats, kMostRepeats);
  if (quirks.ignores_mask) return {extent.repeats, lanes, extent.repeats * lanes, nullptr};
  if (extent.sets_mask) {
    if (!extent.mask.by_bits && extent.mask.count > static_cast<uint64_t>(lanes))
      Irregular(rule::kArgument, "the mask asks for {} lanes, and a repeat has {}", extent.mask.count, lanes);
    registers.mask = AsBits(extent.mask);
  }
  return {extent.repeats, lanes, extent.repeats * lanes, &registers.mask};
}

}  // namespace

void ForEachPiece(const char* call, const Extent& extent, int64_t lane_bytes, std::array<const Local*, 3> operands,
                  const std::function<void(const Piece&)>& visit, const Quirks& quirks) {
  Core& core = Core::Enter(call);
  Piece whole{.first = 0, .count = extent.count};
  for (size_t i = 0; i < operands.size(); ++i) whole.operands[i] = operands[i] != nullptr ? *operands[i] : Local();
  if (!extent.repeated) {
    if (!quirks.ignores_mask) core.registers().ResetMask();
    return visit(whole);
  }

  const Repeats repeats = RepeatsOf(core.registers(), extent, kRepeatBytes / lane_bytes, quirks);
  bool has_gaps = false;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i] == nullptr) continue;
    core.Locate(*operands[i], 0);
    whole.operands[i].is_piece = true;
    has_gaps |= extent.strides[i].block != 1;
  }
  const std::vector<Stretch> stretches =
      StretchesOf(repeats.mask, repeats.lanes, has_gaps ? kBlockBytes / lane_bytes : repeats.lanes);

  const Core::OneInstruction one(call, repeats.count);
  WrittenSoFar written;
  Piece piece{.count = 0};
  const auto flush = [&] {
    if (piece.count == 0) return;
    if (operands[0] != nullptr && !quirks.accumulates) written.CheckAndAdd(piece);
    visit(piece);
  };
  for (int64_t repeat = 0; repeat < repeats.count; ++repeat) {
    for (const auto [lane, count] : stretches) {
      const int64_t first = repeat * repeats.lanes + lane;
      if (first >= repeats.total) break;
      if (operands[0] != nullptr && extent.strides[0].block == 0 && BytesIn(*operands[0], lane) >= kBlockBytes)
        Fail(rule::kArgument, "the destination's block stride is 0");
      Piece next{whole.operands, first, std::min(count, repeats.total - first)};
      for (size_t i = 0; i < operands.size(); ++i)
        next.operands[i].begin += OffsetOf(next.operands[i], extent.strides[i], repeat, lane);
      if (Continues(piece, next, operands, lane == 0)) {
        piece.count += next.count;
      } else {
        flush();
        piece = next;
      }
    }
  }
  flush();
}

void SetMask(const Mask& mask) { Core::Enter("SetVectorMask").registers().mask = AsBits(mask); }
void SetMaskMode(AscendC::MaskMode mode) {
  Core::Enter("SetMaskCount").registers().mask_is_count = mode == AscendC::MaskMode::COUNTER;
}

}  // namespace opconform::ops::model
