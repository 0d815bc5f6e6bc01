// Each formula of the catalogue against values that PyTorch gave, which share nothing with the oracle.
#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <set>

#include "harness/base/review.h"
#include "harness/check/result_checker.h"
#include "harness/formats/case_file.h"
#include "harness/formats/document.h"
#include "harness/formats/operator_file.h"
#include "harness/formats/operator_rules.h"
#include "harness/tests/prove/trial.h"

namespace opconform::harness {
namespace {

// The operator, the kind of its inputs, and the number of the formula.
using FormulaId = std::tuple<std::string, std::string, int64_t>;

std::complex<double> StoredNumber(const Field& field) {
  const std::vector<Field> parts = field.Items();
  return {parts[0].Number(), parts.size() > 1 ? parts[1].Number() : 0};
}

std::map<FormulaId, oracle::Formula> ShippedFormulas() {
  const Catalogue catalogue = KnownOperators();
  std::map<FormulaId, oracle::Formula> formulas;
  for (const Operator* op : catalogue.From(Origin::kShipped)) {
    if (op->signature().names_axes) continue;
    oracle::Variables variables;
    for (const Parameter& parameter : op->signature().parameters) {
      if (!parameter.IsWritten())
        (parameter.IsTensor() ? variables.inputs : variables.attributes).push_back(parameter.name);
    }
    const JsonDocument entry(op->signature().description, op->name());
    for (const auto& [key, kind] : {std::pair("formula", "real"), std::pair("integer_formula", "integer")}) {
      int64_t number = 0;
      for (const Field& text : ItemsUpTo(entry.root().Find(key), SIZE_MAX))
        formulas.emplace(FormulaId(op->name(), kind, number++), ReadFormula(text, variables));
    }
    const auto is_complex = [](DType dtype) { return Info(dtype).Parts() == 2; };
    if (std::ranges::none_of(op->contract().InputDTypes(Product::kAtlasA3), is_complex)) continue;
    variables.complex_inputs = true;
    formulas.emplace(FormulaId(op->name(), "complex", 0),
                     ReadFormula(entry.root().Get("formula").Items()[0], variables));
  }
  return formulas;
}

void ExpectStoredValues(const oracle::Formula& formula, const Field& row) {
  // PyTorch's own error is a few ULP, and more where a sum cancels.
  constexpr double kTolerance = 1e-12;
  std::vector<oracle::Number> attributes;
  for (const Field& value : ItemsUpTo(row.Find("attributes"), SIZE_MAX)) attributes.push_back({value.Number()});
  const std::vector<Field> inputs = row.Get("inputs").Items();
  const std::vector<Field> values = row.Get("values").Items();
  ASSERT_GE(values.size(), 4U);
  for (size_t point = 0; point < values.size(); ++point) {
    oracle::Argument argument{.attributes = attributes};
    for (size_t i = 0; i < inputs.size(); ++i) {
      const std::complex<double> input = StoredNumber(inputs[i].Items().at(point));
      argument.inputs.at(i) = {input.real(), input.imag()};
    }
    const std::complex<double> stored = StoredNumber(values[point]);
    for (const size_t part : {0U, 1U}) {
      const double expected = part == 0 ? stored.real() : stored.imag();
      const auto estimate =
          part < formula.parts.size() ? formula.parts[part].In50Digits(argument) : oracle::Estimate<long double>();
      const auto actual = static_cast<double>(estimate.anchor + estimate.rest);
      EXPECT_TRUE(actual == expected || (std::isnan(actual) && std::isnan(expected)) ||
                  (std::isfinite(expected) && std::abs(actual - expected) <= kTolerance * std::abs(stored)))
          << "point " << point << ", part " << part << ": " << actual << " for " << expected;
    }
  }
}

TEST(ShippedOperators, EachFormulaGivesPyTorchsValues) {
  const std::map<FormulaId, oracle::Formula> formulas = ShippedFormulas();
  const JsonDocument stored(ReadFile(SOURCE_DIR "/harness/tests/catalogue_values.json"), "catalogue_values.json");
  std::set<FormulaId> checked;
  for (const Field& row : stored.root().Get("rows").Items()) {
    const FormulaId id(row.Get("op").Text(), row.Get("on").Text(), row.Get("formula").Integer());
    SCOPED_TRACE(testing::PrintToString(id));
    ASSERT_TRUE(formulas.contains(id));
    ExpectStoredValues(formulas.at(id), row);
    checked.insert(id);
  }
  for (const auto& [id, formula] : formulas)
    EXPECT_TRUE(checked.contains(id)) << testing::PrintToString(id) << " has no row in catalogue_values.json";
}

void ExpectStoredOutputs(const Call& call, const std::vector<Field>& outputs) {
  // The values have eight digits, and the result is rounded to FLOAT.
  constexpr double kTolerance = 2e-7;
  EXPECT_EQ(RequiredRefusal(Review(call, Product::kAtlasA3)), nullptr);
  std::vector<Bytes> inputs;
  for (const Tensor* input : InputsOf(call))
    inputs.push_back(Generate(input->data, Info(input->dtype), 0, Count(input->shape)));
  ASSERT_EQ(outputs.size(), call.prototype().outputs().size());
  for (size_t output = 0; output < outputs.size(); ++output) {
    const DTypeInfo& type = Info(call.Output(output)->dtype);
    const Bytes result = RoundedResultOf(call, inputs, output);
    const std::vector<Field> values = outputs[output].Items();
    ASSERT_EQ(result.size(), values.size() * type.Size()) << "output " << output;
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      const std::complex<double> stored = StoredNumber(values[i]);
      EXPECT_LE(std::abs(LoadValue(type, result, i) - stored), kTolerance * std::abs(stored))
          << "output " << output << ", element " << i;
    }
  }
}

TEST(ShippedOperators, EachOperatorWithNamedAxesGivesPyTorchsValues) {
  const Catalogue catalogue = KnownOperators();
  const JsonDocument stored(ReadFile(SOURCE_DIR "/harness/tests/catalogue_calls.json"), "catalogue_calls.json");
  std::set<const Operator*> checked;
  for (const Field& row : stored.root().Get("rows").Items()) {
    const Call call = ReadCall(row.Get("call"), catalogue);
    SCOPED_TRACE(CallText(call));
    ExpectStoredOutputs(call, row.Get("values").Items());
    checked.insert(&*call.op);
  }
  for (const Operator* op : catalogue.From(Origin::kShipped))
    EXPECT_TRUE(!op->signature().names_axes || checked.contains(op))
        << op->name() << " has no row in catalogue_calls.json";
}

}  // namespace
}  // namespace opconform::harness
