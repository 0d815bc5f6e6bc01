#include "harness/check/attribution.h"

#include <algorithm>
#include <cmath>

#include "harness/base/allocation.h"
#include "harness/base/kernel_rules.h"
#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/check/leak.h"

namespace opconform::harness {
namespace {

// A fault that needs no more than one vector of elements is one of arithmetic, not of size.
constexpr int64_t kSmallCall = 16;
constexpr size_t kPlainRank = 2;
constexpr double kPlainAttribute = 16;

// A reduction's output may have any rank, however plain the call.
bool HasUnusualRank(const Call& call) {
  const Signature& signature = call.op->signature();
  const auto is_unusual = [&](const Tensor* tensor) {
    return tensor->shape.empty() || tensor->shape.size() > std::max(kPlainRank, signature.min_rank);
  };
  return signature.names_axes ? call.Input() != nullptr && is_unusual(call.Input())
                              : std::ranges::any_of(TensorsOf(call), is_unusual);
}

bool AnyIsStrided(const std::vector<const Tensor*>& tensors) {
  return std::ranges::any_of(tensors, [](const Tensor* tensor) { return !IsDense(*tensor); });
}

// Each feature, the least ordinary first, and whether the step has it.
void ForEachFeature(const Case& test_case, int step, const auto& add) {
  const Call& call = test_case.steps[step];
  const Protocol& protocol = call.protocol;
  const auto is_ordered = [&](Order order) {
    return test_case.steps.size() > 1 &&
           (protocol.order == order || (step > 0 && test_case.steps[step - 1].protocol.order == order));
  };
  const auto any_tensor = [&](auto holds) { return std::ranges::any_of(TensorsOf(call), holds); };

  add(rules::kConcurrent, IsConcurrent(test_case, step));
  add(rules::kHandOff, protocol.launcher == Launcher::kOtherThread);
  add(rules::kEndurance, protocol.times > 1);
  add(rules::kAnyFloatMode, protocol.float_mode != FloatMode::kDefault);
  add(rules::kReadsInside, protocol.HasGuardPage());
  add(rules::kAlignment, protocol.placement == Placement::kAlignedTo32);
  add(rules::kAllocation, protocol.placement == Placement::kWholeAllocation || protocol.placement == Placement::kArena);
  add(rules::kNullStrides, protocol.strides == DenseStrides::kNull);
  add(rules::kLifecycle, !test_case.script.empty());
  add(rules::kSharedBuffer, UsesSharedBuffer(call));
  add(rules::kInterleaved, is_ordered(Order::kInterleaved));
  add(rules::kStreams,
      is_ordered(Order::kOverlapped) || protocol.stream != Stream::kFirst || protocol.fill == Fill::kInStream);
  add(rules::kState, test_case.steps.size() > 1 || protocol.reuse == Reuse::kReplan);
  add(rules::kRepeatable, protocol.RepeatsExecutor());
  add(rules::kLateData, protocol.fill == Fill::kAfterPlan);
  add(rules::kEmpty, HasEmptyTensor(call));
  add(rules::kWideSpan, any_tensor([](const Tensor* tensor) { return HasWideSpan(*tensor); }));
  add(rules::kInputStrides, AnyIsStrided(InputsOf(call)));
  add(rules::kOutputStrides, AnyIsStrided(OutputsOf(call)));
  add(rules::kOffset, any_tensor([](const Tensor* tensor) { return tensor->offset != 0 || tensor->storage; }));
  add(rules::kInPlace, call.in_place);
  add(rules::kBroadcast, call.op->contract().Broadcasts(call));
  add(rules::kRank, HasUnusualRank(call));
  add(rules::kSize, Size(call) > kSmallCall);
  add(rules::kPromotion, MixesInputs(call));
}

}  // namespace

RuleList Features(const Case& test_case, int step) {
  RuleList features;
  ForEachFeature(test_case, step, [&](const Rule& rule, bool is_present) {
    if (is_present) features.push_back(&rule);
  });
  return features;
}

int UnusualnessOf(const Case& test_case, int step) {
  int rank = 0;
  ForEachFeature(test_case, step,
                 [&](const Rule& /*rule*/, bool is_present) { rank += rank > 0 || is_present ? 1 : 0; });
  return rank;
}

RuleList RulesOf(const Case& test_case, Product product, const Support& support) {
  RuleList all;
  const auto add = [&](const RuleList& more) { all.insert(all.end(), more.begin(), more.end()); };
  if (HasUnsafeAction(test_case)) add({&rules::kUnsafeLaunch});
  for (int step = 0; step < std::ssize(test_case.steps); ++step) {
    const Call& call = test_case.steps[step];
    const RuleList found = Review(call, product, support);
    const Rule* misuse = LaunchRule(call.protocol.misuse);
    add(found);
    add({&rules::kFloatModeKept});
    if (call.protocol.times >= LeakDetector::kFewestCalls && !IsConcurrent(test_case, step)) add({&rules::kNoLeak});
    if (misuse != nullptr) add({misuse});
    if (misuse != nullptr || !found.empty()) add({&rules::kRefusalWritesNothing});
    if (RequiredRefusal(found) != nullptr) continue;
    add(Features(test_case, step));
    add({&rules::kValidCall, &rules::kPlanWritesNothing, &rules::kInputUnchanged, &rules::kOutsideView,
         &rules::kWorkspace});
    if (std::ranges::any_of(found, &Rule::values_open)) continue;
    add(call.op->contract().ResultRules());
    if (CallCount(test_case) > 1 || !test_case.script.empty()) add({&rules::kDeterminism});
  }
  return all;
}

bool IsInaccurateAtAnExtreme(const Case& test_case, const Violation& violation) {
  if (violation.far_off || violation.ulps == 0) return false;
  return std::ranges::any_of(test_case.steps[violation.step].arguments, [](const Argument& argument) {
    const auto* scalar = std::get_if<Scalar>(&argument);
    return scalar != nullptr &&
           (std::abs(scalar->Value()) > kPlainAttribute || std::abs(scalar->Value()) < 1 / kPlainAttribute);
  });
}

bool MayBeAWrongGuess(const Case& test_case, const Violation& violation) {
  const Call& call = test_case.steps[violation.step];
  const rules::KernelRule* rule = rules::FindKernelRule(violation.rule);
  const Contract& contract = call.op->contract();
  return violation.severity == reports::Severity::kFailure && contract.IsGuess(call) &&
         (rule == nullptr || rule->depends_on_arguments ||
          (rule->id == "kernel.resources" && contract.MayLimitSizes()));
}

std::string KindOf(const Call& call, Product product) {
  const Rule* refusal = RequiredRefusal(Review(call, product));
  return call.op->name() + " " + (refusal != nullptr ? std::string(refusal->id) : Name(LeadingDType(call)));
}

std::string RuleToFileUnder(const Case& test_case, const Violation& violation, Product product) {
  // A race may give a wrong result in one run and two right ones that differ in the next.
  const bool raced = violation.rule == rules::kDeterminism.id && IsConcurrent(test_case, violation.step);
  if (!violation.cause_unknown && !raced) return violation.rule;
  const Call& call = test_case.steps[violation.step];
  const RuleList found = Review(call, product);
  const Rule* rule = RequiredRefusal(found);
  if (rule == nullptr) rule = HasUnsafeAction(test_case) ? &rules::kUnsafeLaunch : LaunchRule(call.protocol.misuse);
  if (const auto unsafe = std::ranges::find_if(found, &Rule::unsafe); unsafe != found.end()) rule = *unsafe;
  if (const auto features = Features(test_case, violation.step); rule == nullptr && !features.empty())
    rule = features[0];
  if (rule == nullptr && !found.empty() && violation.rule == rules::kValidCall.id) rule = found[0];
  return rule == nullptr ? violation.rule : std::string(rule->id);
}

}  // namespace opconform::harness
