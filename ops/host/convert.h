#pragma once

#include <cstddef>

#include "acl/acl_base.h"

namespace opconform::ops::host {

// Converts at most kBlock contiguous elements to another floating or complex dtype, in a separate buffer. DOUBLE
// reaches the 16-bit types through FLOAT, which adds at most 2^-14 ULP to the rounding error.
void Convert(const void* from, aclDataType from_dtype, void* to, aclDataType to_dtype, size_t count);

}  // namespace opconform::ops::host
