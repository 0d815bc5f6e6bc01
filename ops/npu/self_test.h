// The toolkit's launchers return 0 even if the kernels' binary failed to register, so only a result proves that one
// ran.
#pragma once

#include "ops/npu/platform.h"

namespace opconform::ops::npu {

// Copies one element with the padding kernel, on a stream of its own. Throws Error if it does not arrive.
void TestLauncher(decltype(aclrtlaunch_opconform_reflection_pad1d)* launcher);

}  // namespace opconform::ops::npu
