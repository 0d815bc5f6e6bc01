// What a run is to judge. It follows from the operators and the request, and no generator has a say in it.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "harness/run/request.h"
#include "reports/evidence.h"

namespace opconform::harness {

// The forms that cannot be called, by operator and whether in place, with what that means for their cells.
using UnavailableForms = std::map<std::pair<std::string, bool>, reports::Demand>;

reports::Table TableFor(const Request& request, const std::vector<const Operator*>& operators, Product product,
                        const UnavailableForms& unavailable);

reports::Rule RecordOf(const Rule& rule);

// Those of base/excuse.h, and those of the rules that let a call be refused.
std::map<std::string, reports::Excuse> ExcusesWith(const RuleList& rules);

}  // namespace opconform::harness
