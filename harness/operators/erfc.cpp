#include "aclnnop/aclnn_erfc.h"
#include "harness/operators/elementwise.h"
#include "harness/operators/rules.h"

namespace opconform::harness {
namespace {

constexpr Rule kUnlistedOutput{
    "erfc.output-dtype", RuleKind::kDisputed, kStatusInvalid,
    "An output dtype outside the list gives 161002. The vendor's library takes any that the result can be cast to.",
    "aclnnErfc page, return codes"};

}  // namespace

const Operator& Erfc() {
  using enum DType;
  using enum Product;
  static const Elementwise kErfc({
      .signature = {.name = "erfc",
                    .header = "aclnnop/aclnn_erfc.h",
                    .entry = OPCONFORM_ENTRY_POINT(aclnnErfc),
                    .in_place_entry = OPCONFORM_ENTRY_POINT(aclnnInplaceErfc),
                    .products = {kAtlasA3, kAtlasA2, kAtlasInference, kAtlasTraining},
                    .products_some_releases = {kAscend950}},
      .inputs = {kFloat, kFloat16, kBf16, kDouble, kBool, kInt64},
      .outputs = {kFloat, kFloat16, kBf16, kDouble},
      .own_rules = {&kUnlistedOutput},
      .unlisted_output = &kUnlistedOutput,
      .other_format = &rules::kFormatRefused,
      .empty_tensor = &rules::kEmptyOpen,
      .formula = {.real = &oracle::kErfc},
      .opencl = {.wide = 16, .narrow = 4},
      .tame = {-1.5, 2},
      .lively = {-6, 28},
      // Common breaks between approximations; then where FLOAT16, FLOAT and DOUBLE become subnormal and reach zero.
      .landmarks = {0.46875, 0.84375, 1.25, 1.5, 2.5, 1 / 0.35, 4.5, 6, 11, 2.83467, 3.91921, 9.19455, 10.0542, 26.5433,
                    27.2261},
  });
  return kErfc;
}

}  // namespace opconform::harness
