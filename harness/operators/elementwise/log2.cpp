#include <numbers>

#include "harness/check/value_rules.h"
#include "harness/operators/built_in.h"
#include "harness/operators/elementwise/elementwise.h"

namespace opconform::harness {
namespace {

constexpr Rule kRankZero{"log2.rank-0", RuleKind::kOpen, kStatusSuccess,
                         "The page lists ranks 1 to 8 but names no error for rank 0.", "aclnnLog2 page, parameters"};

HardInputs HardLog2Inputs(const Numbers& /*attributes*/, size_t /*input*/) {
  return {.sweep_range = {0.5, 2},
          .breakpoints = {1, std::numbers::sqrt2, std::numbers::sqrt2 / 2, 2.0 / 3, 4.0 / 3, 10}};
}

}  // namespace

std::shared_ptr<const Operator> MakeLog2() {
  using enum DType;
  using enum Product;
  using enum Parameter::Kind;
  const std::vector outputs = {kFloat, kFloat16, kBf16, kDouble, kComplex64, kComplex128};
  return MakeElementwise({
      .signature = {.name = "log2",
                    .header = "aclnnop/aclnn_log2.h",
                    .api = "aclnnLog2",
                    .in_place_api = "aclnnInplaceLog2",
                    .parameters = {{"self", kInput}, {"out", kOutput}},
                    .min_rank = 1,
                    .products = {kAscend950, kAtlasA3, kAtlasA2},
                    .corpus_index = 1},
      .dtypes = {.inputs = {{kFloat, kFloat16, kBf16, kDouble, kComplex64, kComplex128, kBool, kInt8, kUint8, kInt16,
                             kInt32, kInt64}},
                 .outputs = {outputs},
                 .in_place = outputs},
      .own_rules = {&kRankZero, &rules::kBoolBytes},
      .rules = {.low_rank = &kRankZero, .other_format = &rules::kFormatRefused, .contiguous = {"out"}},
      // The in-place form's table of errors does not mention formats.
      .overrides = {{.in_place = true, .apply = [](CallRules& own) { own.other_format = &rules::kFormatOpen; }}},
      .formulas = {.on_reals = oracle::ParseFormula("log2(self)", {{"self"}}),
                   .on_complex = oracle::ParseFormula("log2(self)", {.inputs = {"self"}, .complex_inputs = true}),
                   .annex_g = true},
      .opencl = {.wide = 3, .narrow = 2, .complex = 14},
      .sample_data = UniformIn({1.5, 100}),
      .hard_inputs = HardLog2Inputs,
  });
}

}  // namespace opconform::harness
