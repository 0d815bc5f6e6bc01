// The operands of a lane-wise instruction. Each call checks them once and then runs a plain loop.
#pragma once

#include "ops/npu/model/arithmetic.h"
#include "ops/npu/model/core.h"

namespace opconform::ops::model {

struct Operands {
  // The lanes in which a source is undefined.
  Undefined Spoiled() const { return Either(LanesOf(a.undefined, lane_bytes), LanesOf(b.undefined, lane_bytes)); }

  Operand a;
  Operand b;  // Without data if the second source is `scalar`.
  uint64_t scalar;
  int64_t count;
  int64_t lane_bytes;
  std::byte* dst = nullptr;
};

// Reads the sources; the caller then writes `dst`.
inline Operands ReadSources(Core& core, const Local& dst, int64_t dst_bytes, const Local& a, Source b, int64_t count) {
  const auto read = [&](const Local& src) {
    return core.ReadFor(dst, dst_bytes, src, count * src.lane_bytes, Overlap::kExact);
  };
  return {read(a), b.tensor != nullptr ? read(*b.tensor) : Operand(), b.scalar, count, a.lane_bytes};
}

// The second source of a piece.
inline Source SourceIn(const Local& operand, Source whole) {
  return {whole.tensor != nullptr ? &operand : nullptr, whole.scalar};
}

// Applies the saturation mode, if it is on, to an instruction's results.
inline void Saturate(Core& core, Lane lane, std::byte* results, int64_t count) {
  if (!core.registers().saturates || (lane != Lane::kHalf && lane != Lane::kBfloat16)) return;
  auto* lanes = reinterpret_cast<uint16_t*>(results);
  for (int64_t i = 0; i < count; ++i) lanes[i] = Saturated(lane, lanes[i]);
}

// Calls body(i, a[i], b[i]).
template <typename T, typename Body>
void ForEachLane(const Operands& operands, Body body) {
  const auto* a = reinterpret_cast<const T*>(operands.a.data);
  const auto* b = reinterpret_cast<const T*>(operands.b.data);
  const int64_t count = operands.count;
  if (b != nullptr) {
    for (int64_t i = 0; i < count; ++i) body(i, a[i], b[i]);
  } else {
    const T scalar = FromBits<T>(operands.scalar);
    for (int64_t i = 0; i < count; ++i) body(i, a[i], scalar);
  }
}

template <typename T, typename Function>
void Apply(const Operands& operands, Function function) {
  ForEachLane<T>(operands, [dst = reinterpret_cast<T*>(operands.dst), function](int64_t i, T a, T b) {
    dst[i] = static_cast<T>(function(a, b));
  });
}

}  // namespace opconform::ops::model
