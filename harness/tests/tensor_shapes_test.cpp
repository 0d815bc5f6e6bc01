// Named axes: what a description implies of a call's shapes, and that generating and shrinking keep them related.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "harness/base/review.h"
#include "harness/base/validate.h"
#include "harness/generate/shrink.h"
#include "harness/generate/variations.h"
#include "harness/run/case_list.h"
#include "harness/tests/tensor_fixture.h"

namespace opconform::harness {
namespace {

std::string RuleIds(const Call& call) {
  return Join(Review(call, kProduct), " ", [](const Rule* rule) { return rule->id; });
}

std::string WithTensor(const char* name, const Shape& shape, const std::string& rest = "") {
  return fmt::format(R"("{}": {}{}{})", name, TensorText(shape), rest.empty() ? "" : ", ", rest);
}

std::string WithList(const std::vector<Shape>& shapes, int dim) {
  return fmt::format(R"("xs": [{}], "dim": {})",
                     Join(shapes, ", ", [](const Shape& shape) { return TensorText(shape); }), dim);
}

std::string WithIndices(const Shape& shape, const char* values) {
  return R"("dim": 1, "i": )" + TensorText(shape, values, "INT64");
}

TEST(NamedAxes, TheOutputsFollowFromTheRest) {
  const std::tuple<const char*, std::string, const char*> calls[] = {
      {"sum", WithTensor("x", {2, 3, 4}, R"("dims": [-1, 0], "keep": 0)"), "[3]"},
      {"sum", WithTensor("x", {2, 3, 4}, R"("dims": [2, 0], "keep": 1)"), "[1, 3, 1]"},
      {"sum", WithTensor("x", {2, 3}, R"("dims": [], "keep": 1)"), "[1, 1]"},
      {"sum", WithTensor("x", {}, R"("dims": [-1], "keep": 1)"), "[]"},
      {"norm", WithTensor("x", {5, 2, 3}, R"("shape": [2, 3], "w": null)"), "[5, 2, 3] [5, 1, 1]"},
      {"matmul", WithTensor("a", {7, 1, 2, 3}, WithTensor("b", {5, 3, 4})), "[7, 5, 2, 4]"},
      {"matmul", WithTensor("a", {7, 2, 3}, WithTensor("b", {3})), "[7, 2]"},
      {"gather", WithTensor("x", {4, 5, 6}, WithIndices({3, 9, 6}, "-5, 4")), "[3, 9, 6]"},
      {"cat", WithList({{2, 3}, {5, 3}, {1, 3}}, -2), "[8, 3]"},
      {"stack", WithList({{2, 4}, {2, 4}, {2, 4}}, -1), "[2, 4, 3]"},
      {"permute", WithTensor("x", {2, 3, 4}, R"("dims": [2, 0, 1])"), "[4, 2, 3]"},
      {"glu", WithTensor("x", {3, 10}), "[3, 5]"},
      {"pad", WithTensor("x", {3, 4}, R"("pad": [2, 7], "value": 0)"), "[3, 13]"}};
  for (const auto& [op, members, shapes] : calls) {
    const Call call = ShapedCall(op, members);
    EXPECT_EQ(Join(OutputsOf(call), " ", [](const Tensor* output) { return Describe(output->shape); }), shapes) << call;
    EXPECT_EQ(RuleIds(call), "") << call;
  }
}

TEST(NamedAxes, EachWayToLeaveTheDescriptionHasItsRule) {
  const std::tuple<const char*, std::string, const char*> calls[] = {
      {"sum", WithTensor("x", {2, 3}, R"("dims": [1, -1], "keep": 0)"), "attribute.range"},
      {"sum", WithTensor("x", {2, 3}, R"("dims": [2], "keep": 0)"), "attribute.range"},
      {"sum", WithTensor("x", {2, 3}, R"("dims": [1], "keep": 0, )" + WithTensor("out", {2, 1})), "shape.relation"},
      {"flip", WithTensor("x", {2, 3}, R"("dims": [])"), "attribute.unstated"},
      {"norm", WithTensor("x", {5, 3}, R"("shape": [3], )" + WithTensor("w", {4})), "shape.relation"},
      {"norm", WithTensor("x", {5, 3}, R"("shape": [], "w": null)"), "shape.relation"},
      {"norm", WithTensor("x", {2, 8193}, R"("shape": [8193], "w": null)"), "shape.length-unstated"},
      {"matmul", WithTensor("a", {2, 3}, WithTensor("b", {4, 5})), "shape.relation"},
      {"matmul", WithTensor("a", {2, 2, 3}, WithTensor("b", {3, 3, 5})), "shape.relation"},
      {"gather", WithTensor("x", {4, 5}, WithIndices({5, 2}, "0")), "shape.relation"},
      {"gather", WithTensor("x", {4, 5}, WithIndices({4, 2}, "0, 5")), "unsafe.value"},
      {"cat", WithList({{2, 3}, {2, 4}}, 0), "shape.relation"},
      {"stack", WithList({{2}, {2}}, 2), "attribute.range"},
      {"permute", WithTensor("x", {2, 3, 4}, R"("dims": [1, 0])"), "shape.relation"},
      {"glu", WithTensor("x", {3, 9}), "shape.relation"},
      {"pad", WithTensor("x", {3, 4}, R"("pad": [-1, 2], "value": 0)"), "unsafe.value"}};
  for (const auto& [op, members, rule] : calls) EXPECT_EQ(RuleIds(ShapedCall(op, members)), rule) << members;
}

TEST(NamedAxes, AnOutputOnItsInputHasNoRightValue) {
  const Call gather = ShapedCall("gather", WithTensor("x", {2, 5}, WithIndices({2, 5}, "1, 0")));
  EXPECT_EQ(RuleIds(OnItsInput(gather).value().steps[0]), "unsafe.view");
}

TEST(NamedAxes, AMistakeInADescriptionGetsItsPlaceAndCause) {
  const std::string row = R"("prototype": ["tensor x [..., n]", "out [...]"], )";
  const auto with_axes = [](const char* x, const char* out) {
    return fmt::format(R"("prototype": ["tensor x {}", "double eps", "out {}"], "formula": "1")", x, out);
  };
  const std::pair<std::string, const char*> mistakes[] = {
      {row + R"("formula": "x")", "formula: it varies along the axis 'n', which out lacks"},
      {row + R"-("formula": "sum(m, x)")-", "formula: at character 5, expected the name of an axis"},
      {row + R"-("formula": "sum(N, x)")-", "the name of an axis (did you mean 'n'?)"},
      {row + R"-("formula": "smu(..., x)")-", "no function 'smu' (did you mean 'sum'?)"},
      {row + R"-("formula": "average(n, x)")-", "(did you mean 'mean'?)"},
      {row + R"-("formula": "sum(n, ln(x))")-", "(did you mean 'log'?)"},
      {row + R"-("formula": "input[..., 0]")-", "'input' is unknown (did you mean 'x'?)"},
      {row + R"-("formula": "n[0]")-", "only an input can have subscripts"},
      {row + R"-("formula": "sum(n, x)", "axes": {"nn": [1, 2]})-", "of this name (did you mean 'n'?)"},
      {with_axes("[n@esp]", "[n]"), "'esp' is no attribute (did you mean 'eps'?)"},
      {R"("prototype": ["tesnor x [n]", "out [n]"], "formula": "x")", "(did you mean 'tensor'?)"},
      {row + R"-("formula": "x[0]")-", "x takes 2 subscripts"},
      {row + R"-("formula": "x[..., n / 2]")-", "a subscript must be a whole number"},
      {row + R"-("formula": {"y": "sum(n, x)"})-", "there is no entry for out"},
      {row + R"-("formula": "sum(n, x)", "axes": {"h": [1, 2]})-", "axes.h: no tensor has an axis of this name"},
      {row + R"-("formula": "sum(n, x)", "axes": {"n": [9, 2]})-", "runs backwards"},
      {row + R"-("formula": "sum(n, x)", "valid": "n < 0")-", "no shapes that were tried are valid"},
      {row + R"-("formula": "sum(n, x)", "axes": {"n": ["inf", 2]})-", "axes.n[0]: expected 0 to"},
      {row + R"-("formula": {"out": "sum(n, a)", "a": "x + b", "b": "a"})-", "'a' is unknown"},
      {with_axes("[..., n", "[...]"), "axes between brackets"},
      {with_axes("[n@dim]", "[n]"), "in the axes of x, 'dim' is no attribute"},
      {with_axes("[n@eps]", "[n]"), "'eps' must be an integer"},
      {with_axes("[n]", "[m]"), "do not tell the length of 'm'"},
      {with_axes("[..., n...]", "[...]"), "do not tell the length of"},
      {with_axes("[n...]", "[n]"), "'n' is one axis in one place and a group in another"},
      {with_axes("[n]", "[n, n]"), "'n' occurs twice"},
      {with_axes("[n, , m]", "[n]"), "expected an item such as"},
      {R"("prototype": ["tensor x [n]", "array dims", "out [n]"], "formula": "x")", "say what dims holds"},
      {R"("prototype": ["tensor x [n]", "optional tensor b [n]", "out [n]"], "formula": "x")",
       "say what a null b stands for"}};
  for (const auto& [members, cause] : mistakes) {
    Catalogue catalogue;
    const JsonDocument document(ShapedFile(members), "ops.json");
    EXPECT_THAT([&] { ReadOperatorFile(document.root(), catalogue); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
  }
}

TEST(NamedAxes, EachAxisIsTriedLongAndTwoAtOnce) {
  std::array<int64_t, 3> longest{};
  int64_t both = 0;
  for (const Case& test_case : BuiltInCases(Shaped().Named("matmul"), Shaped(), Level::kQuick, 1, kProduct)) {
    const Call& call = test_case.steps[0];
    if (!HasJudgedValues(call, kProduct) || call.Input(1)->shape.size() < 2 || HasEmptyTensor(call)) continue;
    const std::array lengths = {call.Input()->shape.rbegin()[1], call.Input()->shape.back(),
                                call.Input(1)->shape.back()};
    std::ranges::transform(longest, lengths, longest.begin(), std::ranges::max);
    both = std::max(both, std::min(lengths[1], lengths[2]));
  }
  EXPECT_THAT(longest, testing::Each(testing::Gt(65536)));
  EXPECT_GT(both, 256);
}

RC_GTEST_PROP(NamedAxes, EverySampleIsPlainlyValid, (uint64_t seed)) {
  const Operator& op = **rc::gen::elementOf(Shaped().From(Origin::kOperatorFile));
  const auto shape = *rc::gen::container<Shape>(*rc::gen::inRange<size_t>(1, 6), rc::gen::inRange<int64_t>(1, 7));
  const Call call = Sample(op, DType::kFloat, shape, seed);
  RC_LOG() << call;
  RC_ASSERT(RuleIds(call) == "");
}

Case AnyShapedCase() {
  static const Decoder decoder(Shaped(), Selection::Everything(Shaped().From(Origin::kOperatorFile)), kProduct);
  return *AnyCase(decoder, *rc::gen::elementOf(kFuzzers), 512);
}

RC_GTEST_PROP(NamedAxes, ACaseComesBackWhole, ()) {
  const Case test_case = AnyShapedCase();
  RC_ASSERT(CasesIn(CaseFileText({test_case}), Shaped()).at(0) == test_case);
}

RC_GTEST_PROP(NamedAxes, ShrinkingKeepsTheShapesRelatedAndEnds, (uint64_t seed)) {
  Call call = AnyShapedCase().steps[0];
  RC_PRE(HasJudgedValues(call, kProduct));
  for (int round = 0;; ++round) {
    RC_ASSERT(round < 300);
    std::vector<Call> smaller;
    for (const CallEdit& edit : call.op->cases().ShapeEdits(call)) {
      Call edited = call;
      edit(edited);
      Validate(edited);
      if (RuleIds(edited).find("shape.relation") != std::string::npos)
        RC_FAIL(Describe(call) + " became " + Describe(edited));
      if (edited != call) smaller.push_back(edited);
    }
    if (smaller.empty()) break;
    call = smaller[SplitMix(seed, round) % smaller.size()];
  }
  RC_ASSERT(Size(call) <= 2);
}

}  // namespace
}  // namespace opconform::harness
