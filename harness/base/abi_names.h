// The numbers of the ABI with their names, for messages.
#pragma once

#include <cstdint>
#include <string>

namespace opconform::harness {

// "161002 (ACLNN_ERR_PARAM_INVALID)", or the bare number if it has no known name.
std::string StatusText(int32_t status);
// "0 (ACL_FORMAT_NCHW)"
std::string FormatText(int32_t format);

}  // namespace opconform::harness
