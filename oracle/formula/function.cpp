#include "oracle/function.h"

#include <algorithm>
#include <functional>

#include "oracle/formula/evaluator.h"
#include "oracle/formula/rough.h"

namespace opconform::oracle {
namespace {

using Wide = ball::Evaluator<ball::Operations<long double>>;

long double RoundedTerm(const Program& program, int number, Format format, Wide& evaluator,
                        std::vector<long double>& known) {
  if (known[number] >= 0) return known[number];
  const Node& node = program.nodes[number];
  const auto [a, b, c] = node.operands;
  const auto within = [&](int operand) { return RoundedTerm(program, operand, format, evaluator, known); };
  const auto size = [&](int operand) { return std::abs(ball::Middle(evaluator.Result(operand))); };
  const auto if_rounded = [&](int operand) {
    const Estimate<long double> term = evaluator.Result(operand);
    const bool fits = ball::IsSpecial(term) || (ball::IsDouble(term) && Round(format, term.anchor) == term.anchor);
    return fits ? 0 : size(operand);
  };
  long double largest = 0;
  if (node.op == Op::kNegate) largest = within(a);
  if (node.op == Op::kSelect) largest = within(evaluator.Holds(a).value_or(true) ? b : c);
  const auto times = [&](int term, int factor) { return within(term) > 0 ? within(term) * size(factor) : 0; };
  if (node.op == Op::kMultiply) largest = std::fmax(times(a, b), times(b, a));
  if (node.op == Op::kDivide && within(a) > 0) largest = within(a) / size(b);
  if (node.op == Op::kAdd) {
    largest = std::max(within(a), within(b));
    if (!program.nodes[a].is_constant && !program.nodes[b].is_constant)
      largest = std::max({largest, if_rounded(a), if_rounded(b)});
  }
  return known[number] = std::fmax(largest, 0.0L);
}

// Appends the sizes of the node's variable factors, inverted for divisors.
void AddFactors(const Program& program, int number, bool divides, Wide& evaluator, std::vector<long double>& factors) {
  // Shared subexpressions could otherwise make the list exponentially long.
  constexpr size_t kMostFactors = 16;
  const Node& node = program.nodes[number];
  if (node.is_constant || factors.size() == kMostFactors) return;
  if (node.op == Op::kMultiply || node.op == Op::kDivide) {
    AddFactors(program, node.operands[0], divides, evaluator, factors);
    AddFactors(program, node.operands[1], divides != (node.op == Op::kDivide), evaluator, factors);
  } else {
    const long double size = std::abs(ball::Middle(evaluator.Result(number)));
    factors.push_back(divides ? 1 / size : size);
  }
}

}  // namespace

Estimate<double> Function::InDouble(const Argument& argument) const {
  return ball::Evaluator<ball::Operations<double>>(*program_, argument).Result(root_);
}

Estimate<long double> Function::InLongDouble(const Argument& argument) const {
  return Wide(*program_, argument).Result(root_);
}

void Function::Roughly(std::span<const Argument> arguments, std::span<Estimate<double>> estimates) const {
  ball::Evaluator<ball::RoughOperations<double>>(*program_, arguments).Results(root_, estimates);
}

void Function::Roughly(std::span<const Argument> arguments, std::span<Estimate<long double>> estimates) const {
  ball::Evaluator<ball::RoughOperations<long double>>(*program_, arguments).Results(root_, estimates);
}

double Function::LargestRoundedTerm(const Argument& argument, Format format) const {
  const Op op = program_->nodes[root_].op;
  if (op != Op::kDivide && (op < Op::kSelect || op > Op::kMultiply)) return 0;
  Wide evaluator(*program_, argument);
  std::vector<long double> known(root_ + 1, -1);
  return static_cast<double>(RoundedTerm(*program_, root_, format, evaluator, known));
}

bool Function::HasStepAbove(const Argument& argument, double size) const {
  Wide evaluator(*program_, argument);
  for (int node = 0; node < root_; ++node) {
    if (program_->nodes[node].depth > 0 && std::abs(ball::Middle(evaluator.Result(node))) > size) return true;
  }
  return false;
}

bool Function::HasPartialProductAbove(const Argument& argument, double size) const {
  Wide evaluator(*program_, argument);
  for (int node = 0; node <= root_; ++node) {
    const Op op = program_->nodes[node].op;
    std::vector<long double> factors;
    if (op == Op::kMultiply || op == Op::kDivide) AddFactors(*program_, node, false, evaluator, factors);
    if (factors.size() < 3 || !std::ranges::all_of(factors, [](long double f) { return std::isfinite(f); })) continue;
    std::ranges::sort(factors, std::greater());
    if (factors[0] * factors[1] > size) return true;
  }
  return false;
}

uint64_t Function::SignPattern(const Argument& argument) const {
  uint64_t pattern = 1;
  Wide(*program_, argument, &pattern).Result(root_);
  return pattern;
}

}  // namespace opconform::oracle
