#include "harness/check/value_rules.h"
#include "harness/operators/built_in.h"
#include "harness/operators/elementwise/elementwise.h"

namespace opconform::harness {
namespace {

constexpr Rule kErfcOutput{
    "erfc.output-dtype", RuleKind::kDisputed, kStatusInvalid,
    "An output dtype outside the list gives 161002. The vendor's library takes any that the result can be cast to.",
    "aclnnErfc page, return codes"};

// Common breaks between approximations; then where FLOAT16, FLOAT and DOUBLE become subnormal and reach zero.
HardInputs HardErfcInputs(const Numbers& /*attributes*/, size_t /*input*/) {
  return {.sweep_range = {-6, 28},
          .breakpoints = {0.46875, 0.84375, 1.25, 1.5, 2.5, 1 / 0.35, 4.5, 6, 11, 2.83467, 3.91921, 9.19455, 10.0542,
                          26.5433, 27.2261}};
}

}  // namespace

std::shared_ptr<const Operator> MakeErfc() {
  using enum DType;
  using enum Product;
  using enum Parameter::Kind;
  const std::vector outputs = {kFloat, kFloat16, kBf16, kDouble};
  return MakeElementwise({
      .signature = {.name = "erfc",
                    .header = "aclnnop/aclnn_erfc.h",
                    .api = "aclnnErfc",
                    .in_place_api = "aclnnInplaceErfc",
                    .parameters = {{"self", kInput}, {"out", kOutput}},
                    .products = {kAtlasA3, kAtlasA2, kAtlasInference, kAtlasTraining},
                    .products_some_releases = {kAscend950},
                    .corpus_index = 2},
      .dtypes = {.inputs = {{kFloat, kFloat16, kBf16, kDouble, kBool, kInt64}},
                 .outputs = {outputs},
                 .in_place = outputs},
      .own_rules = {&kErfcOutput, &rules::kBoolBytes},
      .rules = {.unlisted_output = &kErfcOutput, .other_format = &rules::kFormatRefused},
      .formulas = {oracle::ParseFormula("erfc(self)", {{"self"}})},
      .opencl = {.wide = 16, .narrow = 4},
      .sample_data = UniformIn({-1.5, 2}),
      .hard_inputs = HardErfcInputs,
  });
}

}  // namespace opconform::harness
