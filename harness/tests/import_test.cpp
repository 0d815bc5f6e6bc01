#include "harness/formats/import.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "harness/formats/case_file.h"
#include "harness/formats/support_file.h"
#include "harness/run/waiving.h"
#include "harness/tests/fixtures.h"

namespace opconform::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::string MessageOf(const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

ImportedCases Parse(const std::string& bytes, const std::string& name) { return ParseCases(bytes, name, BuiltIn()); }

// In the file, or in one of its entries.
std::string ErrorIn(const std::string& bytes, const std::string& name) {
  return MessageOf([&] {
    for (const SkippedCase& skipped : Parse(bytes, name).skipped) {
      if (!skipped.is_disabled && !skipped.is_of_other_operator) throw InputError(skipped.reason);
    }
  });
}

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

Call CallAt(const ImportedCases& imported, size_t index) { return imported.cases.at(index).steps.at(0); }

constexpr const char* kAtk = R"json([
 {"id": 7, "aclnn_name": "Celu", "standard": {"acc": "default"}, "inputs": [
  {"name": null, "type": "tensor", "dtype": "fp16", "shape": [3, 5], "range_values": [-4, 2], "backward": false},
  {"name": null, "type": "scalar", "dtype": "bf16", "shape": null, "range_values": "( 0, 3 ]"}]},
 {"id": 8, "aclnn_name": "aclnnReflectionPad1d", "inputs": [
  [{"name": "padding", "type": "attrs", "dtype": "int", "range_values": 2},
   {"name": "padding", "type": "attrs", "dtype": "int", "range_values": 1}],
  {"name": "self", "type": "tensor", "dtype": "int8", "shape": [2, 9], "range_values": 3}]},
 {"id": 9, "name": "torch.Tensor.erfc_", "inputs": [
  {"type": "tensor", "dtype": "fp32", "shape": [], "range_values": {"name": "nd", "mean": [1, 1], "std": [2, 2]}}]},
 {"id": 10, "aclnn_name": "Log2", "inputs": [
  {"type": "tensor", "dtype": "fp32", "shape": [64], "range_values": [0, "inf"]}]},
 {"id": 11, "aclnn_name": "Matmul", "inputs": []}
])json";

TEST(Atk, GivesTheCallsThatItDescribes) {
  const ImportedCases imported = Parse(kAtk, "a.json");
  ASSERT_EQ(imported.cases.size(), 4);

  const Call celu = CallAt(imported, 0);
  EXPECT_EQ(imported.cases[0].name, "a.json: id 7");
  EXPECT_EQ(celu.Output()->dtype, DType::kFloat16);
  EXPECT_THAT(celu.Output()->shape, ElementsAre(3, 5));
  EXPECT_EQ(std::get<Uniform>(celu.Input()->data).low, -4);
  EXPECT_EQ(std::get<Scalar>(celu.Attribute(0)).dtype, DType::kBf16);
  EXPECT_TRUE(celu.vendor_inputs);

  const Call pad = CallAt(imported, 1);
  EXPECT_THAT(std::get<IntArray>(pad.Attribute(0)), ElementsAre(2, 1));
  EXPECT_THAT(pad.Output()->shape, ElementsAre(2, 12));
  EXPECT_THAT(std::get<Literal>(pad.Input()->data).parts, ElementsAre(3));

  EXPECT_TRUE(CallAt(imported, 2).in_place);
  EXPECT_EQ(std::get<Bell>(CallAt(imported, 2).Input()->data).std, 2);
}

TEST(Atk, AHugeInputRepeatsValuesFromItsRange) {
  const Call call = CallAt(Parse(Replaced(kAtk, "[3, 5]", "[3000, 5000]"), "a.json"), 0);
  const std::vector<uint64_t> parts = std::get<Literal>(call.Input()->data).parts;
  EXPECT_EQ(parts.size(), 4093);
  EXPECT_GT(std::set(parts.begin(), parts.end()).size(), 2000);
  for (const uint64_t bits : parts) EXPECT_NEAR(PartValue(Info(DType::kFloat16), bits), -1, 3);
  EXPECT_TRUE(call.vendor_inputs);
}

TEST(Atk, AnUnboundedRangeHoldsItsEndsAndNothingOutside) {
  const Literal data = std::get<Literal>(CallAt(Parse(kAtk, "a.json"), 3).Input()->data);
  EXPECT_THAT(data.parts, testing::Contains(0));
  EXPECT_THAT(data.parts, testing::Contains(0x7f800000));
  EXPECT_THAT(data.parts, testing::Each(testing::Le(0x7f800000)));
}

TEST(Atk, CountsOtherOperatorsAndListsIgnoredFields) {
  const ImportedCases imported = Parse(kAtk, "a.json");
  ASSERT_EQ(imported.skipped.size(), 1);
  EXPECT_EQ(imported.skipped[0].reason, "a.json: no known operator is named Matmul");
  EXPECT_TRUE(imported.skipped[0].is_of_other_operator);
  EXPECT_THAT(imported.notes, ElementsAre("a.json: ignored fields: inputs.backward, standard"));
}

TEST(Atk, AnIdGivesTheSameDataHoweverItIsWritten) {
  EXPECT_TRUE(Parse(Replaced(kAtk, ": 7,", ": 7.0,"), "a.json").cases == Parse(kAtk, "a.json").cases);
}

TEST(Atk, RoundingNeverReachesAnOpenEnd) {
  // Half of this range rounds to zero in FLOAT16.
  const std::string file = Replaced(Replaced(kAtk, "( 0, 3 ]", "( 0, 6e-8 ]"), "bf16", "fp16");
  for (int id = 100; id < 140; ++id) {
    const Call call = CallAt(Parse(Replaced(file, "\"id\": 7", "\"id\": " + std::to_string(id)), "a.json"), 0);
    EXPECT_EQ(std::get<Scalar>(call.Attribute(0)).bits, 1);
  }
}

TEST(Atk, ABadEntryLeavesTheOthers) {
  const ImportedCases imported = Parse(Replaced(kAtk, "[2, 9]", "[2, -9]"), "a.json");
  EXPECT_EQ(imported.cases.size(), Parse(kAtk, "a.json").cases.size() - 1);
  EXPECT_EQ(imported.skipped.at(0).name, "a.json: id 8");
  EXPECT_EQ(imported.skipped.at(0).op, "reflection_pad1d");
}

TEST(Atk, ErrorsNameTheLineAndField) {
  const auto error = [](const char* from, const char* to) { return ErrorIn(Replaced(kAtk, from, to), "a.json"); };
  EXPECT_EQ(error("fp16", "fp17"),
            "a.json:3: [0].inputs[0].dtype: expected a dtype such as float16, found 'fp17' (did you mean 'FLOAT16'?)");
  EXPECT_THAT(error("[2, 9]", "[2, -9]"), StartsWith("a.json:8: [1].inputs[1].shape[1]: expected an extent"));
  EXPECT_THAT(error("[-4, 2]", "[4, 2]"), HasSubstr("range_values: the range from 4 to 2 runs backwards"));
  EXPECT_THAT(error(": 2}", ": 2.5}"), StartsWith("a.json:6: [1].inputs[0][0].range_values: expected a whole"));
  EXPECT_THAT(error("[3, 5]", "[3, 9223372036854775807]"), HasSubstr("more than 2^40 elements"));
  EXPECT_THAT(error("\"id\": 8,", "\"id\": 8"), StartsWith("a.json:5: not JSON: column"));
  EXPECT_EQ(error("\"id\": 8,", "\"id\": 8, \"id\": 9,"), "a.json:5: id: given twice");
}

constexpr const char* kTtk =
    R"csv(testcase_name,api_name,tensor_view_shapes,tensor_dtypes,tensor_view_strides,tensor_view_offsets,attributes,input_data_ranges,is_enabled,remark
stepped,aclnnCelu,"((2, 3), (2, 3))","('float16',)","((8, 2), ())","(1, 0)",{'alpha': 1.5},"((-3, None),)",True,wide
special,aclnnInplaceLog2,"((40,),)","('float32',)",,,,"((1, 2, nan, -0.0),)",,
noise,aclnnNormalTensorFloat,"((1,), (4,))","('bf16', 'fp32')",,,"{'std': 2, 'seed': 9007199254740993, 'offset': 4}",,,
off,aclnnErfc,"((1,), (1,))","('float32',)",,,,,False,
foreign,aclnnAdd,not even ( a literal,,,,,,,
)csv";

TEST(Ttk, GivesTheCallsThatItDescribes) {
  const ImportedCases imported = Parse(kTtk, "t.csv");
  ASSERT_EQ(imported.cases.size(), 3);

  const Call celu = CallAt(imported, 0);
  EXPECT_THAT(*celu.Input()->strides, ElementsAre(8, 2));
  EXPECT_EQ(celu.Input()->offset, 1);
  EXPECT_EQ(celu.Output()->strides, std::nullopt);
  EXPECT_EQ(celu.Output()->dtype, DType::kFloat16);
  EXPECT_EQ(std::get<Scalar>(celu.Attribute(0)).Value(), 1.5);
  EXPECT_EQ(std::get<Uniform>(celu.Input()->data).high, 2);

  const Call log2 = CallAt(imported, 1);
  EXPECT_TRUE(log2.in_place);
  EXPECT_THAT(std::get<Literal>(log2.Input()->data).parts,
              testing::IsSupersetOf({0x7fc00000U, 0x80000000U, 0x40000000U}));

  const Call normal = CallAt(imported, 2);
  EXPECT_EQ(normal.Output()->dtype, DType::kFloat);
  EXPECT_EQ(std::get<Scalar>(normal.Attribute(1)).bits, 9007199254740993);

  ASSERT_EQ(imported.skipped.size(), 2);
  EXPECT_EQ(imported.skipped[0].reason, "t.csv: is_enabled is false");
  EXPECT_EQ(imported.skipped[1].reason, "t.csv: no known operator is named aclnnAdd");
  EXPECT_THAT(imported.notes, ElementsAre("t.csv: ignored fields: remark"));
}

std::string WithSeparator(const std::string& text, const std::string& separator) {
  std::string result;
  bool quoted = false;
  for (const char c : text) {
    quoted ^= c == '"';
    result += c == ',' && !quoted ? separator : std::string(1, c);
  }
  return result;
}

std::string Utf16(std::string_view ascii) {
  std::string bytes = "\xff\xfe";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

TEST(Ttk, FilesAsPeopleSaveThemGiveTheSameCases) {
  const std::string clean = kTtk;
  const std::string variants[] = {
      "\ufeff" + Replaced(clean, "\n", "\r\n"),
      Replaced(clean, "\n", "\r"),
      "sep=;\n" + WithSeparator(clean, ";"),
      Utf16(WithSeparator(clean, "\t")),
      WithSeparator(clean, " , "),
      "[draft] \"Nightly cases,,\n\n" + Replaced(clean, "\n", ",,\n,,,\n\n") + "Checked in May\n",
      Replaced(Replaced(Replaced(clean, "api_name", "API Name"), "aclnnCelu", "ACLNNCELU"), "True", "TRUE"),
      Replaced(Replaced(clean, "(2, 3)", "\uff082\uff0c3.0\uff09"), "'alpha'", "\u2018Alpha\u2019"),
      clean + "ragged,aclnnAdd,1,2,3,4,5,6,7,8,9,10\n",
      Replaced(clean, "api_name", "api\u00a0name"),
      Replaced(clean, "wide", "\"two\nlines, \"\"quoted\"\"\""),
  };
  for (const std::string& variant : variants) {
    EXPECT_TRUE(Parse(variant, "t.csv").cases == Parse(clean, "t.csv").cases) << variant;
  }
}

TEST(Ttk, ChineseNamesReadTheSameInGbkAndUtf8) {
  const ImportedCases gbk = Parse(Replaced(kTtk, "stepped", "\xb2\xe2\xca\xd4"), "t.csv");
  EXPECT_EQ(gbk.cases.at(0).name, "t.csv: \u6d4b\u8bd5");
  EXPECT_TRUE(gbk.cases == Parse(Replaced(kTtk, "stepped", "\u6d4b\u8bd5"), "t.csv").cases);
}

TEST(Ttk, ErrorsNameTheLineAndField) {
  const auto error = [](const char* from, const std::string& to) { return ErrorIn(Replaced(kTtk, from, to), "t.csv"); };
  EXPECT_EQ(error("'alpha'", "'alhpa'"),
            "t.csv:2: attributes.alhpa: celu has no such parameter (did you mean 'alpha'?)");
  EXPECT_EQ(error("'std': 2, ", ""), "t.csv:4: attributes: 'std' is missing");
  EXPECT_THAT(error("((40,),)", "__import__('os')"), HasSubstr(":3: tensor_view_shapes: expected a comma or the end"));
  EXPECT_THAT(error("((40,),)", "((4*10,),)"), HasSubstr(":3: tensor_view_shapes: expected ',' or ')' at '*10"));
  EXPECT_THAT(error("((40,),)", std::string(9999, '(')), HasSubstr("nested more than 32 deep"));
  EXPECT_THAT(error("(8, 2)", "(8,)"), HasSubstr(":2: tensor_view_strides[0]: expected one stride for each axis"));
  EXPECT_THAT(error("\"(1, 0)\"", "(1, 0)"), StartsWith("t.csv:2: 11 cells under a header of 10"));
  EXPECT_THAT(error("not even", "\"not even"), StartsWith("t.csv:6: a quoted cell is never closed"));
  EXPECT_EQ(error("remark", "Attributes"), "t.csv:1: Attributes: given twice");
  EXPECT_EQ(error("aclnnErfc", ""), "t.csv:5: api_name: the cell is empty");
}

TEST(Ttk, AFileCutOffInItsLastRowIsRefused) {
  const std::string whole = std::string(kTtk) + "last,aclnnErfc,\"((1,), (1,))\",\"('float32',)\",,,,,,";
  EXPECT_EQ(Parse(whole, "t.csv").cases.size(), 4);
  for (size_t length = std::string(kTtk).size() + 1; length < whole.size(); ++length)
    EXPECT_THAT(ErrorIn(whole.substr(0, length), "t.csv"), StartsWith("t.csv:7: ")) << whole.substr(0, length);
  EXPECT_EQ(Parse(std::string(kTtk) + "Checked in May", "t.csv").cases.size(), 3);
}

TEST(Atk, PythonsNonFiniteNumbersAreRead) {
  const auto with = [](const char* range) { return Parse(Replaced(kAtk, "[0, \"inf\"]", range), "a.json").cases; };
  EXPECT_TRUE(with("[-Infinity, Infinity] /* \" */") == with(R"(["-inf", "inf"])"));
  EXPECT_TRUE(with("// \"\n NaN") == with("\"nan\""));
  EXPECT_EQ(Parse(Replaced(kAtk, "Matmul", R"(\"NaN)"), "a.json").skipped.at(0).reason,
            "a.json: no known operator is named \"NaN");
}

TEST(Ttk, KernelRowsBecomeCallsOnlyWhereTheyMeanOne) {
  const ImportedCases imported = Parse(
      R"csv(op_name;input_shapes;input_dtypes;input_formats;output_shapes;output_dtypes;attributes
erfc;((5, 2),);('float32',);('ND',);ELEWISE;('float32',);
log;((5,),);('float16',);;((5,),);('float16',);{'base': 2.0}
mirror_pad;((2, 6), (2, 2));('int8', 'int32');;((2, 9),);('int8',);{'mode': 'REFLECT', 'paddings': [[0, 0], [1, 2]]}
mirror_pad;((2, 6), (2, 2));('int8', 'int32');;((3, 9),);('int8',);{'mode': 'REFLECT', 'paddings': [1, 0, 1, 2]}
mirror_pad;((2, 6), (2, 2));('int8', 'int32');;((2, 9),);('int8',);{'mode': 'SYMMETRIC', 'paddings': [0, 0, 1, 2]}
log;((5,),);('float16',);;((5,),);('float16',);{}
erfc;((5, 2),);('float32',);('NC1HWC0',);ELEWISE;('float32',);
erfc;((5, 2),);('float32',);('NHWC',);ELEWISE;('float32',);
)csv",
      "k.csv");
  ASSERT_EQ(imported.cases.size(), 4);
  EXPECT_EQ(CallAt(imported, 3).Input()->format, kFormatNd);
  EXPECT_THAT(CallAt(imported, 0).Output()->shape, ElementsAre(5, 2));
  EXPECT_EQ(CallAt(imported, 1).op->name(), "log2");
  EXPECT_THAT(std::get<IntArray>(CallAt(imported, 2).Attribute(0)), ElementsAre(1, 2));
  EXPECT_EQ(imported.skipped.size(), 4);
}

TEST(OurFormat, HoldsImportedCasesWithoutLoss) {
  for (const char* file : {kAtk, kTtk}) {
    const std::vector<Case> cases = Parse(file, "file").cases;
    EXPECT_TRUE(Parse(CaseFileText(cases), "ours.json").cases == cases);
  }
}

TEST(OurFormat, ErrorsNameTheLineOfTheField) {
  const std::string file = Replaced(CaseFileText(Parse(kAtk, "a.json").cases), "reflection_pad1d", "pad");
  EXPECT_THAT(ErrorIn(file, "ours.json"), StartsWith("ours.json:6: cases[1].steps[0].operator: "));
}

TEST(Files, WhatIsNoCaseFileIsRefusedByName) {
  EXPECT_EQ(ErrorIn(" \n", "f"), "f: the file is empty");
  EXPECT_THAT(ErrorIn("PK\3\4sheet", "f"), HasSubstr("save the sheet as CSV"));
  EXPECT_THAT(ErrorIn("a,b\n1,2\n", "f"), HasSubstr("api_name or op_name"));
  EXPECT_THAT(ErrorIn("a\n\x81\x20", "f"), StartsWith("f:2: not text in UTF-8"));
  EXPECT_EQ(ErrorIn(std::string(1'000'000, '['), "f"), "f:1: nested more than 32 deep");
  EXPECT_EQ(MessageOf([] { ReadBytes("no/such.json"); }), "no/such.json: No such file or directory");
  EXPECT_EQ(MessageOf([] { ReadBytes("."); }), ".: Is a directory");
  EXPECT_EQ(MessageOf([] { ReadBytes("/dev/zero"); }), "/dev/zero: larger than the limit of 64 MiB");
}

std::vector<Waiver> Waivers(const std::string& list) {
  return ReadWaivers(
      JsonDocument(R"({"format": "opconform-waivers", "version": 1, "waivers": [)" + list + "]}", "w.json").root(),
      BuiltIn());
}

reports::Results Waived(const std::string& list) {
  reports::Results results;
  results.target.product = "Atlas A2";
  results.findings = {{.key = {"accuracy.ulp", "erfc", "FLOAT", "wrong-value"},
                       .dtypes = {"FLOAT", "BF16"},
                       .worst_ulps = {{"FLOAT", 20}, {"FLOAT->FLOAT16", 5}, {"BF16", 7}}}};
  results.measurements.accuracy[{"erfc", "FLOAT"}].worst.ulps = 20;
  ApplyWaivers(Waivers(list), results, "2027-03-31");
  return results;
}

TEST(Waivers, CoverAFindingUnderAnySpellingOfItsNames) {
  const reports::Results results =
      Waived(R"({"rule": "accuracy.ulp", "operator": "aclnnErfc", "product": "Ascend910B3", "reason": "known"})");
  EXPECT_EQ(results.findings.at(0).waiver, "known");
  EXPECT_THAT(results.unused_waivers, IsEmpty());
}

TEST(Waivers, MustCoverEveryDTypeOfAFinding) {
  const std::string one = R"({"rule": "accuracy.ulp", "dtype": "fp32", "reason": "a"})";
  EXPECT_EQ(Waived(one).findings.at(0).waiver, std::nullopt);
  EXPECT_THAT(Waived(one).waiver_notes, ElementsAre(HasSubstr("no waiver covers it in BF16")));
  EXPECT_EQ(Waived(one + R"(, {"rule": "accuracy.ulp", "dtype": ["bf16"], "reason": "b"})").findings[0].waiver, "a; b");
}

TEST(Waivers, HoldUpToTheirLimits) {
  const auto notes = [](const std::string& limit) {
    const reports::Results results = Waived(R"({"rule": "accuracy.ulp", "reason": "a", )" + limit + "}");
    return results.findings[0].waiver ? "waived" : results.waiver_notes.at(0);
  };
  EXPECT_EQ(
      notes(
          R"("max_ulp": 20, "expires": "2027-03-31", "symptom": "Wrong value", "output_dtype": ["fp32", "fp16", "bf16"])"),
      "waived");
  EXPECT_THAT(notes(R"("max_ulp": 19.9)"), HasSubstr("20.0 ULP in FLOAT is above"));
  EXPECT_THAT(notes(R"("expires": "2027-03-30")"), HasSubstr("expired on 2027-03-30"));
  EXPECT_THAT(notes(R"("symptom": "crash")"), HasSubstr("is for crash"));
  EXPECT_THAT(notes(R"("output_dtype": ["fp32", "bf16"])"), HasSubstr("no waiver covers it in FLOAT->FLOAT16"));
}

TEST(Support, WithAMistakeIsRefused) {
  const auto error = [](const std::string& operators) {
    const JsonDocument file(R"({"format": "opconform-support", "version": 1, "operators": {)" + operators + "}}",
                            "s.json");
    return MessageOf([&] { ReadSupport(file.root(), BuiltIn()); });
  };
  EXPECT_THAT(error(R"("erfc": {"inputs": ["INT32"]})"),
              StartsWith("s.json:1: operators.erfc.inputs[0]: expected a dtype that"));
  EXPECT_THAT(error(R"("erfc": {"outputs": ["INT64"]})"), HasSubstr("outputs[0]: expected a dtype that"));
  EXPECT_THAT(error(R"("erfc": {"inputs": []})"), HasSubstr("is empty"));
  EXPECT_THAT(error(R"("erfc": {"input": ["FLOAT"]})"), HasSubstr("unknown key"));
  EXPECT_THAT(error(R"("erfc": {}, "aclnnErfc": {})"), HasSubstr("given twice"));
  EXPECT_THAT(error(R"("sin": {})"), HasSubstr("no such operator"));
  EXPECT_THAT(error(R"("efrc": {})"), HasSubstr("no such operator (did you mean 'erfc'?)"));
  EXPECT_THAT(error(R"("erfc": {"dtypes": {"slef": ["FLOAT"]}})"), HasSubstr("(did you mean 'self'?)"));
  EXPECT_THAT(error(""), HasSubstr("operators: is empty"));
}

TEST(Waivers, ThatMatchNothingAreFlagged) {
  const reports::Results results = Waived(R"({"rule": "accuracy.ulp", "operator": "celu", "reason": "a"},
      {"rule": "accuracy.ulp", "product": "Atlas A3", "reason": "b"}, {"rule": "args.null", "reason": "c"})");
  EXPECT_EQ(results.findings.at(0).waiver, std::nullopt);
  EXPECT_THAT(results.unused_waivers,
              ElementsAre("accuracy.ulp, celu: a", "accuracy.ulp, Atlas A3: b", "args.null: c"));
}

TEST(Waivers, WithAMistakenNameGetASuggestion) {
  const std::pair<std::string, std::string> mistakes[] = {
      {R"("rule": "acuracy.ulp")", "accuracy.ulp"},
      {R"("rule": "input-strides")", "layout.input-strides"},
      {R"("rule": "args.null", "dtpye": "fp16")", "dtype"},
      {R"("rule": "args.null", "dtype": "flaot32")", "FLOAT"},
      {R"("rule": "args.null", "dtype": "torch.bfloat16")", "BF16"},
      {R"("rule": "args.null", "output_dtype": "ge::DT_INT32")", "INT32"},
      {R"("rule": "args.null", "operator": "aclnnInplaceCleu")", "celu"},
      {R"("rule": "args.null", "operator": "aclnnLog2GetWorkspaceSize")", "log2"},
      {R"("rule": "args.null", "product": "Altas A3")", "A3"},
      {R"("rule": "args.null", "symptom": "crsah")", "crash"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(MessageOf([&] { Waivers("{" + mistake.first + R"(, "reason": "a"})"); }),
                HasSubstr("(did you mean '" + mistake.second + "'?)"));
  }
}

TEST(Ttk, AMistakenOperatorGetsASuggestion) {
  const ImportedCases imported = Parse("testcase_name,api_name\na,aclnnCleu\nb,aclnnConvolution\n", "t.csv");
  EXPECT_THAT(imported.skipped.at(0).reason, testing::EndsWith("named aclnnCleu (did you mean 'celu'?)"));
  EXPECT_THAT(imported.skipped.at(1).reason, testing::EndsWith("named aclnnConvolution"));
}

TEST(Waivers, WithAMistakeAreRefused) {
  const auto error = [](const char* list) { return MessageOf([&] { Waivers(list); }); };
  EXPECT_THAT(error(R"({"rule": "accuracy", "reason": "a"})"),
              StartsWith("w.json:1: waivers[0].rule: expected a rule"));
  EXPECT_THAT(error(R"({"rule": "args.null", "dtpye": "fp16", "reason": "a"})"), HasSubstr("dtpye: unknown key"));
  EXPECT_THAT(error(R"({"rule": "args.null", "dtype": [], "reason": "a"})"), HasSubstr("dtype: is empty"));
  EXPECT_THAT(error(R"({"rule": "args.null", "expires": "03/04/2027", "reason": "a"})"), HasSubstr("expected a date"));
  EXPECT_THAT(error(R"({"rule": "args.null", "symptom": "slow", "reason": "a"})"), HasSubstr("expected one of crash"));
  EXPECT_THAT(error(R"({"rule": "args.null"})"), HasSubstr("'reason' is missing"));
}

TEST(Waivers, ALimitBesideTheListIsRefusedAndACommentIsNot) {
  const auto read = [](const std::string& member) {
    const std::string list = R"(, "waivers": [{"rule": "args.null", "reason": "a"}]})";
    return ReadWaivers(
        JsonDocument(R"({"format": "opconform-waivers", "version": 1, )" + member + list, "w.json").root(), BuiltIn());
  };
  EXPECT_THAT(MessageOf([&] { read(R"("expires": "2027-03-31")"); }), StartsWith("w.json:1: expires: limits nothing"));
  EXPECT_THAT(MessageOf([&] { read(R"("Product": "A2")"); }), HasSubstr("limits nothing"));
  EXPECT_EQ(read(R"("comment": "for release 2")").size(), 1);
}

}  // namespace
}  // namespace opconform::harness
