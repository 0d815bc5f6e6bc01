#include <fmt/core.h>

#include "harness/cases/text.h"
#include "harness/operators/operator.h"
#include "harness/operators/rules.h"

namespace opconform::harness {

// Declares the function that an operator's file defines, and calls it.
#define OPCONFORM_OPERATOR(function) \
  [] {                               \
    const Operator& function();      \
    return &function();              \
  }()

std::span<const Operator* const> AllOperators() {
  static const Operator* const kOperators[] = {
      OPCONFORM_OPERATOR(Celu),
      OPCONFORM_OPERATOR(Log2),
      OPCONFORM_OPERATOR(Erfc),
      OPCONFORM_OPERATOR(ReflectionPad1d),
      OPCONFORM_OPERATOR(NormalTensorFloat),
  };
  return kOperators;
}

const Operator* FindOperator(std::string_view name) {
  for (const Operator* op : AllOperators()) {
    if (name == op->signature().name) return op;
  }
  std::string bare(WithoutPrefix(LowerCase(name), "aclnn"));
  std::erase(bare, '_');
  for (const Operator* op : AllOperators()) {
    const std::string entry = LowerCase(WithoutPrefix(op->signature().entry.name, "aclnn"));
    if (bare == entry || (op->signature().in_place_entry && bare == "inplace" + entry)) return op;
  }
  return nullptr;
}

const Operator& OperatorNamed(std::string_view name) {
  if (const Operator* op = FindOperator(name)) return *op;
  throw InputError(fmt::format("unknown operator \"{}\"; the operators are {}", name,
                               Join(AllOperators(), ", ", [](const Operator* op) { return op->name(); })));
}

const std::vector<const Rule*>& AllRules() {
  static const std::vector<const Rule*> kAll = [] {
    using namespace rules;
    std::vector<const Rule*> all = {
        &kValidCall,
        &kNullArgument,
        &kNullResultPointer,
        &kNullAtLaunch,
        &kInputDType,
        &kOutputDType,
        &kCast,
        &kExoticOutput,
        &kFormatRefused,
        &kFormatOpen,
        &kPrivateFormat,
        &kProductOpen,
        &kEqualShapes,
        &kMaxRank,
        &kRank,
        &kEmpty,
        &kEmptyOpen,
        &kBroadcast,
        &kSize,
        &kInputStrides,
        &kOutputStrides,
        &kStridesOpen,
        &kOffset,
        &kInPlace,
        &kAccuracy,
        &kExactResults,
        &kSubnormals,
        &kOverflow,
        &kSpecialValues,
        &kOutsideView,
        &kInputUnchanged,
        &kWorkspace,
        &kPlanWritesNothing,
        &kRefusalWritesNothing,
        &kDeterminism,
        &kLateData,
        &kState,
        &kInterleaved,
        &kStreams,
        &kDefaultStream,
        &kRepeatable,
        &kLifecycle,
        &kUnsafeView,
        &kUnsafeLaunch,
    };
    for (const Operator* op : AllOperators()) {
      for (const Rule* rule : op->OwnRules()) all.push_back(rule);
    }
    return all;
  }();
  return kAll;
}

std::string_view Name(RuleKind kind) {
  static constexpr std::string_view kNames[] = {"required", "disputed", "open"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace opconform::harness
