// The families of cases that every operator gets. A family states no expectation: the rules say what each call must do.
#pragma once

#include "harness/generate/suite.h"

namespace opconform::harness {

void AddContractCases(Suite& suite);
void AddLayoutCases(Suite& suite);
void AddProtocolCases(Suite& suite);
void AddSharingCases(Suite& suite);
void AddRandomCases(Suite& suite);
void AddCombinations(Suite& suite);
void AddTileCases(Suite& suite);
void AddSizeCases(Suite& suite);
// Without the views, which the toolkit packs before a kernel sees them.
void AddDenseSizeCases(Suite& suite);
void AddPlacementCases(Suite& suite);
void AddFloatModeCases(Suite& suite);
void AddVariedCases(Suite& suite);
void AddEnduranceCases(Suite& suite);
void AddThreadCases(Suite& suite);
void AddTilingCases(Suite& suite);
void AddPathSearches(Suite& suite);

// What is judged decides the families: a source folder has no part in statuses, layouts or the protocol.
enum class Judged { kLibrary, kSourceFolder };

// Adds those, and the operator's own. They depend on nothing but what the suite was made with.
void AddAllFamilies(Suite& suite, Judged judged = Judged::kLibrary);

// The call with one argument made null, or given another dtype, format, shape or value. It must have no null argument.
std::vector<Call> Mutants(const Call& call);

}  // namespace opconform::harness
