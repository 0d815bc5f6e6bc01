#include "ops/npu/framework/api/build_settings.h"

#include "ops/api/tensor.h"
#include "ops/npu/framework/diagnostics.h"
#include "ops/npu/model/violation.h"

namespace opconform::ops::framework {
namespace {

constinit BuildSettings build_settings;

}  // namespace

bool SetBuildSettings(const BuildSettings& settings) {
  build_settings = settings;
  return true;
}

const BuildSettings& TheBuildSettings() { return build_settings; }

void Unsupported(const char* what) {
  const std::string message = fmt::format("the host code calls {}, which the model cannot run", what);
  Post({OPCONFORM_UNSUPPORTED, model::rule::kUnsupported, message});
  Refuse("{}", message);
}

}  // namespace opconform::ops::framework
