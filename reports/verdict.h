// From the table, the evidence and the findings to the verdict. Every form of report takes it from here.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/results.h"

namespace opconform::reports {

// The values are the exit statuses.
enum class Verdict { kConforms = 0, kFails = 1, kIncomplete = 2 };
std::string_view Name(Verdict verdict);

// Whether the finding counts against the library in this run.
bool Counts(const Finding& finding, const Run& run);

enum class CellState { kNotJudged, kExcused, kJudged };

struct CellResult {
  CellState state = CellState::kNotJudged;
  std::string reason;     // why it is not judged
  bool blocking = false;  // it is not judged, was asked for, and has no finding to show for that
};

// The cell must be in the table.
CellResult ResultOf(const Cell& cell, const Results& results);
const Evidence& EvidenceOf(const Cell& cell, const Results& results);

// Those that are not judged, although the built-in cases have all had their turn. A run that was narrowed has none
// but those that it asked for.
std::vector<std::pair<Cell, CellResult>> UnjudgedCells(const Results& results);

// A way in which a run has judged less than everything.
struct Shortfall {
  std::string phrase;
  bool blocking = false;
  std::vector<std::string> operators;  // those that it concerns; empty if it concerns all
  const Gap* gap = nullptr;            // its cause, if that is a gap
};

// A run with none is whole. Any other is partial.
std::vector<Shortfall> ShortfallsOf(const Results& results);

// `fails` is true if a finding counts or, against a baseline, if anything has regressed.
Verdict VerdictOf(bool fails, std::span<const Shortfall> shortfalls);
Verdict VerdictOf(const Results& results);

}  // namespace opconform::reports
