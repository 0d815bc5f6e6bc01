#include "harness/judge/attribution.h"

#include <algorithm>
#include <cmath>

#include "harness/cases/script.h"
#include "harness/cases/view.h"
#include "harness/operators/review.h"
#include "harness/operators/rules.h"

namespace opconform::harness {
namespace {

// A fault that needs no more than one vector of elements is one of arithmetic, not of size.
constexpr int64_t kSmallCall = 16;
constexpr size_t kPlainRank = 2;
constexpr double kPlainAttribute = 16;

bool IsBroadcast(const Call& call) {
  return OperatorNamed(call.op).signature().broadcasts && call.self && call.out && call.self->shape != call.out->shape;
}

}  // namespace

std::vector<const Rule*> Features(const Case& test_case, int step) {
  const Call& call = test_case.steps[step];
  const Protocol& protocol = call.protocol;
  const auto is_ordered = [&](Order order) {
    return test_case.steps.size() > 1 &&
           (protocol.order == order || (step > 0 && test_case.steps[step - 1].protocol.order == order));
  };
  const auto any_tensor = [&](auto holds) { return std::ranges::any_of(TensorsOf(call), holds); };

  std::vector<const Rule*> features;
  const auto add = [&](const Rule& rule, bool present) {
    if (present) features.push_back(&rule);
  };
  add(rules::kLifecycle, !test_case.script.empty());
  add(rules::kInterleaved, is_ordered(Order::kInterleaved));
  add(rules::kStreams,
      is_ordered(Order::kOverlapped) || protocol.stream != Stream::kFirst || protocol.fill == Fill::kInStream);
  add(rules::kState, test_case.steps.size() > 1 || protocol.reuse == Reuse::kReplan);
  add(rules::kRepeatable, protocol.RepeatsExecutor());
  add(rules::kLateData, protocol.fill == Fill::kAfterPlan);
  add(rules::kEmpty, HasEmptyTensor(call));
  add(rules::kInputStrides, call.self && !IsDense(*call.self));
  add(rules::kOutputStrides, call.out && !IsDense(*call.out));
  add(rules::kOffset, any_tensor([](const Tensor* tensor) { return tensor->offset != 0 || tensor->storage; }));
  add(rules::kInPlace, call.in_place);
  add(rules::kBroadcast, IsBroadcast(call));
  add(rules::kRank,
      any_tensor([](const Tensor* tensor) { return tensor->shape.empty() || tensor->shape.size() > kPlainRank; }));
  add(rules::kSize, Size(call) > kSmallCall);
  return features;
}

bool IsInaccurateAtAnExtreme(const Case& test_case, const Violation& violation) {
  if (violation.far_off || violation.ulps == 0) return false;
  return std::ranges::any_of(test_case.steps[violation.step].attributes, [](const Attribute& attribute) {
    const auto* scalar = std::get_if<Scalar>(&attribute);
    return scalar != nullptr &&
           (std::abs(scalar->Value()) > kPlainAttribute || std::abs(scalar->Value()) < 1 / kPlainAttribute);
  });
}

std::string KindOf(const Call& call, Product product) {
  const Rule* refusal = RequiredRefusal(Review(call, product));
  return call.op + " " + (refusal != nullptr ? std::string(refusal->id) : Name(LeadingDType(call)));
}

std::string RuleToFileUnder(const Case& test_case, const Violation& violation, Product product) {
  if (!violation.cause_unknown) return violation.rule;
  const Call& call = test_case.steps[violation.step];
  const Clauses clauses = Review(call, product);
  const Rule* rule = RequiredRefusal(clauses);
  if (rule == nullptr) rule = HasUnsafeAction(test_case) ? &rules::kUnsafeLaunch : LaunchRule(call);
  if (const auto unsafe = std::ranges::find_if(clauses, &Rule::unsafe); unsafe != clauses.end()) rule = *unsafe;
  if (const auto features = Features(test_case, violation.step); rule == nullptr && !features.empty())
    rule = features[0];
  if (rule == nullptr && !clauses.empty() && violation.rule == rules::kValidCall.id) rule = clauses[0];
  return rule == nullptr ? violation.rule : std::string(rule->id);
}

}  // namespace opconform::harness
