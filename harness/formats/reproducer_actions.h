// A case's actions as C++, for the template in reproducer.mustache.
#pragma once

#include <set>
#include <string>

#include "harness/base/case.h"
#include "harness/base/outcome.h"
#include "harness/base/product.h"

namespace opconform::harness {

struct ActionCode {
  std::string definitions;        // variables, and functions with a line or a few for each action
  std::string run;                // calls those functions in turn
  std::set<std::string> helpers;  // the parts of the template that they use
};

// The violation's claim is tested after the action that broke it.
ActionCode CodeOfActions(const Case& test_case, const Violation& violation, Product product);

std::string IntegerLiteral(int64_t number);
std::string NumberLiteral(double value);

}  // namespace opconform::harness
