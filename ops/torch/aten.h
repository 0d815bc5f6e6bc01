// PyTorch's CPU kernels, driven by a plan. This header keeps libtorch's own out of other files, and fmt out of
// its own, since libtorch may bring another version.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "ops/api/plan.h"

namespace opconform::ops::aten {

// Wraps the plan's memory in tensors, and returns the call that computes it.
std::function<void()> Bind(const Plan& plan);

using Number = std::variant<bool, int64_t, double>;

struct NextTensor {};
using Argument = std::variant<NextTensor, std::nullptr_t, Number>;

struct Elementwise {
  std::string_view name;  // "add.Tensor"
  std::vector<Argument> arguments;
};

// Tries the operator on one element of each dtype. Empty if PyTorch takes them.
std::string WhyRefused(const Elementwise& op, std::span<const aclDataType> inputs, aclDataType output);

// The views have one shape.
std::function<void()> Bind(const Elementwise& op, std::span<const View> inputs, const View& output);

void SetThreads(int threads);
std::string Version();

}  // namespace opconform::ops::aten
