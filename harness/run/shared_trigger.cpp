#include "harness/run/shared_trigger.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/base/text.h"
#include "harness/generate/shrink.h"
#include "harness/generate/variants.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

// Any of these may follow from any other, as when an address is wrong.
bool IsOfData(const Violation& violation) {
  using namespace symptoms;
  return Contains(std::array{kWrongValue, kGrossError, kDiffers, kImprobable, kStrayWrite, kCrash, kDeviceError, kHang,
                             kKernelFault, kIrregular},
                  violation.symptom);
}

// With one of these, a stray write reaches an unreadable page, another tensor, or the input of a later launch.
bool ExposesStrayWrites(const Rule* trigger) {
  return Contains(std::array{&rules::kSharedBuffer, &rules::kReadsInside, &rules::kAllocation, &rules::kEndurance,
                             &rules::kLifecycle, &rules::kRepeatable},
                  trigger);
}

// A kernel that drops elements also computes on what its buffers held before. The two must then always show together.
bool FollowsInOneLaunch(const Violation& own, const Violation& cause) {
  return own.symptom == symptoms::kIrregular && cause.symptom == symptoms::kKernelFault;
}

// Among those of the case, and in the same operator.
const Violation* FindAlike(const Case& test_case, const Outcome& outcome, const ReducedFailure& failure) {
  const auto found = std::ranges::find_if(outcome.violations, [&](const Violation& each) {
    return AreAlike(each, failure.violation) && test_case.steps[each.step].op == CallOf(failure).op;
  });
  return found == outcome.violations.end() ? nullptr : &*found;
}

class TriggerSearch {
 public:
  TriggerSearch(const Suspect& suspect, const ReducedFailure& example, FailureReducer& reducer)
      : suspect_(suspect), example_(example), reducer_(reducer) {}

  std::optional<reports::Cause> Among(std::span<const Suspect> all) {
    std::vector<const Suspect*> candidates;
    for (const Suspect& candidate : all) {
      if (BreaksItsRuleToo(candidate)) {
        return reports::Cause{candidate.key,
                              "Every call that was tried breaks that rule too, and gets the same answer."};
      }
      if (MayExplain(candidate.best())) candidates.push_back(&candidate);
    }
    if (candidates.empty()) return std::nullopt;

    std::set<FailureGroups::Key> shrunk;
    for (Case& variant : VariantsOf(example_.test_case, example_.violation.step)) {
      variant.new_process |= example_.reproduction == Reproduction::kNeedsEarlierCalls;
      for (const Violation& violation : reducer_.Try(variant).violations) {
        const auto is_alike = [&](const Suspect* candidate) {
          return AreAlike(violation, candidate->best().violation);
        };
        const FailureGroups::Key key = FailureGroups::KeyOf(variant, violation, reducer_.product());
        if (std::ranges::none_of(candidates, is_alike) || shrunk.contains(key)) continue;
        const std::optional<ReducedFailure> reduced = reducer_.Alone(GroupOf({&variant, 1}, violation, ""));
        if (!reduced) continue;
        shrunk.insert(key);
        const auto found = std::ranges::find(candidates, KeyOf(*reduced, reducer_.product()), &Suspect::key);
        if (found == candidates.end()) continue;
        if (const std::optional<size_t> tried = CountCasesWith((*found)->best()))
          return reports::Cause{(*found)->key, Evidence((*found)->best(), *tried)};
        candidates.erase(found);
      }
    }
    return std::nullopt;
  }

 private:
  // A call that must be refused on two grounds is filed under the first.
  bool BreaksItsRuleToo(const Suspect& candidate) const {
    const auto breaks_it = [&](const Call& call) {
      const RuleList found = Review(call, reducer_.product());
      return std::ranges::count(found, candidate.key.rule, &Rule::id) > 0;
    };
    return candidate.key.symptom == suspect_.key.symptom &&
           candidate.best().violation.actual == example_.violation.actual && candidate.key.rule != suspect_.key.rule &&
           breaks_it(CallOf(example_)) && std::ranges::all_of(suspect_.cases, [&](const Case* other) {
             return std::ranges::any_of(other->steps, breaks_it);
           });
  }

  // A cause that any plain call shows is in every case, so finding it in this one says nothing by itself.
  bool MayExplain(const ReducedFailure& cause) {
    const Violation& own = example_.violation;
    const Violation& its = cause.violation;
    if (own.symptom != its.symptom && !(IsOfData(own) && IsOfData(its))) return false;
    if (its.symptom == symptoms::kStrayWrite && ExposesStrayWrites(TriggerOf(example_))) return true;
    if (own.symptom == symptoms::kImprobable && its.symptom == own.symptom) return true;
    if (FollowsInOneLaunch(own, its)) return true;
    const Rule* trigger = TriggerOf(cause);
    // A wrong or inaccurate formula only just fails in some long rows, and in no shorter part of such a row.
    if (trigger == nullptr)
      return own.symptom == its.symptom && !own.far_off && CallOf(example_).op->signature().names_axes &&
             (its.far_off || TriggerOf(example_) == &rules::kSize);
    if (HasCompoundProtocol(example_.test_case, own.step)) return true;
    if (!HasTrigger(example_.test_case, own.step, *trigger)) return false;
    const std::optional<Case> without = WithoutFeature(example_.test_case, own.step, *trigger);
    return !without || FindAlike(*without, reducer_.Try(*without), example_) == nullptr;
  }

  // An input that lies on an earlier output has that one's place in memory, too.
  static bool HasTrigger(const Case& test_case, int step, const Rule& trigger) {
    return Contains(Features(test_case, step), &trigger) || UsesSharedBuffer(test_case.steps[step]);
  }

  // Such a case was counted with the suspect for its features alone, and shows a third bug.
  bool FailsWithoutOwnTrigger(const Case& test_case, int step) {
    const Rule* trigger = TriggerOf(example_);
    if (trigger == nullptr || trigger->id != suspect_.key.rule) return false;
    const Case plain = PlainerForms(test_case, step).back();
    return !Contains(Features(plain, plain.steps.size() > 1 ? step : 0), trigger) &&
           FindAlike(plain, reducer_.Try(plain), example_) != nullptr;
  }

  // How many other cases of the suspect were tried, if all of them show the cause too.
  std::optional<size_t> CountCasesWith(const ReducedFailure& cause) {
    const Rule* trigger = cause.violation.symptom == symptoms::kStrayWrite ? nullptr : TriggerOf(cause);
    size_t tried = 0;
    // Those are kept without the earlier calls.
    if (example_.reproduction == Reproduction::kNeedsEarlierCalls) return tried;
    for (const Case* other : suspect_.cases) {
      const Outcome outcome = reducer_.Try(*other);
      const Violation* own = FindAlike(*other, outcome, example_);
      if (own == nullptr || HasCompoundProtocol(*other, own->step) || FailsWithoutOwnTrigger(*other, own->step))
        continue;
      if (trigger != nullptr && trigger != &rules::kSize && !HasTrigger(*other, own->step, *trigger))
        return std::nullopt;
      const auto shows_it = [&](const Case& variant) {
        return FindAlike(variant, reducer_.Try(variant), cause) != nullptr;
      };
      if (FindAlike(*other, outcome, cause) == nullptr &&
          (FollowsInOneLaunch(*own, cause.violation) || std::ranges::none_of(VariantsOf(*other, own->step), shows_it)))
        return std::nullopt;
      ++tried;
    }
    return tried;
  }

  static std::string Evidence(const ReducedFailure& cause, size_t tried) {
    const Rule* trigger = TriggerOf(cause);
    return fmt::format("When this case is taken apart, what still fails is that finding{}.{}",
                       trigger == nullptr ? "" : fmt::format(", which shows only in calls that test {}", trigger->id),
                       tried == 0 ? ""
                                  : fmt::format(" Of {} tried, none has this symptom without that one.",
                                                reports::Counted(tried, "other case")));
  }

  const Suspect& suspect_;
  const ReducedFailure& example_;
  FailureReducer& reducer_;
};

}  // namespace

std::optional<reports::Cause> FindSharedTrigger(const Suspect& suspect, const ReducedFailure& example,
                                                std::span<const Suspect> candidates, FailureReducer& reducer) {
  return TriggerSearch(suspect, example, reducer).Among(candidates);
}

}  // namespace opconform::harness
