#include "harness/generate/fit.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/generate/case_source.h"

namespace opconform::harness {
namespace {

// A sweep that is too long for one call is spread over up to this many, with this many elements in all.
constexpr int64_t kMostPieces = 256;
constexpr int64_t kMostSpreadElements = 1 << 16;

void EraseOtherForms(Case& test_case, const Selection& selection) {
  const auto is_in_other_form = [&](const Call& call) {
    return !selection.forms.contains({call.op->name(), call.in_place}) &&
           selection.forms.contains({call.op->name(), !call.in_place});
  };
  if (std::ranges::none_of(test_case.steps, is_in_other_form) || std::ranges::all_of(test_case.steps, is_in_other_form))
    return;
  for (auto step = static_cast<int>(test_case.steps.size()); step-- > 0;) {
    if (is_in_other_form(test_case.steps[step])) EraseSteps(test_case, step, 1);
  }
  EraseUnusedBuffers(test_case);
}

bool CanBeResized(const Call& call) {
  return !call.op->signature().names_axes && !HasNullArgument(call) && !call.golden &&
         std::ranges::all_of(TensorsOf(call), [&](const Tensor* tensor) {
           return tensor->shape == call.Input()->shape && IsDense(*tensor) && tensor->offset == 0 && !tensor->buffer;
         });
}

// The nearest that is declared, and no less unless there is none.
int64_t DeclaredLength(int64_t length, const OperatorSupport& declared) {
  const int64_t unit = declared.multiple_of;
  return std::min((length + unit - 1) / unit, declared.max_elements.value_or(INT64_MAX) / unit) * unit;
}

// If the call is cut short, the pieces together take its elements at even distances.
void Resize(Call& call, const OperatorSupport& declared, int64_t piece, int64_t pieces) {
  const int64_t count = Size(call);
  const int64_t length = DeclaredLength(count, declared);
  for (Tensor* tensor : TensorsOf(call)) {
    tensor->shape = Overload{call.op}.Row(length);
    tensor->strides.reset();
    tensor->storage.reset();
  }
  if (pieces == 1) return;
  for (Tensor* input : InputsOf(call)) {
    const DTypeInfo& type = Info(input->dtype);
    Bytes elements(length * type.Size());
    for (int64_t i = 0; i < length; ++i) {
      Generate(input->data, type, (i * pieces + piece) * count / (length * pieces),
               std::span(elements).subspan(i * type.Size(), type.Size()));
    }
    input->data = LiteralOf(type, elements);
  }
}

void AddInDeclaredSizes(const Case& test_case, const Support& support, std::vector<Case>& cases) {
  const Call& first = test_case.steps[0];
  const auto found = support.find(first.op->name());
  if (found == support.end() || test_case.search > 0 || test_case.path_search > 0) return;
  const OperatorSupport& declared = found->second;
  if (std::ranges::all_of(test_case.steps, [&](const Call& call) { return declared.DeclaresSize(Size(call)); }) ||
      !std::ranges::all_of(test_case.steps,
                           [&](const Call& call) { return call.op == first.op && CanBeResized(call); }))
    return;

  const int64_t length = std::max<int64_t>(DeclaredLength(Size(first), declared), 1);
  const int64_t most = std::clamp<int64_t>(kMostSpreadElements / length, 1, kMostPieces);
  const bool is_sweep = test_case.name.starts_with(first.op->name() + "/values/");
  const int64_t pieces = is_sweep ? std::clamp<int64_t>((Size(first) + length - 1) / length, 1, most) : 1;
  for (int64_t piece = 0; piece < pieces; ++piece) {
    Case& resized = cases.emplace_back(test_case);
    resized.name += fmt::format("-resized-{}", piece + 1);
    for (Call& call : resized.steps) Resize(call, declared, piece, pieces);
  }
}

// The usual dtype of an index or an output may not be declared, and then nearly every call would be refused.
void AddInDeclaredDTypes(const Case& test_case, const Support& support, std::vector<Case>& cases) {
  const auto is_undeclared = [&](const Call& call) {
    return Contains(Review(call, Product::kAtlasA2, support), &rules::kUndeclared);
  };
  const Operator* op = test_case.steps[0].op;
  const auto can_change = [&](const Call& call) {
    return call.op == op && !UsesSharedBuffer(call) && HasJudgedValues(call, Product::kAtlasA2);
  };
  if (!op->signature().names_axes || !support.contains(op->name()) ||
      std::ranges::none_of(test_case.steps, is_undeclared) || !std::ranges::all_of(test_case.steps, can_change))
    return;
  Case other = test_case;
  other.name += "-declared";
  for (Call& call : other.steps) call = InDeclaredDTypes(std::move(call), support.at(op->name()));
  if (std::ranges::none_of(other.steps, is_undeclared) && std::ranges::all_of(other.steps, can_change))
    cases.push_back(std::move(other));
}

// Each tuple of dtypes is a kernel of its own, and the description's usual tuple may not be among them.
void SpreadOverTuples(Case& test_case, const KernelScope& kernel, std::vector<Case>& cases) {
  std::vector<std::vector<Call>> steps;
  size_t tuples = SIZE_MAX;
  for (const Call& call : test_case.steps)
    tuples = std::min(tuples, steps.emplace_back(kernel.InEachTuple(call)).size());
  // A search for paths tries every tuple itself.
  if (test_case.path_search > 0) tuples = std::min<size_t>(tuples, 1);
  for (size_t tuple = tuples; tuple-- > 0;) {
    Case& other = tuple == 0 ? test_case : cases.emplace_back(test_case);
    if (tuple > 0) other.name += fmt::format("-tuple-{}", tuple + 1);
    for (size_t step = 0; step < steps.size(); ++step) other.steps[step] = std::move(steps[step][tuple]);
  }
}

}  // namespace

std::vector<Case> FittedToTarget(std::vector<Case> cases, const Selection& selection, const Support& support) {
  std::vector<Case> more;
  for (Case& test_case : cases) {
    EraseOtherForms(test_case, selection);
    const Operator* op = test_case.steps[0].op;
    if (selection.kernel && selection.forms.contains({op->name(), false}) &&
        std::ranges::all_of(test_case.steps, [&](const Call& call) { return call.op == op; })) {
      for (Call& call : test_case.steps) selection.kernel->FixArguments(call);
      if (op->signature().names_axes) SpreadOverTuples(test_case, *selection.kernel, more);
    }
    AddInDeclaredSizes(test_case, support, more);
    AddInDeclaredDTypes(test_case, support, more);
  }
  std::ranges::move(more, std::back_inserter(cases));
  return cases;
}

}  // namespace opconform::harness
