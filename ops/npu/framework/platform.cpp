#include "ops/npu/framework/api/platform.h"

#include <array>
#include <map>

#include "ops/npu/model_platform.h"

namespace {

fe::PlatFormInfos TheChip() { return {static_cast<uint32_t>(opconform::ops::ModelOptions().cores)}; }

// In the order of CoreMemType.
constexpr std::array<uint64_t, 10> kMemoryBytes = {64 << 10,  64 << 10,           128 << 10, 512 << 10, 192 << 20,
                                                   192 << 10, uint64_t{64} << 30, 2 << 10,   1 << 10,   0};
constexpr uint64_t kUnifiedBufferBytes = kMemoryBytes[static_cast<size_t>(fe::LocalMemType::UB)];

}  // namespace

void fe::PlatFormInfos::GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const {
  bytes = kMemoryBytes.at(static_cast<size_t>(memory));
}

bool fe::PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const {
  const std::map<std::string, std::string> entries = {
      {"version.SoC_version", OptionalInfo().soc_version},
      {"version.Short_SoC_version", PlatformInfo().str_info.short_soc_version},
      {"version.NpuArch", "2201"},
      {"SoCInfo.ai_core_cnt", std::to_string(vector_cores / 2)},
      {"SoCInfo.cube_core_cnt", std::to_string(vector_cores / 2)},
      {"SoCInfo.vector_core_cnt", std::to_string(vector_cores)},
      {"AICoreSpec.ub_size", std::to_string(kUnifiedBufferBytes)},
      {"AICoreSpec.ubblock_size", "32"}};
  const auto found = entries.find(section + "." + key);
  if (found != entries.end()) value = found->second;
  return found != entries.end();
}

fe::PlatformInfoManager& fe::PlatformInfoManager::Instance() {
  static PlatformInfoManager manager;
  return manager;
}

uint32_t fe::PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional) {
  const uint32_t cores = TheChip().vector_cores;
  info = {.soc_info = {cores / 2, cores}, .ai_core_spec = {kUnifiedBufferBytes}};
  optional = {};
  return 0;
}

platform_ascendc::PlatformAscendC* platform_ascendc::PlatformAscendCManager::GetInstance(const char* /*soc*/) {
  static const fe::PlatFormInfos kInfo = TheChip();
  static PlatformAscendC platform(&kInfo);
  return &platform;
}
