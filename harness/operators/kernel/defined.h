// An operator in the terms of the definition in its source folder. What is judged is what the model of the core
// reports, that a repeated call gives the same result, and its values if a description was found by its name.
#pragma once

#include <map>

#include "harness/base/operator.h"
#include "harness/operators/kernel/pattern.h"

namespace opconform::harness {

struct KernelDefinition {
  Signature signature;
  std::vector<DTypeTuple> tuples;
  std::map<std::string, std::vector<double>> defaults;  // by attribute; a number is a list of one
  bool reads_shape = false;                             // its tiling depends on more than the number of elements
  bool infers_shapes = true;                            // or else it takes whatever shapes its outputs have
  bool api_broadcasts = false;                          // its hand-written API, so that the kernel never has to
  bool has_own_api = false;                             // which is not built, and may check and reshape the arguments
  bool has_other_tuples = false;                        // in formats or dtypes that the model lacks
  std::vector<std::string> unused;                      // the parameters of the signature for which the folder has none
  std::vector<std::string> required;                    // its optional tensors that the folder needs
  std::vector<std::string> single;                      // its arrays for which the folder takes one number
  std::shared_ptr<const Operator> computes;             // may be null
  bool has_own_reference = false;                       // the folder's golden file, which may fail on any call
  std::vector<CallPattern> patterns;
  std::shared_ptr<const Operator> lender;  // that of the patterns' examples

  // The first that the call's tensors fit, or null.
  const DTypeTuple* TupleFor(const Call& call) const;
  // Null if none starts with that dtype.
  const DTypeTuple* FirstTupleOf(DType leading) const;
  // Null if the attribute has none.
  Argument DefaultOf(const Parameter& parameter) const;
};

std::shared_ptr<const Operator> MakeDefined(KernelDefinition definition);
std::shared_ptr<const CaseSource> MakeDefinedCases(const KernelDefinition& definition);

}  // namespace opconform::harness
