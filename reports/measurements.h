// What judging yields besides findings, in a form that merges: one case, a shard and a whole run look alike.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string>

#include "reports/evidence.h"
#include "reports/timing.h"

namespace opconform::reports {

struct OperatorDtype {
  std::string op;     // "log2"
  std::string dtype;  // "FLOAT", or "INT32->FLOAT16" where input and output differ
  auto operator<=>(const OperatorDtype&) const = default;
};

// One judged element. The texts are decimal, with the bits in hex where there are any.
struct Sample {
  double ulps = -1;        // negative until there is one; infinite for a wrong NaN or infinity
  double input_value = 0;  // the real part, if complex; may be NaN or infinite
  std::string input;
  std::string attributes;  // "alpha = -2.5 (FLOAT)"
  std::string expected;
  std::string actual;
};

struct Accuracy {
  // Bin k counts the errors up to kBinEdges[k]; the last bin counts the rest.
  static constexpr std::array<double, 9> kBinEdges = {0.5, 1, 2, 4, 8, 16, 64, 1024, 1048576};

  uint64_t elements = 0;
  uint64_t flushed = 0;  // elements explained by a subnormal read or written as zero, and measured as such
  double ulp_sum = 0;    // over the finite errors
  Sample worst;          // on a tie, merging keeps the smaller `input` text, so that order does not matter
  std::array<uint64_t, kBinEdges.size() + 1> histogram{};
  // The worst error by the input's sign and binade. With e = floor(log2 |x|) clamped to [-160, 160], the key is
  // e + 161 with the sign of x; zero has key 0, and NaN and infinite inputs have none.
  std::map<int, double> worst_by_binade;
  std::map<std::string, uint64_t> failures;  // by standard, every standard present: 0 means that it is met
  // How many inputs there are, or 0 if too many to count; and the runs of their bit patterns that were judged, each
  // from its first to just past its last.
  uint64_t domain = 0;
  std::map<uint64_t, uint64_t> swept;

  // Whether no input has a larger error than `worst`. Otherwise that is a lower bound.
  bool IsWorstExact() const { return domain > 0 && swept.contains(0) && swept.at(0) >= domain; }
};

// One statistical test, at its least favourable over all the cases that ran it.
struct Statistic {
  uint64_t runs = 0;
  double p_value = 1;    // the smallest seen
  double threshold = 0;  // the test fails below this p-value
  std::string detail;    // of the run with that p-value: "variance 1.0003 over 2097152 samples"
};

// Standardised samples, (out - mean) / std, of a random operator.
struct Distribution {
  static constexpr int kBinsPerSigma = 16;

  uint64_t samples = 0;
  double sum = 0;
  double sum_of_squares = 0;
  std::map<int, uint64_t> histogram;  // key k counts [k, k + 1) / kBinsPerSigma; the Q-Q plot is drawn from it
  std::map<std::string, Statistic> tests;
};

// A figure that is shown but sets no verdict: `hits` of `total`.
struct Tally {
  uint64_t hits = 0;
  uint64_t total = 0;
};

// A file of kernel source.
struct SourceFile {
  std::string text;
  std::map<int, bool> lines;  // those that have code, from 1, and whether each ran
};

struct Measurements {
  uint64_t cases = 0;
  std::map<OperatorDtype, uint64_t> calls;  // by operator and input dtype, of valid calls that gave a result
  std::map<std::string, std::map<std::string, uint64_t>> rule_cases;  // rule id -> operator -> cases
  std::map<Cell, Evidence> evidence;
  std::map<OperatorDtype, Accuracy> accuracy;
  std::map<OperatorDtype, Distribution> distributions;
  std::map<std::string, Tally> information;  // by a phrase that says what is counted
  std::map<std::string, Timing> timings;     // by the name of the case
  // Every tiling key that a kernel has, and for each the launches by their number of cores.
  std::map<uint64_t, std::map<uint64_t, uint64_t>> tiling_keys;
  std::map<std::string, SourceFile> sources;  // by the path from the kernel's folder
};

template <typename Key>
void KeepLargest(std::map<Key, double>& into, const std::map<Key, double>& more) {
  for (const auto& [key, value] : more) into[key] = std::max(into[key], value);
}

void Merge(Measurements& into, const Measurements& more);

}  // namespace opconform::reports
