#include "ops/npu/model_platform.h"

#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "acl/acl.h"
#include "opconform/model.h"
#include "ops/api/error.h"
#include "ops/runtime/device.h"

namespace opconform::ops {
namespace {

std::mutex counts_mutex;
opconformCounts counts_so_far{};

}  // namespace

void AddCounts(const std::vector<model::Counts>& cores) {
  const std::scoped_lock lock(counts_mutex);
  for (const model::Counts& core : cores) {
    counts_so_far.vector_instructions += core.vector_instructions;
    counts_so_far.vector_repeats += core.vector_repeats;
    counts_so_far.copy_instructions += core.copy_instructions;
    counts_so_far.copy_bursts += core.copy_bursts;
  }
}

model::Options ModelOptions(bool strict_by_default, bool auto_sync_by_default) {
  constexpr const char* kVariable = "OPCONFORM_NPU_MODEL";
  const char* text = std::getenv(kVariable);
  try {
    const std::string defaults = auto_sync_by_default ? "" : "no-auto-sync,";
    return model::Options::Parse(defaults + (text != nullptr ? text : ""), strict_by_default);
  } catch (const std::invalid_argument& error) {
    throw Error(ACL_ERROR_INVALID_PARAM, "{}: {}", kVariable, error.what());
  }
}

std::string Describe(const model::Diagnostic& diagnostic) {
  const model::Site& site = diagnostic.site;
  return fmt::format("{}{} on core {}: {}", site.file == nullptr ? "" : fmt::format("{}:{}: ", site.file, site.line),
                     site.call, diagnostic.core, diagnostic.detail);
}

const char* device::SocName() { return "Ascend910B1"; }

}  // namespace opconform::ops

void opconformTakeCounts(opconformCounts* counts) {
  const std::scoped_lock lock(opconform::ops::counts_mutex);
  *counts = std::exchange(opconform::ops::counts_so_far, {});
}
