// Properties of cases, views and the shrinker, on the cases that the one grammar gives.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "harness/base/lower.h"
#include "harness/base/outcome.h"
#include "harness/base/review.h"
#include "harness/base/schedule.h"
#include "harness/base/text.h"
#include "harness/base/validate.h"
#include "harness/formats/accuracy_file.h"
#include "harness/formats/json.h"
#include "harness/formats/waivers.h"
#include "harness/generate/layouts.h"
#include "harness/generate/shrink.h"
#include "harness/tests/fixtures.h"

namespace opconform::harness {
namespace {

using rc::gen::elementOf;
using rc::gen::inRange;

// With quotes, escapes and letters beyond ASCII, but no white space at the ends.
std::string AnyText() {
  const std::vector<std::string> pieces = {"a", " ", "\"", "\\", "\n", "//", "\u6d4b", "{", "\x1b"};
  return "<" + Join(*rc::gen::container<std::vector<std::string>>(elementOf(pieces)), "") + ">";
}

std::vector<DType> SomeOf(const std::vector<DType>& dtypes) {
  const auto some = *rc::gen::nonEmpty(rc::gen::resize(2, rc::gen::container<std::set<DType>>(elementOf(dtypes))));
  return {some.begin(), some.end()};
}

RC_GTEST_PROP(StoredFormat, ACaseComesBackWhole, ()) {
  Case test_case = *AnyCase();
  test_case.name = AnyText();
  const ReplaySettings settings{"cann", AnyText(), *rc::gen::arbitrary<bool>(), *inRange(1, 200)};
  const JsonDocument stored(CaseFileText({test_case}, settings), "cases.json");
  RC_ASSERT(ReadCases(stored.root(), BuiltIn()).at(0) == test_case);
  RC_ASSERT(ReadReplaySettings(stored.root(), BuiltIn()) == settings);
}

RC_GTEST_PROP(StoredFormat, AWaiverComesBackWhole, ()) {
  const auto dtype_names = [] {
    std::vector<std::string> names;
    for (const DType dtype : SomeOf(Op("log2").contract().InputDTypes(kProduct))) names.push_back(Name(dtype));
    return *rc::gen::element(names, std::vector<std::string>());
  };
  const Waiver waiver{.rule = std::string((*elementOf(BuiltIn().Rules()))->id),
                      .operators = {(*elementOf(BuiltIn().operators()))->name()},
                      .dtypes = dtype_names(),
                      .output_dtypes = dtype_names(),
                      .symptoms = {*elementOf(symptoms::kAll)},
                      .max_ulps = std::abs(*rc::gen::arbitrary<double>()),
                      .expires = *rc::gen::element<std::string>("", "2028-02-29"),
                      .reason = AnyText()};
  RC_ASSERT(ReadWaivers(JsonDocument(WaiversText({waiver}), "waivers.json").root(), BuiltIn()).at(0) == waiver);
}

RC_GTEST_PROP(StoredFormat, ADeclaredSubsetComesBackWhole, (bool casts, bool in_place)) {
  const Support support = {{"log2",
                            {SomeOf(Op("log2").contract().InputDTypes(kProduct)),
                             SomeOf({DType::kFloat, DType::kBf16, DType::kComplex64}), casts, in_place}},
                           {"reflection_pad1d", {}}};
  const JsonDocument finding(CaseFileText({}, ReplaySettings{.support = support}), "cases.json");
  RC_ASSERT(ReadReplaySettings(finding.root(), BuiltIn()).support == support);
}

// A finding stores the accuracy file that it was judged by.
RC_GTEST_PROP(StoredFormat, AnAccuracyFileComesBackWhole, ()) {
  const double ulps = 0.5 + *inRange(0, 1 << 30) / 1024.0;
  const bool flush = *rc::gen::arbitrary<bool>();
  const std::string file = fmt::format(R"({{"format": "opconform-accuracy", "version": 1, "name": "ours", "limits": [
      {{"operator": "erfc", "ulp": {}, "flush_subnormals": {}}}]}})",
                                       ulps, flush);
  const JsonDocument finding(CaseFileText({}, ReplaySettings{file}), "cases.json");
  const Standards standards = StandardsOf(ReadReplaySettings(finding.root(), BuiltIn()).accuracy, BuiltIn());
  const Limit limit = standards.LimitsFor("erfc", DType::kFloat, DType::kFloat, {})[standards.chosen()];
  RC_ASSERT(limit.ulps == ulps && limit.may_flush == flush);
}

RC_GTEST_PROP(Shrinker, EveryEditGivesACaseThatCanBeRunAndStored, ()) {
  const Case test_case = *AnyCase();
  for (const Edit& edit : Simplifications(test_case, *inRange(0, static_cast<int>(test_case.steps.size())))) {
    const std::optional<Case> simpler = Edited(test_case, edit);
    if (!simpler) continue;
    std::ranges::for_each(simpler->steps, Validate);
    RC_ASSERT(simpler->steps.size() <= test_case.steps.size());
    RC_ASSERT(CasesIn(CaseFileText({*simpler})).at(0) == *simpler);
  }
}

RC_GTEST_PROP(Shrinker, EditsInAnyOrderEndInOnePlainCall, (uint64_t seed)) {
  Case test_case = *AnyCase();
  for (int round = 0;; ++round) {
    RC_ASSERT(round < 300);
    std::vector<Edit> edits = Simplifications(test_case);
    std::ranges::rotate(edits, edits.begin() + static_cast<int>(SplitMix(seed, round) % edits.size()));
    const auto edit = std::ranges::find_if(edits, [&](const Edit& e) { return Edited(test_case, e).has_value(); });
    if (edit == edits.end()) break;
    test_case = Edited(test_case, *edit).value();
  }
  RC_ASSERT(test_case.steps.size() == 1U && test_case.script.empty());
  RC_ASSERT(LeadingDType(test_case.steps[0]) == DType::kFloat && test_case.steps[0].protocol == Protocol{});
}

RC_GTEST_PROP(Lowering, EachStepIsCreatedFirstAndReleasedLast, ()) {
  const Case test_case = *AnyCase();
  std::set<int> alive;
  for (const Action& action : Lower(test_case)) {
    if (action.verb == Verb::kCreate || action.verb == Verb::kCreateZeroed) RC_ASSERT(alive.insert(action.step).second);
    if (Info(action.verb).takes_step) RC_ASSERT(alive.contains(action.step));
    if (action.verb == Verb::kRelease) alive.erase(action.step);
  }
  RC_ASSERT(alive.empty());
}

RC_GTEST_PROP(Lowering, AScheduledScriptIsItsOwnSchedule, ()) {
  const Case test_case = *AnyCase();
  std::vector<Action> again;
  for (const ScheduledAction& scheduled : Schedule(test_case)) again.push_back(scheduled.action);
  RC_ASSERT(again == test_case.script);
}

std::multiset<int64_t> Positions(const Tensor& tensor) {
  std::multiset<int64_t> positions;
  Cursor cursor(tensor);
  for (int64_t i = 0; i < Count(tensor.shape); ++i) positions.insert(cursor.Next());
  return positions;
}

bool HasRepeats(const std::multiset<int64_t>& positions) {
  return std::ranges::adjacent_find(positions) != positions.end();
}

Tensor AnyView() {
  const auto rank = *inRange<size_t>(0, 4);
  const auto numbers = [&](int64_t low, int64_t high) {
    return *rc::gen::container<Shape>(rank, rc::gen::resize(rc::kNominalSize, inRange(low, high)));
  };
  return {.dtype = *rc::gen::element(DType::kFloat, DType::kInt8),
          .shape = numbers(1, 5),
          .strides = numbers(-3, 9),
          .offset = *inRange(40, 80),
          .buffer = 0};
}

RC_GTEST_PROP(View, ItsReachAndItsOverlapAgreeWithItsElements, ()) {
  const Tensor view = AnyView();
  const std::multiset<int64_t> positions = Positions(view);
  RC_ASSERT(*positions.begin() == ReachOf(view).begin && *positions.rbegin() + 1 == ReachOf(view).end);
  if (HasRepeats(positions)) RC_ASSERT(MayOverlapItself(view));
}

RC_GTEST_PROP(View, TwoThatShareAByteMayOverlap, ()) {
  const std::array views = {AnyView(), AnyView()};
  std::multiset<int64_t> bytes;
  for (const Tensor& view : views) {
    std::set<int64_t> own;
    for (const int64_t position : Positions(view)) {
      for (int byte = 0; byte < Info(view.dtype).Size(); ++byte) own.insert(position * Info(view.dtype).Size() + byte);
    }
    bytes.insert(own.begin(), own.end());
  }
  RC_ASSERT(MayOverlap(views[0], views[1]) == MayOverlap(views[1], views[0]));
  if (HasRepeats(bytes)) RC_ASSERT(MayOverlap(views[0], views[1]));
}

RC_GTEST_PROP(View, AnOutputsElementsAreDistinctAndInsideItsStorage, (uint64_t seed)) {
  const Tensor tensor = Arranged({DType::kFloat, SmallShape(seed % 9, seed)}, *elementOf(kOutputLayouts), seed);
  const std::multiset<int64_t> positions = Positions(tensor);
  RC_ASSERT(!HasRepeats(positions) && !MayOverlapItself(tensor));
  RC_ASSERT(*positions.begin() >= 0 && *positions.rbegin() < StoredCount(tensor));
}

}  // namespace
}  // namespace opconform::harness
