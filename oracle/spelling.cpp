#include "oracle/spelling.h"

#include <algorithm>
#include <numeric>

namespace opconform::oracle {
namespace {

constexpr size_t kMostEdits = 3;
// More than this many at the same distance are no help.
constexpr size_t kMostSuggestions = 3;

std::string LettersAndDigits(std::string_view name) {
  std::string kept;
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z') kept += static_cast<char>(c - 'A' + 'a');
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) kept += c;
  }
  return kept;
}

// An edit inserts, deletes or replaces a character, or swaps two neighbours.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string DidYouMean(std::string_view given, const std::vector<Spelling>& spellings) {
  const std::string typed = LettersAndDigits(given);
  if (typed.empty()) return "";
  size_t least = std::min((typed.size() + 1) / 3, kMostEdits);
  std::vector<std::string_view> nearest;
  for (const Spelling& spelling : spellings) {
    const std::string name = LettersAndDigits(spelling.name);
    if (typed.size() > name.size() + least) continue;
    const size_t distance = EditDistance(typed, name);
    if (distance < least) nearest.clear(), least = distance;
    if (distance == least && std::ranges::count(nearest, spelling.suggestion) == 0)
      nearest.emplace_back(spelling.suggestion);
  }
  if (nearest.empty() || nearest.size() > kMostSuggestions) return "";
  std::string text = " (did you mean '";
  for (size_t i = 0; i < nearest.size(); ++i) text.append(i == 0 ? "" : "' or '").append(nearest[i]);
  return text + "'?)";
}

}  // namespace opconform::oracle
