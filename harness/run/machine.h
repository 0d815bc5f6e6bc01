// The machine that opconform runs on, and how much of it this process may use.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace opconform::harness {

// The cores that this process can be scheduled on. A quota may let it keep fewer of them busy.
int SchedulableCores();

// What a worker takes besides its case's tensors.
inline constexpr int64_t kWorkerBytes = int64_t{128} << 20;

struct Resources {
  int cores = 1;
  int64_t memory = INT64_MAX;  // in bytes, besides what is in use

  // How many processes of that size to run at once. It is at least one.
  int Jobs(int64_t bytes_each) const;
};

// What is left of the host under the limits of the process, its control groups and its Slurm task. `root` holds proc
// and sys.
Resources UsableResources(int schedulable_cores = SchedulableCores(), const std::filesystem::path& root = "/");

// "AMD EPYC 9654, 2 cores"
std::string DescribeMachine();

}  // namespace opconform::harness
