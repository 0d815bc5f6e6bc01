#pragma once

// The specimen's aclnnAddPair, described to the harness. It shows that the core takes any prototype.

#include <cmath>

#include "harness/base/operator.h"
#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/check/judgement.h"
#include "harness/check/result_checker.h"
#include "harness/generate/case_source.h"

namespace opconform::harness {

class PairOperator : public Contract, public CaseSource, public ResultChecker {
 public:
  RuleList OwnRules() const override { return {}; }
  RuleList ResultRules() const override { return {&rules::kExactResults}; }
  std::vector<DType> InputDTypes(Product /*product*/) const override { return {DType::kInt32}; }
  Tensor DefaultOutput(const Call& call, size_t /*number*/) const override {
    return {DType::kInt32, call.Input()->shape};
  }

  void Review(const Call& call, Product /*product*/, RuleList& found) const override {
    for (const Tensor* tensor : TensorsOf(call)) {
      if (tensor->dtype != DType::kInt32) found.push_back(&rules::kInputDType);
      if (tensor->shape != TensorsOf(call)[0]->shape) found.push_back(&rules::kEqualShapes);
    }
  }

  Call Sample(const Operator& op, DType dtype, const Shape& shape, uint64_t variant) const override {
    return MakeCall(op,
                    {{.dtype = dtype, .shape = shape, .data = RandomBits{variant}},
                     {.dtype = dtype, .shape = shape, .data = RandomBits{~variant}}},
                    {Scalar::Of(DType::kDouble, 3), Scalar::Of(DType::kInt8, -2), Scalar{DType::kBool, variant % 2}});
  }

  void Check(const CallResult& result, Judgement& judgement) const override {
    const auto attribute = [&](size_t i) { return std::get<Scalar>(result.call.Attribute(i)).Value(); };
    const auto scale = static_cast<int64_t>(std::abs(attribute(0)) < 1e9 ? attribute(0) : 0);
    for (int64_t i = 0; i < Size(result.call); ++i) {
      const auto at = [&](const ElementReader& read) { return LoadPart(Info(DType::kInt32), read(i, 1), 0); };
      const uint64_t x = at(result.inputs[0]);
      const uint64_t y = at(result.inputs[1]);
      const std::array<uint64_t, 2> expected = {x + scale * y + static_cast<int64_t>(attribute(1)),
                                                attribute(2) != 0 ? y - x : x - y};
      for (size_t output = 0; output < expected.size(); ++output) {
        if (at(result.outputs[output]) == static_cast<uint32_t>(expected[output])) continue;
        judgement.Violate(rules::kExactResults, symptoms::kWrongValue, "the exact result", "another", {})
            .cause_unknown = true;
        return;
      }
    }
  }

  Bytes RoundedResult(const Call& /*call*/, std::span<const ElementReader> /*inputs*/,
                      size_t /*output*/) const override {
    return {};
  }
};

inline std::shared_ptr<const Operator> MakePairOperator() {
  using enum Parameter::Kind;
  const auto parts = std::make_shared<PairOperator>();
  const Signature signature{.name = "add_pair",
                            .header = "harness/tests/specimen/aclnn_pair.h",
                            .api = "aclnnAddPair",
                            .parameters = {{"x", kInput},
                                           {"scale", kValue, DType::kDouble},
                                           {"y", kInput},
                                           {"shift", kValue, DType::kInt8},
                                           {"sum", kOutput},
                                           {"swap", kValue, DType::kBool},
                                           {"difference", kOutput}},
                            .products = {Product::kAtlasA2}};
  return std::make_shared<Operator>(signature, parts, parts, parts);
}

}  // namespace opconform::harness
