// Counts the failures that each planted fault gives, and each of 50 random pairs. Too long for CI: `./dev prove
// one-cause`.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <random>
#include <set>

#include "harness/tests/prove/planted.h"
#include "reports/index.h"

namespace opconform::specimen {
namespace {

constexpr double kLeastShare = 0.9;
constexpr size_t kPairs = 50;

// The failures that a fault gives beside that under its own rule. Each was read, and found true of the fault. Any other
// counts as misleading.
const std::set<std::pair<std::string_view, std::string_view>> kOtherTrueFailures = {
    // Results of another kind are wrong too.
    {"celu-alpha-in-half", "accuracy.overflow"},
    {"celu-alpha-in-half", "accuracy.subnormal"},
    {"log2-high-word-dropped", "accuracy.exact"},
    {"log2-high-word-dropped", "accuracy.special"},
    {"log2-wrong-table-entry", "accuracy.subnormal"},
    {"normal-mean-through-float", "normal.finite"},
    {"normal-std-is-variance", "normal.near-mean"},
    {"l2-norm-adds-epsilon-outside-the-root", "accuracy.subnormal"},
    {"layer-norm-drops-a-weight-without-bias", "accuracy.subnormal"},
    {"log-softmax-clips-its-logits", "accuracy.special"},
    {"re-glu-swaps-the-halves", "accuracy.special"},
    {"rms-norm-has-a-fixed-epsilon", "accuracy.special"},
    {"rms-norm-saves-the-rms-itself", "accuracy.special"},
    {"softmax-takes-any-negative-dim-as-the-last", "accuracy.special"},
    {"swi-glu-swaps-the-halves", "accuracy.special"},
    {"swi-glu-swaps-the-halves", "accuracy.subnormal"},
    {"var-takes-one-pass", "accuracy.subnormal"},
    // The rounding errors add up along a row, and may be too large in a short one already.
    {"softmax-sums-in-half", "accuracy.ulp"},
    {"sum-accumulates-in-half", "shape.size"},
    {"var-takes-one-pass", "shape.size"},
    // The noise fails another test too.
    {"normal-launches-share-seed", "normal.seed"},
    {"normal-noise-broadcast-too", "normal.fit"},
    {"normal-noise-broadcast-too", "normal.moments"},
    {"normal-rank-5-slices-equal", "normal.moments"},
    {"normal-std-declared-double", "normal.fit"},
    {"normal-sum-of-12-uniforms", "normal.tails"},
    // The output is cleared before the input is read.
    {"erfc-gaps-zeroed", "memory.shared"},
    // Empty allocations have the same address.
    {"pad-one-storage-refused", "memory.allocation"},
    // The paddings that are checked are not the caller's.
    {"pad-keeps-callers-array", "pad.padding-width"},
    // Launches pile up in that way too.
    {"normal-launches-in-a-ring", "threads.concurrent"},
    {"pad-queue-drops-past-4096", "protocol.interleaved"},
};

struct Judged {
  std::string behaviour;
  const char* library;
  Arguments options;
  std::string_view rule;
  std::vector<reports::FindingKey> failures;  // the first finding of each cause that counts
  std::set<std::string> rules;                // of all findings, and of the wrong values that were filed with them

  bool Shows(const reports::FindingKey& key) const { return rules.contains(key.rule + " " + key.symptom); }
};

void Judge(Judged& judged) {
  const Trial trial(judged.behaviour, judged.library);
  EXPECT_EQ(trial.Judge(judged.behaviour, judged.library, judged.options), 1) << trial.Log();
  const reports::Results results = trial.Results();
  for (const reports::ResultsIndex index(results); const reports::Findings& group : index.groups()) {
    if (Counts(*group[0], results.run)) judged.failures.push_back(group[0]->key);
  }
  for (const reports::Finding& finding : results.findings) {
    judged.rules.insert(finding.key.rule + " " + finding.key.symptom);
    for (const reports::Rule& rule : results.rules) {
      const auto names_it = [&](const std::string& line) {
        return line.find("[" + rule.id + "]") != std::string::npos;
      };
      if (std::ranges::any_of(finding.related, names_it)) judged.rules.insert(rule.id + " " + finding.key.symptom);
    }
  }
}

void JudgeAll(std::span<Judged> all) {
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> threads(std::thread::hardware_concurrency());
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (size_t i = next++; i < all.size(); i = next++) Judge(all[i]);
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

void Print(const Judged& judged) {
  std::vector<std::string> rules;
  std::ranges::transform(judged.failures, std::back_inserter(rules), &reports::FindingKey::rule);
  fmt::print("  {}: {}\n", judged.behaviour, fmt::join(rules, ", "));
}

// Those that need `exhaustive` are left out, since each takes minutes.
const std::vector<Judged>& SingleFaults() {
  static const std::vector<Judged> kAll = [] {
    setenv("OPCONFORM_PYTHON", PYTHON, 1);
    std::vector<Judged> all;
    const auto add = [&](const auto& fault, const char* library) {
      all.push_back({std::string(fault.name), library, OptionsFor(fault), fault.rule});
    };
    for (const Fault& fault : kFaults) {
      if (fault.level != kExhaustive) add(fault, SPECIMEN);
    }
    for (const DescribedFault& fault : kDescribedFaults) add(fault, SPECIMEN);
    for (const TensorFault& fault : kTensorFaults) add(fault, TENSOR_SPECIMEN);
    JudgeAll(all);
    return all;
  }();
  return kAll;
}

TEST(OneCause, EachFaultGivesOneFailureUnderItsRule) {
  size_t single = 0;
  for (const Judged& judged : SingleFaults()) {
    single += judged.failures.size() == 1 ? 1 : 0;
    if (judged.failures.size() != 1) Print(judged);
    EXPECT_THAT(judged.failures, testing::Contains(testing::Field(&reports::FindingKey::rule, judged.rule)))
        << judged.behaviour;
    for (const reports::FindingKey& key : judged.failures)
      EXPECT_TRUE(key.rule == judged.rule || kOtherTrueFailures.contains({judged.behaviour, key.rule}))
          << judged.behaviour << ": " << key.rule;
  }
  fmt::print("{} of {} faults give exactly one failure\n", single, SingleFaults().size());
  EXPECT_GE(single, kLeastShare * static_cast<double>(SingleFaults().size()));
}

const reports::FindingKey& KeyOf(const Fault& fault) {
  const Judged& alone = *std::ranges::find(SingleFaults(), fault.name, &Judged::behaviour);
  const auto own = std::ranges::find(alone.failures, fault.rule, &reports::FindingKey::rule);
  return own == alone.failures.end() ? alone.failures.at(0) : *own;
}

// Both are in one operator and dtype, since any others are never compared. One masks the other if the key that the
// other has alone shows nowhere, neither as a failure nor as a symptom.
TEST(OneCause, TwoFaultsGiveTwoFailures) {
  std::vector<std::pair<const Fault*, const Fault*>> pairs;
  for (const Fault& a : kFaults) {
    for (const Fault& b : std::span(kFaults, &a)) {
      if (a.level == kQuick && b.level == kQuick && a.op == b.op &&
          DTypeNameOf(a) == std::string_view(DTypeNameOf(b)) && KeyOf(a) != KeyOf(b))
        pairs.emplace_back(&a, &b);
    }
  }
  const char* seed = std::getenv("OPCONFORM_PROOF_SEED");
  std::ranges::shuffle(pairs, std::mt19937_64(seed != nullptr ? std::stoull(seed) : 1));

  size_t tried = 0;
  size_t counted = 0;
  size_t exact = 0;
  while (counted < kPairs) {
    std::vector<Judged> batch;
    for (const auto& [a, b] : std::span(pairs).subspan(tried, kPairs - counted)) {
      Fault both = *a;
      if (b->accuracy == kStrict) both.accuracy = kStrict;
      if (b->kind == kHang || b->kind == kOtherOperator) both.kind = b->kind;
      batch.push_back({fmt::format("{}+{}", a->name, b->name), SPECIMEN, OptionsFor(both)});
    }
    JudgeAll(batch);
    for (const Judged& judged : batch) {
      const auto [a, b] = pairs[tried++];
      if (!judged.Shows(KeyOf(*a)) || !judged.Shows(KeyOf(*b))) continue;
      ++counted;
      exact += judged.failures.size() == 2 ? 1 : 0;
      if (judged.failures.size() != 2) Print(judged);
      EXPECT_GE(judged.failures.size(), 2) << judged.behaviour;
    }
  }
  fmt::print("{} of {} pairs give exactly two failures; in {} more, one fault masks the other\n", exact, counted,
             tried - counted);
  EXPECT_GE(exact, kLeastShare * kPairs);
}

}  // namespace
}  // namespace opconform::specimen
