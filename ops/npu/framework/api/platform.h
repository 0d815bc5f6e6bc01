// What a tiling function can ask about the chip, which is an Ascend910B1.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
namespace fe {

struct PlatFormInfos {
  uint32_t GetCoreNum() const { return vector_cores; }

  uint32_t vector_cores;
};

}  // namespace fe

enum class NpuArch : uint32_t { DAV_1001 = 1001, DAV_2002 = 2002, DAV_2201 = 2201, DAV_3002 = 3002, DAV_3510 = 3510 };

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM };
enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND910_93, ASCEND910_95, ASCEND950 };

class PlatformAscendC {
 public:
  explicit PlatformAscendC(const fe::PlatFormInfos* info) : cores_(info->vector_cores) {}

  uint32_t GetCoreNum() const { return cores_; }
  uint32_t GetCoreNumAiv() const { return cores_; }
  uint32_t GetCoreNumAic() const { return cores_ / 2; }
  SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }
  NpuArch GetCurNpuArch() const { return NpuArch::DAV_2201; }
  uint32_t GetLibApiWorkSpaceSize() const { return kSystemWorkspace; }
  void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const {
    // The vendor reports 256 bytes less of the Unified Buffer and of L1 than there are.
    constexpr uint64_t kBytes[] = {64 << 10, 64 << 10, 128 << 10, 524'032, 192 << 20, 196'352, uint64_t{64} << 30};
    bytes = kBytes[static_cast<int>(memory)];
  }

  // Not in the vendor's class.
  static constexpr uint32_t kSystemWorkspace = 16 << 20;

 private:
  uint32_t cores_;
};

struct PlatformAscendCManager {
  static PlatformAscendC* GetInstance(const char* soc = nullptr);
};

}  // namespace platform_ascendc
#pragma GCC visibility pop
