// An operator is a signature and three parts, each for the layer that needs it. Nothing outside harness/operators asks
// which operator it has.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/call.h"
#include "harness/base/product.h"
#include "harness/base/rule.h"

namespace opconform::harness {

struct Signature {
  std::string name;          // "celu"
  std::string header;        // "aclnnop/aclnn_celu.h"; if empty, a reproducer declares the functions itself
  std::string api;           // "aclnnCelu"
  std::string in_place_api;  // empty if there is no such form
  std::vector<Parameter> parameters;
  bool broadcasts = false;  // the inputs to the output
  size_t min_rank = 0;
  size_t max_rank = 8;
  std::vector<Product> products;                // where every release offers it
  std::vector<Product> products_some_releases;  // where only some do
  // Its place among the operators that a fuzzer's input chooses by number. That list is closed: see decoder.h.
  std::optional<int> corpus_index;
  std::string page;  // where it is specified, if that is known
  // Its entry in an operator file, on one line. Empty if it is written in C++.
  std::string description;
  bool infers_outputs = false;  // only the library knows their shapes, so it corrects those of a case
  bool names_axes = false;      // its tensors' shapes follow from a binding; see docs/tensor-operators.md
  int reference_bytes = 0;      // that checking a result may take, for each element of the largest tensor
  // The smallest and the largest call that it must accept, in elements of the largest tensor.
  int64_t least_size = 1;
  int64_t greatest_size = INT64_MAX;
  std::string reference;  // the code that gives its values, as the report names it; empty for a formula
};

// What a call must satisfy.
class Contract {
 public:
  virtual ~Contract() = default;

  // The rules on arguments that only this operator has.
  virtual RuleList OwnRules() const = 0;
  // Adds the rules that bear on the status of phase 1, as far as its arguments are not null. None means plainly valid.
  virtual void Review(const Call& call, Product product, RuleList& found) const = 0;
  // Of the first input, as the page lists them for the product.
  virtual std::vector<DType> InputDTypes(Product product) const = 0;
  // The output of that number which goes with the call's inputs and attributes when nothing else is said.
  virtual Tensor DefaultOutput(const Call& call, size_t number) const = 0;
  // The rules that its results are checked against.
  virtual RuleList ResultRules() const = 0;
  // The open rule, if there is one, for dtypes that a library may offer or not.
  virtual const Rule* OptionalDTypeRule() const { return nullptr; }
  // Whether the vendor's own library is known to corrupt a device on this call, though no page forbids it.
  virtual bool EndangersHardware(const Call& /*call*/) const { return false; }
  // Whether nothing that is known of the operator says that the call is valid.
  virtual bool IsGuess(const Call& /*call*/) const { return false; }
  // Whether code that is not run, such as a hand-written API, may refuse a guess for its size.
  virtual bool MayLimitSizes() const { return false; }
  // Whether nothing says which valid calls it must accept.
  virtual bool MayDecline() const { return false; }
  // Whether a result may need elements that a correct kernel has overwritten, if its output lies on its input.
  virtual bool ReadsElsewhere() const { return false; }
  // Whether the same call must give the same bits.
  virtual bool IsDeterministic(const Call& /*call*/, Product /*product*/) const { return true; }
  // Whether an input is repeated along an axis that it lacks, or on which it has one element.
  virtual bool Broadcasts(const Call& call) const;
  // The lowest and highest value that the input at that position may hold, if there are such. Outputs may be null.
  virtual std::optional<std::pair<double, double>> ValueRange(const Call& /*call*/, size_t /*position*/) const {
    return std::nullopt;
  }
  // Whether anything says what the call computes, if it is valid.
  virtual bool DefinesValues(const Call& /*call*/) const { return true; }
};

// Which cases to try: see generate/case_source.h.
class CaseSource;
// How to check a result: see check/result_checker.h.
class ResultChecker;

class Operator {
 public:
  Operator(Signature signature, std::shared_ptr<const Contract> contract, std::shared_ptr<const CaseSource> cases,
           std::shared_ptr<const ResultChecker> checker);
  // Calls refer to it.
  Operator(const Operator&) = delete;

  const Signature& signature() const { return signature_; }
  const std::string& name() const { return signature_.name; }
  // The values that Call::in_place can take.
  std::vector<bool> Forms() const { return HasInPlaceForm() ? std::vector{false, true} : std::vector{false}; }
  bool HasInPlaceForm() const { return prototypes_.size() > 1; }
  // With every optional tensor, and lists of the usual length.
  const Prototype& prototype(bool in_place = false) const { return prototypes_.at(in_place ? 1 : 0); }
  const Prototype& PrototypeOf(bool in_place, const std::vector<Argument>& arguments) const {
    return varies_ ? OtherPrototype(arguments) : prototype(in_place);
  }

  const Contract& contract() const { return *contract_; }
  const CaseSource& cases() const { return *cases_; }
  const ResultChecker& checker() const { return *checker_; }

 private:
  const Prototype& OtherPrototype(const std::vector<Argument>& arguments) const;

  Signature signature_;
  std::vector<Prototype> prototypes_;
  bool varies_;  // it has a list or an optional tensor, and then no in-place form
  mutable std::mutex mutex_;
  mutable std::map<std::pair<size_t, uint64_t>, Prototype> other_prototypes_;
  std::shared_ptr<const Contract> contract_;
  std::shared_ptr<const CaseSource> cases_;
  std::shared_ptr<const ResultChecker> checker_;
};

}  // namespace opconform::harness
