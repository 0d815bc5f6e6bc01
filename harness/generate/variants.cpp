#include "harness/generate/variants.h"

#include <algorithm>
#include <utility>

#include "harness/base/text.h"
#include "harness/check/attribution.h"
#include "harness/generate/case_source.h"
#include "harness/generate/shrink.h"

namespace opconform::harness {
namespace {

constexpr size_t kMostStepsTriedAlone = 4;
constexpr int64_t kLongestUnrolledLoop = 256;
constexpr int64_t kGrowth = 64;
constexpr int64_t kLargestGrown = 1 << 18;
constexpr size_t kShorterVariants = 8;

class VariantList {
 public:
  VariantList(const Case& test_case, int step) : original_(test_case), step_(step), variants_{test_case} {}

  void AddWithoutFeatures() {
    for (const Case& plainer : PlainerForms(original_, step_)) Add(plainer);
  }

  void AddStepsAlone() {
    if (original_.steps.size() > kMostStepsTriedAlone) return;
    for (Call call : original_.steps) {
      call.protocol.order = {};
      for (Tensor* tensor : TensorsOf(call)) {
        // The storage reaches past the view, as a buffer does, so that a write beyond the view still shows.
        if (std::exchange(tensor->buffer, {})) tensor->storage = Shape{ReachOf(*tensor).end + kGrowth};
      }
      Add({original_.name, {call}});
    }
  }

  void AddPairsOfSteps() {
    if (original_.steps.size() > kMostStepsTriedAlone) return;
    for (const Call& first : original_.steps) {
      for (const Call& second : original_.steps) {
        Case pair{original_.name, {first, second}, {}, original_.buffers};
        for (Call& call : pair.steps) call.protocol = {};
        if (&first != &second) Add(pair);
      }
    }
  }

  void AddPlainProtocols() {
    const Protocol& own = original_.steps[step_].protocol;
    const bool has_threads = HasConcurrentSteps(original_);
    const auto has_verb = [&](Verb verb) { return std::ranges::count(original_.script, verb, &Action::verb) > 0; };
    Case plain{original_.name, original_.steps, {}, original_.buffers};
    for (Call& call : plain.steps) call.protocol = {};
    const auto add = [&](bool is_included, const Protocol& protocol) {
      Case variant = plain;
      for (Call& call : variant.steps) call.protocol = protocol;
      variant.steps.back().protocol.order = {};
      if (is_included) Add(variant);
    };
    add(true, {});
    add(has_threads || std::ranges::any_of(original_.script, &Action::stream), {.stream = Stream::kSecond});
    add(has_threads || !original_.script.empty(), {.order = Order::kInterleaved});
    add(has_threads || !original_.script.empty(), {.order = Order::kOverlapped});
    std::ranges::reverse(plain.steps);
    add(has_threads || !original_.script.empty(), {.order = Order::kInterleaved});
    std::ranges::reverse(plain.steps);
    add(has_verb(Verb::kFeed), {.fill = Fill::kInStream});
    add(has_verb(Verb::kFill) || own.reuse == Reuse::kReplan, {.fill = Fill::kAfterPlan});
    add(has_verb(Verb::kPlanRepeatable), {.reuse = Reuse::kRepeat});
    add(has_verb(Verb::kRebind), {.reuse = Reuse::kRebind});
    if (own.times > kLongestUnrolledLoop) return;
    plain.steps.insert(plain.steps.begin() + step_, own.times - 1, Call(plain.steps[step_]));
    Add(plain);
  }

  // Elements that differ widely show that they are misplaced, and usual attributes do not hide that.
  void AddOtherData() {
    Case variant = original_;
    for (Call& call : variant.steps) {
      uint64_t seed = 0;
      for (Tensor* input : DataInputsOf(call)) input->data = Uniform{-256, 256, ++seed};
      call.golden.reset();
      call.expected.clear();
    }
    Add(variant);
    AddShorter(variant);
    for (const Call& plainer : variant.steps[step_].op->cases().PlainerAttributes(variant.steps[step_])) {
      variant.steps[step_] = plainer;
      Add(variant);
    }
  }

  void AddOtherLengths() {
    if (AddShorter(original_) || kGrowth * Size(original_) > kLargestGrown) return;
    AddEdited(original_, [&](Case& changed) {
      for (Call& call : changed.steps) Grow(call);
    });
  }

  std::vector<Case> Take() { return std::move(variants_); }

 private:
  // Along the last axis of the output, and of each dense tensor that is as long.
  static void Grow(Call& call) {
    if (HasNullArgument(call) || call.Output()->shape.empty()) return;
    const int64_t length = call.Output()->shape.back();
    for (Tensor* tensor : TensorsOf(call)) {
      if (tensor->shape.empty() || tensor->shape.back() != length) continue;
      *tensor = {.dtype = tensor->dtype, .shape = tensor->shape, .data = tensor->data};
      tensor->shape.back() *= kGrowth;
    }
  }

  void Add(const Case& variant) {
    if (!Contains(variants_, variant)) variants_.push_back(variant);
  }
  void AddEdited(const Case& from, const Edit& edit) {
    if (const std::optional<Case> variant = Edited(from, edit)) Add(*variant);
  }
  // False if the operator has no edits of its own for that.
  bool AddShorter(const Case& from) {
    const std::vector<CallEdit> shorter = from.steps[step_].op->cases().ShapeEdits(from.steps[step_]);
    const size_t before = variants_.size();
    for (size_t i = 0; i < shorter.size() && variants_.size() < before + kShorterVariants; ++i)
      AddEdited(from, [&](Case& changed) { shorter[i](changed.steps[step_]); });
    return !shorter.empty();
  }

  const Case& original_;
  int step_;
  std::vector<Case> variants_;
};

}  // namespace

bool HasCompoundProtocol(const Case& test_case, int step) {
  const Protocol& protocol = test_case.steps[step].protocol;
  return !test_case.script.empty() || HasConcurrentSteps(test_case) || protocol.times > 1 ||
         protocol.reuse == Reuse::kReplan;
}

std::vector<Case> PlainerForms(const Case& test_case, int step) {
  std::vector<Case> forms = {test_case};
  for (size_t kept = 0; kept < Features(forms.back(), step).size();) {
    if (std::optional<Case> next = WithoutFeature(forms.back(), step, *Features(forms.back(), step)[kept])) {
      if (forms.emplace_back(*std::move(next)).steps.size() == 1) step = 0;
    } else {
      ++kept;
    }
  }
  return forms;
}

std::vector<Case> VariantsOf(const Case& test_case, int step) {
  VariantList list(test_case, step);
  if (HasCompoundProtocol(test_case, step)) list.AddPlainProtocols();
  list.AddWithoutFeatures();
  list.AddStepsAlone();
  list.AddPairsOfSteps();
  list.AddOtherData();
  list.AddOtherLengths();
  return list.Take();
}

}  // namespace opconform::harness
