#include "harness/generate/suite.h"

#include <fmt/core.h>

#include "harness/cases/golden.h"
#include "harness/operators/review.h"

namespace opconform::harness {

Suite::Suite(const Operator& op, Level level, uint64_t seed, Product product)
    : op_name_(op.name()), level_(level), seed_(seed), product_(product) {
  // Each operator has a stream of its own, so its cases are the same whichever others run.
  for (const char letter : op_name_) seed_ = SplitMix(seed_, letter);
}

void Suite::Add(std::string_view name, std::vector<Call> steps, std::vector<Action> script) {
  cases_.push_back({fmt::format("{}/{}: {}", op_name_, cases_.size() + 1, name), std::move(steps), std::move(script)});
}

std::vector<Case> BuiltInCases(const Operator& op, Level level, uint64_t seed, Product product) {
  Suite suite(op, level, seed, product);
  for (Case& golden : GoldenCases()) {
    if (golden.steps[0].op == op.name()) suite.Add(golden.name, std::move(golden.steps), std::move(golden.script));
  }
  AddContractCases(op, suite);
  AddLayoutCases(op, suite);
  AddProtocolCases(op, suite);
  AddRandomCases(op, suite);
  op.AddCases(suite);
  AddCombinations(op, suite);
  if (suite.AtLeast(Level::kStandard)) AddTileCases(op, suite);
  AddSizeCases(op, suite);
  return suite.TakeCases();
}

Call InPlace(Call call) {
  call.in_place = true;
  call.out.reset();
  return call;
}

Call Variety::Sample(const Shape& shape, uint64_t variant) const {
  const Call call = op->Sample(dtype, shape, variant);
  return in_place ? InPlace(call) : call;
}

Shape Variety::Row(int64_t length) const {
  Shape shape(std::max<size_t>(op->signature().min_rank, 1), 1);
  shape.back() = length;
  return shape;
}

std::vector<Variety> VarietiesOf(const Operator& op, Product product) {
  std::vector<Variety> varieties;
  for (const DType dtype : op.InputDTypes(product)) {
    for (const bool in_place : op.Forms()) {
      const Variety variety{&op, dtype, in_place};
      if (RequiredRefusal(Review(variety.Sample({2, 3}, 0), product)) == nullptr) varieties.push_back(variety);
    }
  }
  return varieties;
}

}  // namespace opconform::harness
