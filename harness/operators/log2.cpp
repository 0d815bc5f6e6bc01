#include <numbers>

#include "aclnnop/aclnn_log2.h"
#include "harness/cases/view.h"
#include "harness/operators/elementwise.h"
#include "harness/operators/rules.h"

namespace opconform::harness {
namespace {

constexpr Rule kRankZero{"log2.rank-0", RuleKind::kOpen, kStatusSuccess,
                         "The page lists ranks 1 to 8 but names no error for rank 0.", "aclnnLog2 page, parameters"};

class Log2Operator : public Elementwise {
 public:
  using Elementwise::Elementwise;

  void Review(const Call& call, Product product, Clauses& clauses) const override {
    Elementwise::Review(call, product, clauses);
    if (call.self && call.self->shape.empty()) clauses.push_back(&kRankZero);
    if (call.out && !IsDense(*call.out)) clauses.push_back(&rules::kStridesOpen);
  }

 protected:
  // The in-place form's table of errors does not mention formats.
  const Rule* FormatRule(const Call& call) const override {
    return call.in_place ? &rules::kFormatOpen : Elementwise::FormatRule(call);
  }
};

}  // namespace

const Operator& Log2() {
  using enum DType;
  using enum Product;
  static const Log2Operator kLog2({
      .signature = {.name = "log2",
                    .header = "aclnnop/aclnn_log2.h",
                    .entry = OPCONFORM_ENTRY_POINT(aclnnLog2),
                    .in_place_entry = OPCONFORM_ENTRY_POINT(aclnnInplaceLog2),
                    .min_rank = 1,
                    .products = {kAscend950, kAtlasA3, kAtlasA2}},
      .inputs = {kFloat, kFloat16, kBf16, kDouble, kComplex64, kComplex128, kBool, kInt8, kUint8, kInt16, kInt32,
                 kInt64},
      .outputs = {kFloat, kFloat16, kBf16, kDouble, kComplex64, kComplex128},
      .own_rules = {&kRankZero},
      .unlisted_output = &rules::kOutputDType,
      .other_format = &rules::kFormatRefused,
      .empty_tensor = &rules::kEmptyOpen,
      .formula = {.real = &oracle::kLog2, .complex = {&oracle::kComplexLog2Real, &oracle::kComplexLog2Imaginary}},
      .opencl = {.wide = 3, .narrow = 2, .complex = 14},
      .tame = {1.5, 100},
      .lively = {0.5, 2},
      .landmarks = {1, std::numbers::sqrt2, std::numbers::sqrt2 / 2, 2.0 / 3, 4.0 / 3, 10},
  });
  return kLog2;
}

}  // namespace opconform::harness
