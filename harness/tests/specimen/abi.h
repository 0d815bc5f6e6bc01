#pragma once

#include "acl/acl.h"
#include "aclnn/acl_meta.h"
#include "aclnn/opdev/op_errno.h"
#include "aclnnop/aclnn_celu.h"
#include "aclnnop/aclnn_erfc.h"
#include "aclnnop/aclnn_log2.h"
#include "aclnnop/aclnn_normal_out.h"
#include "aclnnop/aclnn_reflection_pad1d.h"
