#include "ops/host/cpu_quota.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <climits>
#include <filesystem>
#include <fstream>
#include <map>

namespace opconform::ops::host {
namespace {

int CoresWith(const std::string& groups, std::map<std::string, std::string> files) {
  const std::filesystem::path root = testing::TempDir() + "cpu-quota-" + std::to_string(getpid());
  files["../../../proc/self/cgroup"] = groups;
  for (const auto& [name, text] : files) {
    const std::filesystem::path file = (root / "sys/fs/cgroup" / name).lexically_normal();
    create_directories(file.parent_path());
    std::ofstream(file) << text << '\n';
  }
  const int cores = CoresOfQuota(root);
  remove_all(root);
  return cores;
}

TEST(CpuQuota, IsTheLeastOfTheGroupAndThoseAboveRoundedUp) {
  EXPECT_EQ(CoresWith("0::/", {{"cpu.max", "max 100000"}}), INT_MAX);
  EXPECT_EQ(CoresWith("0::/", {{"cpu.max", "50000 100000"}}), 1);
  EXPECT_EQ(CoresWith("0::/a/b", {{"a/cpu.max", "250000 100000"}, {"a/b/cpu.max", "800000 100000"}}), 3);
  EXPECT_EQ(CoresWith("0::/a/b", {{"a/b/cpu.max", "200000 100000"}}), 2);
  const std::string first_version = "5:cpuset:/\n4:cpuacct,cpu:/docker/1";
  EXPECT_EQ(CoresWith(first_version, {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}), INT_MAX);
  EXPECT_EQ(CoresWith(first_version, {{"cpu/cpu.cfs_quota_us", "400000"}, {"cpu/cpu.cfs_period_us", "100000"}}), 4);
}

}  // namespace
}  // namespace opconform::ops::host
