// The reductions. As on the core, the lanes of a repeat are combined as a binary tree, and the repeats in order.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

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

template <typename T>
Partial Joined(Op op, const Partial& a, const Partial& b) {
  float value = Combined(op, a.value, b.value);
  // A sum of halves stops at the largest one.
  if (std::is_same_v<T, half> && std::isfinite(value)) value = std::clamp(value, -65504.0F, 65504.0F);
  const bool keeps_a = std::isnan(a.value) || a.value == value;
  return {static_cast<T>(value), keeps_a ? a.index : b.index, a.undefined || b.undefined};
}

template <typename T>
Partial Tree(Op op, std::vector<Partial> lanes) {
  for (size_t step = 1; step < lanes.size(); step *= 2) {
    for (size_t i = 0; i + step < lanes.size(); i += 2 * step) lanes[i] = Joined<T>(op, lanes[i], lanes[i + step]);
  }
  return lanes[0];
}

template <typename T>
void StoreResult(Core& core, const Local& dst, const Partial& result, ReduceOrder order) {
  const auto value = static_cast<BitsFor<T>>(BitsOf(static_cast<T>(result.value)));
  const auto index = static_cast<BitsFor<T>>(result.index);
  const bool index_first = order == ReduceOrder::ORDER_INDEX_VALUE || order == ReduceOrder::ORDER_ONLY_INDEX;
  const std::array fields = {index_first ? index : value, index_first ? value : index};
  const int64_t bytes = (order <= ReduceOrder::ORDER_INDEX_VALUE ? 2 : 1) * int64_t{dst.lane_bytes};
  std::memcpy(core.Write(dst, bytes, Undefined(result.undefined ? bytes : 0, 0xff), dst.lane_bytes), fields.data(),
              bytes);
}

template <typename T>
void ReduceLanes(const char* call, Op op, Span span, const Local& dst, const Local& src, const Local* scratch,
                 const Extent& extent, ReduceOrder order) {
  const int64_t lanes_in_group = (span == Span::kBlock ? kBlockBytes : kRepeatBytes) / src.lane_bytes;
  std::map<int64_t, std::vector<Partial>> groups;
  ForEachPiece(call, extent, src.lane_bytes, {nullptr, &src}, [&](const Piece& piece) {
    const Operand from =
        Core::IssueVector(call, piece.count, sizeof(T)).Read(piece.operands[1], piece.count * sizeof(T));
    std::vector<Partial>* group = nullptr;
    for (int64_t i = 0, lane = piece.first; i < piece.count; ++i, ++lane) {
      if (group == nullptr || lane % lanes_in_group == 0) group = &groups[lane / lanes_in_group];
      group->push_back({reinterpret_cast<const T*>(from.data)[i], span == Span::kAll ? lane : lane % lanes_in_group,
                        AnyOf(from.undefined, i * src.lane_bytes, src.lane_bytes)});
    }
  });
  if (groups.empty()) return;

  Core& core = Core::Current();
  const int64_t result_bytes = (order <= ReduceOrder::ORDER_INDEX_VALUE ? 2 : 1) * int64_t{dst.lane_bytes};
  const int64_t stride = extent.strides[0].repeat;
  std::optional<Partial> total;
  for (auto& [number, lanes] : groups) {
    const Partial result = Tree<T>(op, std::move(lanes));
    total = total ? Joined<T>(op, *total, result) : result;
    const int64_t place = span == Span::kBlock ? number / 8 * stride * 8 + number % 8 : number * stride;
    if (span != Span::kAll) StoreResult<T>(core, Advanced(dst, place * result_bytes), result, order);
  }
  if (span != Span::kAll) return;
  // A sum by count needs no scratch. The others keep a result for each repeat there.
  if (op != Op::kAdd || extent.repeated) core.UseAsScratch(*scratch, std::ssize(groups) * dst.lane_bytes);
  StoreResult<T>(core, dst, *total, order);
}

}  // namespace

void Reduce(const char* call, Op op, Span span, const Local& dst, const Local& src, const Local* scratch,
            const Extent& extent, ReduceOrder order) {
  Core::Enter(call);
  ForLaneType<float, half>(src,
                           [&]<typename T>(T) { ReduceLanes<T>(call, op, span, dst, src, scratch, extent, order); });
}

}  // namespace opconform::ops::model
