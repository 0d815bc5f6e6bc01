// rstd = 1 / sqrt(mean(x^2) + epsilon) and y = x * rstd * gamma. A row is the last axes of x, as many as gamma has.
#include "register/op_def_registry.h"
#include "rms_norm_custom_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const int64_t width = context->GetInputShape(1)->GetStorageShape().GetShapeSize();
  if (width == 0) return ge::GRAPH_FAILED;
  const int64_t rows = context->GetInputShape(0)->GetStorageShape().GetShapeSize() / width;
  RmsNormCustomTiling tiling;
  tiling.set_rows(rows);
  tiling.set_width(width);
  tiling.set_epsilon(*context->GetAttrs()->GetAttrPointer<float>(0));
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  context->SetBlockDim(std::min<int64_t>(rows, platform.GetCoreNumAiv()));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ge {

static graphStatus InferShape(gert::InferShapeContext* context) {
  const gert::Shape& x = *context->GetInputShape(0);
  const gert::Shape& gamma = *context->GetInputShape(1);
  if (gamma.GetDimNum() > x.GetDimNum()) return GRAPH_FAILED;
  gert::Shape& rstd = *context->GetOutputShape(1);
  *context->GetOutputShape(0) = rstd = x;
  for (size_t i = 0, axis = x.GetDimNum() - gamma.GetDimNum(); axis < x.GetDimNum(); ++i, ++axis) {
    if (gamma.GetDim(i) != x.GetDim(axis)) return GRAPH_FAILED;
    rstd.SetDim(axis, 1);
  }
  return GRAPH_SUCCESS;
}

}  // namespace ge

namespace ops {

class RmsNormCustom : public OpDef {
 public:
  explicit RmsNormCustom(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16};
    const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
    this->Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats);
    this->Input("gamma").ParamType(REQUIRED).DataType(dtypes).Format(formats);
    this->Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats);
    this->Output("rstd").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT}).Format(formats);
    this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-6);
    this->SetInferShape(ge::InferShape);
    this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
  }
};

OP_ADD(RmsNormCustom);

}  // namespace ops
