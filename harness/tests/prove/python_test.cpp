// Runs the `opconform` command with Python references and golden files.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/tests/prove/kernel_fixture.h"

namespace opconform {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* kFormulas = SOURCE_DIR "/harness/tests/specimen/tensors/operators.json";

constexpr const char* kL2Norm = R"(
__golden__ = {"kernel": {"l2_norm": "norm"}}
def norm(x, gamma, *, eps=1.0, **kwargs):
    assert kwargs["input_formats"] == ["ND", "ND"]
    wide = x.astype(np.float32)
    scale = 1 / np.sqrt((wide * wide).sum(-1) + eps)
    return [(wide * scale[..., None] * gamma).astype(kwargs["output_dtypes"][0]), scale, "surplus"]
)";

class Python : public KernelSource {
 protected:
  Python() {
    setenv("OPCONFORM_PYTHON", PYTHON, 1);
    std::filesystem::create_directory(trial_.dir() / "in");
    Write("in/ops.json", R"({"format": "opconform-operators", "version": 1, "operators": [
      {"name": "my_centre", "api": "aclnnMyCentre", "prototype": ["tensor x [..., n]", "out y [..., n]"],
       "dtypes": {"x": ["FLOAT"], "y": ["FLOAT"]}, "reference": "golden.py:centre", "ulp": 8}]})");
    Centre("");
  }

  void WriteCode(const std::string& file, const std::string& code) const { Write(file, "import numpy as np\n" + code); }
  // That line comes first in the function.
  void Centre(const std::string& line) const {
    WriteCode("in/golden.py",
              "import os, sys, time\ndef centre(x):\n    " + line + "\n    return x - x.mean(-1, keepdims=True)\n");
  }

  int Command(const std::string& words, std::string_view behaviour = "", const std::string& before = "") {
    return Shell(before + R"( "$0" )" + words + " --target '" TENSOR_SPECIMEN "'", behaviour);
  }
  int JudgeCentre(const std::string& flags = "--filter '*/layout/every-rank/*'", const std::string& before = "") {
    return Command("run --operators in/ops.json --level quick --out report " + flags, "", before);
  }
  int JudgeL2Norm(const std::string& flags, std::string_view behaviour = "") {
    return Command(
        std::string("run --level quick --out report --shard 1/7 --op my_l2_norm --dtype FLOAT16 --operators '") +
            kFormulas + "' " + flags,
        behaviour);
  }

  void ExpectOnlyCause(int status, const std::string& cause) const {
    EXPECT_EQ(status, 2);
    EXPECT_THAT(output_, HasSubstr(cause));
    EXPECT_THAT(output_, Not(HasSubstr("failure ")));
  }
};

TEST_F(Python, ACorrectLibraryPassesInOneProcessThatMayPrint) {
  WriteCode("in/golden.py", R"(import os
open("loads", "a").write("once")
print("loading")
def centre(x):
    assert x.dtype == np.float64
    if x.shape == (1,):
        os.write(1, b"\0noise\n")
    x -= x.mean(-1, keepdims=True)
    return x
)");
  Write("numpy.py", "raise SystemExit('the working folder is no place to import from')");
  EXPECT_EQ(JudgeCentre("--jobs 2 --shard 1/7"), 0) << output_;
  EXPECT_EQ(Read("loads"), "once");
  EXPECT_THAT(trial_.Results().run.notes, Contains(HasSubstr("in/golden.py:centre")));
  EXPECT_FALSE(exists(trial_.dir() / "in/__pycache__"));
}

TEST_F(Python, WhatGoesWrongInTheFunctionIsNoFinding) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"1 / 0", "golden.py:centre raised ZeroDivisionError at golden.py:4"},
      {"return x[None]", "returned the shape [1"},
      {"return", "returned None for y"},
      {"return x, x", "returned 2 outputs"},
      {"sys.exit(3)", "raised SystemExit"},
      {"os.abort()", "ended Python with signal 6"},
      {"time.sleep(600)", "did not return within 1 s"},
      {"(", "SyntaxError"}};
  for (const auto& [line, cause] : mistakes) {
    Centre(line);
    ExpectOnlyCause(JudgeCentre("--filter '*/layout/every-rank/*' --timeout 0.25"), cause);
  }
}

TEST_F(Python, WhatIsMissingIsNamed) {
  ExpectOnlyCause(JudgeCentre("", "OPCONFORM_PYTHON= PATH=/nowhere"), "python3 cannot be started");
  Write("in/numpy.py", "raise ImportError('not here')");
  ExpectOnlyCause(JudgeCentre("", "PYTHONPATH=in"), "needs NumPy");
  std::filesystem::remove(trial_.dir() / "in/numpy.py");
  Write("in/golden.py", "");
  ExpectOnlyCause(JudgeCentre(), "has no function centre");
  std::filesystem::remove(trial_.dir() / "in/golden.py");
  ExpectOnlyCause(JudgeCentre(), "there is no file in/golden.py");
}

TEST_F(Python, AFindingReplaysWithoutPythonAndRunsNoCode) {
  Centre("x = x + np.arange(x.shape[-1])");
  ASSERT_EQ(JudgeCentre(), 1) << output_;
  EXPECT_THAT(trial_.Results().findings.at(0).expected, HasSubstr("according to golden.py:centre"));
  for (const char* file : {"golden.py", "in/golden.py", "report/golden.py", "report/findings/golden.py"})
    Write(file, "open('ran', 'w')");
  for (const char* command : {"replay report", "replay report --in-process", "replay report --operators in/ops.json",
                              "run --out again --cases report/findings/*.json", "replay again"})
    EXPECT_EQ(Command(command), 1) << command << '\n' << output_;
  // Values that were stored for other inputs are not used.
  ExpectOnlyCause(
      Command("replay edited.json", "", R"(sed 's/"digest":"0x./"digest":"0x/' report/findings/*.json >edited.json;)"),
      "runs only if the command line names it");
  EXPECT_FALSE(exists(trial_.dir() / "ran"));
}

TEST_F(Python, AFindingOfALargeOutputHoldsTheValuesAroundTheWrongOne) {
  Centre("if x.size == 300000: return np.where(np.arange(x.size) == 200000, 1000, x - x.mean())");
  WriteCases("long.json", {R"({"operator": "my_centre", "x": {"dtype": "FLOAT", "shape": [300000]}})"});
  ASSERT_EQ(Command("replay long.json --operators in/ops.json --out report"), 1) << output_;
  EXPECT_LT(trial_.Results().findings.at(0).case_json.size(), 500'000);
  EXPECT_EQ(Command("replay report"), 1) << output_;
  EXPECT_THAT(output_, HasSubstr("holds only some of its values"));
}

TEST_F(Python, AGoldenFileReplacesTheFormula) {
  WriteCode("golden.py", kL2Norm);
  EXPECT_EQ(JudgeL2Norm("--golden golden.py"), 0) << output_;
  EXPECT_THAT(trial_.Results().run.notes,
              Contains(HasSubstr("golden.py:norm (kernel level: eps=epsilon, x=x, gamma=weight)")));
  constexpr const char* kFault = "l2-norm-adds-epsilon-outside-the-root";
  EXPECT_EQ(JudgeL2Norm("--golden golden.py", kFault), 1) << output_;
  EXPECT_EQ(Command("replay report", kFault, "OPCONFORM_PYTHON=/nowhere"), 1) << output_;
  EXPECT_EQ(Command("replay report", "", "OPCONFORM_PYTHON=/nowhere"), 0) << output_;

  Replace("golden.py", "*, eps=1.0, **kwargs", "*, tiny=1.0, **kwargs");
  ExpectOnlyCause(JudgeL2Norm("--golden golden.py"), "has no parameter for the attribute epsilon");
}

TEST_F(Python, TheAclnnLevelAndASpecChooseTheirOperator) {
  WriteCode("golden.py", R"(
class Spec:
    def golden(self, other, alpha, out, **kwargs):
        assert out.shape == np.broadcast_shapes(self.shape, other.shape)
        return np.asarray(self) + np.asarray(alpha).astype(kwargs["tensor_dtypes"][0]) * np.asarray(other)
__spec__ = {"aclnnAxpy": "Spec", "torch.add": "Spec"}
)");
  const std::string run = R"("$0" run --target "$1" --level quick --out report --dtype FLOAT --golden golden.py )";
  EXPECT_EQ(Shell(run + "--filter 'axpy/layout/*' --operators '" SOURCE_DIR "/harness/tests/specimen/operators.json'"),
            0)
      << output_;
  EXPECT_THAT(trial_.Results().run.notes, Contains(HasSubstr("golden.py:Spec.golden (aclnn level)")));
  ExpectOnlyCause(Shell(run), "lists no function for a known operator");
  ExpectOnlyCause(Shell(run + "--op erfc"), "takes no --golden");
}

// The golden function is right only for the inputs that input.py makes.
TEST_F(Python, ASourceFolderIsJudgedByItsOwnFiles) {
  std::filesystem::create_directories(trial_.dir() / "my op/tests/assets");
  WriteCode("my op/tests/assets/golden.py", R"(
__golden__ = {"kernel": {"slant": "slant"}}
def slant(x, *, negative_slope, **kwargs):
    return x * np.float32(negative_slope)
)");
  WriteCode("my op/tests/assets/input.py", R"(
__input__ = {"kernel": {"slant": "negative"}}
def negative(x, **kwargs):
    return [np.random.uniform(-2, -1, x.shape)]
)");
  ASSERT_EQ(Shell(R"(cd 'my op' && sed -i 's/LeakyReluCustom/Slant/g; s/leaky_relu_custom/slant/g' op_*/* &&
                     for file in op_*/*; do mv $file $(echo $file | sed s/leaky_relu_custom/slant/); done)"),
            0);
  EXPECT_EQ(Judge("--filter '*/each-row/*'"), 0) << output_;
  EXPECT_THAT(trial_.Results().run.notes, Contains(HasSubstr("on inputs from")));
  EXPECT_THAT(trial_.Results().findings, IsEmpty());

  Replace("my op/tests/assets/golden.py", "return x", "return 2 * x");
  EXPECT_EQ(Judge("--filter '*/each-row/*' --no-match"), 0) << output_;
  EXPECT_EQ(Judge("--filter '*/each-row/*'"), 1) << output_;
  std::filesystem::remove_all(trial_.dir() / "my op/tests");
  EXPECT_EQ(Shell(R"(OPCONFORM_PYTHON=/nowhere "$0" replay report --kernel 'my op')"), 1) << output_;
}

}  // namespace
}  // namespace opconform
