// One cell of the verdict's table is spoilt, and the run must not conform, whatever its flags and its route.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "harness/base/review.h"
#include "harness/base/text.h"
#include "harness/run/case_list.h"
#include "harness/run/table.h"
#include "harness/tests/fixtures.h"
#include "harness/tests/prove/kernel_fixture.h"
#include "reports/status.h"
#include "reports/table_text.h"

namespace opconform::harness {
namespace {

using reports::Aspect;
using reports::Cell;

const std::vector<std::string> kMeans = {"wrong-value", "refusal", "nothing"};

// Those that a library may leave undone cannot be spoilt.
std::vector<Cell> OwedCells() {
  std::vector<Cell> cells;
  for (const auto& [cell, demand] : TableFor({BuiltIn()}, BuiltIn().operators(), kProduct, {})) {
    if (demand.excuse.empty()) cells.push_back(cell);
  }
  return cells;
}

template <typename Range>
auto Draw(const Range& choices) {
  return *rc::gen::noShrink(rc::gen::elementOf(std::vector(std::begin(choices), std::end(choices))));
}
std::string DrawText(std::initializer_list<const char*> choices) { return Draw(choices); }
size_t DrawBelow(size_t count) { return *rc::gen::noShrink(rc::gen::resize(100, rc::gen::inRange<size_t>(0, count))); }

void ExpectForAll(int runs, const std::function<void()>& property) {
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  params.maxSuccess = runs;
  const rc::detail::TestResult result = rc::detail::checkProperty(rc::detail::toProperty(property), {}, params);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

class Saboteur : public KernelSource {
 protected:
  static std::string Behaviour(const Cell& cell, const std::string& means) {
    return Op(cell.op).prototype(cell.in_place).name() + " " +
           std::to_string(static_cast<int>(*ParseDType(cell.dtype))) + " " + std::string(Name(cell.aspect)) + " " +
           means;
  }

  static std::string Command(const std::string& flags) { return R"("$0" run --target )" SABOTEUR " " + flags; }
  static std::string OnlyItsDType(const Cell& cell) { return " --op " + cell.op + " --dtype " + cell.dtype; }

  bool SaysConforms() const {
    return Headline(trial_.Results()).starts_with("Conforms") || output_.find("\nConforms") != std::string::npos;
  }

  void WriteCasesOf(const Cell& cell) const {
    std::vector<Case> cases = BuiltInCases(Op(cell.op), BuiltIn(), Level::kQuick, 1, kProduct);
    Selection selection = Selection::Everything({&Op(cell.op)});
    selection.dtypes = {*ParseDType(cell.dtype)};
    std::erase_if(cases,
                  [&](const Case& test_case) { return !selection.Covers(test_case) || IsUnsafe(test_case, kProduct); });
    Write("cases.json", CaseFileText(cases));
  }
};

TEST_F(Saboteur, ConformsWhileItSpoilsNothing) {
  EXPECT_EQ(Shell(Command("--level quick --out report")), 0) << output_;
  EXPECT_TRUE(SaysConforms());
  for (const Cell& cell : OwedCells())
    EXPECT_EQ(ResultOf(cell, trial_.Results()).state, reports::CellState::kJudged) << Title(cell);
}

TEST_F(Saboteur, OfALibraryNeverConforms) {
  const std::vector<Cell> cells = OwedCells();
  ExpectForAll(24, [&] {
    const Cell& cell = cells[DrawBelow(cells.size())];
    const std::string behaviour = Behaviour(cell, Draw(kMeans));
    const std::string route = DrawText({"library", "library", "filtered", "file", "shards", "missing shard"});
    const bool is_whole = route != "file" && DrawBelow(12) == 0;
    WriteSupport(cell.op, cell.in_place ? "" : R"("in_place": false)");
    std::string flags = "--accuracy " + DrawText({"strict", "opencl", "cann", "cann-mere", "torch"}) +
                        DrawText({"", " --soc A3"}) + DrawText({"", " --pedantic"}) + DrawText({"", " --unsafe"}) +
                        DrawText({"", " --supports supports.json"}) + (is_whole ? "" : OnlyItsDType(cell));
    flags += route == "file" ? " --cases cases.json" : " --level quick --seed " + std::to_string(DrawBelow(1000));
    if (route == "filtered") flags += DrawText({" --filter '*/contract/*'", " --rule 'accuracy.*,pad.*,normal.*'"});
    if (route == "file") WriteCasesOf(cell);

    std::string script = Command(flags + " --out report");
    if (route.find("shard") != std::string::npos) {
      script = std::string("rm -rf shard?; for i in 1 2 ") + (route == "shards" ? "3" : "") + "; do " +
               Command(flags + " --shard $i/3 --out shard$i") + R"(; done; "$0" report shard? --out report)";
    }
    const int status = Shell(script, behaviour);
    RC_LOG() << behaviour << '\n' << script << '\n' << output_;
    RC_ASSERT(!SaysConforms());
    RC_ASSERT(route == "filtered" || status == 1 || (route == "missing shard" && status == 2));
  });
}

// The tiling function reads the sabotage as it runs, so that one build serves.
TEST_F(Saboteur, OfASourceFolderNeverConforms) {
  Replace(kHost, "  tiling.SaveToBuffer", R"(
    static int calls = 0;
    const std::string sabotage = std::getenv("OPCONFORM_SPECIMEN");
    const auto has = [&](const char* word) { return sabotage.find(word) != std::string::npos; };
    const float slope = *context->GetAttrs()->GetAttrPointer<float>(0);
    if ((has("values") && slope > 1) || (has("shapes") && count > 4096 && count % 2 == 1) ||
        (has("memory") && count % 8 != 0) || (has("protocol") && count == 3 * 1031 && ++calls % 2 == 0)) {
      if (has("refusal")) return ge::GRAPH_FAILED;
      if (has("nothing")) tiling.set_count(0);
      if (has("wrong-value")) has("memory") ? tiling.set_count(count + 1) : tiling.set_slope(slope + 1);
    }
    tiling.SaveToBuffer)");
  ASSERT_EQ(Judge(), 0) << output_;
  ASSERT_TRUE(SaysConforms());

  const auto expect_no_pass = [&](const std::string& behaviour, const std::string& formula, const std::string& flags) {
    const int status = Shell(R"("$0" run --kernel 'my op' --level quick --out report )" + formula + flags, behaviour);
    return !SaysConforms() && (formula != "--op leaky_relu" || status == 1);
  };
  const std::vector<std::string> aspects = {"values", "shapes", "memory", "protocol"};
  const std::vector<std::string> formulas = {"--op leaky_relu", "", "--no-match"};
  if (std::getenv("OPCONFORM_EVERY_CELL") == nullptr) {
    return ExpectForAll(6, [&] {
      const std::string behaviour = Draw(aspects) + " " + Draw(kMeans);
      const bool holds = expect_no_pass(behaviour, Draw(formulas), " --seed " + std::to_string(DrawBelow(1000)));
      RC_LOG() << behaviour << '\n' << output_;
      RC_ASSERT(holds);
    });
  }
  for (const std::string& aspect : aspects) {
    for (const std::string& means : kMeans) {
      for (const std::string& formula : formulas)
        EXPECT_TRUE(expect_no_pass(Join(std::array{aspect, means}, " "), formula, "")) << aspect << ' ' << means << '\n'
                                                                                       << output_;
    }
  }
}

class SpoiltCell : public Saboteur, public testing::WithParamInterface<Cell> {};
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SpoiltCell);

// A part of the cases only makes the catch harder. An invalid call has no value to spoil.
TEST_P(SpoiltCell, Fails) {
  const Cell& cell = GetParam();
  for (const std::string& means : std::span(kMeans).subspan(cell.aspect == Aspect::kStatuses ? 1 : 0)) {
    const std::string behaviour = Behaviour(cell, means);
    EXPECT_EQ(Shell(Command("--level quick --jobs 1 --out report" + OnlyItsDType(cell)), behaviour), 1)
        << behaviour << '\n'
        << output_;
  }
}

INSTANTIATE_TEST_SUITE_P(, SpoiltCell,
                         testing::ValuesIn(std::getenv("OPCONFORM_EVERY_CELL") == nullptr ? std::vector<Cell>()
                                                                                          : OwedCells()));

}  // namespace
}  // namespace opconform::harness
