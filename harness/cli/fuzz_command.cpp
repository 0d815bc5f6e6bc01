#include <fmt/core.h>

#include <charconv>

#include "harness/campaign/campaign.h"
#include "harness/cli/command_context.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

constexpr Seconds kLongestCampaign = std::chrono::days(365);

// "90", "90s", "10m", "1h30m", "0.5d"
Seconds ParseTime(const std::string& text) {
  constexpr std::string_view kUnits = "smhd";
  constexpr double kSecondsOfUnit[] = {1, 60, 3600, 86400};
  const char* next = text.data();
  const char* const end = next + text.size();
  Seconds time{0};
  bool valid = true;
  while (next != end && valid) {
    double amount = -1;
    const bool alone = next == text.data();
    next = std::from_chars(next, end, amount, std::chars_format::fixed).ptr;
    const size_t unit = next != end ? kUnits.find(*next++) : alone ? 0 : std::string_view::npos;
    valid = amount >= 0 && unit != std::string_view::npos;
    if (valid) time += Seconds(amount * kSecondsOfUnit[unit]);
  }
  if (valid && time > Seconds::zero() && time <= kLongestCampaign) return time;
  throw InputError(fmt::format("--time takes a length of up to a year, such as 90s, 10m or 1h30m, not \"{}\"", text));
}

std::string ProgressText(const CampaignProgress& progress) {
  const reports::Coverage& coverage = progress.coverage;
  return fmt::format("{} left  {} runs/s  {}{}  {}  {}", reports::DurationText(progress.left.count()),
                     reports::Grouped(static_cast<uint64_t>(progress.runs_per_second)),
                     reports::Counted(coverage.features, "feature"),
                     coverage.edges == 0 ? "" : ", " + reports::Counted(coverage.edges, "edge"),
                     reports::Counted(progress.failures, "finding"), progress.activity);
}

}  // namespace

int FuzzCommand(RunOptions options) {
  const CampaignPlan plan{*options.out, ParseTime(options.time), options.fail_fast};
  CompleteRequest(options);
  options.request.purpose = Purpose::kFuzz;
  options.request.unsafe |= options.request.target.survives_misuse;
  CommandContext context(options, /*is_campaign=*/true);
  const auto show = [&](const CampaignProgress& progress) {
    if (context.IsProgressDue(progress.activity)) context.ShowProgress(ProgressText(progress));
  };
  const auto complete = [&](reports::Results& results) { context.Complete(results); };
  return context.Conclude(RunCampaign(options.request, plan, {show, complete}));
}

}  // namespace opconform::harness
