// A finding in words. The terminal, the HTML and JUnit all show these same parts, in this order.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "reports/results.h"

namespace opconform::reports {

// The environment variable that changes what the model of the core accepts, and that a replay must therefore repeat.
inline constexpr const char* kModelSwitches = "OPCONFORM_NPU_MODEL";

// "celu FLOAT: wrong-value [accuracy.ulp]"
std::string Title(const FindingKey& key);

// Empty for a finding that its case alone brings back every time. Else "intermittent", "needs earlier calls" or "not
// retried".
std::string_view Reliability(const Finding& finding);
// The key's title, and that.
std::string Title(const Finding& finding);

struct FindingPart {
  std::string_view label;
  std::string text;  // may have several lines
  bool in_brief;     // a summary shows it too
};

// Those that it has.
std::vector<FindingPart> PartsOf(const Finding& finding);

// What each mark of a picture stands for, of those that it has.
std::vector<std::pair<char, std::string_view>> KeyTo(const ElementPicture& picture);

// "--target LIBRARY" or "--kernel FOLDER", quoted for a shell.
std::string TargetFlag(const std::string& name, bool is_source);
// For the results as they are written to `folder`.
void SetReplayCommands(Results& results, const std::filesystem::path& folder);

// The findings that the case showed.
std::vector<const Finding*> FindingsOf(const CaseResult& result, const Results& results);

}  // namespace opconform::reports
