// A parser either refuses a file in one line, or gives something that the rest of opconform can use and store.
#include <nlohmann/json.hpp>

#include "fuzz/targets/targets.h"
#include "harness/cases/describe.h"
#include "harness/import/document.h"
#include "harness/import/import.h"
#include "harness/import/waivers.h"
#include "harness/judge/execute.h"
#include "harness/operators/review.h"
#include "harness/run/wire.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/merge.h"
#include "reports/page/page.h"
#include "reports/terminal.h"

namespace opconform::fuzz {
namespace {

using namespace harness;

// Only `parse` may throw, and only a refusal.
template <typename Parse, typename Use>
Test Parser(Parse parse, Use use) {
  return [=](std::span<const uint8_t> input) noexcept {  // NOLINT(bugprone-exception-escape)
    std::optional<std::invoke_result_t<Parse, std::string_view>> parsed;
    const auto check = [](std::string_view message) { Require(!message.empty(), "a refusal to give its cause"); };
    try {
      parsed = parse(std::string_view(reinterpret_cast<const char*>(input.data()), input.size()));
    } catch (const InputError& error) {
      check(error.what());
    } catch (const reports::ResultsError& error) {
      check(error.what());
    }
    if (parsed) use(*parsed);
    return true;
  };
}

void UseCases(const ImportedCases& imported) {
  const std::string stored = CaseFileText(imported.cases);
  const std::vector<Case> again = CasesFromDocument(Json::parse(stored));
  Require(CaseFileText(again) == stored, "cases to come back as they were stored");
  for (const Case& test_case : imported.cases) {
    IsUnsafe(test_case, Product::kAtlasA2);
    Require(Footprint(test_case) >= 0, "a size that does not overflow");
    Require(!Describe(test_case).empty(), "a description");
  }
}

void UseWaivers(const std::vector<Waiver>& waivers) {
  for (const Waiver& waiver : waivers) {
    const auto first = [](const std::vector<std::string>& names, const char* otherwise) {
      return names.empty() ? otherwise : names[0];
    };
    reports::Results results{
        .target = {.product = first(waiver.products, "Atlas A2")},
        .findings = {{.key = {waiver.rule, first(waiver.operators, "erfc"), first(waiver.dtypes, "FLOAT")}}}};
    ApplyWaivers({waiver}, results);
    Require(results.findings[0].waiver == waiver.reason, "a waiver to cover what it names");
  }
}

Json ParseAccuracy(std::string_view bytes) {
  Json document = ToJson(ParseJson(DecodeText(bytes, "limits.json"), "limits.json"));
  ParseAccuracyFile(document);
  return document;
}

// Workers are sent the file as text.
void UseAccuracy(const Json& document) {
  const Standards standards = StandardsOf(document.dump());
  for (const Operator* op : AllOperators()) {
    const Limit limit = standards.LimitsFor(op->name(), DType::kFloat, DType::kFloat, {})[standards.chosen()];
    Require(limit.ulps >= 0.5, "a limit that correct rounding meets");
  }
}

void UseResults(const reports::Results& results) {
  const std::string stored = ResultsText(results);
  Require(ResultsText(reports::ParseResults(stored)) == stored, "results to come back as they were stored");
  const std::array entries = {
      reports::Entry{reports::MergeByLibrary({{"fuzzed", results}})[0], Compare(results, results)}};
  Require(Summary(results, false).find('\x1b') == std::string::npos, "no text to steer a terminal");
  JUnitText(entries);
  const std::string page = PageText(entries);
  Require(page.find("<script") == page.rfind("<script"), "no script but the page's own");
}

}  // namespace

Test CaseFiles(const char* name) {
  return Parser([name](std::string_view bytes) { return ParseCases(bytes, name); }, UseCases);
}

Test WaiverFiles() {
  return Parser([](std::string_view bytes) { return ParseWaivers(bytes, "waivers.json"); }, UseWaivers);
}

Test AccuracyFiles() { return Parser(ParseAccuracy, UseAccuracy); }

Test ResultFiles() { return Parser(reports::ParseResults, UseResults); }

}  // namespace opconform::fuzz
