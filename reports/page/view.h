// The data that the templates are filled with. Templates escape every text, so nothing here is markup but the plots.
#pragma once

#include <initializer_list>
#include <kainjow/mustache.hpp>
#include <span>
#include <string>
#include <string_view>

#include "reports/comparison.h"
#include "reports/status.h"

namespace opconform::reports {

// A report of more than this many is sorted by result, and shows fewer figures for each.
inline constexpr size_t kOperatorsOnAScreen = 10;

using View = kainjow::mustache::data;
using Views = kainjow::mustache::list;

// An empty text is false, so that a template can leave its section out.
struct Slot {
  Slot(const char* key, std::string_view text);
  Slot(const char* key, const std::string& text) : Slot(key, std::string_view(text)) {}
  Slot(const char* key, const char* text) : Slot(key, std::string_view(text)) {}
  Slot(const char* key, bool flag);
  Slot(const char* key, const Views& list);
  Slot(const char* key, const View& view);

  const char* name;
  View value;
};

// Beside each list `x` that has items it sets `has_x`.
View Object(std::initializer_list<Slot> slots);

template <typename Range, typename ToView>
Views Each(const Range& items, ToView to_view) {
  Views views;
  for (const auto& item : items) views.push_back(to_view(item));
  return views;
}

template <typename Range>
Views Texts(const Range& texts) {
  return {texts.begin(), texts.end()};
}

// A word with a colour and a sign; the word is the status's own unless one is given.
View Badge(Status status, std::string_view word = {});
View FindingBadge(const Finding& finding, const Run& run);

// These name the elements of the page that show an operator in a dtype.
std::string AccuracyAnchor(const OperatorDtype& op_dtype);
std::string DistributionAnchor(const OperatorDtype& op_dtype);
std::string SpeedAnchor(const OperatorDtype& op_dtype);

std::string RuleAnchor(const std::string& rule);
// A report of many operators leaves most casts out.
bool HasAccuracyRow(const Results& results, const OperatorDtype& op_dtype);

// `folder` holds the entry's files. Reproducers and cases are shown until they add up to `listing_bytes`.
Views FindingCards(const Entry& entry, const std::string& folder, size_t listing_bytes);
View FindingLink(const Finding& finding);
// False if no case came from a file.
View CasesOf(const Results& results);

// What the page's words and signs mean, for a reader who has seen no manual.
Views GlossaryOf(const Results& results);

// The first screen: the verdict, the grid and what was judged.
View OverviewOf(const Entry& entry, const std::string& prefix);
View SideBySide(std::span<const Entry> entries);

// The verdict's table, and its excuses.
View TableOf(const Results& results);

// False if no kernel that was built from source was launched.
View KernelCoverageOf(const Measurements& measurements);

// Errors, distributions and other figures.
View MeasurementsOf(const Results& results);

// The timings of entry `index`, with ratios to its baseline or else to the first entry. False if it has none.
View SpeedOf(std::span<const Entry> entries, size_t index);
SpeedComparison AgainstTheFirst(std::span<const Entry> entries, size_t index);

// What sets the anchors of entry `index` apart from the others'.
std::string AnchorPrefix(std::span<const Entry> entries, size_t index);

// Floating dtypes first and narrow ones first, as the pages list them.
bool DTypeBefore(const std::string& a, const std::string& b);

}  // namespace opconform::reports
