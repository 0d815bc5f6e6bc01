#include "harness/formats/reference_reader.h"

namespace opconform::harness {

void ReadReference(const Field& field, Origin /*origin*/, TensorDescription& /*description*/) {
  field.Fail("is not supported");
}

}  // namespace opconform::harness
