#pragma once

#include "harness/formats/field.h"
#include "harness/model/catalogue.h"
#include "harness/operators/tensor/tensor.h"

namespace opconform::harness {

// Sets the code that gives the description's values. All else in it has been read.
void ReadReference(const Field& field, Origin origin, TensorDescription& description);

}  // namespace opconform::harness
