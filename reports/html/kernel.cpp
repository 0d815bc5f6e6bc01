// The section that shows which tiling keys and lines of a kernel were reached.
#include <sstream>

#include "reports/html/view.h"
#include "reports/kernel_coverage.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

View KeyRow(const std::pair<const uint64_t, std::map<uint64_t, uint64_t>>& entry) {
  const auto& [key, launches] = entry;
  uint64_t count = 0;
  for (const auto& [cores, times] : launches) count += times;
  return Object({{"key", std::to_string(key)},
                 {"badge", count > 0 ? Badge(Status::kPass, "reached") : Badge(Status::kPartlyRun, "never reached")},
                 {"launches", count > 0 ? Grouped(count) : ""},
                 {"cores", count > 0 ? CoresText(launches) : ""}});
}

View FileListing(const std::pair<const std::string, SourceFile>& entry) {
  const auto& [name, file] = entry;
  const Tally run = LinesRun(file);
  Views lines;
  std::istringstream text(run.hits < run.total ? file.text : "");
  for (std::string line; std::getline(text, line);) {
    const auto state = file.lines.find(static_cast<int>(lines.size()) + 1);
    lines.push_back(Object({{"code", line}, {"never_ran", state != file.lines.end() && !state->second}}));
  }
  return Object({{"file", name}, {"ran", Grouped(run.hits) + " of " + Counted(run.total, "line")}, {"lines", lines}});
}

}  // namespace

View KernelCoverageOf(const Measurements& measurements) {
  if (measurements.tiling_keys.empty()) return false;
  return Object({{"reached", KernelCoverageText(measurements)},
                 {"keys", Each(measurements.tiling_keys, KeyRow)},
                 {"files", Each(measurements.sources, FileListing)}});
}

}  // namespace opconform::reports
