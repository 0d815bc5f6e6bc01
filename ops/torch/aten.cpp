#include "ops/torch/aten.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Parallel.h>
#include <ATen/ScalarOps.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/celu.h>
#include <ATen/ops/elu.h>
#include <ATen/ops/erfc.h>
#include <ATen/ops/log2.h>
#include <ATen/ops/log_sigmoid_forward.h>
#include <ATen/ops/normal.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/reflection_pad1d.h>
#include <ATen/ops/result_type.h>
#include <torch/csrc/api/include/torch/version.h>

#include <algorithm>
#include <random>

#include "ops/torch/wrap.h"

namespace opconform::ops::aten {
namespace {

void Compute(const Celu& celu, const at::Tensor& in, at::Tensor& out) {
  if (in.dtype() == out.dtype()) {
    at::elu_out(out, in, celu.alpha, 1, 1 / double{celu.alpha});  // celu has no out form; this is the call it makes
  } else {
    out.copy_(at::celu(in, celu.alpha));
  }
}

void Compute(const Log2& /*log2*/, const at::Tensor& in, at::Tensor& out) { at::log2_out(out, in); }

void Compute(const Erfc& /*erfc*/, const at::Tensor& in, at::Tensor& out) { at::erfc_out(out, in); }

void Compute(const ReflectionPad1d& padding, const at::Tensor& in, at::Tensor& out) {
  // PyTorch does not pad bool, and its out form wants a contiguous tensor of its own.
  const at::ScalarType type = in.scalar_type() == at::kBool ? at::kByte : in.scalar_type();
  at::Tensor result = out.view(type);
  if (result.is_contiguous() && in.data_ptr() != out.data_ptr()) {
    at::reflection_pad1d_out(result, in.view(type), {padding.left, padding.right});
  } else {
    result.copy_(at::reflection_pad1d(in.view(type), {padding.left, padding.right}));
  }
}

void Compute(const Normal& normal, const at::Tensor& mean, at::Tensor& out) {
  // The CPU generator has no offset and uses 32 bits of its seed, so both numbers are hashed into those.
  std::seed_seq words{normal.seed, normal.seed >> 32, normal.offset, normal.offset >> 32};
  uint32_t seed = 0;
  words.generate(&seed, &seed + 1);
  // The out form draws before it reads the mean.
  at::normal_out(out, mean.data_ptr() == out.data_ptr() ? mean.clone() : mean, normal.std,
                 at::detail::createCPUGenerator(seed));
}

using Stack = std::vector<c10::IValue>;

// As in Python, a number may stand for a tensor.
at::Tensor AsTensor(const c10::IValue& value) {
  return value.isTensor() ? value.toTensor() : at::native::wrapped_scalar_tensor(value.toScalar());
}

at::Tensor Call(std::string_view name, Stack stack) {
  Dispatch(name, stack);
  return stack[0].toTensor();
}

// PyTorch throws on an integer division by zero. Remainder's page gives the dividend for that, and the others nothing.
at::Tensor Divide(std::string_view name, Stack stack) {
  const at::Tensor dividend = AsTensor(stack[0]);
  const at::Tensor divisor = AsTensor(stack[1]);
  stack[0] = dividend;
  stack[1] = divisor;
  if (!at::isIntegralType(at::result_type(dividend, divisor), true)) return Call(name, stack);
  // A scalar may become zero in the tensor's dtype.
  const at::Tensor converted = divisor.to(at::result_type(dividend, divisor));
  stack[1] = converted.masked_fill(converted.eq(0), 1);
  return dividend.where(converted.eq(0), Call(name, stack));
}

// A name with a capital is an operator that PyTorch lacks, or has with other parameters.
at::Tensor Compose(std::string_view name, const Stack& stack) {
  const auto in_float = [&](size_t i) { return stack[i].toTensor().to(at::kFloat); };
  const auto beta = [&](size_t i) { return i == stack.size() ? 1.702 : stack[i].isNone() ? 1 : stack[i].toScalar(); };
  const at::Tensor x = AsTensor(stack[0]);
  if (name == "Swish") return in_float(0).mul(in_float(0).mul(beta(1)).sigmoid()).to(x.dtype());
  if (name == "SwishBackward") return Call("silu_backward", {in_float(0), in_float(1).mul(beta(2))}).to(x.dtype());
  if (name == "AddV3") return Call("add.Tensor", {x, stack[1], stack[2]});
  if (name == "AddRelu") return Call("add.Tensor", stack).relu();
  if (name == "SquaredRelu") return x.relu().square();
  if (name == "Shrink") return x.sub(x.sign(), stack[2].toScalar()).where(x.abs().gt(stack[1].toScalar()), 0);
  if (name == "GeluV2") return Call("gelu", {x, stack[1].toInt() == 0 ? "none" : "tanh"});
  if (name == "LogitGrad") return Call("logit_backward", {stack[1], x, stack[2]});
  if (name == "SeluBackward")
    return Call("elu_backward", {x, 1.6732632423543772, 1.0507009873554805, 1, true, stack[1]});
  if (name == "LogSigmoidBackward")
    return Call("log_sigmoid_backward", {x, stack[1], std::get<1>(at::log_sigmoid_forward(stack[1].toTensor()))});
  if (name == "DivMod" && stack[2].toInt() == 0) return x.div(AsTensor(stack[1]));
  if (name == "DivMod") return Divide("div.Tensor_mode", {x, stack[1], stack[2].toInt() == 1 ? "trunc" : "floor"});
  const bool divides = name == "fmod.Tensor" || name == "remainder.Tensor" || name == "floor_divide";
  return divides ? Divide(name, stack) : Call(name, stack);
}

at::Tensor Result(const Elementwise& op, const std::vector<at::Tensor>& inputs) {
  auto next = inputs.begin();
  const auto value_of = [&]<typename T>(T value) -> c10::IValue {
    if constexpr (std::is_same_v<T, NextTensor>) return *next++;
    if constexpr (std::is_same_v<T, Number>) return std::visit([](auto x) { return c10::IValue(x); }, value);
    return {};
  };
  Stack stack;
  for (const Argument& argument : op.arguments) stack.push_back(std::visit(value_of, argument));
  return Compose(op.name, stack);
}

}  // namespace

std::string WhyRefused(const Elementwise& op, std::span<const aclDataType> inputs, aclDataType output) try {
  std::vector<at::Tensor> ones;
  for (const aclDataType dtype : inputs) ones.push_back(at::ones({1}, ScalarTypeOf(dtype)));
  return c10::canCast(Result(op, ones).scalar_type(), ScalarTypeOf(output))
             ? ""
             : "it does not cast the result to the output's dtype";
} catch (const c10::Error& error) {
  return error.what_without_backtrace();
} catch (const std::runtime_error& error) {
  return error.what();
}

std::function<void()> Bind(const Elementwise& op, std::span<const View> inputs, const View& output) {
  std::vector<at::Tensor> tensors(inputs.size());
  std::ranges::transform(inputs, tensors.begin(), Wrap);
  return [=, out = Wrap(output)] { out.copy_(Result(op, tensors)); };
}

std::function<void()> Bind(const Plan& plan) {
  return [operation = plan.operation, in = Wrap(plan.input), out = Wrap(plan.output)]() mutable {
    std::visit([&](const auto& attributes) { Compute(attributes, in, out); }, operation);
  };
}

void SetThreads(int threads) { at::set_num_threads(threads); }

std::string Version() { return TORCH_VERSION; }

}  // namespace opconform::ops::aten
