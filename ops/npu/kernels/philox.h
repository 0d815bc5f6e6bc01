// Philox4x32-10 on the vector unit: one counter to a lane, and one tensor for each of its four words.
#pragma once

#include <cstdint>

#include "ops/npu/kernels/vector_unit.h"

namespace opconform::ops::npu {

struct PhiloxWords {
  Ints word[4];
};

class Philox {
 public:
  // Works in kSlices runs of `slice_lanes` lanes of `scratch`, from `first_lane` on.
  static constexpr int32_t kSlices = 9;

  __aicore__ inline Philox(const VectorUnit& v, Planes& scratch, int32_t first_lane, int32_t slice_lanes) : v_(v) {
    for (int32_t i = 0; i < kSlices; ++i)
      slices_[i] = scratch.Slice<int32_t>(first_lane + i * slice_lanes, slice_lanes);
  }

  // Lane i gets the block whose counter has first + i as its low 64 bits and `stream` as its high ones.
  __aicore__ inline PhiloxWords Generate(uint64_t first, uint64_t stream, uint64_t key) const {
    PhiloxWords c{{slices_[kWord], slices_[kWord + 1], slices_[kWord + 2], slices_[kWord + 3]}};
    SetCounters(c, first, stream);
    v_.Fill(slices_[kLowMask], 0xffff);
    auto key0 = static_cast<uint32_t>(key);
    auto key1 = static_cast<uint32_t>(key >> 32);
    for (int32_t round = 0; round < 10; ++round, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
      Mix(c.word[0], c.word[3], 0xd2511f53, key1);
      Mix(c.word[2], c.word[1], 0xcd9e8d57, key0);
      c = {{c.word[1], c.word[2], c.word[3], c.word[0]}};
    }
    return c;
  }

 private:
  enum Slice : int32_t { kWord = 0, kLowMask = 4, kLow, kHigh, kMiddle, kCarry };

  __aicore__ static inline int32_t LowWord(uint64_t value) {
    return static_cast<int32_t>(static_cast<uint32_t>(value));
  }

  __aicore__ inline void SetCounters(const PhiloxWords& c, uint64_t first, uint64_t stream) const {
    constexpr int64_t kWrap = int64_t{1} << 32;
    const auto before_carry = static_cast<int32_t>(Least<int64_t>(kWrap - static_cast<uint32_t>(first), INT32_MAX));
    v_.Count(c.word[0], 0);
    v_.Add(c.word[1], c.word[0], -before_carry);
    v_.ShiftRight(c.word[1], c.word[1], 31);  // -1 in the lanes before the low word wraps, and then 0.
    v_.Add(c.word[1], c.word[1], LowWord((first >> 32) + 1));
    v_.Add(c.word[0], c.word[0], LowWord(first));
    v_.Fill(c.word[2], LowWord(stream));
    v_.Fill(c.word[3], LowWord(stream >> 32));
  }

  // With the 64-bit product p = a * multiplier: other ^= high(p) ^ key, and a = low(p).
  __aicore__ inline void Mix(const Ints& a, const Ints& other, uint32_t multiplier, uint32_t key) const {
    const Ints& high = slices_[kHigh];
    MultiplyHigh(a, LowWord(multiplier >> 16), LowWord(multiplier & 0xffff));
    Xor(other, high);
    v_.Fill(high, LowWord(key));
    Xor(other, high);
    v_.Mul(a, a, LowWord(multiplier));
  }

  // The core keeps only the low word of a product, so this is long multiplication in 16-bit digits, into kHigh.
  __aicore__ inline void MultiplyHigh(const Ints& a, int32_t b_high, int32_t b_low) const {
    const Ints& low = slices_[kLow];
    const Ints& high = slices_[kHigh];
    const Ints& middle = slices_[kMiddle];
    const Ints& carry = slices_[kCarry];
    v_.And(low, a, slices_[kLowMask]);
    v_.ShiftRightUnsigned(high, a, 16);
    v_.Mul(carry, low, b_low);
    v_.ShiftRightUnsigned(carry, carry, 16);
    v_.Mul(middle, high, b_low);
    v_.Add(middle, middle, carry);
    v_.And(carry, middle, slices_[kLowMask]);
    v_.Accumulate(carry, low, b_high);
    v_.ShiftRightUnsigned(middle, middle, 16);
    v_.ShiftRightUnsigned(carry, carry, 16);
    v_.Accumulate(middle, high, b_high);
    v_.Add(high, middle, carry);
  }

  // There is no such instruction, but a ^ b = (a | b) - (a & b).
  __aicore__ inline void Xor(const Ints& a, const Ints& b) const {
    const Ints& both = slices_[kCarry];
    v_.And(both, a, b);
    v_.Or(a, a, b);
    v_.Sub(a, a, both);
  }

  VectorUnit v_;
  Ints slices_[kSlices];
};

}  // namespace opconform::ops::npu
