// The part of a description's contract that does not concern shapes.
#pragma once

#include "harness/operators/described/description.h"

namespace opconform::harness {

inline constexpr size_t kHighestRank = 8;

class DescribedContract : public Contract {
 public:
  explicit DescribedContract(SharedDescription description) : page_(std::move(description)) {}

  RuleList OwnRules() const override { return page_->own_rules; }
  void Review(const Call& call, Product product, RuleList& found) const override;
  const Rule* OptionalDTypeRule() const override;
  bool ReadsElsewhere() const override { return page_->signature.names_axes; }
  std::vector<DType> InputDTypes(Product product) const override;
  Tensor DefaultOutput(const Call& call, size_t number) const override;

 protected:
  const OperatorDescription& page() const { return *page_; }
  std::pair<size_t, size_t> RanksOf(const CallRules& chosen) const {
    return chosen.ranks.value_or(std::pair(page_->signature.min_rank, page_->signature.max_rank));
  }

 private:
  virtual void ReviewShapes(const Call& call, const CallRules& chosen, RuleList& found) const = 0;
  virtual Shape OutputShape(const Call& call, size_t number) const = 0;

  SharedDescription page_;
};

}  // namespace opconform::harness
