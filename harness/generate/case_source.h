// Which calls of an operator are worth trying. The families and the grammar vary what it gives.
#pragma once

#include <functional>
#include <vector>

#include "harness/base/operator.h"

namespace opconform::harness {

class ChoiceReader;
class Suite;

using CallEdit = std::function<void(Call&)>;

class CaseSource {
 public:
  virtual ~CaseSource() = default;

  // A call with data and attributes that make a misplaced element show. `variant` varies both. Its first input has
  // that shape, or the nearest that the operator takes.
  virtual Call Sample(const Operator& op, DType dtype, const Shape& shape, uint64_t variant) const = 0;

  // The call with unusual attributes, valid or not.
  virtual std::vector<Call> AttributeVariants(const Call& /*call*/) const { return {}; }
  // The call with one attribute changed a little, as a plan cache's key or a seed's hash might fail to notice.
  virtual std::vector<Call> NearAttributes(const Call& /*call*/) const { return {}; }
  // The call with plainer attributes, for the shrinker.
  virtual std::vector<Call> PlainerAttributes(const Call& /*call*/) const { return {}; }

  // The ways to make the call's shapes smaller and keep them related. None if they are all alike, or not related.
  virtual std::vector<CallEdit> ShapeEdits(const Call& /*call*/) const { return {}; }
  // The sample with other lengths, members and data, as the choices say.
  virtual Call Rebound(Call sample, ChoiceReader& /*choices*/) const { return sample; }
  // Adds the family of cases that only this operator needs.
  virtual void AddCases(Suite& /*suite*/) const {}
  // Adds the cases from which to search for its largest errors, if its results have any.
  virtual void AddSearches(Suite& /*suite*/) const {}
  // Small calls with hard inputs, from which the golden vectors are made.
  virtual std::vector<Call> GoldenCalls(const Operator& /*op*/) const { return {}; }
};

inline Call Sample(const Operator& op, DType dtype, const Shape& shape, uint64_t variant) {
  return op.cases().Sample(op, dtype, shape, variant);
}

// A dtype and a form in which an operator is called.
struct Overload {
  const Operator* op;
  DType dtype;
  bool in_place;

  Call Sample(const Shape& shape, uint64_t variant) const;
  const Prototype& prototype() const { return op->prototype(in_place); }
  // A tensor of that length, at the lowest rank that the operator takes.
  Shape Row(int64_t length) const;
};

// Those that the page lists.
std::vector<Overload> OverloadsOf(const Operator& op, Product product);

}  // namespace opconform::harness
