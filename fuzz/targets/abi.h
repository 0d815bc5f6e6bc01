// Direct calls into one of opconform's own libraries.
#pragma once

#include <dlfcn.h>

#include "acl/acl.h"
#include "aclnn/aclnn_base.h"
#include "aclnnop/aclnn_celu.h"
#include "aclnnop/aclnn_erfc.h"
#include "fuzz/targets/targets.h"

namespace opconform::fuzz {

// OPCONFORM_ABI(aclInit)(nullptr), with the prototype that the header declares.
#define OPCONFORM_ABI(function) reinterpret_cast<decltype(&::function)>(dlsym(RTLD_DEFAULT, #function))

inline void Load(const harness::Target& target) {
  for (const std::string& path : target.library.paths) {
    if (dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr) throw harness::InputError(dlerror());
  }
}

// A call succeeds just when it is valid, and says why if it does not. Returns `valid`.
inline bool Expect(bool valid, int status, std::source_location where = std::source_location::current()) {
  const char* message = OPCONFORM_ABI(aclGetRecentErrMsg)();
  Require((status == 0) == valid,
          valid ? fmt::format("success, not: {}", message != nullptr ? message : "") : "a refusal", where);
  Require((message == nullptr) == valid, "a message with each refusal, and no other", where);
  return valid;
}

}  // namespace opconform::fuzz
