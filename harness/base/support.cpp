#include "harness/base/support.h"

#include <fmt/core.h>
#include <algorithm>
#include <utility>
#include "harness/base/operator.h"
#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/base/text.h"

namespace opconform::harness {
namespace {

using Role = Parameter::Role;

bool IsCast(const Call& call) {
  if (HasNullArgument(call)) return false;
  for (size_t i = 0; i < call.prototype().outputs().size(); ++i) {
    if (call.Output(i)->dtype != call.op->contract().DefaultOutput(call, i).dtype) return true;
  }
  return DTypeAttribute(call).value_or(LeadingDType(call)) != LeadingDType(call);
}

bool HasUndeclaredShape(const Call& call, const OperatorSupport& declared) {
  if (!declared.broadcasts && call.op->contract().Broadcasts(call)) return true;
  return std::ranges::any_of(TensorsOf(call), [&](const Tensor* tensor) {
    return !declared.DeclaresSize(Count(tensor->shape)) ||
           std::ssize(tensor->shape) > declared.max_rank.value_or(std::ssize(tensor->shape));
  });
}

// Null if the declaration leaves the dtypes at that position to the page.
const std::vector<DType>* DeclaredDTypes(const OperatorSupport& declared, const Prototype& prototype, size_t position) {
  const Parameter& parameter = prototype.parameters()[position];
  const auto own =
      declared.dtypes.find(prototype.parameters()[position - (parameter.member ? *parameter.member + 1 : 0)].name);
  if (own != declared.dtypes.end()) return &own->second;
  if (parameter.IsRead()) return parameter.role == Role::kData && declared.inputs ? &*declared.inputs : nullptr;
  return (parameter.role == Role::kDType || parameter.number == 0) && declared.outputs ? &*declared.outputs : nullptr;
}

}  // namespace

bool DeclaresForm(const Support& support, const Operator& op, bool in_place) {
  const auto declared = support.find(op.name());
  return support.empty() || (declared != support.end() && (!in_place || declared->second.in_place));
}

std::optional<DType> DTypeAt(const Call& call, size_t position) {
  if (const Tensor* tensor = call.TensorAt(position)) return tensor->dtype;
  return ParameterAt(call, position).role == Role::kDType ? DTypeAttribute(call) : std::nullopt;
}

void SetDTypeAt(Call& call, size_t position, DType dtype) {
  if (ParameterAt(call, position).role == Role::kDType) SetDTypeAttribute(call, dtype);
  Tensor* tensor = call.TensorAt(position);
  if (tensor == nullptr || tensor->dtype == dtype) return;
  const DTypeInfo& from = Info(std::exchange(tensor->dtype, dtype));
  const DTypeInfo& to = Info(dtype);
  if (from.kind == NumberKind::kNotANumber || to.kind == NumberKind::kNotANumber) return;
  const auto convert = [&](uint64_t& bits) { bits = PartBits(to, PartValue(from, bits)); };
  if (auto* literal = std::get_if<Literal>(&tensor->data)) std::ranges::for_each(literal->parts, convert);
  if (auto* patched = std::get_if<Patched>(&tensor->data)) {
    std::ranges::for_each(patched->base.parts, convert);
    for (auto& [part, bits] : patched->patches) convert(bits);
  }
}

// A dtype that the page itself rules out does not count: its refusal must still have the page's status.
bool DeclaresDTypes(const OperatorSupport& declared, const Call& call, Product product, const RuleList& found) {
  const Prototype& prototype = call.prototype();
  const bool has_unlisted_input = Contains(found, &rules::kInputDType);
  const bool is_output_ruled_out =
      call.Output() == nullptr || Contains(found, &rules::kOutputDType) || Contains(found, &rules::kCast) ||
      (has_unlisted_input && call.Input() != nullptr && call.Output()->dtype == call.Input()->dtype);
  for (size_t position = 0; position < call.arguments.size(); ++position) {
    const std::optional<DType> dtype = DTypeAt(call, position);
    const std::vector<DType>* listed = dtype ? DeclaredDTypes(declared, prototype, position) : nullptr;
    if (listed == nullptr || Contains(*listed, *dtype)) continue;
    if (position == prototype.inputs()[0]           ? Contains(call.op->contract().InputDTypes(product), *dtype)
        : prototype.parameters()[position].IsRead() ? !has_unlisted_input
                                                    : !is_output_ruled_out)
      return false;
  }
  if (!declared.mixed_inputs && RequiredRefusal(found) == nullptr && MixesInputs(call)) return false;
  if (is_output_ruled_out) return true;
  if (call.in_place && declared.outputs && !Contains(*declared.outputs, call.Output()->dtype)) return false;
  return declared.casts || !IsCast(call);
}

Call InDeclaredDTypes(Call call, const OperatorSupport& declared) {
  for (size_t position = call.prototype().inputs()[0] + 1; position < call.arguments.size(); ++position) {
    const std::optional<DType> dtype = DTypeAt(call, position);
    const std::vector<DType>* listed = dtype ? DeclaredDTypes(declared, call.prototype(), position) : nullptr;
    if (listed != nullptr && !Contains(*listed, *dtype))
      SetDTypeAt(call, position, Contains(*listed, LeadingDType(call)) ? LeadingDType(call) : listed->front());
  }
  return call;
}

RuleList Review(const Call& call, Product product, const Support& support) {
  RuleList found = Review(call, product);
  if (support.empty()) return found;
  if (!DeclaresForm(support, *call.op, call.in_place) ||
      !DeclaresDTypes(support.at(call.op->name()), call, product, found) ||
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
  return "inputs " + list(support.inputs) + "; outputs " + list(support.outputs) +
         Join(support.dtypes, "", [&](const auto& own) { return "; " + own.first + " " + list(own.second); }) +
         (support.casts ? "" : "; no casts") + (support.mixed_inputs ? "" : "; no mixed inputs") +
         (support.in_place ? "" : "; no in-place form") + (support.broadcasts ? "" : "; no broadcasting") +
         (support.max_rank ? fmt::format("; ranks up to {}", *support.max_rank) : "") +
         (support.max_elements ? fmt::format("; up to {} elements", *support.max_elements) : "") +
         (support.multiple_of > 1 ? fmt::format("; multiples of {} elements", support.multiple_of) : "");
}

}  // namespace opconform::harness
