// The structs of opbase's templates for Ascend 950. Host code for Atlas A2 often shares a header with code that uses
// them. The templates themselves are left out.
#pragma once

#include "ops/npu/framework/api/host.h"

namespace Ops::Base {

struct ElewiseCompileInfo {
  uint64_t coreNum{}, ubSize{};
};
struct BroadcastCompileInfo {
  bool isAscendC = false;
  uint64_t coreNum{}, ubSize{};
};
struct ReduceOpCompileInfo {
  uint64_t vectorCoreNum{}, ubSize{}, cacheLineSize{}, ubBlockSize{}, vRegSize{};
};

struct EleBaseTilingData {
  int64_t dim0;
  int32_t coreNum, ubFormer;
  int64_t blockFormer, blockNum, ubLoopOfFormerBlock, ubLoopOfTailBlock, ubTailOfFormerBlock, ubTailOfTailBlock,
      elemNum;
  uint64_t scheMode;
};
using EleBaseTilingDataV2 = EleBaseTilingData;
struct EleBaseTilingData16B {
  int64_t dim0;
  int32_t coreNum, ubFormer;
};

}  // namespace Ops::Base
