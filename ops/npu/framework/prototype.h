// The C parameters of an operator's phase 1, and how they reach its definition.
#pragma once

#include <string>
#include <vector>

#include "ops/npu/framework/definition.h"

namespace opconform::ops::framework {

// As an operator file has it: "tensor", "out", "inout", "scalar", "array", "dtype", "text", or a C type.
struct Parameter {
  std::string kind;
  std::string name;
  bool is_optional = false;
  bool is_list = false;  // of tensors

  bool IsTensor() const { return kind == "tensor" || kind == "out" || kind == "inout"; }
};

struct Prototype {
  std::string function;
  std::vector<Parameter> parameters;
  // For each input, attribute and output of the definition, the parameter that gives it, or else -1.
  std::vector<int> sources;
};

// The one that the toolkit's generator would make, but that a list of scalars is a tensor, and a list of floats or
// flags is an array.
Prototype OwnPrototype(const Definition& definition);

// One that the definition has to fit. Tensors go together in order. The others go by name, and then in order
// among those of a like type.
Prototype Adapted(const Definition& definition, std::string function, std::vector<Parameter> parameters);

// For messages: "y", or "out (y)" if the call knows it by another name.
std::string TensorName(const std::string& own);

// "SqrtV2" gives "sqrt_v2".
std::string SnakeCase(const std::string& name);

}  // namespace opconform::ops::framework
