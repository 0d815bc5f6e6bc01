// Collects the built-in cases of one operator.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/cases/case.h"
#include "harness/operators/operator.h"

namespace opconform::harness {

enum class Level { kQuick, kStandard, kExhaustive };

class Suite {
 public:
  Suite(const Operator& op, Level level, uint64_t seed, Product product);

  Product product() const { return product_; }
  bool AtLeast(Level level) const { return level_ >= level; }
  int64_t Scale(int64_t quick, int64_t beyond) const { return AtLeast(Level::kStandard) ? beyond : quick; }
  uint64_t NextSeed() { return SplitMix(seed_, draws_++); }

  void Add(std::string_view name, std::vector<Call> steps, std::vector<Action> script = {});
  void Add(std::string_view name, Call call) { Add(name, std::vector<Call>{std::move(call)}); }

  std::vector<Case> TakeCases() { return std::move(cases_); }

 private:
  std::string op_name_;
  Level level_;
  uint64_t seed_;
  Product product_;
  uint64_t draws_ = 0;
  std::vector<Case> cases_;
};

// They depend on nothing but the arguments.
std::vector<Case> BuiltInCases(const Operator& op, Level level, uint64_t seed, Product product);

// The cases that every operator gets.
void AddContractCases(const Operator& op, Suite& suite);
void AddLayoutCases(const Operator& op, Suite& suite);
void AddSizeCases(const Operator& op, Suite& suite);
void AddTileCases(const Operator& op, Suite& suite);
void AddProtocolCases(const Operator& op, Suite& suite);
void AddCombinations(const Operator& op, Suite& suite);
void AddRandomCases(const Operator& op, Suite& suite);

// A dtype and a form in which an operator is called.
struct Variety {
  const Operator* op;
  DType dtype;
  bool in_place;

  Call Sample(const Shape& shape, uint64_t variant) const;
  // A tensor of that length, at the lowest rank that the operator takes.
  Shape Row(int64_t length) const;
};

// Those that the page lists.
std::vector<Variety> VarietiesOf(const Operator& op, Product product);

Call InPlace(Call call);

}  // namespace opconform::harness
