#pragma once

// The file of --supports; docs/waivers.md describes it.

#include <string>

#include "harness/base/catalogue.h"
#include "harness/base/support.h"
#include "harness/formats/field.h"

namespace opconform::harness {

// Throws InputError with the line and the field at fault. A dtype that the page rules out is an error.
Support ReadSupport(const Field& root, const Catalogue& catalogue);

std::string SupportText(const Support& support);

}  // namespace opconform::harness
