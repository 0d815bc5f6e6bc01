// The vector instructions as the kernels use them: all on one number of lanes, and each followed by a barrier, so that
// nothing depends on the compiler's automatic synchronisation.
#pragma once

#include <cstdint>

#include "kernel_operator.h"

namespace opconform::ops::npu {

using AscendC::CMPMODE;
using AscendC::LocalTensor;
using AscendC::RoundMode;

using Bytes = LocalTensor<uint8_t>;
using Floats = LocalTensor<float>;
using Ints = LocalTensor<int32_t>;

template <typename To, typename From>
__aicore__ inline LocalTensor<To> As(const LocalTensor<From>& tensor) {
  return tensor.template ReinterpretCast<To>();
}

template <typename T>
__aicore__ inline T Least(T a, T b) {
  return a < b ? a : b;
}
template <typename T>
__aicore__ inline T Greatest(T a, T b) {
  return a < b ? b : a;
}
template <typename T>
__aicore__ inline T CeilDiv(T value, T unit) {
  return (value + unit - 1) / unit;
}

// The destination comes first, and may be a source.
class VectorUnit {
 public:
  __aicore__ inline explicit VectorUnit(int32_t lanes) : lanes_(lanes) {}

#define OPCONFORM_FORWARD(Name, Instruction, Second)                                                \
  template <typename T>                                                                             \
  __aicore__ inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, Second b) const { \
    AscendC::Instruction(dst, a, b, lanes_);                                                        \
    Order();                                                                                        \
  }
  OPCONFORM_FORWARD(Add, Add, const LocalTensor<T>&)
  OPCONFORM_FORWARD(Sub, Sub, const LocalTensor<T>&)
  OPCONFORM_FORWARD(Mul, Mul, const LocalTensor<T>&)
  OPCONFORM_FORWARD(Div, Div, const LocalTensor<T>&)
  OPCONFORM_FORWARD(Min, Min, const LocalTensor<T>&)
  OPCONFORM_FORWARD(Max, Max, const LocalTensor<T>&)
  OPCONFORM_FORWARD(Add, Adds, T)
  OPCONFORM_FORWARD(Mul, Muls, T)
  OPCONFORM_FORWARD(Min, Mins, T)
  OPCONFORM_FORWARD(Max, Maxs, T)
  OPCONFORM_FORWARD(AddProduct, Axpy, T)  // dst += a * b, fused or not.
  OPCONFORM_FORWARD(ShiftRight, ShiftRight, T)
#undef OPCONFORM_FORWARD

  __aicore__ inline void Abs(const Floats& dst, const Floats& a) const {
    AscendC::Abs(dst, a, lanes_);
    Order();
  }

  __aicore__ inline void Exp(const Floats& dst, const Floats& a) const {
    AscendC::Exp(dst, a, lanes_);
    Order();
  }

  __aicore__ inline void Ln(const Floats& dst, const Floats& a) const {
    AscendC::Ln(dst, a, lanes_);
    Order();
  }

  __aicore__ inline void Sqrt(const Floats& dst, const Floats& a) const {
    AscendC::Sqrt(dst, a, lanes_);
    Order();
  }

  template <typename T>
  __aicore__ inline void Fill(const LocalTensor<T>& dst, T value) const {
    AscendC::Duplicate(dst, value, lanes_);
    Order();
  }

  template <typename To, typename From>
  __aicore__ inline void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& a,
                              RoundMode mode = RoundMode::CAST_NONE) const {
    AscendC::Cast(dst, a, mode, lanes_);
    Order();
  }

  // The signed left shift would keep the sign bit.
  __aicore__ inline void ShiftLeft(const Ints& dst, const Ints& a, uint32_t bits) const {
    AscendC::ShiftLeft(As<uint32_t>(dst), As<uint32_t>(a), bits, lanes_);
    Order();
  }

  __aicore__ inline void ShiftRightUnsigned(const Ints& dst, const Ints& a, uint32_t bits) const {
    ShiftRight(As<uint32_t>(dst), As<uint32_t>(a), bits);
  }

  // The logic instructions work on 16-bit lanes only.
  __aicore__ inline void And(const Ints& dst, const Ints& a, const Ints& b) const {
    AscendC::And(As<uint16_t>(dst), As<uint16_t>(a), As<uint16_t>(b), 2 * lanes_);
    Order();
  }

  __aicore__ inline void Or(const Ints& dst, const Ints& a, const Ints& b) const {
    AscendC::Or(As<uint16_t>(dst), As<uint16_t>(a), As<uint16_t>(b), 2 * lanes_);
    Order();
  }

  // The number of lanes must be a multiple of 64.
  __aicore__ inline void Compare(const Bytes& mask, const Floats& a, CMPMODE mode, float b) const {
    AscendC::CompareScalar(mask, a, b, mode, lanes_);
    Order();
  }

  // dst = mask ? a : b
  __aicore__ inline void Select(const Floats& dst, const Bytes& mask, const Floats& a, const Floats& b) const {
    AscendC::Select(dst, mask, a, b, AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE, lanes_);
    Order();
  }

  // The lanes have 2 or 4 bytes. Unlike DataCopy, it does not work in whole blocks.
  __aicore__ inline void Copy(const Bytes& dst, const Bytes& a, int32_t lane_bytes) const {
    AscendC::ShiftLeft(As<uint16_t>(dst), As<uint16_t>(a), uint16_t{0}, lanes_ * lane_bytes / 2);
    Order();
  }

  // Lane i of dst comes from byte offsets[i] of a.
  __aicore__ inline void Gather(const Bytes& dst, const Bytes& a, const Ints& offsets, int32_t lane_bytes) const {
    if (lane_bytes == 2) {
      AscendC::Gather(As<uint16_t>(dst), As<uint16_t>(a), As<uint32_t>(offsets), 0, lanes_);
    } else {
      AscendC::Gather(As<uint32_t>(dst), As<uint32_t>(a), As<uint32_t>(offsets), 0, lanes_);
    }
    Order();
  }

  // dst[i] = first + i. The scalar unit writes the first block, so it must wait for the vector unit.
  __aicore__ inline void Count(const Ints& dst, int32_t first) const {
    const AscendC::TEventID event = GetTPipePtr()->FetchEventID(AscendC::HardEvent::V_S);
    AscendC::SetFlag<AscendC::HardEvent::V_S>(event);
    AscendC::WaitFlag<AscendC::HardEvent::V_S>(event);
    AscendC::CreateVecIndex(dst, first, lanes_);
    Order();
  }

  // There is no integer division. For 0 <= a < 2^20, (a + 0.5) / b is farther from a whole number than float errs.
  __aicore__ inline void Quotient(const Ints& dst, const Ints& a, int32_t b) const {
    const Floats real = As<float>(dst);
    Cast(real, a);
    Add(real, real, 0.5F);
    Mul(real, real, 1.0F / static_cast<float>(b));
    Cast(dst, real, RoundMode::CAST_FLOOR);
  }

  // dst += a * b, which spoils a.
  __aicore__ inline void Accumulate(const Ints& dst, const Ints& a, int32_t b) const {
    Mul(a, a, b);
    Add(dst, dst, a);
  }

  // dst = x * p(x), by Horner's rule from the highest coefficient of p. dst is not x.
  template <typename... Rest>
  __aicore__ inline void TimesPolynomial(const Floats& dst, const Floats& x, float highest, Rest... rest) const {
    Mul(dst, x, highest);
    ((Add(dst, dst, rest), Mul(dst, dst, x)), ...);
  }

 private:
  __aicore__ static inline void Order() { AscendC::PipeBarrier<PIPE_V>(); }

  int32_t lanes_;
};

// Working space in the Unified Buffer: planes of 4 bytes a lane.
class Planes {
 public:
  __aicore__ inline Planes(AscendC::TPipe& pipe, int32_t planes, int32_t lanes) : lanes_(lanes) {
    pipe.InitBuffer(buffer_, planes * lanes * 4);
  }

  template <typename T>
  __aicore__ inline LocalTensor<T> Get(int32_t plane) {
    return Slice<T>(plane * lanes_, lanes_);
  }

  template <typename T>
  __aicore__ inline LocalTensor<T> Slice(int32_t first_lane, int32_t lanes) {
    return As<T>(buffer_.GetWithOffset<float>(lanes, first_lane * 4));
  }

 private:
  AscendC::TBuf<AscendC::TPosition::VECCALC> buffer_;
  int32_t lanes_;
};

}  // namespace opconform::ops::npu
