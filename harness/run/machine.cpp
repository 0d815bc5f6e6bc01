#include "harness/run/machine.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "reports/text.h"

namespace opconform::harness {

namespace {

// The least memory limit of this process's control groups and those above them, in either version of cgroups.
int64_t MemoryLimit() {
  int64_t least = INT64_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string id, controller, path;
       std::getline(groups, id, ':') && std::getline(groups, controller, ':') && std::getline(groups, path);) {
    if (!controller.empty() && controller != "memory") continue;
    std::filesystem::path folder = "/sys/fs/cgroup/" + controller;
    for (const std::filesystem::path& part : std::filesystem::path("." + path)) {
      std::ifstream file((folder /= part) / (controller.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (int64_t limit = 0; file >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

}  // namespace

int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int64_t AvailableMemory() {
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (int64_t kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes)
      return std::min(kibibytes << 10, MemoryLimit());
  }
  return 0;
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
  return fmt::format("{}, {}", processor, reports::Counted(UsableCores(), "core"));
}

}  // namespace opconform::harness
