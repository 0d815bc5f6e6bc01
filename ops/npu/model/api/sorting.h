// Ascend C's sorting, of records that hold a score and an index.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/library_forms.h"
#include "ops/npu/model/api/tilings.h"

namespace AscendC {

inline constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
  MrgSort4Info() = default;
  __aicore__ MrgSort4Info(const uint16_t* lengths, bool stops, uint16_t valid, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stops),
        validBit(valid),
        repeatTimes(repeats) {}

  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint8_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  __aicore__ MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                            const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;
};

struct TopKInfo {
  int32_t outter = 1;
  int32_t inner = 0;
  int32_t n = 0;
};

}  // namespace AscendC

#pragma GCC visibility push(default)
namespace opconform::ops::model {

__aicore__ void SortEach32(const Local& dst, const Local& scores, const Local& indices, int64_t repeats);
__aicore__ void SortRecords(const Local& dst, const Local& scores, const Local& indices, const Local& scratch,
                            int64_t repeats, bool whole);
__aicore__ void MergeRecords(const Local& dst, const Local* lists, const AscendC::MrgSort4Info& info);
// How many records the last merge took from each list, in 16 bits each.
__aicore__ uint64_t MergedCounts();
__aicore__ void SplitRecords(const Local& scores, const Local& indices, const Local& records, int64_t repeats);
__aicore__ void KeepTop(const Local& values, const Local& indices, const Local& src, const Local* src_indices,
                        const Local* finished, const Local& scratch, int64_t k, const AscendC::TopKInfo& info,
                        bool small, bool largest);

}  // namespace opconform::ops::model
#pragma GCC visibility pop

namespace AscendC {

template <typename T>
__aicore__ inline void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
                              const LocalTensor<uint32_t>& indices, int32_t repeats, model::Here = model::Mark()) {
  model::SortEach32(dst, scores, indices, repeats);
}

template <typename T>
__aicore__ inline void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& info,
                               model::Here = model::Mark()) {
  const model::Local lists[] = {src.src1, src.src2, src.src3, src.src4};
  model::MergeRecords(dst, lists, info);
}
__aicore__ inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth,
                                        model::Here = model::Mark()) {
  const uint64_t counts = model::MergedCounts();
  first = counts;
  second = counts >> 16;
  third = counts >> 32;
  fourth = counts >> 48;
}
template <typename T, bool kStops = false>
__aicore__ inline void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t* lengths,
                               uint32_t* taken, uint16_t valid, int32_t repeats, model::Here here = model::Mark()) {
  MrgSort(dst, src, MrgSort4Info(lengths, kStops, valid, repeats), here);
  for (int32_t i = 0; kStops && i < MRG_SORT_ELEMENT_LEN; ++i) taken[i] = model::MergedCounts() >> 16 * i & 0xffff;
}

// This core sorts plain scores, so there is nothing to prepare.
template <typename T>
__aicore__ inline void Concat(LocalTensor<T>& prepared, const LocalTensor<T>& src, const LocalTensor<T>& /*scratch*/,
                              int32_t /*repeats*/) {
  prepared = src;
}
template <typename T, bool kWhole>
__aicore__ inline void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
                            const LocalTensor<uint32_t>& indices, const LocalTensor<T>& scratch, int32_t repeats,
                            model::Here = model::Mark()) {
  model::SortRecords(dst, scores, indices, scratch, repeats, kWhole);
}
template <typename T>
__aicore__ inline void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
                               const LocalTensor<T>& records, int32_t repeats, model::Here = model::Mark()) {
  model::SplitRecords(scores, indices, records, repeats);
}

// In elements of T, as kernels use them, though the pages say bytes.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * (8 / sizeof(T));
}
template <typename T>
constexpr uint32_t GetSortOffset(uint32_t records) {
  return GetSortLen<T>(records);
}

OPCONFORM_SCRATCH_FORMS((typename T, bool kHasIndices = false, bool kHasFinished = false, bool kReserved = false,
                         TopKMode kMode = TopKMode::TOPK_NORMAL),
                        TopK,
                        (const LocalTensor<T>& values, const LocalTensor<int32_t>& indices, const LocalTensor<T>& src,
                         const LocalTensor<int32_t>& src_indices, const LocalTensor<bool>& finished),
                        (int32_t k, const TopkTiling&, const TopKInfo& info, bool largest = true),
                        (model::KeepTop(values, indices, src, kHasIndices ? &src_indices.range() : nullptr,
                                        kHasFinished ? &finished.range() : nullptr, scratch, k, info,
                                        kMode == TopKMode::TOPK_NSMALL, largest)))

}  // namespace AscendC
