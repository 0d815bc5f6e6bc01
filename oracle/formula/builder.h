#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "oracle/formula/program.h"

namespace opconform::oracle {

// Makes a program's nodes, each only once, and works out the constant ones. A node is known by its number.
class Builder {
 public:
  int Constant(double value, ValueKind kind) { return Add({.op = Op::kConstant, .value = value, .kind = kind}); }
  int Variable(Op op, size_t number) {
    return Add({.op = op, .value = static_cast<double>(number), .kind = ValueKind::kInteger});
  }
  int Apply(Op op, int a = -1, int b = -1, int c = -1);
  // For formulas over tensors. `op` is a reduction or a scan.
  int Element(const Load& load);
  int Position(int axis);
  int Along(Op op, uint32_t axes, int operand);
  int Stored(size_t output, int operand);
  // The exact value of digits * 10^exponent.
  int Decimal(std::string_view digits, int exponent);
  // Lists the comparison in the program, if an operand may need rounding.
  void NoteComparison(int node);

  const Node& operator[](int node) const { return program_->nodes[node]; }
  size_t size() const { return program_->nodes.size(); }
  std::shared_ptr<const Program> program() const { return program_; }
  Function FunctionOf(int node) const { return {program_, node}; }

 private:
  int Add(Node node);
  int Folded(int node);

  std::shared_ptr<Program> program_ = std::make_shared<Program>();
  std::map<std::tuple<Op, std::array<int, 3>, uint64_t, ValueKind>, int> known_;
};

}  // namespace opconform::oracle
