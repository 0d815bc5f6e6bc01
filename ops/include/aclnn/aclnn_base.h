// What every operator's header needs.
#pragma once

#include "acl_meta.h"

#ifdef __cplusplus
extern "C" {
#endif

// A lighter alternative to aclInit and aclFinalize. configPath may be null.
ACL_FUNC_VISIBILITY aclnnStatus aclnnInit(const char* configPath);
ACL_FUNC_VISIBILITY aclnnStatus aclnnFinalize(void);

#ifdef __cplusplus
}
#endif
