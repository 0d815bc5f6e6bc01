// What host code can ask about the chip, which is an Ascend910B1.
#pragma once

#include <cstdint>
#include <string>

#pragma GCC visibility push(default)
namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

struct PlatFormInfos {
  uint32_t GetCoreNum() const { return vector_cores; }
  uint32_t GetCoreNumByType(const std::string& type) const {
    return type == "AiCore" ? vector_cores / 2 : vector_cores;
  }
  void GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const;
  // An entry of the chip's configuration file. False if there is no such entry here.
  bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
  bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const {
    return GetPlatformRes(section, key, value);
  }

  uint32_t vector_cores;
};

struct PlatformInfo {
  struct {
    std::string short_soc_version = "Ascend910B";
  } str_info;
  struct {
    uint32_t ai_core_cnt, vector_core_cnt;
  } soc_info{};
  struct {
    uint64_t ub_size;
  } ai_core_spec{};
};

struct OptionalInfo {
  std::string soc_version = "Ascend910B1";
};

struct PlatformInfoManager {
  static PlatformInfoManager& Instance();
  uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional);
};

}  // namespace fe

// clang-format off
enum class NpuArch : uint32_t {
  DAV_1001 = 1001, DAV_1002, DAV_1003, DAV_1004, DAV_1999 = 1999, DAV_2002 = 2002, DAV_2102 = 2102, DAV_2103, DAV_2104,
  DAV_2201 = 2201, DAV_3002 = 3002, DAV_3003, DAV_3004, DAV_3102 = 3102, DAV_3103, DAV_3113 = 3113, DAV_3505 = 3505,
  DAV_3510 = 3510, DAV_3801 = 3801, DAV_5102 = 5102, DAV_RESV = 0xffff
};

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class SocVersion {
  ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_55, ASCEND910_95 = ASCEND950,
  AS31XM1 = ASCEND910_55 + 1, ASCEND031, ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, BS9SX1A, BS9SX2A,
  HI3796CV300CS, HI3796CV300ES, MC61AM21A, MC62, MC62CM12A, SD3403, KIRINX90, KIRIN9030, MC32DM11A, ASCEND350,
  RESERVED_VERSION = 99999
};
// clang-format on

class PlatformAscendC {
 public:
  explicit PlatformAscendC(const fe::PlatFormInfos* info) : info_(*info) {}

  uint32_t GetCoreNum() const { return info_.vector_cores; }
  uint32_t GetCoreNumAiv() const { return info_.vector_cores; }
  uint32_t GetCoreNumAic() const { return info_.vector_cores / 2; }
  // Those that Atlas 300I has beside its AI cores.
  uint32_t GetCoreNumVector() const { return 0; }
  uint32_t GetVecRegLen() const { return 256; }
  SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }
  NpuArch GetCurNpuArch() const { return NpuArch::DAV_2201; }
  uint32_t GetLibApiWorkSpaceSize() const { return kSystemWorkspace; }
  // The vendor reports 256 bytes less of the Unified Buffer and of L1 than there are.
  void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const {
    info_.GetLocalMemSize(static_cast<fe::LocalMemType>(memory), bytes);
    if (memory == CoreMemType::UB || memory == CoreMemType::L1) bytes -= 256;
  }
  // The block dim of a kernel that uses both kinds of core counts cube cores.
  static uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) {
    const uint32_t ratio = cube_cores == 0 || vector_cores < cube_cores ? 1 : vector_cores / cube_cores;
    return (slices + ratio - 1) / ratio;
  }
  static constexpr auto CalcTschNumBlocks = CalcTschBlockDim;

  // Not in the vendor's class.
  static constexpr uint32_t kSystemWorkspace = 16 << 20;

 private:
  fe::PlatFormInfos info_;
};

struct PlatformAscendCManager {
  static PlatformAscendC* GetInstance(const char* soc = nullptr);
};

}  // namespace platform_ascendc
#pragma GCC visibility pop
