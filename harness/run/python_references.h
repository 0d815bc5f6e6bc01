// Loads the code that the user has named into the Python process.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/run/request.h"

namespace opconform::harness {

// Returns what the report calls it, or nothing if the files have no function for the operator. Throws InputError.
std::string LoadReference(const Request& request, const Operator& op, const PythonCode& code, Product product = {});

// Those of the request's that its cases need. Returns notes for the report. Throws InputError.
std::vector<std::string> LoadReferences(const Request& request, std::span<const Operator* const> operators,
                                        Product product);

}  // namespace opconform::harness
