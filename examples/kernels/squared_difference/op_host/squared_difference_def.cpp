// z = (x - y)^2, laid out as in the vendor's operator repositories. Each column of dtypes is one build of the kernel.
#include "register/op_def_registry.h"

namespace ops {

class SquaredDifference : public OpDef {
 public:
  explicit SquaredDifference(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Input("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Output("z").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    AICore().AddConfig("ascend910b");
  }
};

OP_ADD(SquaredDifference);

}  // namespace ops
