#include "../op_kernel/squared_difference_tiling_data.h"
#include "../op_kernel/squared_difference_tiling_key.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {

static ge::graphStatus Tile(gert::TilingContext* context) {
  constexpr int64_t kBuffers = 6;  // three queues of two
  constexpr int64_t kBlockBytes = 32;
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ub_bytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub_bytes);
  const ge::DataType dtype = context->GetInputDesc(0)->GetDataType();

  auto* tiling = context->GetTilingData<SquaredDifferenceTiling>();
  tiling->count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  tiling->tile = Ops::Base::FloorAlign<int64_t>(ub_bytes / kBuffers, kBlockBytes) / ge::GetSizeByDataType(dtype);
  context->SetBlockDim(std::min<int64_t>(Ops::Base::CeilDiv(tiling->count, tiling->tile), platform.GetCoreNumAiv()));
  context->SetTilingKey(GET_TPL_TILING_KEY(dtype == ge::DT_FLOAT16));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(SquaredDifference).Tiling(Tile);

}  // namespace optiling
