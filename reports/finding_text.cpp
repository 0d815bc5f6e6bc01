#include "reports/finding_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/status.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

std::string PictureText(const ElementPicture& picture) {
  std::string text;
  for (size_t first = 0; first < picture.marks.size() && picture.columns > 0; first += picture.columns)
    text += picture.marks.substr(first, picture.columns) + "\n";
  std::vector<std::string> key;
  for (const auto& [mark, meaning] : KeyTo(picture)) key.push_back(fmt::format("{} {}", mark, meaning));
  return text.empty() ? "" : fmt::format("{}{}; {}", text, picture.caption, fmt::join(key, ", "));
}

std::string SeenText(const Finding& finding) {
  std::string_view how = "the shrunk case fails again in a fresh process";
  if (finding.reproduction == "intermittent") how = "intermittent: the same case sometimes passes";
  if (finding.reproduction == "needs earlier calls") how = "needs earlier calls: the last step passes by itself";
  if (finding.reproduction == "not retried") how = "not retried, so it is neither confirmed nor shrunk";
  return fmt::format("in {} of {}; {}", Counted(finding.occurrences, "case"), fmt::join(DTypesOf(finding), ", "), how);
}

}  // namespace

std::string Title(const FindingKey& key) {
  return OneLine(
      fmt::format("{}{}{}: {} [{}]", key.op, key.dtype.empty() ? "" : " ", key.dtype, key.symptom, key.rule));
}

std::string_view Reliability(const Finding& finding) {
  return finding.reproduction == "confirmed" ? std::string_view() : finding.reproduction;
}

std::string Title(const Finding& finding) {
  return Title(finding.key) + (Reliability(finding).empty() ? "" : " (" + OneLine(Reliability(finding)) + ")");
}

std::vector<FindingPart> PartsOf(const Finding& finding) {
  std::vector<FindingPart> parts = {
      {"problem", finding.explanation.summary, true},
      {"call", finding.call, true},
      {"expected", finding.expected, true},
      {"got", finding.actual, true},
      {"elements", PictureText(finding.explanation.picture), true},
      {"stack", finding.explanation.stack, true},
      {"also", fmt::to_string(fmt::join(finding.related, "\n")), false},
      {"seen", finding.occurrences > 0 ? SeenText(finding) : "", false},
      {"cause", finding.cause ? Title(finding.cause->key) + ". " + finding.cause->evidence : "", false},
      {"waived",
       finding.waiver ? fmt::format("{} ({}, {})", *finding.waiver, WaiverLimit(finding), WaiverExpiry(finding)) : "",
       true},
      {"log", finding.log, false},
      {"replay", finding.replay, true},
  };
  for (FindingPart& part : parts) part.text.erase(part.text.find_last_not_of('\n') + 1);
  std::erase_if(parts, [](const FindingPart& part) { return part.text.empty(); });
  return parts;
}

std::vector<std::pair<char, std::string_view>> KeyTo(const ElementPicture& picture) {
  std::vector<std::pair<char, std::string_view>> key = {{ElementPicture::kRight, "right"},
                                                        {ElementPicture::kWrong, "wrong"},
                                                        {ElementPicture::kUnwritten, "never written"},
                                                        {ElementPicture::kMisplaced, "another element's result"}};
  std::erase_if(key, [&](const auto& entry) { return picture.marks.find(entry.first) == std::string::npos; });
  return key;
}

std::string WaiverLimit(const Finding& finding) {
  return finding.waiver_limit.empty() ? "limit not recorded" : finding.waiver_limit;
}

std::string WaiverExpiry(const Finding& finding) {
  return finding.waiver_expires.empty() ? "no expiry" : "until " + finding.waiver_expires;
}

}  // namespace opconform::reports
