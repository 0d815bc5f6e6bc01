// Adds subscripts, positions, reductions and scans to the language, and finds what a library may do with each node.
#include <bit>

#include "oracle/formula/parser.h"
#include "oracle/tensor_formula.h"

namespace opconform::oracle {
namespace {

constexpr std::pair<std::string_view, Op> kReductions[] = {{"sum", Op::kSum},
                                                           {"mean", Op::kMean},
                                                           {"prod", Op::kProduct},
                                                           {"max", Op::kGreatest},
                                                           {"amax", Op::kGreatest},
                                                           {"min", Op::kLeast},
                                                           {"amin", Op::kLeast},
                                                           {"argmax", Op::kArgMax},
                                                           {"argmin", Op::kArgMin},
                                                           {"cumsum", Op::kCumulativeSum},
                                                           {"cumprod", Op::kCumulativeProduct}};

parsing::Term ElementOf(size_t input, const std::vector<Load::Subscript>& subscripts, const TensorVariables& variables,
                        Builder& builder) {
  parsing::Term term{builder.Element({input, 0, subscripts})};
  if (variables.complex_inputs && !variables.inputs[input].is_choice)
    term.imaginary = builder.Element({input, 1, subscripts});
  return term;
}

class TensorParser : public parsing::Parser {
 public:
  TensorParser(std::string_view text, parsing::Scope scope, Builder& builder, const TensorVariables& variables)
      : Parser(text, std::move(scope), builder), variables_(variables) {}

 private:
  using Term = parsing::Term;

  Term AfterName(std::string_view name, size_t place) override {
    if (Rest().starts_with('[')) return Subscripted(name);
    const auto* reduction = std::ranges::find(kReductions, name, &std::pair<std::string_view, Op>::first);
    const size_t start = at_;
    if (name == "at" && Take("(")) {
      const int axis = RequiredAxis(")");
      Expect(")");
      return {builder_.Position(axis)};
    }
    if (reduction != std::end(kReductions) && Take("(")) {
      if (const std::optional<Term> reduced = Reduced(name, reduction->second, place)) return *reduced;
      at_ = start;
    }
    return Parser::AfterName(name, place);
  }

  std::vector<Spelling> FunctionSpellings() const override {
    std::vector<Spelling> known = Parser::FunctionSpellings();
    known.insert(known.end(), {{"at"}, {"reversed", "a[reversed(n)]"}, {"flip", "a[reversed(n)]"}});
    for (const auto& reduction : kReductions) known.push_back({std::string(reduction.first)});
    for (const auto& [foreign, ours] : kReductionSynonyms) known.push_back({std::string(foreign), std::string(ours)});
    return known;
  }

  // Takes the name of an axis, if one of those characters follows it.
  std::optional<int> TakeAxis(std::string_view followers) {
    const size_t start = at_;
    const std::string_view name = Take("...") ? "..." : TakeWhile(parsing::IsInName);
    const auto axis = std::ranges::find(variables_.axes, name);
    if (axis != variables_.axes.end() && !Rest().empty() && followers.find(Rest()[0]) != std::string_view::npos)
      return axis - variables_.axes.begin();
    at_ = start;
    return std::nullopt;
  }

  int RequiredAxis(std::string_view followers) {
    const std::optional<int> axis = TakeAxis(followers);
    if (axis) return *axis;
    const std::string_view word(Rest().begin(), std::ranges::find_if_not(Rest(), parsing::IsInName));
    const bool is_axis = std::ranges::count(variables_.axes, word) > 0;
    Expected("the name of an axis" + (is_axis ? "" : DidYouMean(word, SpellingsOf(variables_.axes))));
  }

  // Nothing if it is the max or min of two numbers.
  std::optional<Term> Reduced(std::string_view name, Op op, size_t place) {
    const bool may_be_pointwise = name == "max" || name == "min";
    std::optional<int> axis = may_be_pointwise ? TakeAxis(",") : RequiredAxis(",");
    if (!axis) return std::nullopt;
    const int first = *axis;
    uint32_t axes = 0;
    for (; axis; axis = TakeAxis(",")) {
      axes |= 1U << *axis;
      Expect(",");
    }
    const Term term = Nested(&TensorParser::Conditional);
    Expect(")");
    place_ = place;
    if (may_be_pointwise && std::has_single_bit(axes) && (builder_[term.real].axes & axes) == 0)
      return Apply(name, {Named(variables_.axes[first]), term}, place);
    const auto along = [&](Op each, const Term& operand) {
      Term result{Checked(builder_.Along(each, axes, operand.real))};
      if (operand.imaginary) result.imaginary = Checked(builder_.Along(each, axes, *operand.imaginary));
      return result;
    };
    if (!term.imaginary || op == Op::kSum || op == Op::kMean || op == Op::kCumulativeSum) return along(op, term);
    if (op != Op::kProduct && op != Op::kCumulativeProduct)
      Fail("'" + std::string(name) + "' has no meaning for complex numbers");
    return Apply("exp", {along(IsScan(op) ? Op::kCumulativeSum : Op::kSum, Apply("log", {term}, place))}, place);
  }

  Term Subscripted(std::string_view name) {
    const auto input = std::ranges::find(variables_.inputs, name, &TensorVariables::Tensor::name);
    if (input == variables_.inputs.end()) {
      Named(name);  // which fails if the name is unknown
      Fail("only an input can have subscripts, and '" + std::string(name) + "' is none");
    }
    Expect("[");
    std::vector<Load::Subscript> subscripts;
    do {
      subscripts.push_back(Subscript());
    } while (Take(","));
    Expect("]");
    if (subscripts.size() != input->axes.size())
      Fail(input->name + " takes " + std::to_string(input->axes.size()) +
           " subscripts, one for each item of its shape");
    const Term term = ElementOf(input - variables_.inputs.begin(), subscripts, variables_, builder_);
    Checked(term.real);
    return term;
  }

  Load::Subscript Subscript() {
    if (const std::optional<int> axis = TakeAxis(",]")) return {.axis = *axis};
    if (Take("reversed(")) {
      const int axis = RequiredAxis(")");
      Expect(")");
      return {.axis = axis, .reversed = true};
    }
    const Term term = Nested(&TensorParser::Conditional);
    if (term.imaginary || builder_[term.real].kind == ValueKind::kReal) Fail("a subscript must be a whole number");
    return {.node = term.real};
  }

  const TensorVariables& variables_;
};

// Each pass goes through the nodes in order, or in reverse, so that it sees a node's operands or its users first.
class Analysis {
 public:
  Analysis(TensorFormula& formula, const TensorVariables& variables)
      : formula_(formula), program_(*formula.program), nodes_(program_.nodes), variables_(variables) {}

  void Run() {
    formula_.freedoms.resize(nodes_.size());
    for (int number = 0; number < std::ssize(nodes_); ++number) Summarise(number);
    MarkRescaled();
    MarkRunning();
    for (TensorFormula::Output& output : formula_.outputs)
      output.is_rearrangement = !output.roots.empty() && facts_[output.roots[0]].moves;
  }

 private:
  // Of a node and all that it depends on.
  struct Facts {
    uint32_t inputs = 0;
    uint32_t summed_axes = 0;
    bool has_exponential = false;
    bool has_data = false;  // an input that is no index or mask
    bool moves = false;
  };

  static uint32_t AxesOf(const Node& node) { return static_cast<uint32_t>(node.value); }
  static bool IsSum(const Node& node) { return node.op == Op::kSum || node.op == Op::kMean; }

  void Summarise(int number) {
    const Node& node = nodes_[number];
    const auto [a, b, c] = node.operands;
    Facts facts{.summed_axes = IsSum(node) ? AxesOf(node) : 0, .has_exponential = node.op == Op::kExp};
    for (const int operand : node.operands) {
      if (operand < 0) continue;
      facts.inputs |= facts_[operand].inputs;
      facts.summed_axes |= facts_[operand].summed_axes;
      facts.has_exponential |= facts_[operand].has_exponential;
      facts.has_data |= facts_[operand].has_data;
    }
    facts.moves = node.op == Op::kConstant || node.op == Op::kAttribute ||
                  (node.op == Op::kSelect && !facts_[a].has_data && facts_[b].moves && facts_[c].moves);
    if (node.op == Op::kLoad) {
      const size_t input = program_.loads[static_cast<size_t>(node.value)].input;
      facts.inputs = 1U << input;
      facts.moves = facts.has_data = !variables_.inputs[input].is_choice;
    }
    if (IsReduction(node.op) || IsScan(node.op)) {
      formula_.reduced_axes |= AxesOf(node);
      formula_.reduced_inputs |= facts.inputs;
      formula_.has_product |= node.op == Op::kProduct || node.op == Op::kCumulativeProduct;
      formula_.has_exponential |= facts.has_exponential;
    }
    if (node.op == Op::kMultiply || node.op == Op::kDivide) MarkScaled(a);
    if (node.op == Op::kMultiply) MarkScaled(b);
    facts_.push_back(facts);
  }

  void MarkScaled(int number) {
    formula_.freedoms[number].is_scaled = true;
    if (nodes_[number].op == Op::kNegate || nodes_[number].op == Op::kStored) MarkScaled(nodes_[number].operands[0]);
  }

  // The exponentials that go into a logarithm, or are summed in a formula that divides by such a sum; and what is made
  // of them until they cancel.
  void MarkRescaled() {
    std::vector<bool> summed(nodes_.size());
    std::vector<bool> in_logarithm(nodes_.size());
    std::vector<bool> in_divisor(nodes_.size());
    bool normalises = false;
    const auto is_linear = [](const Node& node) {
      return IsSum(node) || node.op == Op::kCumulativeSum || (node.op >= Op::kSelect && node.op <= Op::kMultiply);
    };
    for (size_t number = nodes_.size(); number-- > 0;) {
      const Node& node = nodes_[number];
      const bool is_logarithm = node.op == Op::kLog || node.op == Op::kLog2 || node.op == Op::kLog1p;
      for (const int operand : node.operands) {
        if (operand < 0) continue;
        if (IsSum(node) || node.op == Op::kCumulativeSum || (summed[number] && is_linear(node))) summed[operand] = true;
        if (is_logarithm || (in_logarithm[number] && (is_linear(node) || node.op == Op::kDivide)))
          in_logarithm[operand] = true;
        if ((node.op == Op::kDivide && operand == node.operands[1]) || (in_divisor[number] && is_linear(node)))
          in_divisor[operand] = true;
      }
      normalises |= node.op == Op::kExp && summed[number] && in_divisor[number];
    }
    for (size_t number = 0; number < nodes_.size(); ++number) {
      const Node& node = nodes_[number];
      const auto count = std::ranges::count_if(
          node.operands, [&](int operand) { return operand >= 0 && formula_.freedoms[operand].is_rescaled; });
      bool& is_rescaled = formula_.freedoms[number].is_rescaled;
      is_rescaled = is_linear(node) && count > 0;
      if (node.op == Op::kExp) is_rescaled = (summed[number] && normalises) || in_logarithm[number];
      if (node.op == Op::kDivide) is_rescaled = count == 1 || (count == 2 && in_logarithm[number]);
    }
  }

  // A sum whose terms hold another along the same axes is a variance, which Welford's method finds with the mean.
  void MarkRunning() {
    uint32_t axes = 0;
    for (const Node& node : nodes_) {
      if (IsSum(node)) axes |= AxesOf(node) & facts_[node.operands[0]].summed_axes;
    }
    for (size_t number = 0; number < nodes_.size(); ++number)
      formula_.freedoms[number].is_running = IsSum(nodes_[number]) && (AxesOf(nodes_[number]) & axes) != 0;
  }

  TensorFormula& formula_;
  const Program& program_;
  const std::vector<Node>& nodes_;
  const TensorVariables& variables_;
  std::vector<Facts> facts_;
};

// The lengths of the axes follow the attributes.
parsing::Scope ScopeOf(const TensorVariables& variables, Builder& builder) {
  parsing::Scope scope;
  size_t number = 0;
  for (const std::string& name : variables.attributes) scope[name] = {builder.Variable(Op::kAttribute, number++)};
  for (const std::string& name : variables.axes) {
    const int length = builder.Variable(Op::kAttribute, number++);
    if (name == "..." || std::ranges::all_of(name, parsing::IsInName)) scope[name] = {length};
  }
  for (size_t input = 0; input < variables.inputs.size(); ++input) {
    std::vector<Load::Subscript> subscripts;
    for (const int axis : variables.inputs[input].axes) subscripts.push_back({axis});
    scope[variables.inputs[input].name] = ElementOf(input, subscripts, variables, builder);
  }
  return scope;
}

TensorFormula::Output OutputOf(const parsing::Term& term, const TensorVariables::Tensor& tensor,
                               const TensorVariables& variables, const Builder& builder) {
  TensorFormula::Output output{{term.real}, builder[term.real].kind};
  if (term.imaginary) output = {{term.real, *term.imaginary}};
  uint32_t left = builder[output.roots.front()].axes | builder[output.roots.back()].axes;
  for (const int axis : tensor.axes) left &= axis < 0 ? left : ~(1U << axis);
  if (left != 0) {
    throw FormulaError("it varies along the axis '" + variables.axes[std::countr_zero(left)] + "', which " +
                       tensor.name + " lacks; reduce over that axis, or give the input subscripts");
  }
  return output;
}

}  // namespace

TensorFormula ParseTensorFormula(std::span<const std::pair<std::string, std::string>> entries,
                                 const TensorVariables& variables) {
  Builder builder;
  parsing::Scope scope = ScopeOf(variables, builder);
  TensorFormula formula{.program = builder.program()};
  formula.outputs.resize(variables.outputs.size());
  for (size_t entry = 0; entry < entries.size(); ++entry) try {
      const auto& [name, text] = entries[entry];
      if (text.empty()) continue;
      parsing::Term term = TensorParser(text, scope, builder, variables).Parse();
      const auto output = std::ranges::find(variables.outputs, name, &TensorVariables::Tensor::name);
      if (output != variables.outputs.end()) {
        const size_t number = output - variables.outputs.begin();
        formula.outputs[number] = OutputOf(term, *output, variables, builder);
        term.real = builder.Stored(number, term.real);
        if (term.imaginary) term.imaginary = builder.Stored(number, *term.imaginary);
      } else if (scope.contains(name)) {
        throw FormulaError("'" + name + "' is the name of something else");
      }
      scope.try_emplace(name, term);
    } catch (const FormulaError& error) {
      throw TensorFormulaError(error.what(), entry);
    }
  for (const TensorVariables::Tensor& output : variables.outputs) {
    if (std::ranges::count(entries, output.name, &std::pair<std::string, std::string>::first) == 0)
      throw FormulaError("there is no entry for " + output.name);
  }
  Analysis(formula, variables).Run();
  return formula;
}

}  // namespace opconform::oracle
