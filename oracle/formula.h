// Formulas as text. docs/operators.md describes the language.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/function.h"

namespace opconform::oracle {

// The message gives the place and the cause.
struct FormulaError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// In the order in which each holds the one before.
enum class ValueKind : uint8_t { kBool, kInteger, kReal };

// The names by which a formula refers to an Argument.
struct Variables {
  std::vector<std::string> inputs;
  std::vector<std::string> attributes;
  bool complex_inputs = false;
};

struct Operand {
  std::vector<Function> parts;
  bool is_computed;  // it is neither a variable nor a constant
};

struct Formula {
  std::vector<Function> parts;  // the real one, and the imaginary one if the value is complex
  ValueKind kind_on_integers;   // what it gives if every variable is an integer
  int operations;               // as written: operators and calls
  bool may_cancel;              // it has a sum, so LargestRoundedTerm may be more than 0
  bool defines_zero_signs;      // it is one operation, for which C says which zero it gives
  bool may_ignore_nan;          // it has pow or hypot, which may give a number for a quiet NaN but not a signalling one
  std::string last_operation;   // the operator or function that gives its value; empty for a variable or a choice
  std::vector<Operand> last_operands;
};

// Throws FormulaError.
Formula ParseFormula(std::string_view text, const Variables& variables);

}  // namespace opconform::oracle
