// Ascend C's normalisations.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/library_forms.h"
#include "ops/npu/model/api/tilings.h"

namespace AscendC {

struct LayerNormConfig {
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
  bool isOutputRstd = true;
};
inline constexpr LayerNormConfig LNCFG_NORM;

struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
};
inline constexpr NormalizeConfig NLCFG_NORM;
inline constexpr NormalizeConfig NLCFG_NOBETA = {ReducePattern::AR, -1, true, false};
inline constexpr NormalizeConfig NLCFG_NOGAMMA = {ReducePattern::AR, -1, false, true};
inline constexpr NormalizeConfig NLCFG_NOOPT = {ReducePattern::AR, -1, true, true};

struct LayerNormPara {
  uint32_t aLength;
  uint32_t rLength;
  uint32_t rLengthWithPadding;
};
using NormalizePara = LayerNormPara;

struct LayerNormGradShapeInfo {
  DataFormat dataFormat = DataFormat::ND;
};

struct WelfordUpdateConfig {
  bool isInplace = false;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG;

struct WelfordUpdateParam {
  uint32_t rnLength;
  uint32_t abLength;
  uint32_t abComputeLength;
  float nRec;
};

struct WelfordFinalizePara {
  uint32_t rnLength;
  uint32_t abLength;
  uint32_t headCount;
  uint32_t headCountLength;
  uint32_t tailCount;
  uint32_t tailCountLength;
  float abRec;
  float rRec;
};

}  // namespace AscendC

#pragma GCC visibility push(default)
namespace opconform::ops::model {

struct NormRows {
  int64_t rows;
  int64_t columns;
  int64_t used;  // The other columns are padding.
  bool reuses_source = false;
};

template <typename Tiling>
__aicore__ inline NormRows NormRowsOf(const Tiling& tiling, bool reuses_source) {
  return {int64_t{tiling.bLength} * tiling.sLength, tiling.hLength, tiling.originalHLength, reuses_source};
}

// A weight without a buffer is left out.
struct NormWeights {
  float epsilon;
  Local gamma;
  Local beta = {};
};

template <typename Config>
__aicore__ inline NormWeights WeightsIn(const Config& config, float epsilon, const Local& gamma, const Local& beta) {
  return {epsilon, config.isNoGamma ? Local() : gamma, config.isNoBeta ? Local() : beta};
}

struct NormResults {
  Local y;
  Local mean;
  Local spread;  // The variance, or else this:
  bool wants_inverse_deviation = false;
};

// DeepNorm normalises alpha * x + sublayer.
struct NormResidual {
  Local sublayer = {};
  float alpha = 1;
};

struct WelfordState {
  Local mean;
  Local squares;
};

__aicore__ void NormaliseLayers(const char* name, const NormResults& out, const Local& src,
                                const NormResidual& residual, const NormWeights& weights, const Local& scratch,
                                const NormRows& shape);
__aicore__ void NormaliseWith(const Local& y, const Local& inverse_deviation, const Local& mean, const Local& variance,
                              const Local& src, const NormWeights& weights, const Local& scratch,
                              const NormRows& shape);
__aicore__ void NormaliseByRms(const Local& y, const Local& src, const NormWeights& weights, const Local& scratch,
                               const NormRows& shape);
__aicore__ void NormaliseBatch(const NormResults& out, const Local& src, const NormWeights& weights,
                               const Local& scratch, const NormRows& shape);
__aicore__ void NormaliseGroups(const NormResults& out, const Local& src, const NormWeights& weights,
                                const Local& scratch, const GroupNormTiling& tiling, bool reuses_source);
__aicore__ void LayerGradient(const Local& dx, const Local& standardised, const Local& dy, const Local& src,
                              const Local& variance, const Local& mean, const NormWeights& weights,
                              const Local& scratch, const NormRows& shape);
__aicore__ void WeightGradients(const Local& dgamma, const Local& dbeta, const Local& standardised, const Local& dy,
                                const Local& scratch, const NormRows& shape);
__aicore__ void WelfordStep(const WelfordState& out, const WelfordState& in, const Local& src, const Local& scratch,
                            const AscendC::WelfordUpdateParam& step, bool copies_rest, bool reuses_source);
__aicore__ void WelfordMerge(const WelfordState& out, const WelfordState& in, const Local& counts, const Local& scratch,
                             const AscendC::WelfordFinalizePara& parts);

}  // namespace opconform::ops::model
#pragma GCC visibility pop

namespace AscendC {

OPCONFORM_SCRATCH_FORMS((typename T, bool kReusesSource = false), LayerNorm,
                        (const LocalTensor<T>& y, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
                         const LocalTensor<T>& x, const LocalTensor<T>& gamma, const LocalTensor<T>& beta),
                        (model::ScalarOf<T> epsilon, const LayerNormTiling& tiling),
                        (model::NormaliseLayers("LayerNorm", {y, mean, variance}, x, {}, {epsilon, gamma, beta},
                                                scratch, model::NormRowsOf(tiling, kReusesSource))))
OPCONFORM_SCRATCH_FORMS((typename U, typename T, bool kReserved = false, const LayerNormConfig& kConfig = LNCFG_NORM),
                        LayerNorm,
                        (const LocalTensor<T>& y, const LocalTensor<float>& mean, const LocalTensor<float>& spread,
                         const LocalTensor<T>& x, const LocalTensor<U>& gamma, const LocalTensor<U>& beta,
                         float epsilon),
                        (const LayerNormPara& shape, const LayerNormSeparateTiling&),
                        (model::NormaliseLayers("LayerNorm", {y, mean, spread, kConfig.isOutputRstd}, x, {},
                                                model::WeightsIn(kConfig, epsilon, gamma, beta), scratch,
                                                {shape.aLength, shape.rLengthWithPadding, shape.rLength})))
// The page calls the third result the inverse deviation, but the vendor's sample checks it against the variance.
OPCONFORM_SCRATCH_FORMS((typename T, bool kReusesSource = false, bool kBasicBlock = false), DeepNorm,
                        (const LocalTensor<T>& y, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
                         const LocalTensor<T>& x, const LocalTensor<T>& sublayer, const LocalTensor<T>& beta,
                         const LocalTensor<T>& gamma),
                        (model::ScalarOf<T> alpha, model::ScalarOf<T> epsilon, const DeepNormTiling& tiling),
                        (model::NormaliseLayers("DeepNorm", {y, mean, variance}, x, {sublayer, alpha},
                                                {epsilon, gamma, beta}, scratch,
                                                model::NormRowsOf(tiling, kReusesSource))))
OPCONFORM_SCRATCH_FORMS((typename U, typename T, bool kReserved = false, const NormalizeConfig& kConfig = NLCFG_NORM),
                        Normalize,
                        (const LocalTensor<T>& y, const LocalTensor<float>& inverse_deviation,
                         const LocalTensor<float>& mean, const LocalTensor<float>& variance, const LocalTensor<T>& x,
                         const LocalTensor<U>& gamma, const LocalTensor<U>& beta),
                        (float epsilon, const NormalizePara& shape),
                        (model::NormaliseWith(y, inverse_deviation, mean, variance, x,
                                              model::WeightsIn(kConfig, epsilon, gamma, beta), scratch,
                                              {shape.aLength, shape.rLengthWithPadding, shape.rLength})))
OPCONFORM_SCRATCH_FORMS((typename T, bool kBasicBlock = false), RmsNorm,
                        (const LocalTensor<T>& y, const LocalTensor<T>& x, const LocalTensor<T>& gamma),
                        (model::ScalarOf<T> epsilon, const RmsNormTiling& tiling),
                        (model::NormaliseByRms(y, x, {epsilon, gamma}, scratch, model::NormRowsOf(tiling, false))))
OPCONFORM_SCRATCH_FORMS((typename T, bool kReserved = false, bool kBasicBlock = false), BatchNorm,
                        (const LocalTensor<T>& y, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
                         const LocalTensor<T>& x, const LocalTensor<T>& gamma, const LocalTensor<T>& beta),
                        (model::ScalarOf<T> epsilon, const BatchNormTiling& tiling),
                        (model::NormaliseBatch({y, mean, variance}, x, {epsilon, gamma, beta}, scratch,
                                               {tiling.originalBLength, tiling.meanVarSize, tiling.meanVarSize})))
OPCONFORM_SCRATCH_FORMS((typename T, bool kReusesSource = false), GroupNorm,
                        (const LocalTensor<T>& y, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
                         const LocalTensor<T>& x, const LocalTensor<T>& gamma, const LocalTensor<T>& beta),
                        (model::ScalarOf<T> epsilon, const GroupNormTiling& tiling),
                        (model::NormaliseGroups({y, mean, variance}, x, {epsilon, gamma, beta}, scratch, tiling,
                                                kReusesSource)))

OPCONFORM_SCRATCH_FORMS(
    (typename T, bool kReusesSource = false), LayerNormGrad,
    (const LocalTensor<T>& dx, const LocalTensor<T>& standardised, const LocalTensor<T>& dy, const LocalTensor<T>& x,
     const LocalTensor<T>& variance, const LocalTensor<T>& mean, const LocalTensor<T>& gamma),
    (model::ScalarOf<T> epsilon, const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& format = {}),
    (model::Require(format.dataFormat == DataFormat::ND, "LayerNormGrad", "it takes only the format ND");
     model::LayerGradient(dx, standardised, dy, x, variance, mean, {epsilon, gamma}, scratch,
                          model::NormRowsOf(tiling, kReusesSource))))
OPCONFORM_SCRATCH_FORMS((typename T, bool kReusesSource = false), LayerNormGradBeta,
                        (const LocalTensor<T>& dgamma, const LocalTensor<T>& dbeta, const LocalTensor<T>& standardised,
                         const LocalTensor<T>& dy),
                        (const LayerNormGradBetaTiling& tiling),
                        (model::WeightGradients(dgamma, dbeta, standardised, dy, scratch,
                                                model::NormRowsOf(tiling, kReusesSource))))

OPCONFORM_SCRATCH_FORMS(
    (typename T, typename U, bool kReusesSource = false, const WelfordUpdateConfig& kConfig = WFUPDATE_DEFAULT_CFG),
    WelfordUpdate,
    (const LocalTensor<U>& mean, const LocalTensor<U>& squares, const LocalTensor<U>& old_mean,
     const LocalTensor<U>& old_squares, const LocalTensor<T>& x),
    (const WelfordUpdateParam& step),
    (model::WelfordStep({mean, squares}, {old_mean, old_squares}, x, scratch, step, kConfig.isInplace, kReusesSource)))
OPCONFORM_SCRATCH_FORMS((bool kReserved = false), WelfordFinalize,
                        (const LocalTensor<float>& mean, const LocalTensor<float>& variance,
                         const LocalTensor<float>& means, const LocalTensor<float>& squares),
                        (const WelfordFinalizePara& parts),
                        (model::WelfordMerge({mean, variance}, {means, squares}, {}, scratch, parts)))
OPCONFORM_SCRATCH_FORMS((bool kReserved = false), WelfordFinalize,
                        (const LocalTensor<float>& mean, const LocalTensor<float>& variance,
                         const LocalTensor<float>& means, const LocalTensor<float>& squares,
                         const LocalTensor<int32_t>& counts),
                        (const WelfordFinalizePara& parts),
                        (model::WelfordMerge({mean, variance}, {means, squares}, counts, scratch, parts)))

}  // namespace AscendC
