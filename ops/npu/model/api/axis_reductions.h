// Ascend C's high-level reductions, along one axis of a matrix.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/library_forms.h"

#pragma GCC visibility push(default)
namespace opconform::ops::model {

struct AxisShape {
  int64_t rows;
  int64_t columns;
  bool along_rows;
  int64_t pitch = 0;  // 0 if each row is padded to whole blocks.
};

__aicore__ void ReduceAxis(const char* name, const Local& dst, const Local& src, const Local& scratch,
                           const AxisShape& shape, bool reuses_source);
__aicore__ void RunningSums(const Local& dst, const Local* last_row, const Local& src, const Local& scratch,
                            const AxisShape& shape);
__aicore__ void SumOfXors(const Local& dst, const Local& a, const Local& b, const Local& scratch, int64_t count,
                          bool reuses_source);

}  // namespace opconform::ops::model
#pragma GCC visibility pop

namespace AscendC {

struct SumParams {
  uint32_t outter = 1;
  uint32_t inner = 0;
  uint32_t n = 0;
};
using MeanParams = SumParams;

OPCONFORM_SCRATCH_FORMS((typename T, int32_t kAxis = -1, bool kReserved = false, bool kBasicBlock = false), Sum,
                        (const LocalTensor<T>& dst, const LocalTensor<T>& src), (const SumParams& shape),
                        (model::ReduceAxis("Sum", dst, src, scratch, {shape.outter, shape.n, true, shape.inner},
                                           false)))
OPCONFORM_SCRATCH_FORMS(
    (typename T, typename Accumulator = T, bool kReserved = false, bool kBasicBlock = false, int32_t kAxis = -1), Mean,
    (const LocalTensor<T>& dst, const LocalTensor<T>& src), (const MeanParams& shape),
    (model::ReduceAxis("Mean", dst, src, scratch, {shape.outter, shape.n, true, shape.inner}, false)))

// R is the axis that is reduced.
namespace Pattern::Reduce {
struct AR {
  static constexpr bool kAlongRows = true;
};
struct RA {
  static constexpr bool kAlongRows = false;
};
}  // namespace Pattern::Reduce

#define OPCONFORM_BY_PATTERN(Name)                                                                                   \
  OPCONFORM_SCRATCH_FORMS(                                                                                           \
      (typename T, typename Axes, bool kReusesSource = false), Name,                                                 \
      (const LocalTensor<T>& dst, const LocalTensor<T>& src), (const uint32_t* shape, bool is_padded),               \
      (model::ReduceAxis(#Name, dst, src, scratch, {shape[0], shape[1], Axes::kAlongRows, is_padded ? 0 : shape[1]}, \
                         kReusesSource)))
OPCONFORM_BY_PATTERN(ReduceSum)
OPCONFORM_BY_PATTERN(ReduceMean)
OPCONFORM_BY_PATTERN(ReduceProd)
OPCONFORM_BY_PATTERN(ReduceMax)
OPCONFORM_BY_PATTERN(ReduceMin)
OPCONFORM_BY_PATTERN(ReduceAny)
OPCONFORM_BY_PATTERN(ReduceAll)
#undef OPCONFORM_BY_PATTERN

OPCONFORM_SCRATCH_FORMS((typename T, bool kReusesSource = false), ReduceXorSum,
                        (const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b), (uint32_t count),
                        (model::SumOfXors(dst, a, b, scratch, count, kReusesSource)))

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};
struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

OPCONFORM_SCRATCH_FORMS((typename T, const CumSumConfig& kConfig = defaultCumSumConfig), CumSum,
                        (const LocalTensor<T>& dst, const LocalTensor<T>& last_row, const LocalTensor<T>& src),
                        (const CumSumInfo& shape),
                        (model::RunningSums(dst, kConfig.outputLastRow ? &last_row.range() : nullptr, src, scratch,
                                            {shape.outter, shape.inner, kConfig.isLastAxis})))

}  // namespace AscendC
