#include "harness/run/machine.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>
#include <vector>

#include "reports/text.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

// From the first line that starts with the label. Absent for "max", "unlimited" and -1, which stand for no limit.
std::optional<int64_t> NumberAfter(const fs::path& file, const std::string& label = "") {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(label)) continue;
    if (int64_t number = 0; std::istringstream(line.substr(label.size())) >> number && number >= 0) return number;
    break;
  }
  return std::nullopt;
}

bool ListHolds(const std::string& list, const std::string& item) {
  return ("," + list + ",").find("," + item + ",") != std::string::npos;
}

// The folders of this process's group and of those above it, as far as they are mounted. Version 1 of cgroups has a
// hierarchy for each controller. Version 2 has one for all, which an empty name stands for.
std::vector<fs::path> GroupFolders(const fs::path& root, const std::string& controller) {
  fs::path group;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (ListHolds(controllers, controller)) group = path;
  }
  std::vector<fs::path> folders;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const bool fits = controller.empty() ? line.find(" - cgroup2 ") != std::string::npos
                                         : line.find(" - cgroup ") != std::string::npos &&
                                               ListHolds(line.substr(line.rfind(' ') + 1), controller);
    if (!fits) continue;
    std::string ignored, top, mount_point;
    std::istringstream(line) >> ignored >> ignored >> ignored >> top >> mount_point;
    // A container may mount only its own part of the hierarchy.
    const fs::path below = group.lexically_relative(top);
    if (below.empty() || *below.begin() == "..") continue;
    folders.push_back(root / fs::path(mount_point).relative_path());
    for (const fs::path& name : below) folders.push_back(folders.back() / name);
  }
  return folders;
}

void LimitCores(Resources& resources, int64_t cores) {
  if (cores > 0) resources.cores = static_cast<int>(std::min<int64_t>(resources.cores, cores));
}

void LimitMemory(Resources& resources, std::optional<int64_t> limit, int64_t used) {
  if (limit) resources.memory = std::min(resources.memory, *limit - std::clamp<int64_t>(used, 0, *limit));
}

// A quota of 1.5 cores takes two processes to use up. Cached files count as used, but give way when memory is needed.
void ApplyGroupLimits(const fs::path& root, Resources& resources) {
  const auto limit_time = [&](int64_t quota, int64_t period) {
    if (quota > 0 && period > 0) LimitCores(resources, (quota - 1) / period + 1);
  };
  const auto in_use = [](const fs::path& file, const std::string& prefix) {
    const fs::path stat = file.parent_path() / "memory.stat";
    return NumberAfter(file).value_or(0) - NumberAfter(stat, prefix + "inactive_file ").value_or(0) -
           NumberAfter(stat, prefix + "active_file ").value_or(0) - NumberAfter(stat, "slab_reclaimable ").value_or(0);
  };
  for (const fs::path& folder : GroupFolders(root, "")) {
    if (int64_t quota = 0, period = 0; std::ifstream(folder / "cpu.max") >> quota >> period) limit_time(quota, period);
    for (const char* limit : {"memory.max", "memory.high"})
      LimitMemory(resources, NumberAfter(folder / limit), in_use(folder / "memory.current", ""));
  }
  for (const fs::path& folder : GroupFolders(root, "cpu")) {
    limit_time(NumberAfter(folder / "cpu.cfs_quota_us").value_or(0),
               NumberAfter(folder / "cpu.cfs_period_us").value_or(0));
  }
  for (const fs::path& folder : GroupFolders(root, "memory")) {
    const int64_t used = in_use(folder / "memory.usage_in_bytes", "total_");
    LimitMemory(resources, NumberAfter(folder / "memory.limit_in_bytes"), used);
    // This one also covers the groups above that are not mounted.
    LimitMemory(resources, NumberAfter(folder / "memory.stat", "hierarchical_memory_limit "), used);
  }
}

// A cluster need not enforce its grants with control groups. The tasks on a node share what the job has there.
void ApplySlurmGrant(int64_t resident_bytes, Resources& resources) {
  const auto variable = [](const char* name) { return std::string(std::getenv(name) ? std::getenv(name) : ""); };
  const auto number = [&](const char* name) -> int64_t {
    int value = 0;
    return std::istringstream(variable(name)) >> value ? std::max(value, 0) : 0;
  };
  const int64_t tasks = 1 + std::ranges::count(variable("SLURM_GTIDS"), ',');
  int64_t cores = number("SLURM_CPUS_PER_TASK");
  if (cores == 0) cores = (number("SLURM_CPUS_ON_NODE") + tasks - 1) / tasks;
  LimitCores(resources, cores);
  // In MiB. Zero asks for all of the node's memory.
  for (const int64_t mib : {number("SLURM_MEM_PER_NODE") / tasks, number("SLURM_MEM_PER_CPU") * cores}) {
    if (mib > 0 && mib <= INT32_MAX) LimitMemory(resources, mib << 20, resident_bytes);
  }
}

}  // namespace

int SchedulableCores() {
  cpu_set_t cores[8];  // one holds only 1,024
  return sched_getaffinity(0, sizeof cores, cores) == 0 ? CPU_COUNT_S(sizeof cores, cores) : 1;
}

int Resources::Jobs(int64_t bytes_each) const {
  return static_cast<int>(std::clamp<int64_t>(memory / bytes_each, 1, cores));
}

Resources UsableResources(int schedulable_cores, const fs::path& root) {
  Resources resources{schedulable_cores};
  if (const auto kib = NumberAfter(root / "proc/meminfo", "MemAvailable:")) resources.memory = *kib << 10;
  ApplyGroupLimits(root, resources);
  const auto own = [&](const char* label) { return NumberAfter(root / "proc/self/status", label).value_or(0) << 10; };
  ApplySlurmGrant(own("VmRSS:"), resources);
  // These hold for each process by itself. Taking them for all together errs on the safe side.
  LimitMemory(resources, NumberAfter(root / "proc/self/limits", "Max address space"), own("VmSize:"));
  LimitMemory(resources, NumberAfter(root / "proc/self/limits", "Max data size"), own("VmData:"));
  return resources;
}

// An Arm processor has a part number in place of a name.
std::string DescribeMachine() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  std::string processor = "an unknown processor";
  for (std::string key, value; std::getline(cpuinfo >> std::ws, key, ':') && std::getline(cpuinfo, value);) {
    if (!key.starts_with("model name") && !key.starts_with("CPU part")) continue;
    processor = value.substr(std::min<size_t>(value.size(), 1));
    break;
  }
  return fmt::format("{}, {}", processor, reports::Counted(UsableResources().cores, "core"));
}

}  // namespace opconform::harness
