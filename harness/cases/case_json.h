// The stored form of cases; docs/formats.md describes it.
#pragma once

#include <string>
#include <vector>

#include "harness/cases/case.h"
#include "harness/cases/json_field.h"

namespace opconform::harness {

Json ToJson(const Call& call);
Json ToJson(const Case& test_case);

// These throw InputError with the path of the field at fault, and Validate every call.
Call CallFromJson(const Json& json);
Case CaseFromJson(const Json& json);

// A file is {"format": "opconform-cases", "version": 1, "cases": [...]}.
// `settings` are those that a replay needs in order to see what the run saw; other readers ignore them.
std::string CaseFileText(const std::vector<Case>& cases, const Json* settings = nullptr);
std::vector<Case> CasesFromDocument(const Json& document);

// Throws InputError for a call that cannot be made at all: an unknown operator, attributes that do not fit its
// prototype, a negative extent, or a rank or size past the limits. A call that a library should refuse is fine.
void Validate(const Call& call);

}  // namespace opconform::harness
