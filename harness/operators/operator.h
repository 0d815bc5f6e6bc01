// All that the harness knows about one operator. Nothing outside this folder asks which operator it has.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/cases/case.h"
#include "harness/operators/entry_point.h"
#include "harness/operators/product.h"
#include "harness/operators/rule.h"

namespace opconform::harness {

class Suite;
struct Evidence;
class Judgement;
struct KeptResult;

struct Parameter {
  enum class Kind { kScalar, kIntArray, kFloat, kInt64 };
  std::string_view name;
  Kind kind;
};

// Every prototype is the input, then the attributes, then the output unless in place.
struct Signature {
  std::string_view name;    // "celu"
  std::string_view header;  // "aclnnop/aclnn_celu.h"
  EntryPoint entry;
  std::optional<EntryPoint> in_place_entry;
  std::string_view input = "self";
  std::vector<Parameter> attributes;
  bool broadcasts = false;  // the input to the output
  size_t min_rank = 0;
  size_t max_rank = 8;
  std::vector<Product> products;                // where every release offers it
  std::vector<Product> products_some_releases;  // where only some do
};

using Clauses = std::vector<const Rule*>;

class Operator {
 public:
  explicit Operator(Signature signature) : signature_(std::move(signature)) {}
  virtual ~Operator() = default;

  const Signature& signature() const { return signature_; }
  std::string name() const { return std::string(signature_.name); }
  // The values that Call::in_place can take.
  std::vector<bool> Forms() const { return signature_.in_place_entry ? std::vector{false, true} : std::vector{false}; }
  const EntryPoint& Entry(bool in_place) const { return in_place ? *signature_.in_place_entry : signature_.entry; }

  // The rules that only this operator has.
  virtual std::vector<const Rule*> OwnRules() const = 0;

  // Adds the rules that bear on the status of phase 1, as far as its arguments are not null. None means plainly valid.
  virtual void Review(const Call& call, Product product, Clauses& clauses) const = 0;

  // The input dtypes that the page lists for the product.
  virtual std::vector<DType> InputDTypes(Product product) const = 0;

  // The output that goes with the call's input and attributes when nothing else is said.
  virtual Tensor DefaultOutput(const Call& call) const = 0;

  // A call with data and attributes that make a misplaced element show. `variant` varies both.
  virtual Call Sample(DType dtype, const Shape& shape, uint64_t variant) const = 0;

  // The call with unusual attributes, valid or not.
  virtual std::vector<Call> AttributeVariants(const Call& call) const = 0;

  // The call with one attribute changed a little, as a plan cache's key or a seed's hash might fail to notice.
  virtual std::vector<Call> NearAttributes(const Call& /*call*/) const { return {}; }

  // The call with plainer attributes, for the shrinker.
  virtual std::vector<Call> PlainerAttributes(const Call& call) const = 0;

  // Adds the cases that only this operator needs.
  virtual void AddCases(Suite& suite) const = 0;

  // Small calls with hard inputs, from which the golden vectors are made.
  virtual std::vector<Call> GoldenCalls() const = 0;

  // The correctly rounded output elements of a small valid call.
  virtual Bytes Reference(const Call& call, std::span<const std::byte> input) const = 0;

  // Judges the values that an accepted call produced.
  virtual void Judge(const Evidence& evidence, Judgement& judgement) const = 0;

  // Judges a result against those of earlier steps with other attributes.
  virtual void JudgeAgainst(const KeptResult& /*latest*/, std::span<const KeptResult> /*earlier*/,
                            Judgement& /*judgement*/) const {}

 private:
  Signature signature_;
};

std::span<const Operator* const> AllOperators();

// Takes "reflection_pad1d", "ReflectionPad1d", "aclnnReflectionPad1d" and in-place names, in any letter case.
const Operator* FindOperator(std::string_view name);
// The same, but throws InputError with the names that there are.
const Operator& OperatorNamed(std::string_view name);

}  // namespace opconform::harness
