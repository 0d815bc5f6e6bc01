#include "reports/kernel_coverage.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/text.h"

namespace opconform::reports {

std::vector<uint64_t> UnreachedKeys(const Measurements& measurements) {
  std::vector<uint64_t> keys;
  for (const auto& [key, launches] : measurements.tiling_keys) {
    if (launches.empty()) keys.push_back(key);
  }
  return keys;
}

std::string CoresText(const std::map<uint64_t, uint64_t>& launches) {
  const std::string most = Counted(launches.rbegin()->first, "core");
  return launches.size() == 1 ? most : fmt::format("{} to {}", launches.begin()->first, most);
}

Tally LinesRun(const SourceFile& file) {
  const auto ran = std::ranges::count_if(file.lines, [](const auto& line) { return line.second; });
  return {static_cast<uint64_t>(ran), file.lines.size()};
}

std::string KernelCoverageText(const Measurements& measurements) {
  std::map<uint64_t, uint64_t> by_cores;
  for (const auto& [key, launches] : measurements.tiling_keys) by_cores.insert(launches.begin(), launches.end());
  if (by_cores.empty()) return "";
  Tally lines;
  for (const auto& [name, file] : measurements.sources) {
    lines.hits += LinesRun(file).hits;
    lines.total += file.lines.size();
  }
  const size_t keys = measurements.tiling_keys.size();
  return fmt::format(
      "Reached {} of {}{}, on {}.", keys - UnreachedKeys(measurements).size(), Counted(keys, "tiling key"),
      lines.total == 0 ? "" : fmt::format(" and {} of {}", Grouped(lines.hits), Counted(lines.total, "kernel line")),
      CoresText(by_cores));
}

}  // namespace opconform::reports
