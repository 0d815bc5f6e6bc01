#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "harness/run/request.h"
#include "reports/results.h"

namespace opconform::harness {

struct Progress {
  std::string_view activity;
  uint64_t cases_done;
  uint64_t cases;
  double share_done;  // of the work, which depends on the cases' sizes
  uint64_t cases_failed;
};

// Judges the library. `on_progress` is called often, and by one thread at a time. Throws InputError.
reports::Results RunRequest(const Request& request, const std::function<void(const Progress&)>& on_progress);

}  // namespace opconform::harness
