// The pages' rules, read into expectations, and the judging of statuses against them.
#include "harness/base/rules.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "harness/base/review.h"
#include "harness/base/text.h"
#include "harness/check/attribution.h"
#include "harness/check/status.h"
#include "harness/run/case_list.h"
#include "harness/tests/fixtures.h"

namespace opconform::harness {
namespace {

using enum DType;

Call Make(const char* op, Tensor self, const Attributes& attributes, Tensor out) {
  Call call = WithAttributes(NullCall(Op(op)), attributes);
  call.arguments.front() = std::move(self);
  call.arguments.back() = std::move(out);
  return call;
}

Call Unary(const char* op, DType input, DType output, const Shape& shape = {2}) {
  return Make(op, {input, shape}, {}, {output, shape});
}

Call Celu(Scalar alpha, DType output = kFloat) { return Make("celu", {kFloat, {2}}, {alpha}, {output, {2}}); }

Call Pad(const Shape& self, const IntArray& padding, const Shape& out) {
  return Make("reflection_pad1d", {kFloat, self}, {padding}, {kFloat, out});
}

Call Normal(const Shape& mean, const Shape& out, double std = 1, int64_t offset = 0) {
  return Make("normal_tensor_float", {kFloat, mean}, {Scalar::Of(kFloat, std), Scalar::Int64(1), Scalar::Int64(offset)},
              {kFloat, out});
}

Call InFormat(Call call, int32_t format) {
  for (Tensor* tensor : TensorsOf(call)) tensor->format = format;
  return call;
}

std::string Reviewed(const Call& call, Product product = Product::kAtlasA2) {
  return Join(Review(call, product), " ", [](const Rule* rule) { return rule->id; });
}

// "" if the status passes; else the rule, the symptom, and whether it is only a deviation.
std::string Verdict(const Call& call, int32_t status) {
  const Criteria criteria;
  Judgement judgement(criteria);
  judgement.Focus(0, call);
  CheckStatus(Review(call, criteria.product), {"f", status}, judgement);
  return Join(judgement.outcome().violations, "; ", [](const Violation& violation) {
    return violation.rule + " " + violation.symptom +
           (violation.severity == reports::Severity::kDeviation ? " (deviation)" : "");
  });
}

TEST(ReviewTest, Celu) {
  EXPECT_EQ(Reviewed(Celu(Scalar::Of(kInt8, -3), kBf16)), "");
  EXPECT_EQ(Reviewed(Celu(Scalar::Of(kFloat, -0.0))), "celu.alpha-zero");
  EXPECT_EQ(Reviewed(Celu(Scalar::Of(kDouble, 1e-60))), "celu.alpha-extreme");
  EXPECT_EQ(Reviewed(Celu(Scalar::Of(kComplex64, 1))), "celu.alpha-dtype");
  EXPECT_EQ(Reviewed(Celu(Scalar::Of(kFloat, 1), kDouble)), "celu.output-dtype");
  EXPECT_EQ(Reviewed(Celu(Scalar::Of(kFloat, 1), kInt32)), "dtype.cast");
}

TEST(ReviewTest, Log2AndErfc) {
  EXPECT_EQ(Reviewed(Unary("log2", kInt64, kComplex64)), "");
  EXPECT_EQ(Reviewed(Unary("log2", kComplex64, kDouble)), "dtype.cast");
  EXPECT_EQ(Reviewed(Unary("log2", kFloat, kFloat, {})), "log2.rank-0");
  EXPECT_EQ(Reviewed(Unary("log2", kFloat, kFloat, Shape(9, 1))), "shape.max-rank");
  EXPECT_EQ(Reviewed(InPlace(Unary("log2", kInt32, kFloat))), "dtype.input");
  EXPECT_EQ(Reviewed(InFormat(Unary("log2", kFloat, kFloat), 0)), "format.nd");
  EXPECT_EQ(Reviewed(InFormat(InPlace(Unary("log2", kFloat, kFloat)), 0)), "format.unstated");
  EXPECT_EQ(Reviewed(Unary("erfc", kInt32, kFloat)), "dtype.input");
  EXPECT_EQ(Reviewed(Unary("erfc", kInt64, kInt64)), "dtype.cast");
  EXPECT_EQ(Reviewed(Unary("erfc", kFloat, kComplex64)), "erfc.output-dtype");
}

TEST(ReviewTest, Pad) {
  EXPECT_EQ(Reviewed(Pad({0, 3, 10}, {9, 9}, {0, 3, 28})), "");
  EXPECT_EQ(Reviewed(Pad({3, 10}, {0, 10}, {3, 20})), "pad.padding-width");
  EXPECT_EQ(Reviewed(Pad({3, 10}, {1, 2}, {3, 14})), "pad.output-width");
  EXPECT_EQ(Reviewed(Pad({2, 0, 10}, {1, 2}, {2, 0, 13})), "pad.empty-axis");
  EXPECT_EQ(Reviewed(Pad({0, 10}, {1, 2}, {0, 13})), "pad.empty-rank-2");
  EXPECT_EQ(Reviewed(Pad({0, 3, 10}, {2, 2}, {5, 7, 14})), "pad.empty-output-shape");
  EXPECT_EQ(Reviewed(Pad({3, 10}, {INT64_MAX, INT64_MAX}, {3, 8})), "pad.padding-width pad.output-width");
  EXPECT_TRUE(IsUnsafe({"", {Pad({3, 10}, {-1, 0}, {3, 9})}}, Product::kAtlasA2));
}

TEST(ReviewTest, Normal) {
  EXPECT_EQ(Reviewed(Normal({1, 4}, {2, 3, 4}, 0)), "");
  EXPECT_EQ(Reviewed(Normal({4, 3}, {1, 3})), "normal.broadcast");
  EXPECT_EQ(Reviewed(Normal({3}, {3}, -1, 1)), "normal.odd-std normal.odd-offset");
}

TEST(ReviewTest, DTypeListsFollowTheProduct) {
  EXPECT_EQ(Reviewed(Unary("erfc", kBf16, kFloat), Product::kAtlasInference), "dtype.input");
  EXPECT_EQ(Reviewed(Unary("log2", kFloat, kFloat), Product::kAtlasTraining), "product.unsupported");
  EXPECT_EQ(ProductOfSoc("Ascend910B"), Product::kAtlasTraining);
  EXPECT_EQ(ProductOfSoc("Ascend910B4-1"), Product::kAtlasA2);
  EXPECT_EQ(ProductOfSoc("Ascend910_9391"), Product::kAtlasA3);
  EXPECT_EQ(ProductOfSoc("Ascend950PR_9599"), Product::kAscend950);
  EXPECT_EQ(ProductOfSoc("310p"), Product::kAtlasInference);
  EXPECT_EQ(ProductOfSoc("x86"), std::nullopt);
}

TEST(ReviewTest, TensorsInOneBuffer) {
  const auto with_output_at = [](int64_t offset, DType dtype = kFloat) {
    Call call = Unary("erfc", kFloat, dtype);
    call.Input()->buffer = call.Output()->buffer = 0;
    call.Output()->offset = offset;
    return Reviewed(call);
  };
  EXPECT_EQ(with_output_at(0), "memory.same-view");
  EXPECT_EQ(with_output_at(1), "unsafe.view");
  EXPECT_EQ(with_output_at(2), "");
  EXPECT_EQ(with_output_at(3, kFloat16), "unsafe.view");
  EXPECT_EQ(with_output_at(4, kFloat16), "");
}

TEST(StatusTest, ASingleFaultHasOneCodeAndSeveralHaveAnyOfTheirs) {
  Call call = Unary("erfc", kFloat, kFloat);
  EXPECT_EQ(Verdict(call, 0), "");
  EXPECT_EQ(Verdict(call, kStatusInvalid), "call.valid refused");
  call.arguments.back() = {};
  EXPECT_EQ(Verdict(call, kStatusNullPointer), "");
  EXPECT_EQ(Verdict(call, kStatusInvalid), "args.null wrong-status");
  EXPECT_EQ(Verdict(call, 0), "args.null accepted");
  call.Input()->dtype = kInt8;
  EXPECT_EQ(Verdict(call, kStatusInvalid), "");
  EXPECT_EQ(Verdict(call, 561103), "args.null wrong-status");
}

TEST(StatusTest, EitherSideOfAnOpenRulePassesAndTheVendorsSideOfADisputedOneDeviates) {
  EXPECT_EQ(Verdict(Unary("log2", kFloat, kFloat, {}), 0), "");
  EXPECT_EQ(Verdict(Unary("log2", kFloat, kFloat, {}), 561103), "");
  EXPECT_EQ(Verdict(Unary("log2", kUint32, kFloat, {}), 0), "dtype.input accepted");
  EXPECT_EQ(Verdict(Unary("erfc", kFloat, kComplex64), kStatusInvalid), "");
  EXPECT_EQ(Verdict(Unary("erfc", kFloat, kComplex64), 0), "erfc.output-dtype accepted (deviation)");
  EXPECT_EQ(Verdict(Pad({0, 10}, {1, 2}, {0, 13}), 0), "");
  EXPECT_EQ(Verdict(Pad({0, 10}, {1, 2}, {0, 13}), kStatusInvalid), "pad.empty-rank-2 refused (deviation)");
}

TEST(AttributionTest, AFaultIsFiledUnderWhatItsCaseStillNeeds) {
  const auto filed = [](const Call& call) {
    return RuleToFileUnder({"", {call}}, {.rule = "accuracy.ulp", .cause_unknown = true}, Product::kAtlasA2);
  };
  Call call = Unary("erfc", kFloat, kFloat);
  EXPECT_EQ(filed(call), "accuracy.ulp");
  EXPECT_EQ(filed(Unary("erfc", kFloat, kFloat, {17})), "shape.size");
  EXPECT_EQ(filed(InPlace(call)), "form.in-place");
  call.Output()->strides = Shape{2};
  EXPECT_EQ(filed(call), "layout.output-strides");
  call.arguments.front() = {};
  EXPECT_EQ(filed(call), "args.null");
}

TEST(RulesTest, IdsAreUniqueAndEveryRuleThatAReviewGivesIsListed) {
  std::set<std::string_view> ids;
  for (const Rule* rule : BuiltIn().Rules()) EXPECT_TRUE(ids.insert(rule->id).second) << rule->id;
  std::set<const Rule*> given;
  for (const Operator* op : BuiltIn().operators()) {
    for (const Case& test_case : BuiltInCases(*op, BuiltIn(), Level::kQuick, 1, Product::kAscend950)) {
      for (const Rule* rule : Review(test_case.steps[0], Product::kAscend950)) given.insert(rule);
    }
  }
  EXPECT_THAT(given, testing::IsSubsetOf(BuiltIn().Rules()));
}

}  // namespace
}  // namespace opconform::harness
