// The prototype of an operator, as an operator file gives it: ["tensor self", "scalar alpha", "out"].
#pragma once

#include <string>
#include <vector>

#include "harness/base/prototype.h"
#include "harness/formats/field.h"
#include "harness/operators/tensor/shapes.h"

namespace opconform::harness {

// A name that C could have. Such names go into reproducers and into the names of files.
std::string ReadIdentifier(const Field& field);

// Those that an element-wise formula can use.
std::vector<Parameter> ReadParameters(const Field& list);
// Whether any has axes between brackets.
bool NamesAxes(const Field& list);
// Those of an operator of any shape, and the axes of each. A tensor without any has "...".
std::vector<Parameter> ReadShapedParameters(const Field& list, std::vector<PatternText>& patterns);
// What is between the brackets.
std::string ReadAxes(const Field& field, std::string_view bracketed);
// Also "inout NAME", "array NAME" and "text NAME", and any number of tensors.
std::vector<Parameter> ReadAnyParameters(const Field& list);

}  // namespace opconform::harness
