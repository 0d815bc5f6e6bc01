// What lies below Ascend C's documented calls, where kernels commonly use it: the compiler's own names, and the
// library's helpers. The compiler's vector instructions on raw pointers are left out.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/copies.h"
#include "ops/npu/model/api/instructions.h"
#include "ops/npu/model/api/sync.h"
#include "ops/npu/model/api/system.h"

namespace opconform::ops::model {
template <typename T>
__aicore__ inline AscendC::GlobalTensor<T> TensorAt(__gm__ T* address) {
  return AscendC::GlobalTensor<T>({reinterpret_cast<uint64_t>(address)});
}
}  // namespace opconform::ops::model

namespace AscendC {

// It binds only the compiler, and orders no pipes.
__aicore__ inline void Barrier() {}

struct AscendCUtils {
  template <typename T, bool kSetsMask = true, typename... Words>
  __aicore__ static void SetMask(Words... mask) {
    if (kSetsMask) SetVectorMask<T>(mask...);
  }
  __aicore__ static void ResetMask() { AscendC::ResetMask(); }
  template <typename T>
  __aicore__ static void SetMaskCount() {
    AscendC::SetMaskCount();
  }
  template <typename T>
  __aicore__ static void SetMaskNorm() {
    AscendC::SetMaskNorm();
  }
  static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
  static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
  static constexpr int32_t GetC0Count(int32_t element_bytes) { return DEFAULT_C0_SIZE / element_bytes; }
  __aicore__ static int64_t GetRsvdCnt() { return model::LanesKept(); }
  __aicore__ static void SetOverflow(uint64_t overflows) { model::SetSaturation(overflows == 0); }
};

template <typename T>
__aicore__ inline void DataCopyGM2UBImpl(T* dst, __gm__ T* src, const DataCopyParams& blocks,
                                         model::Here here = model::Mark()) {
  DataCopy(LocalTensor<T>(model::LocalAt(dst)), model::TensorAt(src), blocks, here);
}
template <typename T>
__aicore__ inline void DataCopyUB2GMImpl(__gm__ T* dst, T* src, const DataCopyParams& blocks,
                                         model::Here here = model::Mark()) {
  DataCopy(model::TensorAt(dst), LocalTensor<T>(model::LocalAt(src)), blocks, here);
}
template <typename T, typename Params = DataCopyExtParams, typename Padding = DataCopyPadExtParams<T>>
__aicore__ inline void DataCopyPadGm2UBImpl(T* dst, __gm__ T* src, const Params& bursts, const Padding& pad,
                                            model::Here here = model::Mark()) {
  DataCopyPad(LocalTensor<T>(model::LocalAt(dst)), model::TensorAt(src), bursts, pad, here);
}
template <typename T, typename Params = DataCopyExtParams>
__aicore__ inline void DataCopyPadUB2GMImpl(__gm__ T* dst, T* src, const Params& bursts,
                                            model::Here here = model::Mark()) {
  DataCopyPad(model::TensorAt(dst), LocalTensor<T>(model::LocalAt(src)), bursts, here);
}

template <typename T>
__aicore__ inline void DuplicateImpl(T* dst, model::ScalarOf<T> value, int32_t count,
                                     model::Here here = model::Mark()) {
  Duplicate(LocalTensor<T>(model::LocalAt(dst)), value, count, here);
}

}  // namespace AscendC

// It fills the instruction cache, which changes only the timing.
#define PRELOAD(length)

using AscendC::model::block_idx, AscendC::model::block_num;  // NOLINT(misc-unused-using-decls)
__aicore__ inline int64_t get_block_idx() { return AscendC::GetBlockIdx(); }
__aicore__ inline int64_t get_block_num() { return AscendC::GetBlockNum(); }
__aicore__ inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
__aicore__ inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }
__aicore__ inline int64_t get_rsvd_cnt() { return AscendC::AscendCUtils::GetRsvdCnt(); }

__aicore__ inline void set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<half>(high, low); }
__aicore__ inline void set_mask_count() { AscendC::SetMaskCount(); }
__aicore__ inline void set_mask_norm() { AscendC::SetMaskNorm(); }
__aicore__ inline void set_mov_pad_val(uint64_t bits) { AscendC::SetPadValue(bits); }
__aicore__ inline void set_atomic_none() { AscendC::SetAtomicNone(); }

__aicore__ inline void pipe_barrier(pipe_t pipe, AscendC::model::Here = AscendC::model::Mark()) {
  AscendC::model::Barrier(pipe);
}
__aicore__ inline void set_flag(pipe_t from, pipe_t to, int32_t id, AscendC::model::Here = AscendC::model::Mark()) {
  AscendC::model::Set(AscendC::model::FlagBetween(from, to), id);
}
__aicore__ inline void wait_flag(pipe_t from, pipe_t to, int32_t id, AscendC::model::Here = AscendC::model::Mark()) {
  AscendC::model::Wait(AscendC::model::FlagBetween(from, to), id);
}
