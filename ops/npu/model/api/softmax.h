// Ascend C's softmax family.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/library_forms.h"
#include "ops/npu/model/api/tilings.h"

namespace AscendC {

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  constexpr SoftmaxConfig(bool checks_tiling = true, uint32_t rows = 0, uint32_t columns = 0,
                          SoftmaxMode how = SoftmaxMode::SOFTMAX_NORMAL)
      : isCheckTiling(checks_tiling), oriSrcM(rows), oriSrcK(columns), mode(how) {}

  bool isCheckTiling;
  uint32_t oriSrcM;
  uint32_t oriSrcK;
  SoftmaxMode mode;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;

struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};

struct SoftMaxParams {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  uint32_t loopCnt = 1;
  uint32_t splitMeanCnt = 8;
  float alpha = 0.9375F;
};

}  // namespace AscendC

#pragma GCC visibility push(default)
namespace opconform::ops::model {

struct SoftmaxRows {
  uint32_t rows;
  uint32_t columns;
  uint32_t used;  // The other columns are padding.
  bool is_fractal = false;
  bool is_basic_block = false;
  bool broadcasts = true;
};

// The statistics of each row. Those without a buffer are not wanted.
struct SoftmaxState {
  Local sum = {};
  Local max = {};
  Local decay = {};  // The factor that brings earlier results up to date.
  Local own_max = {};
  Local mean = {};
};

enum class SoftmaxKind : uint8_t { kPlain, kLog, kUndivided };

// `in` is the state after the earlier columns of these rows, if it `updates` that.
__aicore__ void Softmax(const char* name, SoftmaxKind kind, const Local& dst, const Local& src, const SoftmaxState& out,
                        const SoftmaxState& in, bool updates, const Local& scratch, const SoftmaxRows& shape);
__aicore__ void SoftmaxFrom(const Local& dst, const Local& src, const SoftmaxState& in, const Local& scratch,
                            const SoftmaxRows& shape);
__aicore__ void ShiftedSoftmax(const Local& dst, const Local& src, const SoftmaxState& out, const SoftmaxState& in,
                               bool updates, const Local& scratch, const AscendC::SoftMaxParams& params);
__aicore__ void SoftmaxGradient(const char* name, bool sums_only, const Local& dst, const Local& gradient,
                                const Local& src, const Local& scratch, const SoftmaxRows& shape);
__aicore__ bool ReplaceRows(const Local& rows, const Local& max, uint32_t from, float to, const SoftmaxRows& shape);
// The shape is the configuration's, or else the argument, or else the tensor's own, or else the tiling's.
__aicore__ SoftmaxRows SoftmaxRowsOf(const AscendC::SoftmaxConfig& config, AscendC::SoftMaxShapeInfo shape,
                                     const AscendC::ShapeInfo& own, const SoftMaxTiling& tiling, int32_t lane_bytes,
                                     bool is_fractal, bool is_basic_block);

}  // namespace opconform::ops::model
#pragma GCC visibility pop

namespace AscendC {

// The values have the type V, and the statistics that or float. The vendor's T may name either.
#define OPCONFORM_OPTIONS                                                  \
  bool kReserved = false, bool kBasicBlock = false, bool kFractal = false, \
       const SoftmaxConfig &kConfig = SOFTMAX_DEFAULT_CFG
#define OPCONFORM_SHAPE const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shape = {}
#define OPCONFORM_ROWS(config, fractal, basic_block) \
  model::SoftmaxRowsOf(config, shape, src.GetShapeInfo(), tiling, src.range().lane_bytes, fractal, basic_block)

OPCONFORM_SCRATCH_FORMS((typename T = void, OPCONFORM_OPTIONS, typename V, typename S), SoftMax,
                        (const LocalTensor<V>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
                         const LocalTensor<V>& src),
                        (OPCONFORM_SHAPE),
                        (model::Softmax("SoftMax", model::SoftmaxKind::kPlain, dst, src, {sum, max}, {}, false, scratch,
                                        OPCONFORM_ROWS(kConfig, kFractal, kBasicBlock))))
OPCONFORM_SCRATCH_FORMS((typename T, bool kReserved = false, bool kBasicBlock = false,
                         const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG),
                        SoftMax, (const LocalTensor<T>& dst, const LocalTensor<T>& src), (OPCONFORM_SHAPE),
                        (model::Softmax("SoftMax", model::SoftmaxKind::kPlain, dst, src, {}, {}, false, scratch,
                                        OPCONFORM_ROWS(kConfig, false, kBasicBlock))))
OPCONFORM_SCRATCH_FORMS(
    (typename T = void, OPCONFORM_OPTIONS, typename V, typename S), SimpleSoftMax,
    (const LocalTensor<V>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max, const LocalTensor<V>& src),
    (OPCONFORM_SHAPE),
    (model::SoftmaxFrom(dst, src, {sum, max}, scratch, OPCONFORM_ROWS(kConfig, kFractal, kBasicBlock))))
OPCONFORM_SCRATCH_FORMS((typename T, bool kReserved = false, bool kFractal = false), LogSoftMax,
                        (const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,
                         const LocalTensor<T>& src),
                        (OPCONFORM_SHAPE),
                        (model::Softmax("LogSoftMax", model::SoftmaxKind::kLog, dst, src, {sum, max}, {}, false,
                                        scratch, OPCONFORM_ROWS({}, kFractal, false))))

OPCONFORM_SCRATCH_FORMS((typename T = void, bool kReserved = false, bool kBasicBlock = false, typename V, typename S),
                        SoftmaxFlash,
                        (const LocalTensor<V>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
                         const LocalTensor<V>& src, const LocalTensor<V>& decay, const LocalTensor<S>& old_sum,
                         const LocalTensor<S>& old_max),
                        (const SoftMaxTiling& tiling, bool updates = false, const SoftMaxShapeInfo& shape = {}),
                        (model::Softmax("SoftmaxFlash", model::SoftmaxKind::kPlain, dst, src, {sum, max, decay},
                                        {old_sum, old_max}, updates, scratch, OPCONFORM_ROWS({}, false, kBasicBlock))))
OPCONFORM_SCRATCH_FORMS(
    (typename T = void, bool kUpdates = false, OPCONFORM_OPTIONS, typename V, typename S), SoftmaxFlashV2,
    (const LocalTensor<V>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max, const LocalTensor<V>& src,
     const LocalTensor<V>& decay, const LocalTensor<S>& old_sum, const LocalTensor<S>& old_max),
    (OPCONFORM_SHAPE),
    (model::Softmax("SoftmaxFlashV2", model::SoftmaxKind::kUndivided, dst, src, {sum, max, decay}, {old_sum, old_max},
                    kUpdates, scratch, OPCONFORM_ROWS(kConfig, kFractal, kBasicBlock))))
// In the normal mode this form does nothing, as its page says.
OPCONFORM_SCRATCH_FORMS((typename T, bool kUpdates = false, OPCONFORM_OPTIONS), SoftmaxFlashV2,
                        (const LocalTensor<T>& dst, const LocalTensor<T>& own_max, const LocalTensor<T>& sum,
                         const LocalTensor<T>& max, const LocalTensor<T>& src, const LocalTensor<T>& decay,
                         const LocalTensor<T>& old_sum, const LocalTensor<T>& old_max),
                        (OPCONFORM_SHAPE),
                        (if (kConfig.mode != SoftmaxMode::SOFTMAX_NORMAL)
                             model::Softmax("SoftmaxFlashV2", model::SoftmaxKind::kUndivided, dst, src,
                                            {sum, max, decay, own_max}, {old_sum, old_max}, kUpdates, scratch,
                                            OPCONFORM_ROWS(kConfig, false, kBasicBlock))))
OPCONFORM_SCRATCH_FORMS((typename T, typename S, bool kUpdates = false, OPCONFORM_OPTIONS), SoftmaxFlashV3,
                        (const LocalTensor<T>& dst, const LocalTensor<S>& mean, const LocalTensor<S>& sum,
                         const LocalTensor<S>& max, const LocalTensor<T>& src, const LocalTensor<T>& decay,
                         const LocalTensor<S>& old_mean, const LocalTensor<S>& old_sum, const LocalTensor<S>& old_max),
                        (const SoftMaxTiling&, const SoftMaxParams& params),
                        (model::ShiftedSoftmax(dst, src, {sum, max, decay, {}, mean},
                                               {old_sum, old_max, {}, {}, old_mean}, kUpdates, scratch, params)))

OPCONFORM_SCRATCH_FORMS((typename T, bool kReserved = false, bool kFractal = false), SoftmaxGrad,
                        (const LocalTensor<T>& dst, const LocalTensor<T>& gradient, const LocalTensor<T>& src),
                        (const SoftMaxTiling& tiling, bool sums_only = false, const SoftMaxShapeInfo& shape = {}),
                        (model::SoftmaxGradient("SoftmaxGrad", sums_only, dst, gradient, src, scratch,
                                                OPCONFORM_ROWS({}, kFractal, false))))
OPCONFORM_SCRATCH_FORMS((typename T, bool kBasicBlock = false, bool kFractal = false), SoftmaxGradFront,
                        (const LocalTensor<T>& dst, const LocalTensor<T>& gradient, const LocalTensor<T>& src),
                        (OPCONFORM_SHAPE),
                        (model::SoftmaxGradient("SoftmaxGradFront", true, dst, gradient, src, scratch,
                                                OPCONFORM_ROWS({}, kFractal, kBasicBlock))))

#undef OPCONFORM_OPTIONS
#undef OPCONFORM_SHAPE
#undef OPCONFORM_ROWS

template <typename T, typename S, bool kFractal = false, uint8_t kUnbroadcast = 0>
__aicore__ inline bool AdjustSoftMaxRes(const LocalTensor<T>& rows, const LocalTensor<S>& max, uint32_t from,
                                        model::ScalarOf<T> to, const SoftMaxShapeInfo& shape,
                                        model::Here = model::Mark()) {
  return model::ReplaceRows(rows, max, from, to,
                            {shape.srcM, shape.srcK, shape.srcK, kFractal, false, kUnbroadcast == 0});
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t /*size*/,
                                                 uint32_t statistic_size, uint32_t /*scratch_bytes*/,
                                                 bool /*updates*/ = false, bool /*basic_block*/ = false,
                                                 bool /*fractal*/ = false, bool /*unbroadcast*/ = false) {
  return model::SoftmaxTilingFor(shape.srcM, shape.srcK, statistic_size);
}

}  // namespace AscendC
