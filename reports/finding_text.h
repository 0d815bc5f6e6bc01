// A finding in words. The terminal, the HTML and JUnit all show these same parts, in this order.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/results.h"

namespace opconform::reports {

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

// "up to 5 ULP", "no limit"; and "until 2027-03-31", "no expiry". The finding must be waived.
std::string WaiverLimit(const Finding& finding);
std::string WaiverExpiry(const Finding& finding);

// Why there is no example in one of its dtypes.
inline constexpr const char* kNoExample = "The release that wrote these results kept no example in this dtype.";

}  // namespace opconform::reports
