#pragma once

// The faults of described.cpp, whose operators the harness knows only from operators.json.

#include <string_view>

namespace opconform::specimen {

struct DescribedFault {
  std::string_view name;
  std::string_view op;
  std::string_view rule;  // that it must be filed under
  bool is_deviation = false;
};

inline constexpr DescribedFault kDescribedFaults[] = {
    {"gate-misses-a-middle-broadcast", "gate", "shape.broadcast"},
    {"gate-ignores-second-strides", "gate", "layout.input-strides"},
    {"gate-takes-any-output-shape", "gate", "shape.equal"},
    {"axpy-promotes-to-the-first", "axpy", "dtype.promotion"},
    {"axpy-adds-integers-as-floats", "axpy", "accuracy.exact"},
    {"axpy-traps-on-one-pair", "axpy", "call.valid"},
    {"axpy-in-place-drops-alpha", "axpy", "form.in-place"},
    {"above-compares-integers-as-floats", "above", "accuracy.exact"},
    {"above-is-true-for-nan", "above", "accuracy.special"},
    {"sinh-cancels-near-zero", "scaled_sinh", "accuracy.ulp"},
    {"sinh-overflows-early", "scaled_sinh", "accuracy.ulp"},
    {"pick-ignores-third-offset", "pick", "layout.offset"},
    {"pick-takes-any-floor", "pick", "attribute.range"},
    {"gate-refuses-a-long-broadcast", "gate", "shape.broadcast"},
    {"below-wraps-its-scalar", "below", "accuracy.exact"},
    {"below-refuses-int64-scalars", "below", "call.valid"},
    {"below-in-place-takes-only-bool", "below", "form.in-place"},
    {"below-reads-one-bit-of-a-bool", "below", "dtype.bool-bytes", true},
    {"ratio-narrows-its-scalar", "ratio", "attribute.beyond-dtype", true},
    {"ratio-in-place-refuses-double-scalars", "ratio", "form.in-place"},
    {"ratio-in-place-spoils-one-bf16", "ratio", "form.in-place"},
    {"notch-takes-the-edge", "notch", "accuracy.exact"},
};

}  // namespace opconform::specimen
