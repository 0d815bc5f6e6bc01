// Sets our declarations of the launchers beside the generated ones, so that any difference fails the build.
#include "ops/npu/platform.h"

#include "aclrtlaunch_opconform_celu.h"
#include "aclrtlaunch_opconform_erfc.h"
#include "aclrtlaunch_opconform_log2.h"
#include "aclrtlaunch_opconform_normal.h"
#include "aclrtlaunch_opconform_reflection_pad1d.h"
