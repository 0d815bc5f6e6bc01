// Ascend C's copies between global memory and the Unified Buffer.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/tensors.h"

namespace AscendC {

// Dst and Src are LocalTensor or GlobalTensor, and not both the latter.
template <typename T, template <typename> class Dst, template <typename> class Src>
__aicore__ inline void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count, model::Here = model::Mark()) {
  model::Copy(dst.range(), src.range(), {1, LocalTensor<T>::BytesOf(count), 0, 0, true});
}

template <typename T, template <typename> class Dst, template <typename> class Src>
__aicore__ inline void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& blocks,
                                model::Here = model::Mark()) {
  constexpr int64_t kBlock = 32;
  model::Copy(
      dst.range(), src.range(),
      {blocks.blockCount, blocks.blockLen * kBlock, blocks.srcStride * kBlock, blocks.dstStride * kBlock, true});
}

template <typename T>
__aicore__ inline void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& layout,
                                model::Here = model::Mark()) {
  model::CopyToNz(dst.range(), src.range(), layout);
}
template <typename T>
__aicore__ inline void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& layout,
                                model::Here = model::Mark()) {
  model::CopyFromNz(dst.range(), src.range(), layout);
}

template <typename T>
__aicore__ inline void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo* to,
                                const SliceInfo* from, uint32_t rank = 1, model::Here = model::Mark()) {
  model::CopySlices(true, dst.range(), {to, dst.GetShapeInfo().shape}, src.range(), {from, src.GetShapeInfo().shape},
                    rank);
}
template <typename T>
__aicore__ inline void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo* to,
                                const SliceInfo* from, uint32_t rank = 1, model::Here = model::Mark()) {
  model::CopySlices(false, src.range(), {from, src.GetShapeInfo().shape}, dst.range(), {to, dst.GetShapeInfo().shape},
                    rank);
}

template <typename T, TPosition kPosition = TPosition::MAX>
__aicore__ inline void SetPadValue(T value) {
  model::SetPadding(model::BitsOf(value));
}

template <typename T>
__aicore__ inline void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                                   const DataCopyExtParams& bursts, const DataCopyPadExtParams<T>& pad,
                                   model::Here = model::Mark()) {
  model::Copy(dst.range(), src.range(),
              {bursts.blockCount, bursts.blockLen, bursts.srcStride, int64_t{bursts.dstStride} * 32, false},
              {pad.isPad, pad.leftPadding, pad.rightPadding, model::BitsOf(pad.paddingValue)});
}

template <typename T>
__aicore__ inline void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                                   const DataCopyExtParams& bursts, model::Here = model::Mark()) {
  model::Copy(dst.range(), src.range(),
              {bursts.blockCount, bursts.blockLen, int64_t{bursts.srcStride} * 32, bursts.dstStride, false});
}

template <typename T>
__aicore__ inline void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& bursts,
                                   const DataCopyPadParams& pad, model::Here here = model::Mark()) {
  DataCopyPad(
      dst, src, DataCopyExtParams(bursts.blockCount, bursts.blockLen, bursts.srcStride, bursts.dstStride, 0),
      DataCopyPadExtParams<T>(pad.isPad, pad.leftPadding, pad.rightPadding, model::FromBits<T>(pad.paddingValue)),
      here);
}

template <typename T>
__aicore__ inline void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& bursts,
                                   model::Here here = model::Mark()) {
  DataCopyPad(dst, src, DataCopyExtParams(bursts.blockCount, bursts.blockLen, bursts.srcStride, bursts.dstStride, 0),
              here);
}

template <typename T>
__aicore__ inline void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, model::ScalarOf<T> value,
                                        model::Here = model::Mark()) {
  model::FillGlobal("InitGlobalMemory", dst.range(), model::kLaneOf<T>, sizeof(T), model::BitsOf(value),
                    static_cast<int64_t>(count));
}
template <typename T>
__aicore__ inline void InitOutput(const GlobalTensor<T>& dst, uint32_t count, model::ScalarOf<T> value = T{},
                                  model::Here = model::Mark()) {
  model::FillGlobal("InitOutput", dst.range(), model::kLaneOf<T>, sizeof(T), model::BitsOf(value), count);
}
template <typename T>
__aicore__ inline void Fill(const GlobalTensor<T>& dst, uint64_t count, model::ScalarOf<T> value,
                            model::Here here = model::Mark()) {
  InitGlobalMemory(dst, count, value, here);
}

template <typename T>
__aicore__ inline void SetAtomicType(model::Here = model::Mark()) {
  model::SetAtomicLane(model::kLaneOf<T>);
}
template <typename T>
__aicore__ inline void SetAtomicAdd(model::Here here = model::Mark()) {
  SetAtomicType<T>(here);
  model::SetAtomic(model::Op::kAdd);
}
template <typename T>
__aicore__ inline void SetAtomicMax(model::Here here = model::Mark()) {
  SetAtomicType<T>(here);
  model::SetAtomic(model::Op::kMax);
}
template <typename T>
__aicore__ inline void SetAtomicMin(model::Here here = model::Mark()) {
  SetAtomicType<T>(here);
  model::SetAtomic(model::Op::kMin);
}
__aicore__ inline void SetAtomicNone() { model::SetAtomic(model::Op::kCopy); }
__aicore__ inline void DisableDmaAtomic() { SetAtomicNone(); }

enum class AtomicDtype : uint8_t {
  ATOMIC_NONE,
  ATOMIC_F32,
  ATOMIC_F16,
  ATOMIC_S16,
  ATOMIC_S32,
  ATOMIC_S8,
  ATOMIC_BF16
};
enum class AtomicOp : uint8_t { ATOMIC_SUM };
template <AtomicDtype kType, AtomicOp kOp>
__aicore__ inline void SetStoreAtomicConfig() {
  model::StoreAtomicType() = static_cast<uint16_t>(kType);
}
__aicore__ inline void GetStoreAtomicConfig(uint16_t& type, uint16_t& op) {
  type = model::StoreAtomicType();
  op = static_cast<uint16_t>(AtomicOp::ATOMIC_SUM);
}

}  // namespace AscendC
