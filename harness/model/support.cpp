#include "harness/model/support.h"

#include <fmt/core.h>
#include <algorithm>
#include "harness/model/operator.h"
#include "harness/model/review.h"
#include "harness/model/rules.h"
#include "harness/model/text.h"

namespace opconform::harness {
namespace {

// A dtype that the page itself rules out does not count: its refusal must still have the page's status.
bool HasUndeclaredDType(const Call& call, Product product, const OperatorSupport& declared, const RuleList& found) {
  const Contract& contract = call.op->contract();
  const Tensor* input = call.Input();
  const Tensor* output = call.Output();
  if (input != nullptr && declared.inputs && !Contains(*declared.inputs, input->dtype) &&
      Contains(contract.InputDTypes(product), input->dtype))
    return true;
  const bool is_ruled_out =
      Contains(found, &rules::kOutputDType) || Contains(found, &rules::kCast) ||
      (Contains(found, &rules::kInputDType) && output != nullptr && input != nullptr && output->dtype == input->dtype);
  if (output == nullptr || is_ruled_out) return false;
  if (declared.outputs && !Contains(*declared.outputs, output->dtype)) return true;
  return !declared.casts && !HasNullArgument(call) && output->dtype != contract.DefaultOutput(call, 0).dtype;
}

bool HasUndeclaredShape(const Call& call, const OperatorSupport& declared) {
  return std::ranges::any_of(TensorsOf(call), [&](const Tensor* tensor) {
    const bool is_broadcast =
        call.op->signature().broadcasts && call.Output() != nullptr && tensor->shape != call.Output()->shape;
    return (is_broadcast && !declared.broadcasts) || !declared.DeclaresSize(Count(tensor->shape)) ||
           std::ssize(tensor->shape) > declared.max_rank.value_or(std::ssize(tensor->shape));
  });
}

}  // namespace

bool DeclaresForm(const Support& support, const Operator& op, bool in_place) {
  const auto declared = support.find(op.name());
  return support.empty() || (declared != support.end() && (!in_place || declared->second.in_place));
}

RuleList Review(const Call& call, Product product, const Support& support) {
  RuleList found = Review(call, product);
  if (support.empty()) return found;
  if (!DeclaresForm(support, *call.op, call.in_place) ||
      HasUndeclaredDType(call, product, support.at(call.op->name()), found) ||
      (RequiredRefusal(found) == nullptr && HasUndeclaredShape(call, support.at(call.op->name())))) {
    found.push_back(&rules::kUndeclared);
    return found;
  }
  // What the pages leave to the library is no longer open once it is declared.
  std::erase(found, &rules::kProductOpen);
  if (const OperatorSupport& declared = support.at(call.op->name()); declared.inputs && declared.outputs)
    std::erase(found, call.op->contract().OptionalDTypeRule());
  return found;
}

std::string Describe(const OperatorSupport& support) {
  const auto list = [](const std::optional<std::vector<DType>>& dtypes) {
    return dtypes ? Join(*dtypes, ", ", [](DType dtype) { return Name(dtype); }) : "as on the page";
  };
  return "inputs " + list(support.inputs) + "; outputs " + list(support.outputs) + (support.casts ? "" : "; no casts") +
         (support.in_place ? "" : "; no in-place form") + (support.broadcasts ? "" : "; no broadcasting") +
         (support.max_rank ? fmt::format("; ranks up to {}", *support.max_rank) : "") +
         (support.max_elements ? fmt::format("; up to {} elements", *support.max_elements) : "") +
         (support.multiple_of > 1 ? fmt::format("; multiples of {} elements", support.multiple_of) : "");
}

}  // namespace opconform::harness
