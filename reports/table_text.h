// The verdict's table in words: what a pass rests on, what was excused, and what was not judged.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "reports/verdict.h"

namespace opconform::reports {

std::string_view Name(Aspect aspect);
std::string_view Name(CellState state);
std::string_view FormName(bool in_place);

// "erfc in FLOAT16, in place: layouts"
std::string Title(const Cell& cell);

// "412 calls of 1 to 65,539 elements, 131,072 values"
std::string Describe(const Evidence& evidence);

// One line with the cells, calls and values that were judged.
std::string Basis(const Results& results);

struct UsedExcuse {
  std::string id;
  Excuse excuse;
  std::string extent;  // "12 cells, 340 calls"; empty if what it left out was never counted
};
std::vector<UsedExcuse> ExcusesUsed(const Results& results);

// The cells of one operator that are not judged, for one reason.
struct CellGroup {
  std::string op;
  std::string reason;
  bool blocking = false;
  std::set<Aspect> aspects;
  std::set<std::string> dtypes;  // "FLOAT16", "FLOAT16 in place"

  // "values, shapes of erfc in FLOAT16"
  std::string Title() const;
};
// Those that block come first.
std::vector<CellGroup> UnjudgedGroups(const Results& results);

}  // namespace opconform::reports
