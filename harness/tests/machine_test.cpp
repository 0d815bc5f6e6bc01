#include "harness/run/machine.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>

namespace opconform::harness {
namespace {

using Texts = std::map<std::string, std::string>;
using CoresAndMib = std::pair<int, int64_t>;

std::string Mib(int64_t mib) { return std::to_string(mib << 20); }

// On a host with 64 cores and 100,000 MiB free, for a process that has 10 MiB resident and 100 MiB mapped.
CoresAndMib UsableWith(Texts files, const Texts& variables = {}) {
  files.insert({{"proc/meminfo", "MemTotal: 999999999 kB\nMemAvailable:   102400000 kB"},
                {"proc/self/status", "VmSize:\t  102400 kB\nVmRSS:\t   10240 kB\nVmData:\t   20480 kB"}});
  const std::filesystem::path root = testing::TempDir() + "machine-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  for (const char* name : {"GTIDS", "CPUS_PER_TASK", "CPUS_ON_NODE", "MEM_PER_NODE", "MEM_PER_CPU"})
    unsetenv((std::string("SLURM_") + name).c_str());
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  const Resources resources = UsableResources(64, root);
  for (const auto& [name, value] : variables) unsetenv(name.c_str());
  remove_all(root);
  return {resources.cores, resources.memory >> 20};
}

CoresAndMib InPod(const Texts& group_files) {
  Texts files = {{"proc/self/cgroup", "0::/pod/box"},
                 {"proc/self/mountinfo",
                  "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                  "30 20 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate"}};
  for (const auto& [name, text] : group_files) files["sys/fs/cgroup/" + name] = text;
  return UsableWith(files);
}

TEST(UsableResources, AreTheHostsWhereNothingLimitsThem) {
  EXPECT_EQ(UsableWith({}), CoresAndMib(64, 100000));
  EXPECT_EQ(InPod({{"pod/box/cpu.max", "max 100000"}, {"pod/box/memory.max", "max"}, {"pod/box/memory.current", "9"}}),
            CoresAndMib(64, 100000));
}

TEST(UsableResources, FollowTheLeastCpuQuotaRoundedUp) {
  EXPECT_EQ(InPod({{"pod/box/cpu.max", "150000 100000"}}).first, 2);
  EXPECT_EQ(InPod({{"pod/box/cpu.max", "1000 100000"}}).first, 1);
  EXPECT_EQ(InPod({{"pod/box/cpu.max", "800000 100000"}, {"pod/cpu.max", "150000 50000"}}).first, 3);
  EXPECT_EQ(InPod({{"pod/box/cpu.max", "12800000 100000"}, {"other/cpu.max", "100000 100000"}}).first, 64);
}

TEST(UsableResources, LeaveOutMemoryThatIsInUseAndCannotBeReclaimed) {
  Texts files = {{"pod/box/memory.max", Mib(4000)},
                 {"pod/box/memory.current", Mib(3900)},
                 {"pod/box/memory.stat", "file " + Mib(1500) + "\nshmem " + Mib(500) + "\ninactive_file " + Mib(600) +
                                             "\nactive_file " + Mib(400) + "\nslab_reclaimable " + Mib(50)}};
  EXPECT_EQ(InPod(files).second, 1150);
  files["pod/box/memory.high"] = Mib(3000);
  EXPECT_EQ(InPod(files).second, 150);
  // Its neighbours have used up what they share.
  files.insert({{"pod/memory.max", Mib(8000)}, {"pod/memory.current", Mib(8001)}});
  EXPECT_EQ(InPod(files).second, 0);
}

TEST(UsableResources, AreFoundInAContainersPartOfTheFirstVersionsHierarchies) {
  Texts files = {{"proc/self/cgroup", "5:cpuset:/\n4:cpuacct,cpu:/docker/1/job\n3:memory:/docker/1\n0::/"},
                 {"proc/self/mountinfo",
                  "31 30 0:31 / /cg/cpuset ro - cgroup cgroup rw,cpuset\n"
                  "32 30 0:32 /docker/1 /cg/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpuacct,cpu\n"
                  "33 30 0:33 /docker/1 /cg/memory ro - cgroup cgroup rw,memory\n"
                  "34 30 0:33 /docker/2 /cg/other ro - cgroup cgroup rw,memory"},
                 {"cg/cpu,cpuacct/cpu.cfs_quota_us", "-1"},
                 {"cg/cpu,cpuacct/cpu.cfs_period_us", "100000"},
                 {"cg/cpu,cpuacct/job/cpu.cfs_quota_us", "400000"},
                 {"cg/cpu,cpuacct/job/cpu.cfs_period_us", "100000"},
                 {"cg/other/memory.limit_in_bytes", Mib(1)},
                 {"cg/memory/memory.limit_in_bytes", Mib(2000)},
                 {"cg/memory/memory.usage_in_bytes", Mib(1500)},
                 {"cg/memory/memory.stat", "inactive_file 1\ntotal_inactive_file " + Mib(300)}};
  EXPECT_EQ(UsableWith(files), CoresAndMib(4, 800));
  files["cg/memory/memory.limit_in_bytes"] = "9223372036854771712";
  EXPECT_EQ(UsableWith(files).second, 100000);
  files["cg/memory/memory.stat"] += "\nhierarchical_memory_limit " + Mib(1600);
  EXPECT_EQ(UsableWith(files).second, 400);
}

TEST(UsableResources, AreATasksShareOfWhatSlurmGrants) {
  EXPECT_EQ(UsableWith({}, {{"SLURM_CPUS_PER_TASK", "4"}, {"SLURM_CPUS_ON_NODE", "16"}, {"SLURM_MEM_PER_CPU", "500"}}),
            CoresAndMib(4, 1990));
  EXPECT_EQ(UsableWith({}, {{"SLURM_GTIDS", "4,5,6,7"}, {"SLURM_CPUS_ON_NODE", "8"}, {"SLURM_MEM_PER_NODE", "4000"}}),
            CoresAndMib(2, 990));
  EXPECT_EQ(
      UsableWith({}, {{"SLURM_CPUS_PER_TASK", "many"}, {"SLURM_CPUS_ON_NODE", "-1"}, {"SLURM_MEM_PER_NODE", "0"}}),
      CoresAndMib(64, 100000));
}

TEST(UsableResources, FollowTheSoftLimitsOfTheProcess) {
  const auto with = [](const std::string& data, const std::string& space) {
    return UsableWith({{"proc/self/limits", "Max data size    " + data + "  unlimited  bytes\nMax address space  " +
                                                space + "  unlimited  bytes"}});
  };
  EXPECT_EQ(with("unlimited", "unlimited").second, 100000);
  EXPECT_EQ(with("unlimited", Mib(1000)).second, 900);
  EXPECT_EQ(with(Mib(500), Mib(1000)).second, 480);
}

TEST(UsableResources, GiveAsManyJobsAsFitAndAtLeastOne) {
  EXPECT_EQ((Resources{8, 1000}.Jobs(300)), 3);
  EXPECT_EQ((Resources{2, 1000}.Jobs(300)), 2);
  EXPECT_EQ((Resources{8, 0}.Jobs(300)), 1);
}

}  // namespace
}  // namespace opconform::harness
