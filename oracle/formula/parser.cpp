#include "oracle/formula/parser.h"

namespace opconform::oracle {
namespace {

using parsing::Application, parsing::Parser, parsing::Scope, parsing::Term;

std::vector<Function> PartsOf(const Term& term, const Builder& builder) {
  std::vector<Function> parts = {builder.FunctionOf(term.real)};
  if (term.imaginary) parts.push_back(builder.FunctionOf(*term.imaginary));
  return parts;
}

}  // namespace

Formula ParseFormula(std::string_view text, const Variables& variables) {
  Builder builder;
  Scope scope;
  for (size_t i = 0; i < variables.inputs.size(); ++i) {
    Term& input = scope[variables.inputs[i]] = {builder.Variable(Op::kRealPart, i)};
    if (variables.complex_inputs) input.imaginary = builder.Variable(Op::kImaginaryPart, i);
  }
  for (size_t i = 0; i < variables.attributes.size(); ++i)
    scope[variables.attributes[i]] = {builder.Variable(Op::kAttribute, i)};

  Parser parser(text, std::move(scope), builder);
  const Term term = parser.Parse();
  const std::vector<std::string_view>& operations = parser.operations();
  const auto uses = [&](std::string_view name) { return std::ranges::count(operations, name) > 0; };
  Formula formula{
      .parts = PartsOf(term, builder),
      .kind_on_integers = term.imaginary ? ValueKind::kReal : builder[term.real].kind,
      .operations = static_cast<int>(operations.size()),
      .may_cancel = uses("+") || uses("-"),
      .defines_zero_signs = operations.size() == 1 && !(uses("min") || uses("max") || uses("sign") || uses("?")),
      .may_ignore_nan = uses("pow") || uses("^") || uses("hypot")};
  if (const std::optional<Application>& last = parser.latest(); last && last->result == term) {
    formula.last_operation = last->name;
    for (const Term& operand : last->operands) {
      const auto is_computed = [&](int node) { return builder[node].depth > 0 && !builder[node].is_constant; };
      formula.last_operands.push_back(
          {PartsOf(operand, builder),
           is_computed(operand.real) || is_computed(operand.imaginary.value_or(operand.real))});
    }
  }
  return formula;
}

}  // namespace opconform::oracle
