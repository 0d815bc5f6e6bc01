// Evaluates a program in one arithmetic, at a batch of arguments: each node at all of them, before the next node. Only
// the branch that a condition chooses is evaluated.
#pragma once

#include <bit>
#include <new>

#include "oracle/formula/operations.h"

namespace opconform::oracle::ball {

// A thread may use only one of each type at a time.
template <typename Arithmetic>
class Evaluator {
 public:
  using Real = typename Arithmetic::Real;

  // Takes 1 to kBatch arguments. Adds the sign of each value to `sign_pattern`, unless that is null.
  Evaluator(const Program& program, std::span<const Argument> arguments, uint64_t* sign_pattern = nullptr)
      : program_(program), arguments_(arguments), sign_pattern_(sign_pattern) {
    thread_local std::vector<Value> values;
    thread_local std::vector<Lanes> known;
    values.resize(std::max(values.size(), program.nodes.size() * arguments.size()));
    known.assign(program.nodes.size(), 0);
    values_ = values;
    known_ = known;
  }

  Evaluator(const Program& program, const Argument& argument, uint64_t* sign_pattern = nullptr)
      : Evaluator(program, {&argument, 1}, sign_pattern) {}

  void Results(int root, std::span<Ball<Real>> results) {
    const Value* values = Evaluate(root, ~Lanes{0} >> (kBatch - arguments_.size()));
    for (size_t i = 0; i < arguments_.size(); ++i) results[i] = Unpacked(values[i], i);
  }

  // These are of the first argument. A sign or a condition in doubt gives nothing.
  Ball<Real> Result(int root) { return Unpacked(*Evaluate(root, 1), 0); }
  std::optional<double> Sign(int root) { return Arithmetic::Sign(*Evaluate(root, 1)); }
  std::optional<bool> Holds(int condition) { return IsTrue(*Evaluate(condition, 1)); }

 private:
  using Value = typename Arithmetic::Value;
  using Lanes = uint64_t;  // a bit for each argument
  static_assert(std::numeric_limits<Lanes>::digits == kBatch);

  [[gnu::always_inline]] static void ForEach(Lanes lanes, auto visit) {
    for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
  }

  static std::optional<bool> IsTrue(const Value& condition) {
    const std::optional<double> sign = Arithmetic::Sign(condition);
    return sign ? std::optional(*sign != 0) : std::nullopt;
  }

  Ball<Real> Unpacked(const Value& value, size_t lane) const {
    if ((crossed_an_edge_ >> lane) % 2 == 1 && arguments_[lane].radius > 0) return Unknown<Real>();
    return Arithmetic::ToBall(value);
  }

  // The node's values, by lane. Those in `lanes` are valid.
  const Value* Evaluate(int number, Lanes lanes) {
    Value* const values = &values_[number * arguments_.size()];
    lanes &= ~known_[number];
    if (lanes == 0) return values;
    known_[number] |= lanes;
    const Node& node = program_.nodes[number];
    const bool is_folded = std::is_floating_point_v<Real> && node.folded;
    if (is_folded || node.depth == 0) {
      Load(node, lanes, values);
      return values;
    }
    // The rough operations are too quick to be counted one by one.
    if constexpr (!std::is_same_v<Arithmetic, Operations<Real>>) WorkBudget::Spend(std::popcount(lanes));
    Compute(node, lanes, values);
    if (sign_pattern_ != nullptr) ForEach(lanes, [&](int i) { Record(values[i]); });
    return values;
  }

  // Makes each value in its place, since copying one that was just written stalls the processor.
  void Fill(Lanes lanes, Value* values, auto value_at) {
    static_assert(std::is_trivially_destructible_v<Value>);
    ForEach(lanes, [&](int i) {
      new (&values[i]) Value(value_at(i));
      if (operations_.TakeDoubt()) crossed_an_edge_ |= Lanes{1} << i;
    });
  }

  void Load(const Node& node, Lanes lanes, Value* values) {
    if (node.is_constant)
      return Fill(lanes, values, [value = Arithmetic::FromBall(Constant(node))](int) { return value; });
    const auto index = static_cast<size_t>(node.value);
    Fill(lanes, values, [&](int i) -> Value {
      const Argument& argument = arguments_[i];
      if (node.op == Op::kImaginaryPart) return Arithmetic::FromBall(Exactly<Real>(argument.inputs[index].imaginary));
      const bool is_input = node.op == Op::kRealPart;
      const Number& number = is_input ? argument.inputs[index] : argument.attributes[index];
      const double radius = is_input && index == 0 ? argument.radius : 0;
      if (number.low == 0 && radius == 0) return Arithmetic::FromBall(Exactly<Real>(number.real));
      return Arithmetic::FromBall({number.real, number.low, radius});
    });
  }

  static Ball<Real> Constant(const Node& node) {
    if (node.op == Op::kConstant) return Exactly<Real>(node.value);
    if constexpr (std::is_floating_point_v<Real>) {
      if (node.folded) {
        const auto rest = static_cast<Real>(node.folded->rest);
        return {node.folded->anchor, rest, static_cast<Real>(node.folded->margin) + abs(rest) * Epsilon<Real>()};
      }
    }
    const Real& pi = boost::math::constants::pi<Real>();
    return {0, pi, pi * Epsilon<Real>()};
  }

  void Compute(const Node& node, Lanes lanes, Value* values) {
    if (node.op == Op::kSelect) return Select(node, lanes, values);
    const Value* x = Evaluate(node.operands[0], lanes);
    if (node.operands[1] < 0) return Fill(lanes, values, [&](int i) { return operations_.Unary(node.op, x[i]); });
    const Value* y = Evaluate(node.operands[1], lanes);
    Fill(lanes, values, [&](int i) { return operations_.Binary(node.op, x[i], y[i]); });
  }

  void Select(const Node& node, Lanes lanes, Value* values) {
    const Value* conditions = Evaluate(node.operands[0], lanes);
    Lanes holds = 0;
    Lanes doubtful = 0;
    ForEach(lanes, [&](int i) {
      const std::optional<bool> condition = IsTrue(conditions[i]);
      holds |= Lanes{condition.value_or(false)} << i;
      doubtful |= Lanes{!condition} << i;
    });
    const Value* x = Evaluate(node.operands[1], holds | doubtful);
    const Value* y = Evaluate(node.operands[2], lanes & ~holds);
    Fill(holds, values, [&](int i) { return x[i]; });
    Fill(lanes & ~holds & ~doubtful, values, [&](int i) { return y[i]; });
    Fill(doubtful, values, [&](int i) { return operations_.Either(x[i], y[i]); });
  }

  void Record(const Value& value) {
    const double sign = Arithmetic::Sign(value).value_or(0);
    const int kind = std::isnan(sign) ? 0 : (std::isinf(sign) ? 4 : 1) + (sign > 0 ? 1 : 0) + (sign < 0 ? 2 : 0);
    *sign_pattern_ = *sign_pattern_ * 0x100000001b3 + kind;
  }

  const Program& program_;
  std::span<const Argument> arguments_;
  uint64_t* sign_pattern_;
  std::span<Value> values_;  // by node, then by lane
  std::span<Lanes> known_;   // by node
  Arithmetic operations_;
  Lanes crossed_an_edge_ = 0;
};

}  // namespace opconform::oracle::ball
