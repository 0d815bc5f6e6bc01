#pragma once

#include <string>

#include "harness/base/catalogue.h"
#include "harness/check/standards.h"
#include "harness/formats/field.h"

namespace opconform::harness {

// These throw InputError.
AccuracyFile ReadAccuracyFile(const Field& root, const Catalogue& catalogue);
// Checks the file, and gives it as the text that requests and findings carry.
std::string AccuracyFileText(const Field& root, const Catalogue& catalogue);

// `accuracy` is the name of a built-in standard, or the text of an accuracy file.
Standards StandardsOf(const std::string& accuracy, const Catalogue& catalogue);
inline bool IsAccuracyFile(const std::string& accuracy) { return accuracy.starts_with('{'); }

}  // namespace opconform::harness
