// Operators whose tensors' shapes follow from named axes.
#pragma once

#include "harness/check/reference.h"
#include "harness/operators/described/description.h"
#include "harness/operators/tensor/shapes.h"

namespace opconform::harness {

struct TensorDescription : OperatorDescription {
  enum class IfEmpty { kOpen, kAll, kNone };

  // What the description says of a parameter, besides its axes.
  struct Details {
    bool takes_negative = false;        // of an index
    std::optional<Interval> range;      // of an input's values
    double if_null = 0;                 // of an optional input
    IfEmpty if_empty = IfEmpty::kOpen;  // of an array that picks axes
  };

  std::vector<ShapeVariant> variants;
  std::vector<Details> details;  // by declared parameter
  bool broadcasts = false;       // the inputs' leading axes
  // A call is open if the parameters of any of these sets are all null.
  std::vector<std::vector<size_t>> open_nulls;
  const Rule* copy_rule = nullptr;
  // These are derived.
  size_t first_input = 0;
  std::vector<size_t> attribute_places;  // among the declared parameters
  std::vector<Attributes> usual_settings;

  const Parameter& AttributeAt(size_t number) const { return signature.parameters[attribute_places[number]]; }
};

using SharedTensorDescription = std::shared_ptr<const TensorDescription>;

// It has the description's own contract, unless it is given another. Throws InputError if no call is valid.
std::shared_ptr<const Operator> MakeTensorOperator(TensorDescription description,
                                                   std::shared_ptr<const Contract> contract = nullptr);

// Its parts.
std::shared_ptr<const Contract> MakeTensorContract(SharedTensorDescription description);
std::shared_ptr<const CaseSource> MakeTensorCases(SharedTensorDescription description);
std::shared_ptr<const ReferenceSource> MakeFormulaReferences(SharedTensorDescription description);

// For the references of a call that fits the description.
Reference::Terms TermsOf(const TensorDescription& description, const Call& call, size_t output, Product product);
// The inputs that an output's element comes from, such as "x[2, :] = {1, 0.5}, weight[:] = {3, 4}".
std::string DescribeRows(const TensorDescription& description, const CallResult& result, size_t output, int64_t index);

}  // namespace opconform::harness
