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
  // The least that it may be, so that doubt earns no allowance.
  const auto size = [&](int operand) {
    const Estimate<long double> value = evaluator.Result(operand);
    return std::fmax(std::abs(ball::Middle(value)) - value.margin, 0.0L);
  };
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
  if (node.op == Op::kDivide && within(a) > 0 && size(b) > 0) largest = within(a) / size(b);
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

// Evaluates in the integers modulo 2^64. Conditions and exponents keep their true values.
class WrappingEvaluator {
 public:
  WrappingEvaluator(const Program& program, const Argument& argument)
      : program_(program), exact_(program, argument), values_(program.nodes.size()) {}

  std::optional<uint64_t> Result(int number) {
    if (!values_[number]) values_[number] = Compute(number);
    return values_[number];
  }

 private:
  std::optional<uint64_t> Compute(int number) {
    const Op op = program_.nodes[number].op;
    const auto [a, b, c] = program_.nodes[number].operands;
    if (op == Op::kSelect) {
      const std::optional<bool> holds = exact_.Holds(a);
      return holds ? Result(*holds ? b : c) : std::nullopt;
    }
    if (op != Op::kNegate && op != Op::kAdd && op != Op::kMultiply && op != Op::kPow) return Exact(number);
    const std::optional<uint64_t> x = Result(a);
    if (!x || op == Op::kNegate) return x ? std::optional(0 - *x) : std::nullopt;
    const std::optional<uint64_t> y = op == Op::kPow ? Exact(b) : Result(b);
    if (!y || (op == Op::kPow && exact_.Sign(b) < 0)) return std::nullopt;
    if (op != Op::kPow) return op == Op::kAdd ? *x + *y : *x * *y;
    uint64_t power = 1;
    for (uint64_t bit = std::bit_floor(*y); bit > 0; bit /= 2) power *= (*y & bit) != 0 ? power * *x : power;
    return power;
  }

  std::optional<uint64_t> Exact(int number) {
    const Estimate<long double> value = exact_.Result(number);
    const long double whole = ball::Middle(value);
    const bool is_whole = value.margin == 0 && whole == std::floor(whole) && whole - value.anchor == value.rest;
    if (!is_whole || !(std::abs(whole) < 0x1p64L)) return std::nullopt;
    const auto size = static_cast<uint64_t>(std::abs(whole));
    return whole < 0 ? 0 - size : size;
  }

  const Program& program_;
  Wide exact_;
  std::vector<std::optional<uint64_t>> values_;
};

// Rounds every constant and the result of every operation, as a library would. Variables stay as they are.
class StepwiseEvaluator {
 public:
  StepwiseEvaluator(const Program& program, const Argument& argument, const Rounding& rounding)
      : program_(program), exact_(program, argument), rounding_(rounding), values_(program.nodes.size()) {}

  Estimate<long double> Result(int number) {
    if (!values_[number]) values_[number] = Compute(number);
    return *values_[number];
  }

  std::optional<bool> ChangedOutcome(int condition) {
    const Estimate<long double> outcome = Result(condition);
    const bool holds = outcome.anchor != 0;
    return ball::IsDouble(outcome) && exact_.Holds(condition) != holds ? std::optional(holds) : std::nullopt;
  }

 private:
  using Operations = ball::Operations<long double>;

  Estimate<long double> Compute(int number) {
    const Node& node = program_.nodes[number];
    const auto [a, b, c] = node.operands;
    if (node.is_constant) return Rounded(exact_.Result(number));
    if (node.depth == 0) return exact_.Result(number);
    if (node.op == Op::kSelect) return ball::IsUnknown(Result(a)) ? Result(a) : Result(Result(a).anchor != 0 ? b : c);
    Operations operations;
    return Rounded(Operations::ToBall(b < 0 ? operations.Unary(node.op, {Result(a)})
                                            : operations.Binary(node.op, {Result(a)}, {Result(b)})));
  }

  Estimate<long double> Rounded(const Estimate<long double>& value) const {
    if (ball::IsUnknown(value) || ball::IsSpecial(value)) return value;
    const auto nearest = static_cast<double>(ball::Middle(value));
    const long double remainder =
        std::isinf(nearest) ? -nearest : (value.anchor - static_cast<long double>(nearest)) + value.rest;
    return {Round(rounding_, nearest, remainder > 0 ? 1 : remainder < 0 ? -1 : 0)};
  }

  const Program& program_;
  Wide exact_;
  Rounding rounding_;
  std::vector<std::optional<Estimate<long double>>> values_;
};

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

bool Function::IsFinite(const Argument& argument) const {
  return std::isfinite(Wide(*program_, argument).Sign(root_).value_or(ball::kNan));
}

std::optional<uint64_t> Function::LowBits(const Argument& argument) const {
  return WrappingEvaluator(*program_, argument).Result(root_);
}

double Function::Stepwise(const Argument& argument, const Rounding& rounding) const {
  const Estimate<long double> value = StepwiseEvaluator(*program_, argument, rounding).Result(root_);
  return ball::IsUnknown(value) ? ball::kNan : value.anchor;
}

std::optional<Function> Function::WithRoundedComparisons(const Argument& argument, const Rounding& rounding) const {
  if (program_->comparisons.empty()) return std::nullopt;
  StepwiseEvaluator evaluator(*program_, argument, rounding);
  std::shared_ptr<Program> changed;
  for (const int comparison : program_->comparisons) {
    const std::optional<bool> holds = evaluator.ChangedOutcome(comparison);
    if (!holds) continue;
    if (changed == nullptr) changed = std::make_shared<Program>(*program_);
    changed->nodes[comparison] = {.op = Op::kConstant, .value = *holds ? 1.0 : 0.0, .is_constant = true};
  }
  return changed != nullptr ? std::optional(Function(changed, root_)) : std::nullopt;
}

}  // namespace opconform::oracle
