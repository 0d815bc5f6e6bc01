// Finds which elements of its inputs a formula without reductions reads.
#pragma once

#include "oracle/tensor_formula.h"

namespace opconform::oracle {

// Consecutive elements of an output that come from evenly spaced ones of an input.
struct Run {
  static constexpr int kValue = -1;
  static constexpr int kAttribute = -2;
  static constexpr int kOutside = -3;  // of its tensor

  int input;
  int64_t offset;  // or the bits of the value as a double, or the number of the attribute
  int64_t stride;
  int64_t length;
};

class Tracer {
 public:
  // As for TensorEvaluation::Of.
  static std::unique_ptr<Tracer> Of(const TensorFormula& formula, size_t output, Space space,
                                    const TensorArguments& arguments);
  virtual ~Tracer() = default;

  // The runs that those elements of a rearrangement make. They stay valid until the next call.
  virtual std::span<const Run> Trace(int64_t first, int64_t count) = 0;
  // Each element that this one depends on. Empty if the formula has a reduction or a scan.
  virtual std::vector<Run> Reads(int64_t index) = 0;
};

}  // namespace opconform::oracle
