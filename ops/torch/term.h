// A computation in PyTorch's operators, as plain data that needs none of libtorch's headers.
#pragma once

#include <optional>

#include "ops/torch/aten.h"

namespace opconform::ops::aten {

struct Term;

struct Input {
  size_t number;
};

struct Apply {
  std::string_view name;  // "sum.dim_IntList"
  std::vector<Term> arguments;
  std::optional<size_t> member = std::nullopt;  // the one to take, if the result is a list or a tuple
};

// Integers that must suit the tensors' lengths, and so are clamped in a trial.
struct Amounts {
  std::vector<int64_t> values;
  int64_t most_in_trial;
};

struct TensorList {
  std::vector<Term> members;
};

struct Term : std::variant<std::nullopt_t, bool, int64_t, double, aclDataType, std::vector<int64_t>, Amounts, Input,
                           TensorList, Apply> {
  using variant::variant;
};

// Tries the terms on zeros with at most two along each axis. Empty if PyTorch takes them.
std::string WhyRefused(std::span<const Term> terms, std::span<const View> inputs);

// The results of the terms go to the outputs in order, with the outputs' dtypes and shapes.
std::function<void()> Bind(std::vector<Term> terms, std::span<const View> inputs,
                           std::span<const std::optional<View>> outputs);

}  // namespace opconform::ops::aten
