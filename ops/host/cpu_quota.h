// oneTBB sizes its pool by the cores that the process may run on, which in a container are often all the host's.
#pragma once

#include <string>

namespace opconform::ops::host {

// How many cores the CPU quotas of this process's control groups can keep busy; INT_MAX if there is no quota. `root`
// goes before /proc and /sys.
int CoresOfQuota(const std::string& root = "");

}  // namespace opconform::ops::host
