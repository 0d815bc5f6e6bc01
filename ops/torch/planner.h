// Phase 1 of an operator that is not element-wise: it checks the tensors, and makes an executor for their terms.
#pragma once

#include "ops/torch/entry.h"
#include "ops/torch/term.h"

namespace opconform::ops {

using Shape = std::vector<int64_t>;

struct Operand {
  aten::Term term;
  aclDataType dtype;
  Shape shape;

  int64_t rank() const { return std::ssize(shape); }
  // Refuses a dtype that no page lets this one be cast to.
  aten::Term As(aclDataType other) const;
};

struct Planner {
  Operand In(const char* name, const aclTensor* handle, DTypes allowed);
  Operand Optional(const char* name, const aclTensor* handle, DTypes allowed) {
    return handle != nullptr ? In(name, handle, allowed) : Operand{std::nullopt, ACL_DT_UNDEFINED, {}};
  }
  // `result` is the dtype that is cast to the output's.
  void Out(const char* name, const aclTensor* handle, DTypes allowed, const Shape& shape, aclDataType result);
  void Out(const char* name, const aclTensor* handle, aclDataType dtype, const Shape& shape) {
    Out(name, handle, Bit(dtype), shape, dtype);
  }

  std::vector<Tensor> inputs;
  std::vector<std::optional<Tensor>> outputs;  // one for each result of the terms
  std::vector<aten::Term> terms;
};

aclnnStatus PlanTerms(const char* function, std::string_view name, uint64_t* size, aclOpExecutor** executor,
                      const std::function<void(Planner&)>& plan);

// By the vendor's table.
aclDataType Promote(aclDataType first, aclDataType second);
Shape Broadcast(Shape first, Shape second);

inline void Require(bool condition, const char* requirement) {
  if (!condition) Refuse("{}", requirement);
}

}  // namespace opconform::ops
