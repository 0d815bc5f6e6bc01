// What the host's tiling functions hand to the high-level API, with the vendor's fields. The model splits no work, so
// it sets and reads only the extents. The other fields stay zero.
#pragma once

#include <cstdint>

namespace AscendC {

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class ReducePattern : uint32_t { AR, RA, R, ARA };

namespace tiling {

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define OPCONFORM_EXTENT(name)                                \
  constexpr uint32_t get_##name() const { return name; }      \
  constexpr void set_##name(uint32_t value) { name = value; } \
  uint32_t name = 0;
// NOLINTEND(bugprone-macro-parentheses)
#define OPCONFORM_BSH \
  OPCONFORM_EXTENT(bLength) OPCONFORM_EXTENT(sLength) OPCONFORM_EXTENT(hLength) OPCONFORM_EXTENT(originalHLength)

struct SoftMaxTiling {
  OPCONFORM_EXTENT(srcM) OPCONFORM_EXTENT(srcK) OPCONFORM_EXTENT(srcSize) OPCONFORM_EXTENT(outMaxM)
  OPCONFORM_EXTENT(outMaxK) OPCONFORM_EXTENT(outMaxSize) OPCONFORM_EXTENT(splitM) OPCONFORM_EXTENT(splitK)
  OPCONFORM_EXTENT(splitSize) OPCONFORM_EXTENT(reduceM) OPCONFORM_EXTENT(reduceK) OPCONFORM_EXTENT(reduceSize)
  OPCONFORM_EXTENT(rangeM) OPCONFORM_EXTENT(tailM) OPCONFORM_EXTENT(tailSplitSize) OPCONFORM_EXTENT(tailReduceSize)
};
using LogSoftMaxTiling = SoftMaxTiling;

struct LayerNormTiling {
  OPCONFORM_BSH
  uint32_t inputXSize, meanVarSize, numberOfTmpBuf, meanTmpTensorPos, meanTmpTensorSize, varianceTmpTensorPos,
      varianceTmpTensorSize, tmpBufSize, oneTmpSize, firstTmpStartPos, secondTmpStartPos, thirdTmpStartPos, loopRound,
      inputRoundSize, inputTailSize, inputTailPos, meanVarRoundSize, meanVarTailSize, meanVarTailPos, bshCurLength,
      bsCurLength;
  float lastDimValueBack;
};

struct LayerNormSeparateTiling {
  OPCONFORM_EXTENT(aLength) OPCONFORM_EXTENT(rLength)
  uint32_t halfAddRepeatTimes, rHeadLength;
  float k2Rec, k2RRec;
  uint32_t inputXSize, meanVarSize, numberOfTmpBuf, varianceTmpTensorPos, varianceTmpTensorSize, tmpBufSize, oneTmpSize,
      firstTmpStartPos, secondTmpStartPos, thirdTmpStartPos, loopRound, inputRoundSize, inputTailSize, inputTailPos,
      meanVarRoundSize, meanVarTailSize, meanVarTailPos, arCurLength, aCurLength;
  float rValueBack;
};

using DeepNormTiling = LayerNormTiling;

struct RmsNormTiling {
  OPCONFORM_BSH
  float reciprocalOfHLength;
  uint32_t mainBshLength, mainBsLength, mainBsLengthAlign, loopRound, inputTailPos, tailBshLength, tailBsLength;
};

struct LayerNormGradTiling {
  uint32_t stackBufferSize;
  OPCONFORM_BSH
  uint32_t oneCalSize, nohCalSize, loopNum, tailSize, nohTailSize, tmpTensorBSHPos, tmpTensorBSHSize, pdVarTensorPos,
      pdVarTensorSize, pdMeanTensorPos, pdMeanTensorSize, x1TensorPos, x1TensorSize, x2TensorPos, x2TensorSize,
      x3TensorPos, x3TensorSize, tmpTensorPos, tmpTensorSize, tmpTensor1Pos, tmpTensor1Size, tmpTensor2Pos,
      tmpTensor2Size, lastDimValueBack, lastDimValueBackMulTwo;
};

struct LayerNormGradBetaTiling {
  uint32_t stackBufferSize;
  OPCONFORM_BSH
  uint32_t bshLength, bsLength, oneCalSize, numberOfTmpBuf, loopRound, inputTailSize, inputTailPos, bsTailSize,
      bshCurLength, bsCurLength, gammaTempTensorPos, betaTempTensorPos, inputDyTmpTensorPos, resForGammaTmpTensorPos,
      reserved;
};

struct BatchNormTiling {
  OPCONFORM_EXTENT(originalBLength) OPCONFORM_EXTENT(meanVarSize)
  uint32_t meanTmpTensorPos, varianceTmpTensorPos, tmpBufSize, oneTmpSize, firstTmpStartPos, secondTmpStartPos,
      thirdTmpStartPos, loopRound, inputTailSize, inputTailPos, meanVarTailSize, meanVarTailPos, bshCurLength,
      shCurLength;
  float firstDimValueBack;
  uint32_t castHalfRepStride, shCurLengthBlockNum, castHalfOutRepStride;
};

struct GroupNormTiling {
  OPCONFORM_EXTENT(n) OPCONFORM_EXTENT(c) OPCONFORM_EXTENT(hw) OPCONFORM_EXTENT(g) OPCONFORM_EXTENT(d)
  uint32_t hwAlignSize, dhwAlignSize, inputXSize, meanVarSize, numberOfTmpBuf, meanTmpTensorPos, meanTmpTensorSize,
      varianceTmpTensorPos, varianceTmpTensorSize, tmpBufSize, oneTmpSize, firstTmpStartPos, secondTmpStartPos,
      thirdTmpStartPos, loopRound, inputRoundSize, inputTailSize, inputTailPos, meanVarRoundSize, meanVarTailSize,
      meanVarTailPos, bshCurLength, bsCurLength;
  float factor;
  bool smallShape;
};

struct PadTiling {
  OPCONFORM_EXTENT(srcHeight) OPCONFORM_EXTENT(srcWidth) OPCONFORM_EXTENT(srcOriWidth)
  uint32_t widthWithoutLastBlock, blocksPerRow, heightTiling, heightFractal, heightFractalTail, mainLoopOffset,
      tailBlockOffset, tmpBuffer1BlockNum, tmpBuffer1RowNum, tmpBuffer2Offset, widthTiling, widthFractal,
      widthFractalTail, widthFractalTailAlingned, brcbTiling, brcbFractal, brcbFractalTail, maxRepeatTimes,
      brcbTilingRepeatTimes, brcbTilingRepeatTimesTail, brcbFractalTailRepeatTimes, brcbFractalTailRepeatTimesTail,
      reserved;
};

struct UnPadTiling {
  OPCONFORM_EXTENT(srcHeight) OPCONFORM_EXTENT(srcWidth)
  uint32_t tmpBuffer1BlockNum, tmpBuffer1RowNum, tmpBuffer2Offset, widthTiling, widthFractal, widthFractalTail;
};

struct TopkTiling {
  int32_t tmpLocalSize, allDataSize, innerDataSize;
  uint32_t sortRepeat;
  int32_t mrgSortRepeat, kAlignFourBytes, kAlignTwoBytes, maskOffset, maskVreducev2FourBytes, maskVreducev2TwoBytes,
      mrgSortSrc1offset, mrgSortSrc2offset, mrgSortSrc3offset, mrgSortTwoQueueSrc1Offset, mrgFourQueueTailPara1,
      mrgFourQueueTailPara2, srcIndexOffset;
  uint32_t copyUbToUbBlockCount;
  int32_t topkMrgSrc1MaskSizeOffset, topkNSmallSrcIndexOffset;
  uint32_t vreduceValMask0, vreduceValMask1, vreduceIdxMask0, vreduceIdxMask1;
  uint16_t vreducehalfValMask0, vreducehalfValMask1, vreducehalfValMask2, vreducehalfValMask3, vreducehalfValMask4,
      vreducehalfValMask5, vreducehalfValMask6, vreducehalfValMask7;
};

struct ConfusionTransposeTiling {
  OPCONFORM_EXTENT(param0) OPCONFORM_EXTENT(param1) OPCONFORM_EXTENT(param2) OPCONFORM_EXTENT(param3)
  uint32_t param4, param5, param6, param7, param8, param9, param10, param11, param12, param13, param14, param15,
      param16, param17;
};

#undef OPCONFORM_EXTENT
#undef OPCONFORM_BSH
// clang-format on

}  // namespace tiling
}  // namespace AscendC

// Kernels name them bare, and host code in optiling. Directives let an operator's own type of the same name win there.
using namespace AscendC::tiling;
namespace optiling {
using namespace AscendC::tiling;
}

namespace opconform::ops::model {

// All the rows in one round.
constexpr SoftMaxTiling SoftmaxTilingFor(uint32_t rows, uint32_t columns, uint32_t statistic_size) {
  const uint32_t width = statistic_size == 2 ? 16 : 8;
  const uint32_t size = rows * columns;
  return {rows, columns, size, rows, width, rows * width, rows, columns, size, rows, width, rows * width, 1, 0, 0, 0};
}

}  // namespace opconform::ops::model
