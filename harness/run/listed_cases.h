// Cases from a user's files. Each is asked for, unless a flag leaves it out.
#pragma once

#include <vector>

#include "harness/base/outcome.h"
#include "harness/run/request.h"
#include "reports/results.h"

namespace opconform::harness {

// By --op and --dtype.
bool IsSelected(const Request& request, const Case& test_case);

// Adds a gap for the entries from which no case could be made.
void AddSkippedCases(const Request& request, std::vector<reports::Gap>& gaps);

// What excuses a built-in case does not excuse one that the user has listed.
void WithdrawExcuses(const Request& request, Outcome& outcome);

}  // namespace opconform::harness
