// What an operator's definition does not say, found by trying its host code on a few shapes.
#pragma once

#include "ops/npu/framework/definition.h"

namespace opconform::ops::framework {

// Whether its shape inference gives the shape to which two inputs broadcast.
bool Broadcasts(const Definition& definition);

// Whether its tiling depends on more than the number of elements. If so, it may not be element-wise.
bool ReadsShape(const Definition& definition);

// Whether it has a shape inference that gives known shapes.
bool InfersShapes(const Definition& definition);

}  // namespace opconform::ops::framework
