// An operator is a description, from which its contract, its cases and its reference are made.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "harness/base/operator.h"
#include "harness/base/rules.h"
#include "harness/check/element_error.h"
#include "harness/check/standards.h"

namespace opconform::harness {

struct Interval {
  double low;
  double high;

  bool Holds(double value) const { return value >= low && value <= high; }
};

// Where an input's values are worth testing, under one setting of the attributes.
struct HardInputs {
  // Where the function does most of its changing. Sweeps are densest here.
  Interval sweep_range;
  // Where results become exact, underflow or saturate, or where implementations change method.
  std::vector<double> breakpoints;
};

struct DTypeLists {
  std::vector<std::vector<DType>> inputs;   // of each
  std::vector<std::vector<DType>> outputs;  // of each that is not an input too
  std::vector<DType> in_place;              // of the tensor that is overwritten
};

struct AttributeDescription {
  std::optional<DType> cast;  // to which the page converts it first
  double if_null = 0;         // of an optional one
  bool promotes = false;      // a floating aclScalar makes integer inputs floating
  std::vector<DType> dtypes;  // of an aclScalar; empty if the page has no list
  Interval range = {-HUGE_VAL, HUGE_VAL};
  std::vector<double> values;  // to try, the most usual first; empty for a choice of ours
};

// What becomes of a promoting scalar that the tensors' dtype cannot hold.
enum class LargeScalars { kOpen, kExact, kConverted };

// A condition on the inputs and attributes, outside of which the page promises no accuracy.
struct Domain {
  oracle::Function holds;
  bool is_complex = false;  // it is for calls that compute in a complex dtype, and for no others
};

// What the page says of a call. Each rule is for one way of leaving its tables; null means that this is plainly valid.
struct CallRules {
  const Rule* any_call = nullptr;
  const Rule* unlisted_input = &rules::kInputDType;
  const Rule* unlisted_scalar = &rules::kInputDType;
  const Rule* unlisted_promotion = nullptr;
  const Rule* unlisted_output = &rules::kOutputDType;
  const Rule* listed_elsewhere = nullptr;  // for another product; null here means as any unlisted dtype
  const Rule* lossy_cast = &rules::kCast;  // of a real result to an integer, or a complex one to a real
  const Rule* impossible_cast = nullptr;   // null here means as any lossy one
  const Rule* scalar_cast = nullptr;       // an impossible one; null here means open
  const Rule* mixed_inputs = nullptr;
  const Rule* no_promotion = &rules::kDTypeOpen;
  const Rule* mixed_output = nullptr;
  const Rule* other_shapes = &rules::kEqualShapes;
  const Rule* no_broadcast = nullptr;  // null here means as any other shapes
  const Rule* high_rank = &rules::kMaxRank;
  const Rule* low_rank = nullptr;
  const Rule* other_format = &rules::kFormatOpen;
  const Rule* empty_tensor = &rules::kEmptyOpen;
  const Rule* invalid_attribute = &rules::kAttributeRange;

  std::optional<std::pair<size_t, size_t>> ranks;  // in place of the signature's
  std::vector<std::string> contiguous;             // the tensors that the page does not allow strides
  std::optional<oracle::Function> valid;           // a condition on the attributes, besides their ranges
  LargeScalars large_scalars = LargeScalars::kOpen;
  std::optional<Domain> domain;

  // For operators that name their axes.
  const Rule* unlisted_rank = &rules::kRankOpen;
  const Rule* broken_relation = nullptr;
  const Rule* output_relation = nullptr;  // null here means as any broken one
  const Rule* relation_status = nullptr;  // in place of either, if that is required
  const Rule* repeated_axis = nullptr;    // null here means as any invalid attribute
  bool is_deterministic = true;
  std::optional<oracle::Format> rounds_to;
  bool rounds_steps = false;
};

// Other rules for some calls. A condition that is empty holds for all.
struct RuleOverride {
  std::optional<bool> in_place;
  std::vector<Product> products;
  std::vector<DType> dtypes;  // that of any input, or the one that the call computes in
  std::function<void(CallRules&)> apply;
  std::optional<oracle::Function> when;  // on the attributes
};

using Numbers = std::vector<oracle::Number>;

struct OperatorDescription {
  Signature signature;
  DTypeLists dtypes;                             // BF16 counts only on the products that have it
  std::map<Product, DTypeLists> dtypes_on;       // in place of those
  std::vector<std::vector<DType>> combinations;  // by declared tensor; these are accepted however they mix
  std::vector<AttributeDescription> attributes;

  RuleList own_rules;
  CallRules rules;
  std::vector<RuleOverride> overrides;  // applied in this order
  // Adds the rules on attributes that bear on a call.
  std::function<void(const OperatorDescription&, const Call&, Product, RuleList&)> review;

  // All but `opencl` and `settings` are for element-wise operators.
  Formulas formulas;
  std::optional<Formulas> integer_formulas;  // in place of those, where the inputs are integers
  std::map<DType, Formulas> formulas_in;     // in place of either, where a call computes in that integer dtype
  OpenClLimits opencl;

  // Data on which any implementation is accurate, and no two elements give much the same result. Layouts are tested
  // with it.
  std::function<Data(const DTypeInfo& type, uint64_t seed)> sample_data;
  std::function<HardInputs(const Numbers& attributes, size_t input)> hard_inputs;
  // The attributes to sweep, the most important first. Samples use the first three, exhaustive sweeps the first four.
  std::function<std::vector<Attributes>(uint64_t seed)> settings = [](uint64_t) { return std::vector<Attributes>(1); };
  // Other attributes for a call: unusual ones, valid or not; and ones a little different from its own.
  std::function<std::vector<Attributes>(const Call&)> unusual_attributes;
  std::function<std::vector<Attributes>(const Call&)> near_attributes;

  // True if it comes from an operator file. Such operators get some cases that would lengthen a run on the others.
  bool IsDescribed() const { return !signature.description.empty(); }
  const Formulas& FormulasIn(DType computed) const {
    if (const auto own = formulas_in.find(computed); own != formulas_in.end()) return own->second;
    return integer_formulas && !Info(computed).IsFloating() ? *integer_formulas : formulas;
  }
  const DTypeLists& DTypesOn(Product product) const {
    return dtypes_on.contains(product) ? dtypes_on.at(product) : dtypes;
  }
};

using SharedDescription = std::shared_ptr<const OperatorDescription>;

}  // namespace opconform::harness
