// The data that the templates are filled with. Templates escape every text, so nothing here is markup but the plots.
#pragma once

#include <initializer_list>
#include <kainjow/mustache.hpp>
#include <span>
#include <string>
#include <string_view>

#include "reports/comparison.h"
#include "reports/index.h"

namespace opconform::reports {

// Such a report is sorted by result, and shows fewer figures for each operator.
inline bool HasManyOperators(const ResultsIndex& index) { return index.operators().size() > 10; }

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

// These name the elements of the report that show an operator in a dtype.
std::string AccuracyAnchor(const OperatorDtype& op_dtype);
std::string DistributionAnchor(const OperatorDtype& op_dtype);
std::string SpeedAnchor(const OperatorDtype& op_dtype);

std::string RuleAnchor(const std::string& rule);
// Of the finding's example in that dtype.
std::string FindingAnchor(const Finding& finding, const std::string& dtype);
// A report of many operators leaves most casts out.
bool HasAccuracyRow(const ResultsIndex& index, const OperatorDtype& op_dtype);

// `folder` holds the entry's files. Reproducers and cases are shown until they add up to `listing_bytes`.
Views FindingCards(const Entry& entry, const ResultsIndex& index, const std::string& folder, size_t listing_bytes);
View FindingLink(const Finding& finding);
Views FindingLinks(const Findings& findings);
// False if no case came from a file.
View CasesOf(const ResultsIndex& index);

// What the report's words and signs mean, for a reader who has seen no manual.
Views GlossaryOf(const Results& results);

// The first screen: the verdict, the grid and what was judged.
View OverviewOf(const ResultsIndex& index, const std::string& prefix);
// `lacks_evidence` adds a mark for cells that are not judged.
View GridCell(const ResultsIndex& index, const OperatorDtype& cell, const std::string& prefix,
              bool lacks_evidence = false);
View CellOf(const Views& marks);
View Mark(const View& badge, const std::string& href, const std::string& hint);

// What was judged, and how to do it again.
View RecordOf(const Results& results);

View SideBySide(std::span<const Entry> entries, std::span<const ResultsIndex> indexes);

// The verdict's table, and its excuses.
View TableOf(const Results& results);

// False if no kernel that was built from source was launched.
View KernelCoverageOf(const Measurements& measurements);

// Errors, distributions and other figures.
View MeasurementsOf(const ResultsIndex& index);

// The timings of entry `index`, with ratios to its baseline or else to the first entry. False if it has none.
View SpeedOf(std::span<const Entry> entries, size_t index);
SpeedComparison AgainstTheFirst(std::span<const Entry> entries, size_t index);

// What sets the anchors of entry `index` apart from the others'.
std::string AnchorPrefix(std::span<const Entry> entries, size_t index);

// Floating dtypes first and narrow ones first, as the pages list them.
bool DTypeBefore(const std::string& a, const std::string& b);

}  // namespace opconform::reports
