// The vendor's case files and declared subsets, for operators with axes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/base/text.h"
#include "harness/formats/import.h"
#include "harness/formats/operator_file.h"
#include "harness/formats/support_file.h"
#include "harness/generate/dtype_changes.h"
#include "harness/generate/fit.h"
#include "harness/tests/fixtures.h"

namespace opconform::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum DType;

// Each must be plainly valid.
std::vector<Call> CallsIn(const std::string& text) {
  const ImportedCases imported = ParseCases(text, "file", Known());
  for (const SkippedCase& skipped : imported.skipped) ADD_FAILURE() << skipped.reason;
  std::vector<Call> calls;
  for (const Case& test_case : imported.cases)
    EXPECT_THAT(Review(calls.emplace_back(test_case.steps.at(0)), kProduct), IsEmpty()) << test_case;
  return calls;
}

std::string ErrorIn(const std::string& text) try {
  return ParseCases(text, "file", Known()).skipped.at(0).reason;
} catch (const InputError& error) {
  return error.what();
}

std::string AtkCase(const std::string& op, const std::vector<std::string>& inputs) {
  return R"([{"aclnn_name": ")" + op + R"(", "inputs": [)" + Join(inputs, ", ") + "]}]";
}

std::string TensorEntry(const std::string& name, const std::string& shape, const std::string& dtype = "fp16",
                        const std::string& range = "[-1, 1]") {
  return R"({"type": "tensor", "name": ")" + name + R"(", "dtype": ")" + dtype + R"(", "shape": )" + shape +
         R"(, "range_values": )" + range + "}";
}

std::string Entry(const std::string& name, const std::string& value) {
  return R"({"type": "attr", "name": ")" + name + R"(", "dtype": "int", "range_values": )" + value + "}";
}

Call AtkCall(const std::string& op, const std::vector<std::string>& inputs) {
  return CallsIn(AtkCase(op, inputs)).at(0);
}

TEST(AtkWithAxes, ReadsAListOfTensors) {
  const std::string list =
      Join(std::vector{"[2, 1]", "[2, 3]", "[2, 4]"}, ", ", [](auto its) { return TensorEntry("self", its); });
  const Call cat = AtkCall("Cat", {"[" + list + "]", Entry("dim", "1")});
  EXPECT_EQ(InputsOf(cat).size(), 3);
  EXPECT_THAT(cat.Output()->shape, ElementsAre(2, 8));
  EXPECT_THAT(ErrorIn(AtkCase("Cat", {TensorEntry("", "[2]"), Entry("dim", "0")})),
              HasSubstr("a list with each tensor"));
}

TEST(AtkWithAxes, ReadsAxesAndADTypeUnderOtherNames) {
  for (const std::string dtype : {"0", R"("torch.float32")"}) {
    const Call sum = AtkCall(
        "ReduceSum", {TensorEntry("x", "[2, 3, 4]"), "[" + Entry("axes", "0") + ", " + Entry("axes", "-1") + "]",
                      Entry("keepdim", "true"), Entry("dtype", dtype)});
    EXPECT_EQ(sum.Output()->dtype, kFloat);
    EXPECT_THAT(sum.Output()->shape, ElementsAre(1, 3, 1));
  }
}

TEST(AtkWithAxes, OptionalInputsMayBeNullOrMissingAndEveryOutputIsMade) {
  const std::string x = TensorEntry("input", "[5, 8]");
  const std::string shape = "[" + Entry("normalizedShape", "8") + "]";
  const Call bare = AtkCall("LayerNorm", {x, shape, Entry("epsilon", "1e-5"), Entry("affine", "true")});
  EXPECT_EQ(InputsOf(bare).size(), 1);
  EXPECT_THAT(OutputsOf(bare).at(2)->shape, ElementsAre(5, 1));
  const Call biased = AtkCall(
      "LayerNorm", {x, shape, TensorEntry("", "[8]", "fp16", R"("null")"), TensorEntry("", "[8]"), Entry("", "1e-5")});
  EXPECT_EQ(biased.TensorAt(2), nullptr);
  EXPECT_NE(biased.TensorAt(3), nullptr);
  EXPECT_THAT(ErrorIn(AtkCase("LayerNorm", {x, shape})), HasSubstr("expected the arguments of layer_norm"));
}

TEST(AtkWithAxes, AnOutputMayStandBeforeAnAttribute) {
  const Call argmax = AtkCall("ArgMax", {TensorEntry("self", "[2, 3]"), Entry("dim", "0"),
                                         TensorEntry("out", "[3]", "int32"), Entry("keepdim", "false")});
  EXPECT_EQ(argmax.Output()->dtype, kInt32);
  const Call product =
      AtkCall("Mm", {TensorEntry("", "[2, 3]"), TensorEntry("", "[3, 4]"), TensorEntry("", "[2, 4]"), Entry("", "1")});
  EXPECT_EQ(std::get<Scalar>(product.Attribute(0)).Value(), 1);
}

TEST(AtkWithAxes, AnIndexStaysInsideItsAxis) {
  const std::string file = AtkCase("Gather", {TensorEntry("self", "[7, 2]"), Entry("dim", "0"),
                                              TensorEntry("index", "[900, 2]", "int32", "[3, 7]")});
  const Uniform range = std::get<Uniform>(CallsIn(file).at(0).Input(1)->data);
  EXPECT_EQ(std::pair(range.low, range.high), std::pair(3.0, 6.0));
  EXPECT_THAT(ParseCases(file, "file", Known()).notes,
              ElementsAre("file: ranges that were cut to the valid values: index"));
}

TEST(TtkWithAxes, ReadsListsAndNullTensors) {
  const std::vector<Call> calls = CallsIn(
      R"csv(api_name;tensor_view_shapes;tensor_dtypes;attributes;input_data_ranges
aclnnCat;(((1, 2), (3, 2), (1, 2)), (5, 2));(('fp16', 'fp32', 'fp16'), 'fp32');{'dim': 0};(((0, 1), (2, 3), (4, 5)),)
aclnnLayerNorm;((4, 6), None, (6,), (4, 6), None, (4, 1));('fp32',);{'normalizedShape': [6], 'eps': 1e-5};
aclnnCumsum;((4,), (4,));('fp16', 'fp32');{'dim': -1, 'dtype': 'float32'};
)csv");
  ASSERT_EQ(calls.size(), 3);
  EXPECT_THAT(TupleOf(calls[0]), ElementsAre(kFloat16, kFloat, kFloat16, kFloat));
  EXPECT_EQ(std::get<Uniform>(calls[0].Input(2)->data).low, 4);
  EXPECT_EQ(TensorsOf(calls[1]).size(), 4);
  EXPECT_EQ(DTypeAttribute(calls[2]), kFloat);
}

constexpr const char* kKernelHeader = "op_name;input_shapes;input_dtypes;output_shapes;output_dtypes;attributes\n";

TEST(TtkWithAxes, KernelsRunAsTheirOperators) {
  const std::vector<Call> calls =
      CallsIn(kKernelHeader +
              std::string(
                  R"csv(reduce_mean;((4, 6), (1,));('fp16', 'int32');REDUCE;('fp16',);{'axes': [0], 'keep_dims': True}
softmax_v2;((4, 6),);('fp32',);((4, 6),);('fp32',);{'axes': [0], 'half_to_float': False}
pack;(((3,), (3,)),);(('int32', 'int32'),);((6,),);('int32',);{'axis': 1, 'N': 2}
rms_norm_custom;((4, 6), (6,));('bf16', 'bf16');((4, 6), (4, 1));('bf16', 'fp32');
mse_loss;((5,), (5,));('fp32',);((1,),);('fp32',);{'reduction': 'sum'}
)csv"));
  ASSERT_EQ(calls.size(), 5);
  EXPECT_THAT(calls[0].Output()->shape, ElementsAre(1, 6));
  EXPECT_EQ(DTypeAttribute(calls[0]), kFloat16);
  EXPECT_EQ(calls[1].Attribute(0), Argument(Scalar::Int64(0)));
  EXPECT_THAT(calls[2].Output()->shape, ElementsAre(3, 2));
  EXPECT_EQ(calls[3].op->name(), "rms_norm");
  EXPECT_EQ(calls[4].Attribute(0), Argument(Scalar::Int64(2)));
}

TEST(TtkWithAxes, AKernelThatDoesMoreIsSkipped) {
  const std::string start = kKernelHeader + std::string("cumsum;((4, 6), (1,));('fp32',);ELEWISE;('fp32',);");
  EXPECT_EQ(CallsIn(start + "{'axis': 1, 'reverse': False}\n").size(), 1);
  EXPECT_THAT(ErrorIn(start + "{'axis': 1, 'reverse': True}\n"), HasSubstr("other attributes"));
  EXPECT_THAT(ErrorIn(start + "{'axis': [0, 1]}\n"), HasSubstr("other attributes"));
}

Support SupportOf(const std::string& op, const std::string& keys) {
  const std::string text =
      R"({"format": "opconform-support", "version": 1, "operators": {")" + op + "\": {" + keys + "}}}";
  const Support support = ReadSupport(JsonDocument(text, "s.json").root(), Known());
  EXPECT_EQ(ReadSupport(JsonDocument(SupportText(support), "s.json").root(), Known()), support);
  return support;
}

// The dtypes are those of its tensors and its dtype attribute, in order.
Call CallWith(const std::string& op, const std::vector<DType>& dtypes) {
  Call call = FullSample({&Known().Named(op), dtypes[0], false});
  for (size_t position = 0, next = 0; position < call.arguments.size(); ++position) {
    if (DTypeAt(call, position)) SetDTypeAt(call, position, dtypes.at(next++));
  }
  EXPECT_TRUE(HasJudgedValues(call, kProduct)) << call;
  return call;
}

bool Declares(const std::string& op, const std::string& keys, const std::vector<DType>& dtypes) {
  return !Contains(Review(CallWith(op, dtypes), kProduct, SupportOf(op, keys)), &rules::kUndeclared);
}

TEST(SupportWithAxes, CoversMembersIndicesAndDTypeAttributes) {
  const std::string floats = R"("inputs": ["FLOAT", "FLOAT16"], "outputs": ["FLOAT", "FLOAT16"])";
  EXPECT_TRUE(Declares("cat", floats, {kFloat, kFloat16, kFloat}));
  EXPECT_FALSE(Declares("cat", floats, {kFloat, kInt32, kFloat}));
  EXPECT_FALSE(Declares("cat", floats + R"(, "mixed_inputs": false)", {kFloat, kFloat16, kFloat}));
  EXPECT_TRUE(Declares("gather", floats + R"(, "mixed_inputs": false)", {kFloat, kInt32, kFloat}));
  EXPECT_FALSE(Declares("gather", R"("dtypes": {"index": ["INT64"]})", {kFloat, kInt32, kFloat}));
  EXPECT_TRUE(Declares("mean", floats, {kFloat, kFloat16, kFloat}));
  EXPECT_FALSE(Declares("mean", floats, {kFloat, kDouble, kFloat}));
  EXPECT_FALSE(Declares("mean", R"("casts": false)", {kFloat, kFloat16, kFloat16}));
  EXPECT_TRUE(Declares("rms_norm", R"("outputs": ["BF16"], "casts": false)", {kBf16, kBf16, kBf16, kFloat}));
}

TEST(SupportWithAxes, RefusesWhatThePageDoesNotHave) {
  EXPECT_THROW(SupportOf("gather", R"("dtypes": {"index": ["FLOAT"]})"), InputError);
  EXPECT_THROW(SupportOf("gather", R"("dtypes": {"dim": ["INT64"]})"), InputError);
}

TEST(SupportWithAxes, ACaseAlsoRunsInTheDeclaredDTypes) {
  const Call call = CallWith("gather", {kFloat, kInt64, kFloat});
  const std::vector<Case> cases = FittedToTarget({{"gather/values/x", {call}}}, Selection::Everything({call.op}),
                                                 SupportOf("gather", R"("dtypes": {"index": ["INT32"]})"));
  ASSERT_EQ(cases.size(), 2);
  EXPECT_THAT(TupleOf(cases[1].steps[0]), ElementsAre(kFloat, kInt32, kFloat));
  EXPECT_THAT(Review(cases[1].steps[0], kProduct), IsEmpty());
}

}  // namespace
}  // namespace opconform::harness
