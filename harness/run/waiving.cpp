#include "harness/run/waiving.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <cmath>
#include <set>
#include <utility>

#include "harness/base/outcome.h"
#include "harness/base/text.h"
#include "reports/status.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

// A finding in one pair of dtypes.
struct Occurrence {
  std::string input;
  std::string output;          // empty if the results do not say
  std::optional<double> ulps;  // absent if the symptom has no such measure
};

std::vector<Occurrence> OccurrencesOf(const reports::Finding& finding, const reports::Results& results) {
  const std::string& op = finding.key.op;
  const bool is_measured =
      (finding.key.symptom == symptoms::kWrongValue || finding.key.symptom == symptoms::kGrossError) &&
      WorstAccuracy(results, op) != nullptr;
  std::vector<Occurrence> occurrences;
  std::set<std::string> inputs = reports::DTypesOf(finding);
  for (const auto& [dtypes, ulps] : finding.worst_ulps) {
    occurrences.push_back({reports::InputDType({op, dtypes}), reports::OutputDType({op, dtypes}),
                           is_measured ? std::optional(ulps) : std::nullopt});
    inputs.erase(occurrences.back().input);
  }
  // The first release kept only the input dtypes, and the worst error of the whole run.
  for (const std::string& input : inputs) {
    const auto* worst = is_measured ? WorstAccuracy(results, op, input) : nullptr;
    occurrences.push_back({input, "", worst == nullptr ? std::nullopt : std::optional(worst->second.worst.ulps)});
  }
  return occurrences;
}

bool Admits(const std::vector<std::string>& names, const std::string& name) {
  return names.empty() || Contains(names, name);
}

// Why a waiver for the finding's rule, operator and dtypes does not cover it; empty if it does.
std::string Shortfall(const Waiver& waiver, const reports::Finding& finding, const Occurrence& occurrence,
                      const std::string& today) {
  if (!waiver.expires.empty() && waiver.expires < today) return "its waiver expired on " + waiver.expires;
  if (!Admits(waiver.symptoms, finding.key.symptom)) return "its waiver is for " + Join(waiver.symptoms, " or ");
  if (!waiver.max_ulps) return "";
  if (!occurrence.ulps) return "its waiver has max_ulp, and so is for inaccurate values";
  if (*occurrence.ulps <= *waiver.max_ulps) return "";
  return fmt::format("the error of {} ULP in {} is above its waiver's max_ulp of {}",
                     reports::UlpText(*occurrence.ulps), occurrence.input, *waiver.max_ulps);
}

std::string Describe(const Waiver& waiver) {
  std::string text = waiver.rule;
  for (const auto* names :
       {&waiver.operators, &waiver.symptoms, &waiver.dtypes, &waiver.output_dtypes, &waiver.products}) {
    if (!names->empty())
      text += fmt::format("{}{}", names == &waiver.output_dtypes ? " to " : ", ", Join(*names, " or "));
  }
  return fmt::format("{}: {}", text, waiver.reason);
}

// Adds the waivers that name the finding to `used`.
void Waive(reports::Finding& finding, const std::vector<Waiver>& waivers, reports::Results& results,
           const std::string& today, std::set<const Waiver*>& used) {
  std::set<const Waiver*> covering;
  std::set<std::string> shortfalls;
  std::set<std::string> unnamed;
  std::map<double, std::set<std::string>> dtypes_by_limit;
  const std::string kNever = "never";  // it sorts after every date
  std::string expires = kNever;
  for (const Occurrence& occurrence : OccurrencesOf(finding, results)) {
    std::optional<std::string> shortfall;
    std::string last_day;
    double limit = 0;
    for (const Waiver& waiver : waivers) {
      if (waiver.rule != finding.key.rule || !Admits(waiver.operators, finding.key.op) ||
          !Admits(waiver.products, results.target.product) || !Admits(waiver.dtypes, occurrence.input) ||
          !Admits(waiver.output_dtypes, occurrence.output))
        continue;
      const std::string why = Shortfall(waiver, finding, occurrence, today);
      if (Admits(waiver.symptoms, finding.key.symptom)) used.insert(&waiver);
      if (!shortfall || why.empty()) shortfall = why;
      if (!why.empty()) continue;
      covering.insert(&waiver);
      limit = std::max(limit, waiver.max_ulps.value_or(INFINITY));
      last_day = std::max(last_day, waiver.expires.empty() ? kNever : waiver.expires);
    }
    expires = std::min(expires, last_day);
    dtypes_by_limit[limit].insert(occurrence.input);
    if (!shortfall)
      unnamed.insert(occurrence.input + (occurrence.output.empty() || occurrence.output == occurrence.input
                                             ? ""
                                             : "->" + occurrence.output));
    if (shortfall && !shortfall->empty()) shortfalls.insert(*shortfall);
  }
  std::vector<std::string> reasons;
  for (const Waiver* waiver : covering) {
    if (!Contains(reasons, waiver->reason)) reasons.push_back(waiver->reason);
  }
  finding.waiver.reset();
  finding.waiver_expires.clear();
  finding.waiver_limit.clear();
  if (reasons.empty() && shortfalls.empty()) return;
  if (!unnamed.empty()) shortfalls.insert("no waiver covers it in " + Join(unnamed, ", "));
  if (shortfalls.empty()) {
    finding.waiver = Join(reasons, "; ");
    finding.waiver_limit = Join(dtypes_by_limit, "; ", [&](const auto& entry) {
      return (std::isinf(entry.first) ? "no limit" : fmt::format("up to {:g} ULP", entry.first)) +
             (dtypes_by_limit.size() > 1 ? " in " + Join(entry.second, ", ") : "");
    });
    if (expires != kNever) finding.waiver_expires = expires;
  } else {
    results.waiver_notes.push_back(
        fmt::format("{} is not waived: {}", reports::Title(finding.key), Join(shortfalls, "; ")));
  }
}

// To three digits. Absent if nothing is worse.
std::optional<double> RoundedUp(std::optional<double> ulps) {
  if (!ulps || !(*ulps < 1e300)) return std::nullopt;
  const double nearest = std::stod(fmt::format("{:.2e}", *ulps));
  return nearest >= *ulps
             ? nearest
             : std::stod(fmt::format("{:.2e}", nearest + std::pow(10, std::floor(std::log10(nearest)) - 2)));
}

}  // namespace

std::string Today() { return fmt::format("{:%F}", fmt::gmtime(std::time(nullptr))); }

void ApplyWaivers(const std::vector<Waiver>& waivers, reports::Results& results, const std::string& today) {
  std::set<const Waiver*> used;
  results.waiver_notes.clear();
  for (reports::Finding& finding : results.findings) Waive(finding, waivers, results, today, used);
  results.unused_waivers.clear();
  for (const Waiver& waiver : waivers) {
    if (!used.contains(&waiver)) results.unused_waivers.push_back(Describe(waiver));
  }
}

void ExpireWaivers(reports::Results& results, const std::string& today) {
  for (reports::Finding& finding : results.findings) {
    if (!finding.waiver || finding.waiver_expires.empty() || finding.waiver_expires >= today) continue;
    finding.waiver.reset();
    results.waiver_notes.push_back(fmt::format("{} is not waived: its waiver expired on {}",
                                               reports::Title(finding.key), std::exchange(finding.waiver_expires, "")));
  }
}

std::vector<Waiver> PinnedWaivers(const reports::Results& results, const std::string& reason) {
  std::vector<Waiver> waivers;
  for (const reports::Finding& finding : results.findings) {
    if (!finding.waiver && !Counts(finding, results.run)) continue;
    // Inputs share a waiver where they have the same limit and the same outputs.
    using Ulps = std::optional<double>;
    std::map<std::pair<Ulps, std::string>, std::vector<std::string>> outputs_by_input;
    for (const Occurrence& occurrence : OccurrencesOf(finding, results)) {
      std::vector<std::string>& outputs = outputs_by_input[{RoundedUp(occurrence.ulps), occurrence.input}];
      if (!occurrence.output.empty()) outputs.push_back(occurrence.output);
    }
    std::map<std::pair<Ulps, std::vector<std::string>>, std::vector<std::string>> inputs_by_outputs;
    for (const auto& [key, outputs] : outputs_by_input) {
      std::vector<std::string>& inputs = inputs_by_outputs[{key.first, outputs}];
      if (!key.second.empty()) inputs.push_back(key.second);  // a program's findings have no dtype
    }
    for (const auto& [key, inputs] : inputs_by_outputs) {
      waivers.push_back({.rule = finding.key.rule,
                         .operators = {finding.key.op},
                         .dtypes = inputs,
                         .output_dtypes = key.second,
                         .products = {results.target.product},
                         .symptoms = {finding.key.symptom},
                         .max_ulps = key.first,
                         .expires = finding.waiver_expires,
                         .reason = finding.waiver.value_or(reason)});
    }
  }
  return waivers;
}

}  // namespace opconform::harness
