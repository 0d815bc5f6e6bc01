// Remembers correctly rounded results, so that a tensor which repeats its inputs asks the oracle about each only once.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "harness/cases/case.h"

namespace opconform::harness {

class SettledResults {
 public:
  struct Run {
    int64_t count = 0;
    double ulp_sum = 0;
  };

  explicit SettledResults(const Call& call);

  // The spans start at element number `index`.
  void Add(int64_t index, std::span<const std::byte> input, std::span<const std::byte> output, double ulps);
  // The leading elements whose very input has had that very output before.
  Run Leading(int64_t index, std::span<const std::byte> input, std::span<const std::byte> output) const;

  bool IsOfUse() const { return !slots_.empty(); }

 private:
  struct Slot {
    std::array<std::byte, 16> input{};
    std::array<std::byte, 16> output{};
    double ulps = -1;
  };

  const DTypeInfo& input_type_;
  const DTypeInfo& output_type_;
  bool by_position_ = false;  // or else by the input's bits
  std::vector<Slot> slots_;
};

}  // namespace opconform::harness
