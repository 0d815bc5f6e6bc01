// Made-up results that use every field.
#pragma once

#include <cmath>
#include <limits>
#include <string>

#include "reports/results.h"

namespace opconform::reports {

// Text that would break out of HTML, XML, a template, a path or a terminal if it were taken for anything but text.
inline const std::string kHostile =
    "</pre></script><img src=x onerror=\"document.title='broken'\"> ]]> {{title}} & ../../ \x1b[2J \u6d4b";

inline Accuracy ExampleAccuracy(double worst) {
  Accuracy accuracy{.elements = 4'000'000,
                    .flushed = 12,
                    .ulp_sum = 1'000'000,
                    .worst = {worst, -203.5, "-203.5 (0xc34b8000)", "alpha = -2.5 (FLOAT)", "1.25", "1.5"},
                    .histogram = {3'999'000, 990, 9, 0, 0, 0, 0, 1},
                    .failures = {{"strict", worst < 1 ? 0 : 10}, {"opencl", 0}}};
  for (int binade = -288; binade <= 288; ++binade) {
    if (binade == 0 || std::abs(binade) > 11) accuracy.worst_by_binade[binade] = 0.5 * std::abs(std::sin(binade));
  }
  accuracy.worst_by_binade[-168] = worst;
  return accuracy;
}

inline Finding ExampleFinding(const std::string& rule, const std::string& op, const std::string& text) {
  return {.key = {rule, op, "FLOAT", text},
          .dtypes = {"FLOAT"},
          .occurrences = 3,
          .call = "call " + text,
          .expected = "expected " + text,
          .actual = "actual " + text,
          .reproduction = "confirmed",
          .log = text,
          .case_json = "{}\n",
          .reproducer = "int main() {}  // " + text + "\n",
          .related = {"related " + text},
          .replay = "opconform replay " + text};
}

inline Results PassingResults() {
  Results results{.target = {.name = "/opt/lib/libopapi.so",
                             .description = "a made-up library",
                             .files = {{"/opt/lib/libopapi.so", std::string(64, 'a')}},
                             .entry_points = {{"aclnnCelu", "/opt/lib/libopapi.so"}},
                             .soc_name = "Ascend910B3",
                             .product = "Atlas A2",
                             .toolkit_version = "8.0",
                             .environment = {{"ASCEND_HOME_PATH", "/opt"}}},
                  .run = {.tool_version = "0.1.0",
                          .started = "2026-01-02T03:04:05Z",
                          .seconds = 61.5,
                          .command = "opconform run --seed 7",
                          .levels = {RunLevel::kStandard},
                          .seed = std::numeric_limits<uint64_t>::max(),
                          .accuracy = "strict",
                          .standards = {"strict", "opencl"},
                          .operators = {"celu", "erfc", "normal"}},
                  .rules = {{"accuracy.ulp", "required", "Results are within the limit.", "API pages"},
                            {"args.null", "required", "A null tensor gives 161001.", "API pages"},
                            {"unsafe.view", "open", "A bad view does no harm.", "API pages"}}};
  Measurements& measured = results.measurements;
  measured.cases = 1200;
  for (const std::string op : {"celu", "erfc"}) {
    measured.rule_cases["accuracy.ulp"][op] = measured.rule_cases["args.null"][op] = 300;
    measured.calls[{op, "FLOAT"}] = measured.calls[{op, "INT32"}] = 200;
    measured.accuracy[{op, "FLOAT"}] = measured.accuracy[{op, "INT32->FLOAT"}] = ExampleAccuracy(0.75);
  }
  measured.calls[{"normal", "FLOAT"}] = 40;
  for (const auto& [op_dtype, calls] : measured.calls) {
    for (const Aspect aspect : kAspects) {
      const Cell cell{op_dtype.op, false, op_dtype.dtype, aspect};
      results.table[cell] = {.asked = true, .floor = {.small = 16, .large = 4096, .share = 0.9}};
      measured.evidence[cell] = {
          .calls = calls, .smallest = 1, .largest = 65539, .elements = aspect == Aspect::kValues ? 9000U : 0U};
    }
  }
  results.excuses = {{"layout.unstated", {"The page does not mark it.", "API pages"}},
                     {"cases.cap", {"It is too large.", "The flags", true}}};
  measured.evidence[{"celu", false, "FLOAT", Aspect::kLayouts}].excused["layout.unstated"] = {.calls = 7};
  Distribution& normal = measured.distributions[{"normal", "FLOAT"}];
  normal = {.samples = 1'000'000, .sum = 25, .sum_of_squares = 1'000'300};
  normal.tests["variance"] = {4, 0.31, 1e-9, "variance 1.0003"};
  for (int bin = -72; bin < 72; ++bin) {
    normal.histogram[bin] = std::llround(24934 * std::exp(-std::pow((bin + 0.5) / 16, 2) / 2));
  }
  measured.information["samples equal to the vendor's"] = {5, 9};
  return results;
}

// A call costs 2 us, and 1 ns for each element.
inline Results TimedResults() {
  Results results = PassingResults();
  results.run.machine = "a made-up processor, 2 cores";
  const auto rounds = [](uint64_t time) {
    Times times;
    for (uint64_t round = 0; round < 9; ++round) {
      times.fastest.push_back(time + time * round / 200);
      times.medians.push_back(time + time * round / 50);
    }
    return times;
  };
  const auto add = [&](const std::string& layout, uint64_t size) {
    results.measurements.timings[layout + "/" + std::to_string(size)] = {
        .op = "celu",
        .dtype = "FLOAT",
        .layout = layout,
        .call = kHostile,
        .elements = size,
        .bytes = 8 * size,
        .plan = rounds(3000),
        .launch = rounds(2000 + size),
        .copy = rounds(900 + size / 4),
        .load = rounds(1000).fastest,
    };
  };
  for (const uint64_t size : {4, 1024, 16384, 262144}) add("dense", size);
  for (const std::string& layout : {std::string("square"), std::string("short rows"), kHostile}) {
    for (const uint64_t size : {1024, 16384}) add(layout, size);
  }
  return results;
}

inline Results FailingResults() {
  Results results = TimedResults();
  results.target.name = results.target.description = results.target.environment["ASCEND_X"] = kHostile;
  results.target.files[0].sha256 = std::string(64, 'b');
  results.run.notes = results.unused_waivers = {kHostile};
  results.measurements.accuracy[{"celu", "FLOAT"}] = ExampleAccuracy(77.25);
  results.findings = {ExampleFinding("accuracy.ulp", "celu", "too far off"),
                      ExampleFinding("args.null", "erfc", kHostile), ExampleFinding("args.null", "celu", "accepted")};
  results.findings[0].explanation = {.summary = "Wrong for inputs from 3 to 4",
                                     .errors = {{2.5, 0.5, false}, {3, 40, true}, {4, 77.25, true}, {4.5, 0.5, false}},
                                     .limit_ulps = 1};
  results.findings[1].explanation = {.summary = kHostile, .picture = {kHostile, 2, ".x_>"}, .stack = kHostile};
  results.findings[1].reproduction = "intermittent";
  results.findings[2].waiver = kHostile;
  results.gaps = {{"erfc", kHostile, 2, kHostile, false}};
  results.campaigns = {{.runs = 900, .kernel_runs = 700, .corpus = 40, .coverage = {{1, 10, 5, 3}, {90, 900, 60, 7}}}};
  return results;
}

}  // namespace opconform::reports
