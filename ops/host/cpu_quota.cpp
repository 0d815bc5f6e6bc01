#include "ops/host/cpu_quota.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <fstream>

namespace opconform::ops::host {
namespace {

// Version 2 of cgroups has both numbers in one file. "max" and -1 mean no quota.
double QuotaIn(const std::string& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::ceil(quota / period) : HUGE_VAL;
}

}  // namespace

int CoresOfQuota(const std::string& root) {
  double cores = INT_MAX;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string top = root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // Each group above counts too. A container sees its own at the top.
    path += '/';
    for (size_t end = 0; end != std::string::npos; end = path.find('/', end + 1))
      cores = std::min(cores, QuotaIn(top + path.substr(0, end)));
  }
  return static_cast<int>(cores);
}

}  // namespace opconform::ops::host
