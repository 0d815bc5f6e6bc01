// The stored form of cases; docs/formats.md describes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/base/case.h"
#include "harness/base/catalogue.h"
#include "harness/base/support.h"
#include "harness/formats/field.h"

namespace opconform::harness {

// What a replay needs in order to see what the run saw.
struct ReplaySettings {
  std::string accuracy;  // the name of a built-in standard, or the text of an accuracy file; may be empty
  std::string soc;
  bool pedantic = false;
  int64_t runs = 1;
  Support support;
  std::string target;  // the flag that named the library, only ever to be shown
  bool operator==(const ReplaySettings&) const = default;
};

std::string CaseFileText(const std::vector<Case>& cases, const std::optional<ReplaySettings>& settings = {});
// One step, on one line.
std::string CallText(const Call& call, bool with_data = true);

// These throw InputError with the line and the field at fault, and Validate every call. `root` is that of a case file,
// whose descriptions the catalogue must have been given: see AddCarriedOperators.
std::vector<Case> ReadCases(const Field& root, const Catalogue& catalogue);
ReplaySettings ReadReplaySettings(const Field& root, const Catalogue& catalogue);
Call ReadCall(const Field& field, const Catalogue& catalogue);

// Whole numbers or flags. A text is passed as the array of its bytes, and its parameter has the dtype STRING.
IntArray ReadArray(const Field& field, const Parameter& parameter);

// Fails at `where` if the call cannot be made.
void ValidateAt(const Call& call, const Field& where);

}  // namespace opconform::harness
