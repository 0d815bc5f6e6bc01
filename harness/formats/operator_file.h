// Operators as data; docs/operators.md describes the file.
#pragma once

#include <string>
#include <vector>

#include "harness/base/catalogue.h"
#include "harness/formats/field.h"

namespace opconform::harness {

// These add to the catalogue, and throw InputError with the place and the cause.
void ReadOperatorFile(const Field& root, Catalogue& catalogue);
void ReadOperatorList(const Field& list, Origin origin, Catalogue& catalogue);

// The core operators and the shipped descriptions.
Catalogue KnownOperators();

// What ReadOperatorList takes, for those of the operators that have a description.
std::string OperatorListText(const std::vector<const Operator*>& operators);

}  // namespace opconform::harness
