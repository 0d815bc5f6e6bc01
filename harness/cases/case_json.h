// The stored form of cases; docs/formats.md describes it.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "harness/cases/case.h"

namespace opconform::harness {

using Json = nlohmann::ordered_json;

Json ToJson(const Call& call);
Json ToJson(const Case& test_case);

// These throw InputError with the path of the field at fault, and Validate every call.
Call CallFromJson(const Json& json);
Case CaseFromJson(const Json& json);

// A file is {"format": "opconform-cases", "version": 1, "cases": [...]}.
std::string CaseFileText(const std::vector<Case>& cases);
std::vector<Case> CasesFromDocument(const Json& document);

// Throws InputError for a call that cannot be made at all: an unknown operator, attributes that do not fit its
// prototype, a negative extent, or a rank or size past the limits. A call that a library should refuse is fine.
void Validate(const Call& call);

}  // namespace opconform::harness
