#include "oracle/formula/builder.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace opconform::oracle {

int Builder::Apply(Op op, int a, int b, int c) {
  ValueKind kind = op == Op::kPi || op > Op::kFloor ? ValueKind::kReal : ValueKind::kInteger;
  if (op >= Op::kLess && op <= Op::kSignBit) kind = ValueKind::kBool;
  if (op == Op::kSelect) kind = std::max((*this)[b].kind, (*this)[c].kind);
  if (op >= Op::kNegate && op <= Op::kPow) kind = std::max({kind, (*this)[a].kind, (*this)[b < 0 ? a : b].kind});
  return Add({.op = op, .operands = {a, b, c}, .kind = kind});
}

int Builder::Element(const Load& load) {
  std::vector<Load>& loads = program_->loads;
  const auto number = std::ranges::find(loads, load) - loads.begin();
  if (number == std::ssize(loads)) loads.push_back(load);
  Node node{.op = Op::kLoad, .value = static_cast<double>(number), .kind = ValueKind::kInteger};
  for (const Load::Subscript& subscript : load.subscripts) {
    if (subscript.axis >= 0) node.axes |= 1U << subscript.axis;
    if (subscript.node < 0) continue;
    node.axes |= (*this)[subscript.node].axes;
    node.depth = std::max(node.depth, (*this)[subscript.node].depth + 1);
  }
  return Add(node);
}

int Builder::Position(int axis) {
  return Add(
      {.op = Op::kPosition, .value = static_cast<double>(axis), .kind = ValueKind::kInteger, .axes = 1U << axis});
}

int Builder::Along(Op op, uint32_t axes, int operand) {
  ValueKind kind = std::max((*this)[operand].kind, op == Op::kMean ? ValueKind::kReal : ValueKind::kInteger);
  if (op == Op::kGreatest || op == Op::kLeast) kind = (*this)[operand].kind;
  if (op == Op::kArgMax || op == Op::kArgMin) kind = ValueKind::kInteger;
  return Add({.op = op, .operands = {operand, -1, -1}, .value = static_cast<double>(axes), .kind = kind, .axes = axes});
}

int Builder::Stored(size_t output, int operand) {
  return Add({.op = Op::kStored,
              .operands = {operand, -1, -1},
              .value = static_cast<double>(output),
              .kind = (*this)[operand].kind});
}

int Builder::Decimal(std::string_view digits, int exponent) {
  const auto integer = [&](double value) { return Constant(value, ValueKind::kInteger); };
  // A double holds every number of 15 digits.
  const auto times_ten_to_the = [&](int node, int power, Op op) {
    for (; power > 0; power -= 15)
      node = Apply(op, node, integer(std::stod("1e" + std::to_string(std::min(power, 15)))));
    return node;
  };
  int node = -1;
  for (size_t at = 0; at < digits.size(); at += 15) {
    const std::string group(digits.substr(at, 15));
    const int low = integer(std::stod(group));
    node = at == 0 ? low : Apply(Op::kAdd, times_ten_to_the(node, static_cast<int>(group.size()), Op::kMultiply), low);
  }
  return times_ten_to_the(node, std::abs(exponent), exponent < 0 ? Op::kDivide : Op::kMultiply);
}

void Builder::NoteComparison(int node) {
  const auto may_round = [&](int number) {
    const Node& operand = (*this)[number];
    if (operand.op != Op::kConstant) return operand.depth > 0 || operand.is_constant;
    return Round(kHalf, operand.value) != operand.value || Round(kBfloat16, operand.value) != operand.value;
  };
  if ((*this)[node].op == Op::kConstant) return;
  if (may_round((*this)[node].operands[0]) || may_round((*this)[node].operands[1]))
    program_->comparisons.push_back(node);
}

int Builder::Add(Node node) {
  const auto key = std::tuple(node.op, node.operands, std::bit_cast<uint64_t>(node.value), node.kind);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  node.is_constant = node.op < Op::kRealPart || node.op > Op::kAttribute;
  for (const int number : node.operands) {
    if (number < 0) continue;
    const Node& operand = program_->nodes[number];
    node.is_constant &= operand.is_constant;
    node.depth = std::max(node.depth, operand.depth + 1);
    node.axes |= operand.axes;
  }
  if (IsReduction(node.op)) node.axes &= ~static_cast<uint32_t>(node.value);
  program_->nodes.push_back(node);
  const int number = static_cast<int>(size()) - 1;
  return known_[key] = node.is_constant && node.op != Op::kConstant ? Folded(number) : number;
}

// A value near the ends of DOUBLE's range, or past them, is left to each evaluation.
int Builder::Folded(int node) {
  const Estimate<long double> value = FunctionOf(node).InLongDouble({});
  const long double size = std::abs(value.anchor + value.rest);
  const bool is_accurate = size < 0x1p800 && value.margin <= size * 0x1p-56;
  if (!is_accurate || (size != 0 && size < 0x1p-800)) return node;
  if (value.rest == 0 && value.margin == 0) return Constant(value.anchor, (*this)[node].kind);
  program_->nodes[node].folded = value;
  return node;
}

}  // namespace opconform::oracle
