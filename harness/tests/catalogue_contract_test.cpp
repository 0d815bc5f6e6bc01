// What the shipped descriptions require of a call and of its values, and which cases reach that.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "harness/base/review.h"
#include "harness/check/judgement.h"
#include "harness/check/result_checker.h"
#include "harness/formats/operator_file.h"
#include "harness/generate/families.h"
#include "harness/tests/fixtures.h"

namespace opconform::harness {
namespace {

using enum DType;
using enum Product;
using testing::ElementsAre;
using testing::IsEmpty;

const Operator& Shipped(std::string_view name) {
  static const Catalogue catalogue = KnownOperators();
  return catalogue.Named(name);
}

// A call on one element of each dtype. No output means the in-place form.
Call CallOf(std::string_view name, const std::vector<DType>& inputs, std::optional<DType> output,
            const Attributes& attributes = {}, const Shape& shape = {1}) {
  Call call = WithAttributes(Sample(Shipped(name), inputs[0], shape, 0), attributes);
  for (size_t i = 0; i < inputs.size(); ++i) call.Input(i)->dtype = inputs[i];
  if (!output) return InPlace(call);
  call.Output()->dtype = *output;
  return call;
}

constexpr std::nullopt_t kOverwrite = std::nullopt;

std::vector<std::string_view> RuleIds(const Call& call, Product product = kAtlasA2) {
  std::vector<std::string_view> ids;
  for (const Rule* rule : Review(call, product)) ids.push_back(rule->id);
  return ids;
}

std::string_view RefusalId(const Call& call, Product product = kAtlasA2) {
  const Rule* rule = RequiredRefusal(Review(call, product));
  return rule == nullptr ? "none" : rule->id;
}

// "pass", "deviation" or "failure", for a valid call of one element.
std::string_view VerdictOn(const Call& call, const std::vector<double>& inputs, double result,
                           Product product = kAtlasA2) {
  EXPECT_TRUE(HasJudgedValues(call, product)) << call;
  const auto reader = [](const Tensor* tensor, double value) {
    const DTypeInfo& type = Info(tensor->dtype);
    return ReaderOf(Generate(LiteralOf(type.dtype, std::array{value}), type, 0, 1), type.Size());
  };
  CallResult given{call, {}, {reader(call.Output(), result)}};
  for (size_t i = 0; i < inputs.size(); ++i) given.inputs.push_back(reader(call.Input(i), inputs[i]));
  Criteria criteria;
  criteria.product = product;
  Judgement judgement(criteria);
  judgement.Focus(0, call);
  call.op->checker().Check(given, judgement);
  const std::vector<Violation>& violations = judgement.outcome().violations;
  if (violations.empty()) return "pass";
  return violations[0].severity == reports::Severity::kDeviation ? "deviation" : "failure";
}

// The calls of the operator's own family of cases, and of the contract's.
std::vector<Call> CallsAt(Level level, const Operator& op) {
  Suite suite(op, BuiltIn(), level, 1, kAtlasA2);
  suite.BeginFamily("values");
  op.cases().AddCases(suite);
  suite.BeginFamily("contract");
  AddContractCases(suite);
  std::vector<Call> calls;
  for (const Case& test_case : suite.TakeCases())
    calls.insert(calls.end(), test_case.steps.begin(), test_case.steps.end());
  return calls;
}

// The real parts of the first elements of an input.
std::vector<double> FirstValues(const Tensor& input) {
  const DTypeInfo& type = Info(input.dtype);
  const int64_t count = std::min<int64_t>(Count(input.shape), 1 << 12);
  const Bytes elements = Generate(input.data, type, 0, count);
  std::vector<double> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = LoadValue(type, elements, i).real();
  return values;
}

TEST(ShippedContract, DTypesThatDoNotGoTogetherMustBeRefused) {
  EXPECT_EQ(RefusalId(CallOf("lt_tensor", {kFloat, kUint16}, kBool)), "dtype.no-promotion");
  EXPECT_EQ(RefusalId(CallOf("lt_scalar", {kUint16}, kBool, {Scalar::Of(kDouble, 1)})), "dtype.no-promotion");
  EXPECT_EQ(RefusalId(CallOf("addcmul", {kInt8, kUint8, kInt8}, kInt32)), "dtype.promoted");
  EXPECT_EQ(RefusalId(CallOf("remainder_tensor_tensor", {kInt8, kInt8}, kInt8)), "dtype.promoted");
  EXPECT_EQ(RefusalId(CallOf("add", {kInt32, kInt32}, kBool)), "dtype.impossible-cast");
  EXPECT_EQ(RefusalId(CallOf("add", {kInt32, kComplex64}, kOverwrite)), "dtype.impossible-cast");
  EXPECT_EQ(RefusalId(CallOf("add", {kBool, kBool}, kBool, {Scalar::Of(kDouble, 1)})), "dtype.scalar-cast");
  EXPECT_EQ(RefusalId(CallOf("log", {kComplex64}, kFloat)), "dtype.cast");
  EXPECT_EQ(RefusalId(CallOf("pow_tensor_tensor", {kBool, kBool}, kBool)), "attribute.range");
}

TEST(ShippedContract, WhatThePageOrTheTablesLeaveInDoubtIsOpen) {
  // The vendor's table converts a real to an integer, and its library does not.
  EXPECT_THAT(RuleIds(CallOf("add", {kFloat, kFloat}, kInt32)), ElementsAre("dtype.unstated"));
  // The in-place form's table of errors names no cast.
  EXPECT_THAT(RuleIds(CallOf("mul", {kInt32, kComplex64}, kOverwrite)), ElementsAre("dtype.unstated"));
  EXPECT_THAT(RuleIds(CallOf("lt_scalar", {kUint16}, kBool, {Scalar::Int64(1)})), ElementsAre("dtype.scalar-unstated"));
  EXPECT_THAT(RuleIds(CallOf("hardshrink", {kFloat}, kFloat, {Scalar::Of(kDouble, 1)})),
              ElementsAre("dtype.scalar-unstated"));
  EXPECT_THAT(RuleIds(CallOf("adds", {kFloat}, kOverwrite), kAtlasInference), ElementsAre("product.unsupported"));
}

TEST(ShippedContract, EachFormHasItsOwnErrors) {
  const Shape rank_9(9, 1);
  EXPECT_EQ(RefusalId(CallOf("tanh", {kFloat}, kFloat, {}, rank_9)), "shape.max-rank");
  EXPECT_EQ(RefusalId(CallOf("tanh", {kFloat}, kOverwrite, {}, rank_9)), "none");
  EXPECT_EQ(RefusalId(CallOf("neg", {kFloat}, kFloat, {}, rank_9)), "none");
  EXPECT_EQ(RefusalId(CallOf("neg", {kFloat}, kOverwrite, {}, rank_9)), "shape.max-rank");

  Call call = CallOf("maximum", {kFloat, kFloat}, kFloat, {}, {2, 3});
  call.Output()->shape = {6};
  EXPECT_THAT(RuleIds(call), ElementsAre("shape.unstated"));
  call.Input(1)->shape = {2};
  EXPECT_THAT(RuleIds(call), ElementsAre("shape.no-broadcast"));
}

TEST(ShippedContract, ListedDTypesMustBeAccepted) {
  EXPECT_THAT(RuleIds(CallOf("eq_scalar", {kUint32}, kBool), kAtlasTraining), IsEmpty());
  EXPECT_THAT(RuleIds(CallOf("eq_tensor", {kUint64, kUint64}, kOverwrite), kAtlasTraining), IsEmpty());
  EXPECT_THAT(RuleIds(CallOf("xlogy_tensor", {kFloat, kFloat}, kFloat)), IsEmpty());
  EXPECT_THAT(RuleIds(CallOf("hardsigmoid", {kInt32}, kInt32)), IsEmpty());
  EXPECT_THAT(RuleIds(CallOf("logical_and", {kFloat16, kFloat16}, kOverwrite)), IsEmpty());
  EXPECT_THAT(RuleIds(CallOf("softplus", {kBf16}, kBf16, {Scalar::Of(kDouble, 1), Scalar::Int64(20)})), IsEmpty());
  EXPECT_THAT(RuleIds(CallOf("adds", {kBool}, kInt64, {Scalar::Int64(3), Scalar::Int64(1)})), IsEmpty());
}

TEST(ShippedContract, OnlySomeDTypesMayRefuseSixGroupsOfAxes) {
  const auto alternating = [](DType dtype) {
    Call call = CallOf("mul", {dtype, dtype}, dtype, {}, Shape(6, 2));
    call.Input(1)->shape = {2, 1, 2, 1, 2, 1};
    return RuleIds(call);
  };
  EXPECT_THAT(alternating(kFloat), IsEmpty());
  EXPECT_THAT(alternating(kDouble), ElementsAre("shape.rank-unstated"));
}

TEST(ShippedValues, AScalarBeyondAnIntegerDTypeKeepsItsValue) {
  const Call less = CallOf("lt_scalar", {kUint8}, kBool, {Scalar::Int64(256)});
  EXPECT_THAT(RuleIds(less), IsEmpty());
  EXPECT_EQ(VerdictOn(less, {1}, 1), "pass");
  EXPECT_EQ(VerdictOn(less, {1}, 0), "failure");
  EXPECT_EQ(VerdictOn(less, {1}, 0, kAscend950), "pass");
  const Call greater = CallOf("gt_scalar", {kUint8}, kBool, {Scalar::Int64(-1)});
  EXPECT_EQ(VerdictOn(greater, {1}, 1), "pass");
  EXPECT_EQ(VerdictOn(greater, {1}, 0), "deviation");
}

TEST(ShippedValues, AFiniteScalarStaysFiniteInArithmetic) {
  const Attributes large = {Scalar::Of(kDouble, 65536)};
  const Call quotient = CallOf("divs", {kFloat16}, kFloat16, large);
  EXPECT_EQ(VerdictOn(quotient, {1024}, 0.015625), "pass");
  EXPECT_EQ(VerdictOn(quotient, {1024}, 0), "failure");
  EXPECT_EQ(VerdictOn(quotient, {1024}, 0, kAscend950), "pass");
  EXPECT_EQ(VerdictOn(CallOf("muls", {kFloat16}, kFloat16, large), {0.25}, HUGE_VAL), "deviation");
  const Call equal = CallOf("eq_scalar", {kFloat16}, kBool, large);
  EXPECT_EQ(VerdictOn(equal, {HUGE_VAL}, 0), "pass");
  EXPECT_EQ(VerdictOn(equal, {HUGE_VAL}, 1), "pass");
}

TEST(ShippedValues, AnEdgeBelongsToOneSide) {
  const Call call = CallOf("softplus", {kFloat}, kFloat, {Scalar::Of(kFloat, 1), Scalar::Of(kFloat, 0.5)});
  EXPECT_EQ(VerdictOn(call, {0.5}, 0.974077), "pass");
  EXPECT_EQ(VerdictOn(call, {0.5}, 0.5), "failure");
  const auto is_on_it = [&](const Call& other) {
    return AttributesOf(other) == AttributesOf(call) && other.Input()->dtype == kFloat &&
           Contains(FirstValues(*other.Input()), 0.5);
  };
  EXPECT_TRUE(std::ranges::any_of(CallsAt(Level::kQuick, *call.op), is_on_it));
}

TEST(ShippedValues, AccuracyIsRequiredOnlyInTheDomainOfTheProductAndDType) {
  const Call sine = CallOf("sin", {kFloat}, kFloat);
  EXPECT_EQ(VerdictOn(sine, {1e7}, 0.25), "failure");
  EXPECT_EQ(VerdictOn(sine, {2e7}, 0.25), "pass");
  EXPECT_EQ(VerdictOn(sine, {2e7}, 0.25, kAscend950), "failure");
  EXPECT_EQ(VerdictOn(sine, {1e5}, 0.25, kAtlasInference), "pass");
  EXPECT_EQ(VerdictOn(CallOf("sin", {kDouble}, kDouble), {2e7}, 0.25), "failure");
  const Call threshold = CallOf("threshold", {kInt32}, kInt32);
  EXPECT_EQ(VerdictOn(threshold, {0x1p24}, 0x1p24 - 1), "failure");
  EXPECT_EQ(VerdictOn(threshold, {0x1p24 + 1}, 0x1p24), "pass");
}

TEST(ShippedValues, ARemainderByInfinityHasTwoAnswers) {
  for (const char* name : {"fmod_tensor", "remainder_tensor_tensor"}) {
    const Call call = CallOf(name, {kFloat, kFloat}, kFloat);
    EXPECT_EQ(VerdictOn(call, {3, HUGE_VAL}, 3), "pass");
    EXPECT_EQ(VerdictOn(call, {3, HUGE_VAL}, std::nan("")), "pass");
    EXPECT_EQ(VerdictOn(call, {3, HUGE_VAL}, 0), "failure");
    EXPECT_EQ(VerdictOn(call, {3, 2}, std::nan("")), "failure");
  }
}

TEST(ShippedValues, IntegersMayHaveAFormulaOfTheirOwn) {
  const Call hardsigmoid = CallOf("hardsigmoid", {kInt32}, kInt32);
  EXPECT_EQ(VerdictOn(hardsigmoid, {2}, 0), "pass");
  EXPECT_EQ(VerdictOn(hardsigmoid, {2}, 1), "failure");
  const Call remainder = CallOf("remainder_tensor_tensor", {kInt64, kInt64}, kInt64);
  EXPECT_EQ(VerdictOn(remainder, {7, 0}, 7), "pass");
  EXPECT_EQ(VerdictOn(remainder, {7, 0}, 0), "failure");
}

TEST(ShippedValues, AComplementHasTheWidthOfItsDType) {
  for (const auto& [dtype, complement] : {std::pair(kBool, 0), std::pair(kUint8, 254), std::pair(kInt16, -2)}) {
    EXPECT_EQ(VerdictOn(CallOf("bitwise_not", {dtype}, dtype), {1}, complement), "pass");
    EXPECT_EQ(VerdictOn(CallOf("bitwise_not", {dtype}, dtype), {1}, complement + 1), "failure");
  }
}

TEST(ShippedValues, ANullBoundIsNoBound) {
  for (const DType dtype : {kDouble, kInt32}) {
    Call call = CallOf("clamp", {dtype}, dtype, {Scalar::Int64(-1), Scalar::Int64(1)});
    call.Attribute(1) = {};
    EXPECT_THAT(RuleIds(call), IsEmpty());
    EXPECT_EQ(VerdictOn(call, {2e9}, 2e9), "pass");
    EXPECT_EQ(VerdictOn(call, {-5}, -5), "failure");
    call.Attribute(0) = {};
    EXPECT_THAT(RuleIds(call), ElementsAre("attribute.unstated"));
  }
}

TEST(ShippedValues, AQuotientMayBeRoundedBeforeItsFloor) {
  const Call call = CallOf("floor_divide", {kFloat, kFloat}, kFloat);
  EXPECT_EQ(VerdictOn(call, {1, 0.1}, 9), "pass");
  EXPECT_EQ(VerdictOn(call, {1, 0.1}, 10), "pass");
  EXPECT_EQ(VerdictOn(call, {6, 3}, 1), "failure");
  EXPECT_EQ(VerdictOn(call, {-7, 2}, -3), "failure");
}

TEST(ShippedCases, QuickReachesEachRefusal) {
  const std::pair<const char*, const char*> refusals[] = {{"le_tensor", "dtype.no-promotion"},
                                                          {"le_scalar", "dtype.no-promotion"},
                                                          {"addcmul", "dtype.promoted"},
                                                          {"exp", "dtype.impossible-cast"},
                                                          {"sub", "dtype.scalar-cast"},
                                                          {"log", "dtype.cast"},
                                                          {"minimum", "shape.no-broadcast"},
                                                          {"digamma", "shape.max-rank"},
                                                          {"pow_tensor_scalar", "attribute.range"}};
  for (const auto& [name, rule] : refusals) {
    std::set<std::string_view> reached;
    for (const Call& call : CallsAt(Level::kQuick, Shipped(name))) {
      if (const auto ids = RuleIds(call); ids.size() == 1) reached.insert(ids[0]);
    }
    EXPECT_THAT(reached, testing::Contains(rule)) << name;
  }
}

TEST(ShippedCases, QuickSendsAnInvalidCallInEachFormAndDType) {
  const std::vector<Call> calls = CallsAt(Level::kQuick, Shipped("relu"));
  for (const Overload& overload : OverloadsOf(Shipped("relu"), kAtlasA2)) {
    const auto is_invalid = [&](const Call& call) {
      return call.in_place == overload.in_place && LeadingDType(call) == overload.dtype && RefusalId(call) != "none";
    };
    EXPECT_TRUE(std::ranges::any_of(calls, is_invalid)) << overload.Sample({1}, 0);
  }
}

// The calls in that form and dtype which must be accepted.
std::vector<Call> PlainCallsOf(const Overload& overload, std::vector<Call> calls) {
  std::erase_if(calls, [&](const Call& call) {
    return call.in_place != overload.in_place || !Review(call, kAtlasA2).empty() ||
           LeadingDType(call) != overload.dtype;
  });
  return calls;
}

TEST(ShippedCases, QuickSendsTheScalarsOfFrameworksInEachFormAndDType) {
  for (const char* name : {"adds", "eq_scalar", "elu", "hardtanh"}) {
    const std::vector<Call> calls = CallsAt(Level::kQuick, Shipped(name));
    for (const Overload& overload : OverloadsOf(Shipped(name), kAtlasA2)) {
      std::set<DType> sent;
      for (const Call& call : PlainCallsOf(overload, calls)) sent.insert(std::get<Scalar>(call.Attribute(0)).dtype);
      const std::vector<DType> needed = Info(overload.dtype).IsFloating()
                                            ? std::vector{kDouble, kInt64}
                                            : std::vector{overload.dtype == kBool ? kBool : kInt64};
      EXPECT_THAT(sent, testing::IsSupersetOf(needed)) << overload.Sample({1}, 0);
    }
  }
}

TEST(ShippedCases, QuickSweepsEachFormInEachDType) {
  for (const char* name : {"sigmoid", "leaky_relu", "ge_scalar", "logical_or"}) {
    const std::vector<Call> calls = CallsAt(Level::kQuick, Shipped(name));
    for (const Overload& overload : OverloadsOf(Shipped(name), kAtlasA2)) {
      if (!Info(overload.dtype).IsFloating()) continue;
      std::set<int> binades;
      std::set<int64_t> sizes;
      for (const Call& call : PlainCallsOf(overload, calls)) {
        sizes.insert(Size(call));
        for (const double value : FirstValues(*call.Input())) binades.insert(std::ilogb(value));
      }
      SCOPED_TRACE(Describe(overload.Sample({1}, 0)));
      EXPECT_EQ(std::distance(binades.lower_bound(-16), binades.upper_bound(15)), 32);
      EXPECT_TRUE(binades.contains(Info(overload.dtype).format.MaxExponent()));
      EXPECT_THAT(sizes, testing::AllOf(testing::Contains(testing::Le(16)), testing::Contains(testing::Ge(4096))));
    }
  }
  const std::vector<Overload> overloads = OverloadsOf(Shipped("sigmoid"), kAtlasA2);
  EXPECT_EQ(std::ranges::count(overloads, kDouble, &Overload::dtype), 1);
}

TEST(ShippedCases, QuickReachesProductsThatWrapInEachIntegerDType) {
  const std::vector<Call> calls = CallsAt(Level::kQuick, Shipped("mul"));
  for (const Overload& overload : OverloadsOf(Shipped("mul"), kAtlasA2)) {
    const auto wraps = [&](const Call& call) {
      if (call.Input(1)->dtype != overload.dtype || call.Input(1)->shape != call.Input()->shape) return false;
      const auto fits = [&](double a, double b) { return HoldsInteger(Info(overload.dtype), a * b); };
      return !std::ranges::equal(FirstValues(*call.Input()), FirstValues(*call.Input(1)), fits);
    };
    if (Info(overload.dtype).kind != NumberKind::kInteger) continue;
    EXPECT_TRUE(std::ranges::any_of(PlainCallsOf(overload, calls), wraps)) << overload.Sample({1}, 0);
  }
}

TEST(ShippedCases, StandardBroadcastsARowOverManyRows) {
  const auto is_large = [](const Call& call) {
    return Review(call, kAtlasA2).empty() && call.Input()->shape == Shape{262144, 64} &&
           call.Input(1)->shape == Shape{64};
  };
  EXPECT_TRUE(std::ranges::any_of(CallsAt(Level::kStandard, Shipped("add")), is_large));
}

}  // namespace
}  // namespace opconform::harness
