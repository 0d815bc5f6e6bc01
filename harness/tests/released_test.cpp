// Files that the first release wrote or read. They must mean the same in every later one, so never edit them.
#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "harness/formats/accuracy_file.h"
#include "harness/run/waiving.h"
#include "harness/tests/fixtures.h"
#include "harness/tests/pair_operator.h"
#include "reports/json.h"
#include "reports/merge.h"
#include "reports/status.h"
#include "reports/terminal.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

fs::path Released(const char* name) { return fs::path(RELEASED_DIR) / name; }

TEST(ReleasedTest, CasesReadAsTheyDid) {
  const JsonDocument typed(Released("cases.json"));
  EXPECT_EQ(CaseFileText(ReadCases(typed.root(), BuiltIn())), ReadBytes(Released("cases-as-read.json")));
  EXPECT_EQ(ReadReplaySettings(typed.root(), BuiltIn()), (ReplaySettings{"opencl", "Ascend910B3", true, 2}));
}

TEST(ReleasedTest, AnAccuracyFileSetsTheSameLimits) {
  const Standards standards(ReadAccuracyFile(JsonDocument(Released("accuracy.json")).root(), BuiltIn()));
  const auto limit = [&](const char* op, DType dtype) {
    const Limit chosen = standards.LimitsFor(op, dtype, dtype, {})[standards.chosen()];
    return std::tuple(chosen.ulps, chosen.exact_results, chosen.may_flush);
  };
  EXPECT_EQ(limit("erfc", DType::kFloat), std::tuple(1.5, true, true));
  EXPECT_EQ(limit("log2", DType::kDouble), std::tuple(1.0, false, false));
  EXPECT_EQ(limit("celu", DType::kBf16), std::tuple(4.0, false, true));
}

TEST(ReleasedTest, WaiversCoverTheSameFindings) {
  reports::Results results = ReadResults(Released("run/results.json"));
  EXPECT_EQ(VerdictOf(results), reports::Verdict::kFails);
  ApplyWaivers(ReadWaivers(JsonDocument(Released("waivers.json")).root(), BuiltIn()), results);
  EXPECT_EQ(VerdictOf(results), reports::Verdict::kConforms);
  EXPECT_THAT(results.unused_waivers, testing::Contains("args.null, celu or log2: Matches nothing."));
}

TEST(ReleasedTest, ResultsWithoutATableSaySo) {
  reports::Results results = ReadResults(Released("run/results.json"));
  results.findings.clear();
  results.run.narrowed = false;
  EXPECT_EQ(Headline(results), "Partial run: passes");
  EXPECT_THAT(Summary(results, false), testing::HasSubstr("no table of what was judged"));
}

TEST(ReleasedTest, WaiversCanBePinnedToStoredResults) {
  reports::Results results = ReadResults(Released("run/results.json"));
  const std::vector<Waiver> pinned = PinnedWaivers(results, "seen");
  EXPECT_LT(pinned.at(0).max_ulps.value(), 4);
  ApplyWaivers(pinned, results);
  EXPECT_EQ(VerdictOf(results), reports::Verdict::kConforms);
}

TEST(ReleasedTest, AStoredRunIsNotCountedTwice) {
  const reports::Part run{"run", ReadResults(Released("run/results.json"))};
  reports::Part other = run;
  other.results.run.command += " --seed 2";
  other.results.run.started = "2000-01-01T00:00:00Z";
  const reports::Part both{"both", reports::MergeByLibrary({run, other}).at(0)};
  EXPECT_THROW(reports::MergeByLibrary({both, run}), reports::ResultsError);
}

TEST(ReleasedTest, ResultsOpenWholeAndTheirFindingsCanBeReplayed) {
  for (const char* name : {"run/results.json", "campaign/results.json"}) {
    const reports::Results results = ReadResults(Released(name));
    const std::string rewritten = ResultsText(results);
    // Later releases add keys, and may so add a comma.
    std::istringstream lines(ReadBytes(Released(name)));
    size_t at = 0;
    for (std::string line; std::getline(lines, line);) {
      at = rewritten.find(line.ends_with(',') ? line.substr(0, line.size() - 1) : line, at);
      ASSERT_NE(at, std::string::npos) << name << " lost: " << line;
    }
    EXPECT_THAT(CasesIn(results.findings.at(0).case_json), testing::SizeIs(1));
  }
}

// The built-in operators among others, which come before them in the catalogue and in the alphabet.
Catalogue Extended() {
  Catalogue catalogue;
  catalogue.Add(MakePairOperator());
  for (const auto make : {MakeNormalTensorFloat, MakeReflectionPad1d, MakeErfc, MakeLog2, MakeCelu})
    catalogue.Add(make());
  return catalogue;
}

TEST(ReleasedTest, ACorpusMeansTheSameCallsAfterOperatorsAreAdded) {
  for (const Catalogue& catalogue : {BuiltIn(), Extended()}) {
    const Decoder decoder(catalogue, Selection::Everything(catalogue.operators()), kProduct);
    std::multiset<std::string> decoded;
    for (const Fuzzer fuzzer : {Fuzzer::kCalls, Fuzzer::kSequences}) {
      for (const fs::path& file :
           std::set<fs::path>(fs::directory_iterator(Released("campaign/corpus") / Name(fuzzer)), {})) {
        const std::string bytes = ReadBytes(file);
        decoded.insert(CaseFileText({decoder.Decode(fuzzer, Input(bytes.begin(), bytes.end())).value()}));
      }
    }
    std::multiset<std::string> stored;
    for (const Case& test_case : CasesIn(ReadBytes(Released("corpus-as-decoded.json"))))
      stored.insert(CaseFileText({test_case}));
    EXPECT_EQ(decoded, stored);
  }
}

// Of the cases that 3,000 made-up inputs give.
uint64_t Digest(const Decoder& decoder, Fuzzer fuzzer) {
  uint64_t digest = 0;
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    Input input(SplitMix(seed, 0) % 401);
    for (size_t i = 0; i < input.size(); ++i) input[i] = SplitMix(seed, i + 1);
    const std::optional<Case> test_case = decoder.Decode(fuzzer, input);
    for (const unsigned char c : test_case ? CaseFileText({*test_case}) : "none") digest = SplitMix(digest, c);
  }
  return digest;
}

// The digests are those of the first release's decoder.
TEST(ReleasedTest, AnyInputDecodesAsItDid) {
  const Catalogue catalogue = Extended();
  const Decoder all(catalogue, Selection::Everything(catalogue.operators()), kProduct);
  EXPECT_EQ(Digest(all, Fuzzer::kCalls), 0xdb5532262bc8b317);
  EXPECT_EQ(Digest(all, Fuzzer::kSequences), 0xebea41c4113fa3dc);
  const Decoder some(catalogue,
                     {.forms = {{"erfc", true}, {"reflection_pad1d", false}, {"normal_tensor_float", false}},
                      .dtypes = {DType::kFloat16, DType::kDouble}},
                     Product::kAtlasInference);
  EXPECT_EQ(Digest(some, Fuzzer::kCalls), 0xa6bcbb66a0bc580c);
  EXPECT_EQ(Digest(some, Fuzzer::kSequences), 0x2b1068dbcf18ebc2);
}

TEST(ReleasedTest, ANewInputCanChooseAnAddedOperator) {
  const Catalogue catalogue = Extended();
  const Decoder decoder(catalogue, Selection::Everything(catalogue.operators()), kProduct);
  std::set<std::string> chosen;
  for (uint64_t seed = 0; seed < catalogue.operators().size(); ++seed) {
    Input input(kLongestInput);
    decoder.SetOperatorId(input, 0, seed);
    chosen.insert(decoder.Decode(Fuzzer::kCalls, input).value().steps[0].op->name());
  }
  EXPECT_EQ(chosen.size(), catalogue.operators().size());
}

}  // namespace
}  // namespace opconform::harness
