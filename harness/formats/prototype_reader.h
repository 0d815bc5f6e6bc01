// The prototype of an operator, as an operator file gives it: ["tensor self", "scalar alpha", "out"].
#pragma once

#include <string>
#include <vector>

#include "harness/formats/field.h"
#include "harness/model/prototype.h"

namespace opconform::harness {

// A name that C could have. Such names go into reproducers and into the names of files.
std::string ReadIdentifier(const Field& field);

// Those that a formula can use.
std::vector<Parameter> ReadParameters(const Field& list);
// Also "inout NAME", "array NAME" and "text NAME", and any number of tensors.
std::vector<Parameter> ReadAnyParameters(const Field& list);

}  // namespace opconform::harness
