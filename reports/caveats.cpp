#include "reports/caveats.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "reports/status.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

// That is every bit of a FLOAT16.
constexpr double kGrossUlps = 1024;

// Empty if the finding is none of those.
std::string GraveSymptom(const Finding& finding) {
  const std::string& symptom = finding.key.symptom;
  if (symptom == "crash" || symptom == "hang") return "a " + symptom;
  if (symptom == "device-error") return "a device error";
  if (symptom == "stray-write") return "a stray write";
  double ulps = 0;
  for (const auto& [dtypes, worst] : finding.worst_ulps) ulps = std::max(ulps, worst);
  if (ulps >= kGrossUlps) return fmt::format("a gross error, of up to {} ULP", UlpText(ulps));
  return finding.far_off || symptom == "gross-error" ? "a gross error" : "";
}

}  // namespace

std::string CasesNotRun(const Results& results) {
  const auto [whole, in_part] = CountGapCases(results);
  std::vector<std::string> counts;
  const bool has_more =
      std::ranges::any_of(results.gaps, [](const Gap& gap) { return gap.blocking && gap.cases == 0; });
  if (whole > 0) counts.push_back((has_more ? "at least " : "") + Counted(whole, "case") + " not run");
  if (in_part > 0) counts.push_back(Counted(in_part, "case") + " run only in part");
  return fmt::to_string(fmt::join(counts, ", "));
}

std::string StandardsThatHold(const Results& results) {
  std::set<std::string> missed;
  for (const auto& [op_dtype, accuracy] : results.measurements.accuracy) {
    for (const auto& [standard, failures] : accuracy.failures) {
      if (failures > 0) missed.insert(standard);
    }
  }
  std::vector<std::string> met = results.run.standards;
  std::erase_if(met, [&](const std::string& standard) { return missed.contains(standard); });
  if (!missed.contains(results.run.accuracy) || met.empty()) return "";
  const auto& [where, worst] = *std::ranges::max_element(results.measurements.accuracy, {}, [&](const auto& entry) {
    return std::pair(Misses(entry.second, results.run), entry.second.worst.ulps);
  });
  return fmt::format("accuracy misses {} but meets {}, with {} up to {} ULP off", results.run.accuracy,
                     fmt::join(met, ", "), where.op, UlpText(worst.worst.ulps));
}

std::vector<std::string> Caveats(const Results& results) {
  std::vector<std::string> caveats;
  std::map<std::string, std::vector<std::string>> by_file;
  for (const auto& [entry_point, file] : results.target.from_dependencies) by_file[file].push_back(entry_point);
  caveats.reserve(by_file.size());
  for (const auto& [file, entry_points] : by_file) {
    caveats.push_back(
        fmt::format("Not in the library itself, but in its dependency {}: {}", file, fmt::join(entry_points, ", ")));
  }
  for (const Finding& finding : results.findings) {
    if (const std::string grave = GraveSymptom(finding); finding.waiver && !grave.empty())
      caveats.push_back(fmt::format("A waiver covers {}: {}", grave, Title(finding.key)));
  }
  caveats.insert(caveats.end(), results.waiver_notes.begin(), results.waiver_notes.end());
  for (const auto& [op, subset] : results.run.declared)
    caveats.push_back(fmt::format("Declared for {}: {}", op, subset));
  return caveats;
}

}  // namespace opconform::reports
