// Formulas over tensors: their values, and that their bound passes every correct method and fails the wrong ones.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <numeric>

#include "harness/check/result_checker.h"
#include "harness/generate/case_source.h"
#include "harness/tests/tensor_fixture.h"

namespace opconform::harness {
namespace {

using Row = std::vector<float>;

std::vector<Bytes> InputBytes(const Call& call) {
  std::vector<Bytes> inputs;
  for (const Tensor* input : InputsOf(call))
    inputs.push_back(Generate(input->data, Info(input->dtype), 0, Count(input->shape)));
  return inputs;
}

std::vector<double> TrueValues(const Call& call, size_t output = 0) {
  std::vector<double> values(Count(call.Output(output)->shape));
  LoadValues(Info(call.Output(output)->dtype), RoundedResultOf(call, InputBytes(call), output), values);
  return values;
}

// Under `strict`, unless it is given another standard.
Outcome Judged(const Call& call, const std::vector<double>& results, const char* standard = "strict") {
  CallResult result{call};
  for (const Bytes& input : InputBytes(call))
    result.inputs.push_back(ReaderOf(input, Info(call.Input(result.inputs.size())->dtype).Size()));
  const DTypeInfo& type = Info(call.Output()->dtype);
  result.outputs = {ReaderOf(Generate(LiteralOf(type.dtype, results), type, 0, std::ssize(results)), type.Size())};
  const Criteria criteria{.standards = Standards(standard)};
  Judgement judgement(criteria);
  judgement.Focus(0, call);
  call.op->checker().Check(result, judgement);
  return judgement.outcome();
}

Call OnRow(const char* op, const Row& row, DType dtype = DType::kFloat) {
  Call call = Sample(Shaped().Named(op), dtype, {std::ssize(row)}, 0);
  call.Input()->data = LiteralOf(dtype, std::vector<double>(row.begin(), row.end()));
  return call;
}

bool Passes(const char* op, const Row& row, const Row& results, DType dtype = DType::kFloat) {
  return Judged(OnRow(op, row, dtype), {results.begin(), results.end()}).violations.empty();
}

float SumInOrder(std::span<const float> terms) { return std::accumulate(terms.begin(), terms.end(), 0.0F); }

float SumInPairs(std::span<const float> terms) {
  return terms.size() < 3 ? SumInOrder(terms)
                          : SumInPairs(terms.first(terms.size() / 2)) + SumInPairs(terms.subspan(terms.size() / 2));
}

float WelfordVariance(const Row& row) {
  float mean = 0, squares = 0, count = 0;
  for (const float x : row) {
    const float step = x - mean;
    mean += step / ++count;
    squares += step * (x - mean);
  }
  return squares / count;
}

Row OnlineSoftmax(Row row) {
  float top = row[0], sum = 0;
  for (const float x : row) {
    const float next = std::max(top, x);
    sum = sum * std::exp(top - next) + std::exp(x - next);
    top = next;
  }
  for (float& x : row) x = std::exp(x - top) / sum;
  return row;
}

TEST(TensorValues, EachKindOfFormulaGivesItsValues) {
  using Values = std::vector<double>;
  const std::string x = R"("x": )" + TensorText({2, 3}, "1, 2, 3, 4, 6, 5");
  const std::string xs = R"("xs": [)" + TensorText({2, 1}, "1, 2") + ", " + TensorText({2, 1}, "3, 4") + "], ";
  const std::tuple<const char*, std::string, Values> calls[] = {
      {"sum", x + R"(, "dims": [0], "keep": 0)", {5, 8, 8}},
      {"sum", x + R"(, "dims": [], "keep": 0)", {21}},
      {"mean", x, {2, 5}},
      {"prod", x, {6, 120}},
      {"max", x, {3, 6}},
      {"argmax", x + R"(, "dim": 1)", {2, 1}},
      {"cumsum", x + R"(, "dim": -2)", {1, 2, 3, 5, 8, 8}},
      {"matmul",
       R"("a": )" + TensorText({2, 3}, "1, 2, 3, 4, 6, 5") + R"(, "b": )" + TensorText({2, 3, 1}, "1, 0, 0, 0, 1, 1"),
       {1, 4, 5, 11}},
      {"gather", x + R"(, "dim": 1, "i": )" + TensorText({2, 2}, "2, 0, -2, -1", "INT32"), {3, 1, 6, 5}},
      {"cat", xs + R"("dim": 1)", {1, 3, 2, 4}},
      {"stack", xs + R"("dim": 0)", {1, 2, 3, 4}},
      {"permute", x + R"(, "dims": [1, 0])", {1, 4, 2, 6, 3, 5}},
      {"flip", x + R"(, "dims": [1])", {3, 2, 1, 5, 6, 4}},
      {"glu", R"("x": )" + TensorText({4}, "1, 2, 3, 4"), {3, 8}},
      {"pad", x + R"(, "pad": [1, 0], "value": 9)", {9, 1, 2, 3, 9, 4, 6, 5}},
      {"norm", R"("x": )" + TensorText({2}, "2, -2") + R"(, "shape": [2], "w": null)", {1, -1}},
      {"softmax", R"("x": )" + TensorText({3}, R"(1e30, 1e30, "-inf")"), {0.5, 0.5, 0}},
      {"log_softmax", R"("x": )" + TensorText({2}, "1e4, -1e4"), {0, -2e4}}};
  for (const auto& [op, members, values] : calls) EXPECT_EQ(TrueValues(ShapedCall(op, members)), values) << op;
  EXPECT_EQ(TrueValues(ShapedCall("unbind", x), 1), (Values{4, 6, 5}));
}

RC_GTEST_PROP(TensorValues, NoCorrectMethodIsAccused, (uint64_t seed)) {
  const double mean = *rc::gen::element(0.0, 1.0, 100.0, 1e4, -200.0);
  const double spread = *rc::gen::element(0.0, 1e-3, 1.0, 30.0);
  const int64_t length = *rc::gen::element<int64_t>(1, 2, 16, 257, 4099);
  std::vector<double> drawn(length);
  LoadValues(Info(DType::kFloat), Generate(Uniform{mean - spread, mean + spread, seed}, Info(DType::kFloat), 0, length),
             drawn);
  Row row(drawn.begin(), drawn.end());
  if (*rc::gen::arbitrary<bool>()) std::ranges::sort(row);
  if (*rc::gen::inRange(0, 4) == 0) std::ranges::transform(row, row.begin(), [](float x) { return std::round(x); });
  Row scaled = row;
  for (float& x : scaled) x *= 1 / static_cast<float>(length);
  RC_ASSERT(Passes("sum", row, {SumInOrder(row)}));
  RC_ASSERT(Passes("sum", row, {SumInPairs(row)}));
  RC_ASSERT(Passes("mean", row, {SumInOrder(scaled)}));
  RC_ASSERT(Passes("var", row, {WelfordVariance(row)}));
  RC_ASSERT(Passes("softmax", row, OnlineSoftmax(row)));
}

TEST(TensorValues, WholeNumbersShowOneTermInAMillion) {
  Row row(1'000'003, 3);
  EXPECT_TRUE(Passes("sum", row, {3'000'009}));
  EXPECT_FALSE(Passes("sum", row, {3'000'006}));
  row.assign(1'000'003, 0);
  row.back() = 1.2345F;
  EXPECT_FALSE(Passes("mean", row, {1.2345F / 1'000'100}));
}

TEST(TensorValues, CarelessMethodsFail) {
  const Row row = {9999.25F, 10000.5F, 10001.125F, 9998.875F};
  Row squares = row;
  for (float& x : squares) x *= x;
  EXPECT_FALSE(Passes("var", row, {SumInOrder(squares) / 4 - SumInOrder(row) / 4 * SumInOrder(row) / 4}));
  EXPECT_FALSE(Passes("var", {-1, 1, 3, 0.5}, {WelfordVariance({-1, 1, 3, 0.5}) * 4 / 3}));
  EXPECT_FALSE(Passes("softmax", {100, 100}, {NAN, NAN}));
  EXPECT_FALSE(Passes("max", {-3, -1, -2}, {0}));
  EXPECT_FALSE(Passes("sum", Row(4096, 1), {2048}, DType::kFloat16));
}

TEST(TensorValues, WhatNoPageSettlesIsExcusedAndCounted) {
  const auto excuses = [](const Outcome& outcome) {
    std::string ids = outcome.violations.empty() ? "" : "failed";
    for (const auto& [cell, evidence] : outcome.measurements.evidence)
      ids += Join(evidence.excused, " ", [](const auto& own) { return own.first; });
    return ids;
  };
  EXPECT_EQ(excuses(Judged(OnRow("argmax", {1, 5, 5}), {2})), "values.working-precision");
  EXPECT_EQ(excuses(Judged(OnRow("argmax", {1, 5, 5}), {0})), "failed");
  EXPECT_EQ(excuses(Judged(OnRow("max", {1, NAN}), {NAN})), "values.unbounded");
  EXPECT_EQ(excuses(Judged(OnRow("sum", {3e38F, 3e38F, -3e38F, -3e38F}), {HUGE_VAL})), "values.unbounded");
  EXPECT_EQ(excuses(Judged(OnRow("sum", {1, NAN}), {1})), "failed");
  EXPECT_EQ(excuses(Judged(OnRow("mean", {1, 2}, DType::kInt8), {1})), "values.working-precision");
}

TEST(TensorValues, AFindingShowsTheWrongRow) {
  const Call call = ShapedCall("max", R"("x": )" + TensorText({2, 3}, "1, 2, 3, 4, 6, 5"));
  const Outcome outcome = Judged(call, {3, 5});
  ASSERT_EQ(outcome.violations.size(), 1);
  EXPECT_THAT(outcome.violations[0].expected, testing::StartsWith("out[1] = 6 for x[1, :] = {4, 6, 5}"));
}

TEST(TensorValues, ACopyKeepsItsBitsUnderEveryStandard) {
  const Call call = ShapedCall("flip", R"("dims": [0], "x": )" + TensorText({2}, "-0.0, 1"));
  EXPECT_THAT(Judged(call, {1, -0.0}, "cann").violations, testing::IsEmpty());
  const Outcome outcome = Judged(call, {1, 0}, "cann");
  ASSERT_EQ(outcome.violations.size(), 1);
  EXPECT_EQ(outcome.violations[0].expected, "out[1] = -0 (0x80000000), a copy of x[0]");
}

}  // namespace
}  // namespace opconform::harness
