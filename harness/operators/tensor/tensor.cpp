#include "harness/operators/tensor/tensor.h"

#include <fmt/core.h>

#include "harness/base/error.h"
#include "harness/check/values.h"
#include "harness/operators/described/own_rules.h"
#include "harness/operators/described/settings.h"
#include "harness/operators/python/python.h"
#include "harness/operators/tensor/choose.h"

namespace opconform::harness {
namespace {

// A copy of the input, and the tables of a reduction or a scan, in long double.
constexpr int kReferenceBytes = 64;
constexpr int kCopyBytes = 16;

void Derive(TensorDescription& description) {
  Signature& signature = description.signature;
  const std::vector<Parameter>& parameters = signature.parameters;
  signature.names_axes = true;
  description.first_input = std::ranges::find_if(parameters, &Parameter::IsRead) - parameters.begin();
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!parameters[i].IsTensor()) description.attribute_places.push_back(i);
  }
  description.attributes.resize(description.attribute_places.size());
  description.details.resize(parameters.size());
  const std::optional<oracle::TensorFormula>& formula = description.variants[0].formula;
  description.formulas.on_reals.kind_on_integers =
      formula ? formula->outputs[0].kind_on_integers : oracle::ValueKind::kReal;
  description.formulas.on_reals.parts.clear();
  if (description.copy_rule == nullptr) description.copy_rule = &rules::kCopies;
  const bool only_moves = description.variants[0].OnlyMoves();
  if (!only_moves || description.IsDescribed()) signature.reference_bytes = only_moves ? kCopyBytes : kReferenceBytes;
  if (!signature.reference.empty()) signature.reference_bytes = kPythonBytes;
  CompleteFromFile(description);
  description.usual_settings = description.settings(0);
  description.own_rules.insert(
      description.own_rules.end(),
      {&rules::kShapeRelation, &rules::kTilingError, &rules::kListedRank, &rules::kLengthOpen, &rules::kShapeNotOffered,
       &rules::kAttributeUnlisted, &rules::kNullOpen, &rules::kValueOutside});
}

// Each variant must have a valid call, whose outputs follow from the rest.
void RequireValidCalls(const TensorDescription& description, const Operator& op) {
  for (const ShapeVariant& variant : description.variants) {
    const std::string which = description.variants.size() == 1
                                  ? ""
                                  : fmt::format(" of pattern {}", &variant - description.variants.data() + 1);
    const Binding chosen = Choose(description, {4, 6}, 0, &variant);
    if (!IsValid(chosen))
      throw InputError(
          fmt::format("no shapes{} that were tried are valid; check 'axes', 'valid', 'when' and the 'values'", which));
    Call call = MakeCall(op, chosen, description.dtypes.inputs[0][0], 0);
    for (const size_t position : call.prototype().outputs()) {
      if (!ParameterAt(call, position).IsRead() && !ParameterAt(call, position).member) call.arguments[position] = {};
    }
    if (const Binding bound = Bind(description, call); bound.undetermined != kUnset) {
      throw InputError(fmt::format("the inputs and attributes{} do not tell the length of '{}'", which,
                                   bound.variant->axes[bound.undetermined].name));
    }
  }
}

std::shared_ptr<const ResultChecker> CheckerOf(const SharedTensorDescription& shared) {
  if (shared->signature.reference.empty()) return MakeValueChecker(MakeFormulaReferences(shared));
  return MakePythonChecker(
      {.terms = [shared](const auto&... rest) { return TermsOf(*shared, rest...); },
       .describe_inputs = [shared](const auto&... rest) { return DescribeRows(*shared, rest...); }});
}

}  // namespace

std::shared_ptr<const Operator> MakeTensorOperator(TensorDescription description,
                                                   std::shared_ptr<const Contract> contract) {
  Derive(description);
  description.signature.least_size = SizeOf(Choose(description, {1}, 0));
  description.signature.greatest_size = SizeOf(Choose(description, {int64_t{1} << 16}, 0));
  const auto shared = std::make_shared<const TensorDescription>(std::move(description));
  const auto op =
      std::make_shared<Operator>(shared->signature, contract ? std::move(contract) : MakeTensorContract(shared),
                                 MakeTensorCases(shared), CheckerOf(shared));
  RequireValidCalls(*shared, *op);
  return op;
}

}  // namespace opconform::harness
