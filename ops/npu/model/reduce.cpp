// The reductions. As on the core, the lanes of a repeat are combined as a binary tree.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "ops/npu/model/arithmetic.h"
#include "ops/npu/model/pieces.h"

namespace opconform::ops::model {
namespace {

using AscendC::ReduceOrder;

struct Partial {
  float value;
  int64_t index;  // of the first lane that has an extreme value
  bool undefined;
};

// One result of a repeat or a block.
struct Group {
  int64_t number;
  Partial result;
};

template <typename T>
struct Combiner {
  Partial Joined(const Partial& a, const Partial& b) const {
    const float value = Combined(op, a.value, b.value);
    const bool keeps_a = std::isnan(a.value) || a.value == value;
    T rounded = value;
    if (sizeof(T) == 2 && saturates) rounded = FromBits<T>(Saturated(Lane::kHalf, BitsOf(rounded)));
    return {rounded, keeps_a ? a.index : b.index, a.undefined || b.undefined};
  }

  Partial Tree(std::span<Partial> lanes) const {
    for (size_t step = 1; step < lanes.size(); step *= 2) {
      for (size_t i = 0; i + step < lanes.size(); i += 2 * step) lanes[i] = Joined(lanes[i], lanes[i + step]);
    }
    return lanes[0];
  }

  Op op;
  bool saturates;
};

int64_t LanesInGroup(Span span, const Local& src) {
  return span == Span::kPair ? 2 : (span == Span::kBlock ? kBlockBytes : kRepeatBytes) / src.lane_bytes;
}

template <typename T>
std::vector<Group> ReduceGroups(const char* call, Combiner<T> combiner, Span span, const Local& src,
                                const Extent& extent) {
  const int64_t lanes_in_group = LanesInGroup(span, src);
  std::vector<Group> groups;
  std::vector<Partial> lanes;
  const auto close = [&] {
    if (!lanes.empty()) groups.back().result = combiner.Tree(lanes);
    lanes.clear();
  };
  const auto add = [&](const Piece& piece) {
    const Operand from =
        Core::IssueVector(call, piece.count, sizeof(T)).Read(piece.operands[1], piece.count * sizeof(T));
    for (int64_t i = 0, lane = piece.first; i < piece.count; ++i, ++lane) {
      if (groups.empty() || lane >= (groups.back().number + 1) * lanes_in_group) {
        close();
        groups.push_back({lane / lanes_in_group});
      }
      lanes.push_back({reinterpret_cast<const T*>(from.data)[i],
                       span == Span::kAll ? lane : lane - groups.back().number * lanes_in_group,
                       AnyOf(from.undefined, i * src.lane_bytes, src.lane_bytes)});
    }
  };
  ForEachPiece(call, extent, src.lane_bytes, {nullptr, &src}, add, {.takes_any_repeats = span == Span::kAll});
  close();
  return groups;
}

// An index that stands alone has four bytes, whatever the type.
int64_t ResultBytes(const Local& dst, ReduceOrder order) {
  if (order == ReduceOrder::ORDER_ONLY_INDEX) return 4;
  return (order == ReduceOrder::ORDER_ONLY_VALUE ? 1 : 2) * int64_t{dst.lane_bytes};
}

template <typename T>
void StoreResult(Core& core, const Local& dst, const Partial& result, ReduceOrder order) {
  const auto value = static_cast<BitsFor<T>>(BitsOf(static_cast<T>(result.value)));
  const auto index = static_cast<BitsFor<T>>(result.index);
  std::array fields = {value, index};
  if (order == ReduceOrder::ORDER_INDEX_VALUE) fields = {index, value};
  if (order == ReduceOrder::ORDER_ONLY_INDEX) fields = {index, 0};
  const int64_t bytes = ResultBytes(dst, order);
  std::memcpy(core.Write(dst, bytes, Undefined(result.undefined ? bytes : 0, 0xff), dst.lane_bytes), fields.data(),
              bytes);
}

// The first round keeps a result for each repeat in the scratch, and an extreme has its index beside it. To find the
// index in the whole, each later round keeps its results too.
void UseReductionScratch(Core& core, Op op, const Local& scratch, int64_t repeats, bool with_index) {
  const int64_t result_bytes = (op == Op::kAdd ? 1 : 2) * int64_t{scratch.lane_bytes};
  int64_t bytes = repeats * result_bytes;
  for (int64_t last = bytes; with_index && last > result_bytes;) {
    last = CeilDiv(last, kRepeatBytes) * result_bytes;
    bytes = RoundUp(bytes, kBlockBytes) + last;
  }
  core.RequireScratch(scratch, bytes);
  core.UseAsScratch(scratch, bytes);
}

template <typename T>
void ReduceLanes(const char* call, Op op, Span span, const Local& dst, const Local& src, const Local* scratch,
                 const Extent& extent, bool by_count, ReduceOrder order) {
  Core& core = Core::Current();
  const Combiner<T> combiner{op, core.registers().saturates};
  const int64_t result_bytes = ResultBytes(dst, order);
  const int64_t repeat_bytes = kRepeatBytes / src.lane_bytes / LanesInGroup(span, src) * result_bytes;
  const int64_t alignment = std::min(repeat_bytes, kBlockBytes);
  core.Locate(dst, 0, span == Span::kAll ? dst.lane_bytes : alignment);
  if (dst.begin % alignment != 0)
    Irregular(rule::kUbAlignment, "the result is not at a multiple of {} bytes", alignment);
  const std::vector<Group> groups = ReduceGroups(call, combiner, span, src, extent);
  if (groups.empty()) return;
  if (op != Op::kAdd && span <= Span::kRepeat) {
    Partial best = groups[0].result;
    for (auto [number, result] : groups) {
      if (span == Span::kRepeat) result.index += number * LanesInGroup(span, src);
      best = combiner.Joined(best, result);
    }
    core.registers().extreme = {BitsOf(static_cast<T>(best.value)) | static_cast<uint64_t>(best.index) << 32,
                                !best.undefined};
  }
  if (span != Span::kAll) {
    const int64_t in_repeat = repeat_bytes / result_bytes;
    for (const auto& [number, result] : groups) {
      const int64_t offset =
          number / in_repeat * extent.strides[0].repeat * repeat_bytes + number % in_repeat * result_bytes;
      StoreResult<T>(core, Advanced(dst, offset), result, order);
    }
    return;
  }

  // A sum by count adds the repeats in order, in a register. The others go on as a tree, in the scratch.
  std::vector<Partial> repeats(groups.size());
  std::ranges::transform(groups, repeats.begin(), &Group::result);
  Partial total = repeats[0];
  if (op == Op::kAdd && by_count) {
    for (const Partial& next : std::span(repeats).subspan(1)) total = combiner.Joined(total, next);
    core.registers().sum = {BitsOf(static_cast<T>(total.value)), !total.undefined};
  } else {
    total = combiner.Tree(repeats);
    UseReductionScratch(core, op, *scratch, std::ssize(groups), order != ReduceOrder::ORDER_ONLY_VALUE);
  }
  // The scalar unit stores the result, between flags that the call sets itself.
  core.pipes().Order(PIPE_V, PIPE_S);
  StoreResult<T>(Core::Issue(call, PIPE_S), dst, total, order);
  core.pipes().Order(PIPE_S, PIPE_V);
  core.pipes().Order(PIPE_S, PIPE_MTE3);
}

}  // namespace

void Reduce(const char* call, Op op, Span span, const Local& dst, const Local& src, const Local* scratch,
            const Extent& extent, ReduceOrder order) {
  Core::Enter(call);
  for (const int64_t stride : {extent.strides[0].repeat, extent.strides[1].block, extent.strides[1].repeat})
    RequireRange("a stride", stride, 0, UINT16_MAX);
  if (op == Op::kAdd) order = ReduceOrder::ORDER_ONLY_VALUE;
  // The forms with repeats always set the mask.
  const bool by_count = !extent.repeated || !extent.sets_mask;
  ForLaneType<float, half>(
      src, [&]<typename T>(T) { ReduceLanes<T>(call, op, span, dst, src, scratch, extent, by_count, order); });
}

}  // namespace opconform::ops::model
