#include "harness/formats/ttk_kernels.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/formats/case_file.h"
#include "harness/formats/vendor.h"
#include "harness/generate/case_source.h"
#include "harness/operators/kernel/name_match.h"

namespace opconform::harness {
namespace {

using Kind = Node::Kind;

// The kernels that are not named for their operators.
constexpr std::pair<std::string_view, std::string_view> kOperators[] = {
    {"celuv2", "celu"},    {"concatd", "cat"},       {"gatherelements", "gather"},
    {"log", "log2"},       {"pack", "stack"},        {"mirrorpad", "reflection_pad1d"},
    {"reducemax", "amax"}, {"reducemean", "mean"},   {"reducemin", "amin"},
    {"reversev2", "flip"}, {"transpose", "permute"},
};

// The usual name for each of the names that an attribute has among the kernels and the operators.
std::string UsualName(std::string_view name) {
  const std::string folded = Fold(name);
  if (Contains(std::array{"axes", "axis", "concatdim", "dimension", "dims", "perm"}, folded)) return "dim";
  return folded == "keepdims" ? "keepdim" : folded == "eps" ? "epsilon" : folded;
}

// The kernel takes (before, after) for every axis; the operator pads the last alone.
IntArray LastAxisPadding(const Call& call, const Field& attributes) {
  const size_t rank = call.Input()->shape.size();
  const Field paddings = attributes.Get("paddings");
  IntArray flat;
  for (const Field& axis : paddings.Items()) std::ranges::copy(axis.Integers(), std::back_inserter(flat));
  if (flat.size() != 2 * rank) paddings.Fail("expected two numbers for each axis of the input");
  const Signature& signature = call.op->signature();
  if (Fold(attributes.Get("mode").Text()) != "reflect" || rank < signature.min_rank || rank > signature.max_rank ||
      std::any_of(flat.begin(), flat.end() - 2, [](int64_t padding) { return padding != 0; })) {
    throw Unsupported{"mirror_pad cases that are not a REFLECT of the last axis alone, at rank 2 or 3", true};
  }
  return {flat.end() - 2, flat.end()};
}

// It is switched off, or repeats what the tensors say.
bool SaysNothing(const Field& attribute) {
  return (attribute.Is(Kind::kBool) && !attribute.Bool()) ||
         Contains(std::array{"dtype", "halftofloat", "n"}, Fold(attribute.key()));
}

void SetNamedAttribute(Call& call, const Field& member) {
  const std::vector<Parameter>& parameters = call.prototype().parameters();
  const auto folded = [](const Parameter& parameter) { return Fold(parameter.name); };
  auto named = std::ranges::find(parameters, Fold(member.key()), folded);
  if (named == parameters.end())
    named = std::ranges::find(parameters, UsualName(member.key()), [](const auto& its) { return UsualName(its.name); });
  if (named == parameters.end() && call.op->signature().names_axes && SaysNothing(member)) return;
  // A source folder's input has had its values from there.
  if (named != parameters.end() && named->IsRead() && call.op->signature().infers_outputs) return;
  if (named == parameters.end() || named->IsTensor() || named->is_list ||
      (named->kind != Parameter::Kind::kIntArray && member.Items().size() != 1))
    throw Unsupported{"cases of a kernel that takes other attributes than the operator does"};
  Argument& argument = call.arguments[named - parameters.begin()];
  const auto* usual = std::get_if<Scalar>(&argument);
  if (named->kind == Parameter::Kind::kIntArray) {
    argument = ReadArray(member, *named);
  } else if (named->IsPointer()) {
    argument = Scalar::Of(usual != nullptr ? usual->dtype : named->dtype, member.Items()[0].Number());
  } else {
    argument = ReadValue(member.Items()[0], *named);
  }
}

Attributes UsualAttributes(const Call& call) {
  const Operator& op = *call.op;
  if (!op.signature().description.empty() && !op.signature().names_axes)
    return AttributesOf(op.cases().PlainerAttributes(call).at(0));
  Attributes attributes = AttributesOf(Sample(op, op.contract().InputDTypes(Product::kAtlasA2).at(0), {2, 3}, 0));
  for (size_t i = 0; i < attributes.size(); ++i) {
    const Parameter& parameter = ParameterAt(call, call.prototype().attributes()[i]);
    auto* scalar = std::get_if<Scalar>(&attributes[i]);
    if (scalar != nullptr && parameter.default_value) {
      *scalar = Scalar::Of(scalar->dtype, *parameter.default_value);
    } else if (parameter.role == Parameter::Role::kShape && parameter.dtype != DType::kBool) {
      attributes[i] = {};
    }
  }
  return attributes;
}

}  // namespace

const Operator* OperatorOfKernel(std::string_view kernel, const Catalogue& catalogue) {
  for (const auto& [name, op] : kOperators) {
    if (name == kernel) return catalogue.Find(op);
  }
  if (const Operator* op = catalogue.Find(kernel)) return op;
  // Such as softmax_v2, or a source folder's rms_norm_custom.
  const std::vector<const Operator*> namesakes = Namesakes(kernel, catalogue);
  return !namesakes.empty() && namesakes[0]->signature().names_axes ? namesakes[0] : nullptr;
}

void SetKernelAttributes(Call& call, std::string_view kernel, const std::optional<Field>& attributes,
                         const Field& place) {
  const auto find = [&](std::string_view name) { return attributes ? attributes->Find(name) : std::nullopt; };
  const auto number_or = [&](std::string_view name, double otherwise) {
    const std::optional<Field> field = find(name);
    return field ? field->Number() : otherwise;
  };
  if (kernel == "mirrorpad") {
    if (!attributes) place.Fail("'paddings' is missing");
    call.Attribute(0) = LastAxisPadding(call, *attributes);
  } else if (kernel == "celuv2") {
    call.Attribute(0) = Scalar::Of(DType::kFloat, number_or("alpha", 1));
  } else if (kernel == "log" && call.op->name() == "log2") {
    if (number_or("base", -1) != 2 || number_or("scale", 1) != 1 || number_or("shift", 0) != 0)
      throw Unsupported{"log cases without base 2, scale 1 and shift 0", true};
  } else if (kernel == "celu" && (find("alpha1") || find("alpha2") || find("alpha3"))) {
    throw Unsupported{"cases of the older celu kernel, which has three alphas", true};
  } else {
    call = WithAttributes(call, UsualAttributes(call));
    SetDTypeAttribute(call, call.Output()->dtype);
    for (const Field& member : attributes ? attributes->Members() : std::vector<Field>())
      SetNamedAttribute(call, member);
  }
  for (const size_t position : call.prototype().attributes()) {
    const Parameter& parameter = ParameterAt(call, position);
    if (call.arguments[position] == Argument() && !parameter.is_optional)
      place.Fail(fmt::format("'{}' is missing, and has no default", parameter.name));
  }
}

}  // namespace opconform::harness
