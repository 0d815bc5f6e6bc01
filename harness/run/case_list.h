// The cases that a request asks for.
#pragma once

#include <vector>

#include "harness/base/selection.h"
#include "harness/generate/families.h"
#include "harness/run/request.h"

namespace opconform::harness {

// The golden vectors, and every family. They depend on nothing but the arguments.
std::vector<Case> BuiltInCases(const Operator& op, const Catalogue& catalogue, Level level, uint64_t seed,
                               Product product, Judged judged = Judged::kLibrary);

// Those that were named, or all. By default, those of the operator files or else the core ones, and any that the
// library declares. With cases from files, those of the named ones or of all that the cases call.
std::vector<const Operator*> OperatorsAskedFor(const Request& request);

// Whether it is a gap if the library lacks it.
bool IsRequired(const Request& request, const Operator& op);

// The operators in groups whose cases fit in memory together.
std::vector<std::vector<const Operator*>> InGroups(const Request& request,
                                                   const std::vector<const Operator*>& operators);

// A list for each operator, or one for the cases from files, narrowed by --filter and --rule. Throws InputError for a
// pattern that matches nothing.
std::vector<std::vector<Case>> CasesAskedFor(const Request& request, const std::vector<const Operator*>& operators,
                                             const Selection& selection, Product product);

// The lists in the order in which to run them, each in processes of its own. A bench times all its cases in each of
// several rounds.
std::vector<std::vector<Case>> InOrderOfRunning(const Request& request, std::vector<std::vector<Case>> lists,
                                                bool is_model);

// Whether a name is one that --filter lets through.
bool PassesFilters(const Request& request, const std::string& name);

}  // namespace opconform::harness
