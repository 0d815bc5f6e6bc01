// The engine of the element-wise operators. An operator gives a Description, and overrides only what it adds.
#pragma once

#include <mutex>
#include <vector>

#include "harness/judge/element_error.h"
#include "harness/judge/standards.h"
#include "harness/operators/operator.h"

namespace opconform::harness {

struct Interval {
  double low;
  double high;
};

using Attributes = std::vector<Attribute>;

class Elementwise : public Operator {
 public:
  struct Description {
    Signature signature;
    std::vector<DType> inputs;
    std::vector<DType> outputs;
    std::vector<const Rule*> own_rules;
    // The rules for what the page's tables leave out. Null means that it is plainly valid.
    const Rule* unlisted_output;
    const Rule* other_format;
    const Rule* empty_tensor;

    Formula formula;
    OpenClLimits opencl;
    // Where any implementation is accurate and no two inputs give much the same result. Layouts are tested here.
    Interval tame;
    // Where the function does most of its changing. Sweeps are densest here.
    Interval lively;
    // Inputs at which results become exact, underflow or saturate, or where implementations change method.
    std::vector<double> landmarks;
  };

  explicit Elementwise(Description description)
      : Operator(description.signature), description_(std::move(description)) {}

  std::vector<const Rule*> OwnRules() const override { return description_.own_rules; }
  void Review(const Call& call, Product product, Clauses& clauses) const override;
  std::vector<DType> InputDTypes(Product product) const override;
  Tensor DefaultOutput(const Call& call) const override;
  Call Sample(DType dtype, const Shape& shape, uint64_t variant) const override;
  std::vector<Call> AttributeVariants(const Call& /*call*/) const override { return {}; }
  std::vector<Call> PlainerAttributes(const Call& call) const override;
  void AddCases(Suite& suite) const override;
  std::vector<Call> GoldenCalls() const override;
  Bytes Reference(const Call& call, std::span<const std::byte> input) const override;
  void Judge(const Evidence& evidence, Judgement& judgement) const override;

  const Description& description() const { return description_; }

  // The attributes to sweep, the most important first. Samples use the first three, exhaustive sweeps the first four.
  virtual std::vector<Attributes> Settings(uint64_t /*seed*/) const { return {{}}; }
  // What the oracle is told of the attributes.
  virtual double ParameterOf(const Attributes& /*attributes*/) const { return 0; }
  virtual Interval Lively(const Attributes& /*attributes*/) const { return description_.lively; }
  virtual std::vector<double> Landmarks(const Attributes& /*attributes*/) const { return description_.landmarks; }

 protected:
  virtual const Rule* FormatRule(const Call& /*call*/) const { return description_.other_format; }

 private:
  void ReviewOutput(const Call& call, Product product, Clauses& clauses) const;

  Description description_;
  mutable std::once_flag sampled_;
  mutable std::vector<Attributes> sample_settings_;
};

}  // namespace opconform::harness
