// A parser either refuses a file in one line, or gives something that the rest of opconform can use and store.

#include "fuzz/targets/targets.h"
#include "harness/base/allocation.h"
#include "harness/base/describe.h"
#include "harness/base/review.h"
#include "harness/formats/accuracy_file.h"
#include "harness/formats/case_file.h"
#include "harness/formats/document.h"
#include "harness/formats/import.h"
#include "harness/formats/operator_file.h"
#include "harness/formats/support_file.h"
#include "harness/generate/case_source.h"
#include "harness/run/waiving.h"

#include "reports/html/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/merge.h"
#include "reports/terminal.h"

namespace opconform::fuzz {
namespace {

using namespace harness;

// Only `parse` may throw, and only a refusal.
template <typename Parse, typename Use>
Test Parser(const Parse& parse, const Use& use) {
  return [=](std::span<const uint8_t> input) noexcept {  // NOLINT(bugprone-exception-escape)
    std::optional<std::invoke_result_t<const Parse&, std::string_view>> parsed;
    const auto check = [](std::string_view message) { Require(!message.empty(), "a refusal to give its cause"); };
    try {
      parsed = parse(std::string_view(reinterpret_cast<const char*>(input.data()), input.size()));
    } catch (const InputError& error) {
      check(error.what());
    } catch (const reports::ResultsError& error) {
      check(error.what());
    }
    if (parsed) use(*parsed);
    return parsed.has_value();
  };
}

void UseCases(const Catalogue& catalogue, const ImportedCases& imported) {
  const std::string stored = CaseFileText(imported.cases);
  const std::vector<Case> again = ReadCases(JsonDocument(stored, "stored.json").root(), catalogue);
  Require(CaseFileText(again) == stored, "cases to come back as they were stored");
  for (const Case& test_case : imported.cases) {
    IsUnsafe(test_case, Product::kAtlasA2);
    Require(Footprint(test_case) >= 0, "a size that does not overflow");
    Require(!Describe(test_case).empty(), "a description");
  }
}

void UseWaivers(const Catalogue& catalogue, const std::vector<Waiver>& waivers) {
  Require(ReadWaivers(JsonDocument(WaiversText(waivers), "stored.json").root(), catalogue) == waivers,
          "waivers to come back as they were stored");
  for (const Waiver& waiver : waivers) {
    const auto first = [](const std::vector<std::string>& names, const char* otherwise) {
      return names.empty() ? otherwise : names[0];
    };
    const std::string dtype = first(waiver.dtypes, "FLOAT");
    reports::Results results{
        .target = {.product = first(waiver.products, "Atlas A2")},
        .findings = {{.key = {waiver.rule, first(waiver.operators, "erfc"), dtype, first(waiver.symptoms, "crash")},
                      .worst_ulps = {{dtype + "->" + first(waiver.output_dtypes, "FLOAT"), 0}}}}};
    ApplyWaivers({waiver}, results, waiver.expires);
    Require(results.findings[0].waiver.has_value() != waiver.max_ulps.has_value(),
            "a waiver to cover what it names, unless that has no error to measure");
  }
}

void UseSupport(const Catalogue& catalogue, const Support& support) {
  Require(ReadSupport(JsonDocument(SupportText(support), "stored.json").root(), catalogue) == support,
          "a subset to come back as it was stored");
}

void UseAccuracy(const Catalogue& catalogue, const std::string& text) {
  const Standards standards = StandardsOf(text, catalogue);
  for (const Operator* op : catalogue.operators()) {
    const Limit limit = standards.LimitsFor(op->name(), DType::kFloat, DType::kFloat, {})[standards.chosen()];
    Require(limit.ulps >= 0.5, "a limit that correct rounding meets");
  }
}

Catalogue ParseOperators(Catalogue catalogue, std::string_view bytes) {
  ReadOperatorFile(JsonDocument(bytes, "operators.json").root(), catalogue);
  return catalogue;
}

void UseOperators(const Catalogue& built_in, const Catalogue& catalogue) {
  std::vector<Case> cases;
  for (const Operator* op : catalogue.From(Origin::kOperatorFile)) {
    for (const Overload& overload : OverloadsOf(*op, Product::kAtlasA2))
      cases.push_back({"sample", {overload.Sample(overload.Row(3), cases.size())}});
  }
  if (cases.empty()) return;
  Catalogue elsewhere = built_in;
  AddCarriedOperators(CaseFileText(cases), "stored.json", elsewhere);
  UseCases(elsewhere, {cases});
}

void UseResults(const reports::Results& results) {
  const std::string stored = ResultsText(results);
  Require(ResultsText(reports::ParseResults(stored)) == stored, "results to come back as they were stored");
  const std::array entries = {
      reports::Entry{reports::MergeByLibrary({{"fuzzed", results}})[0], Compare(results, results)}};
  Require(Summary(results, false).find('\x1b') == std::string::npos, "no text to steer a terminal");
  JUnitText(entries);
  const std::string page = HtmlText(entries);
  Require(page.find("<script") == page.rfind("<script"), "no script but the page's own");
}

}  // namespace

Test CaseFiles(const Catalogue& catalogue, const char* name) {
  return Parser([=](std::string_view bytes) { return ParseCases(bytes, name, catalogue); },
                std::bind_front(UseCases, catalogue));
}

Test WaiverFiles(const Catalogue& catalogue) {
  return Parser(
      [=](std::string_view bytes) { return ReadWaivers(JsonDocument(bytes, "waivers.json").root(), catalogue); },
      std::bind_front(UseWaivers, catalogue));
}

Test SupportFiles(const Catalogue& catalogue) {
  return Parser(
      [=](std::string_view bytes) { return ReadSupport(JsonDocument(bytes, "supports.json").root(), catalogue); },
      std::bind_front(UseSupport, catalogue));
}

Test AccuracyFiles(const Catalogue& catalogue) {
  return Parser(
      [=](std::string_view bytes) { return AccuracyFileText(JsonDocument(bytes, "limits.json").root(), catalogue); },
      std::bind_front(UseAccuracy, catalogue));
}

Test OperatorFiles(const Catalogue& catalogue) {
  return Parser(std::bind_front(ParseOperators, catalogue), std::bind_front(UseOperators, catalogue));
}

Test ResultFiles() { return Parser(&reports::ParseResults, &UseResults); }

}  // namespace opconform::fuzz
