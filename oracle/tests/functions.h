#pragma once

#include "oracle/formula.h"

namespace opconform::oracle {

inline Function Parsed(std::string_view text) { return ParseFormula(text, {{"x", "y"}, {"alpha"}}).parts[0]; }

inline Function ComplexPart(std::string_view text, size_t part) {
  return ParseFormula(text, {{"x", "y"}, {}, true}).parts.at(part);
}

template <typename Real>
Estimate<Real> Roughly(const Function& function, const Argument& argument) {
  Estimate<Real> estimate;
  function.Roughly({&argument, 1}, {&estimate, 1});
  return estimate;
}

}  // namespace opconform::oracle
