#include "ops/torch/aten.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/celu.h>
#include <ATen/ops/elu.h>
#include <ATen/ops/erfc.h>
#include <ATen/ops/log2.h>
#include <ATen/ops/normal.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/reflection_pad1d.h>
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

at::Tensor Result(const Elementwise& op, std::vector<at::Tensor> inputs) {
  const auto number = [](const Number& value) { return std::visit([](auto x) { return at::Scalar(x); }, value); };
  // PyTorch has neither of these.
  if (op.name == "FastGelu" || op.name == "Swish") {
    const at::Tensor x = inputs[0].to(at::kFloat);
    return x.mul(x.mul(op.numbers.empty() ? 1.702 : number(op.numbers[0])).sigmoid()).to(inputs[0].dtype());
  }
  // It throws on an integer remainder by zero. Remainder's page gives the dividend for that, and Fmod's nothing.
  const auto is_integer = [](const at::Tensor& tensor) { return at::isIntegralType(tensor.scalar_type(), true); };
  if ((op.name == "fmod.Tensor" || op.name == "remainder.Tensor") && std::ranges::all_of(inputs, is_integer)) {
    const at::Tensor by_zero = inputs[1].eq(0);
    const at::Tensor divisor = inputs[1].masked_fill(by_zero, 1);
    return inputs[0].where(by_zero, op.name == "fmod.Tensor" ? inputs[0].fmod(divisor) : inputs[0].remainder(divisor));
  }

  std::vector<c10::IValue> stack(inputs.begin(), inputs.end());
  for (const Number& value : op.numbers) stack.emplace_back(number(value));
  Dispatch(op.name, stack);
  return stack[0].toTensor();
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
