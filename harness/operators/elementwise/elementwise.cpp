#include "harness/operators/elementwise/elementwise.h"

#include "harness/check/input_records.h"
#include "harness/check/values.h"
#include "harness/operators/elementwise/computation.h"

namespace opconform::harness {
namespace {

class ElementwiseChecker : public ResultChecker {
 public:
  explicit ElementwiseChecker(SharedDescription description) : description_(std::move(description)) {}

  void Check(const CallResult& result, Judgement& judgement) const override {
    CheckValues(result, ComputationOf(result.call), description_->opencl, judgement);
  }

  Bytes Reference(const Call& call, std::span<const ElementReader> inputs) const override {
    const Computation computation = ComputationOf(call);
    const std::vector<oracle::Function>& parts = computation.formula().parts;
    const DTypeInfo& to = Info(call.Output()->dtype);
    const int64_t count = Count(call.Output()->shape);
    InputRecords records(call, inputs);
    const auto elements = records.Next(count);
    Bytes output(count * to.Size());
    for (int64_t i = 0; i < count; ++i) {
      oracle::Argument argument{.attributes = computation.attributes[0]};
      records.Load(elements, i, argument.inputs);
      for (int part = 0; part < std::ssize(parts); ++part) {
        const uint64_t bits =
            oracle::CorrectlyRounded(parts[part], argument, to.IsFloating() ? to.format : oracle::kDouble);
        StorePart(to, output, i * to.Parts() + part,
                  to.IsFloating() ? bits : PartBits(to, std::bit_cast<double>(bits)));
      }
    }
    return output;
  }

 private:
  Computation ComputationOf(const Call& call) const {
    const DType dtype = ComputedDType(*description_, call).value();
    return {description_->formulas, dtype, AttributeReadings(*description_, call, dtype)};
  }

  SharedDescription description_;
};

}  // namespace

std::shared_ptr<const Operator> MakeElementwise(ElementwiseDescription description) {
  const auto shared = std::make_shared<const ElementwiseDescription>(std::move(description));
  return std::make_shared<Operator>(shared->signature, MakeElementwiseContract(shared), MakeElementwiseCases(shared),
                                    std::make_shared<ElementwiseChecker>(shared));
}

}  // namespace opconform::harness
