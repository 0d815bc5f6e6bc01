// Results as plain text. Whatever came from a library or a file is made safe for a terminal.
#pragma once

#include <string>

#include "reports/comparison.h"
#include "reports/finding_text.h"
#include "reports/results.h"

namespace opconform::reports {

// Whether standard output is a terminal, and neither NO_COLOR nor TERM speaks against colour.
bool StdoutTakesColor();

// A table by operator, the findings in brief, what was not run, and the verdict.
std::string Summary(const Results& results, bool color, bool with_findings = true);

// What is new, what is fixed, where accuracy moved, and the verdict on regressions.
std::string Summary(const Comparison& comparison, bool color);

// Both of those.
std::string Summary(const Entry& entry, bool color, bool with_findings = true);

// In full, but for the case's JSON and the reproducer.
std::string DescribeFinding(const Finding& finding);

}  // namespace opconform::reports
