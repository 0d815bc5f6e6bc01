// REG_OP, which declares an operator to the graph engine. The framework reads the OpDef instead.
#pragma once

#include "ops/npu/framework/api/host.h"

namespace opconform::ops::framework {
struct GraphPrototype {
  constexpr GraphPrototype Next() const { return {}; }
};
}  // namespace opconform::ops::framework

#define REG_OP(type) static const auto opconform_prototype_##type = ::opconform::ops::framework::GraphPrototype()
#define INPUT(...) Next()
#define OPTIONAL_INPUT(...) Next()
#define DYNAMIC_INPUT(...) Next()
#define OUTPUT(...) Next()
#define DYNAMIC_OUTPUT(...) Next()
#define ATTR(...) Next()
#define REQUIRED_ATTR(...) Next()
#define DATATYPE(...) Next()
#define GRAPH(...) Next()
#define DYNAMIC_GRAPH(...) Next()
#define OP_END_FACTORY_REG(...) Next();
