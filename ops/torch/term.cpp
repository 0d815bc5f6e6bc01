#include "ops/torch/term.h"

#include <ATen/ops/zeros.h>

#include "ops/torch/wrap.h"

namespace opconform::ops::aten {
namespace {

using Stack = std::vector<c10::IValue>;

struct Evaluator {
  Stack Evaluate(std::span<const Term> terms) const {
    Stack stack;
    for (const Term& term : terms) {
      const Stack values = std::visit(*this, static_cast<const Term::variant&>(term));
      stack.insert(stack.end(), values.begin(), values.end());
    }
    return stack;
  }

  Stack operator()(const auto& value) const { return {c10::IValue(value)}; }
  Stack operator()(std::nullopt_t /*none*/) const { return Stack(1); }
  Stack operator()(aclDataType dtype) const { return (*this)(ScalarTypeOf(dtype)); }
  Stack operator()(Input input) const { return (*this)(inputs[input.number]); }

  Stack operator()(Amounts amounts) const {
    for (int64_t& value : amounts.values)
      value = is_trial ? std::clamp<int64_t>(value, 0, amounts.most_in_trial) : value;
    return (*this)(amounts.values);
  }

  Stack operator()(const TensorList& list) const {
    c10::List<at::Tensor> tensors;
    for (const c10::IValue& member : Evaluate(list.members)) tensors.push_back(member.toTensor());
    return (*this)(tensors);
  }

  Stack operator()(const Apply& call) const {
    Stack stack = Evaluate(call.arguments);
    Dispatch(call.name, stack);
    if (!call.member) return stack;
    return stack[0].isTensorList() ? (*this)(stack[0].toTensorVector().at(*call.member))
                                   : Stack{stack.at(*call.member)};
  }

  std::vector<at::Tensor> inputs;
  bool is_trial;
};

}  // namespace

std::string WhyRefused(std::span<const Term> terms, std::span<const View> inputs) try {
  Evaluator trial{{}, true};
  for (const View& input : inputs) {
    std::vector<int64_t> shape(input.shape.begin(), input.shape.begin() + input.rank);
    for (int64_t& length : shape) length = std::min<int64_t>(length, 2);
    trial.inputs.push_back(at::zeros(shape, ScalarTypeOf(input.dtype)));
  }
  trial.Evaluate(terms);
  return "";
} catch (const c10::Error& error) {
  return error.what_without_backtrace();
} catch (const std::runtime_error& error) {
  return error.what();
}

std::function<void()> Bind(std::vector<Term> terms, std::span<const View> inputs,
                           std::span<const std::optional<View>> outputs) {
  Evaluator evaluator{{}, false};
  for (const View& input : inputs) evaluator.inputs.push_back(Wrap(input));
  std::vector<at::Tensor> targets;
  for (const std::optional<View>& output : outputs) targets.push_back(output ? Wrap(*output) : at::Tensor());
  return [terms = std::move(terms), evaluator, targets] {
    const Stack results = evaluator.Evaluate(terms);
    for (size_t i = 0; i < targets.size(); ++i) {
      if (targets[i].defined()) targets[i].copy_(results[i].toTensor().reshape(targets[i].sizes()));
    }
  };
}

}  // namespace opconform::ops::aten
