// What the generated sources of an operator call.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>
#include <variant>

#include "aclnn/acl_meta.h"
#include "ops/npu/framework/api/template_keys.h"

#pragma GCC visibility push(default)
namespace opconform::ops::framework {

// Writes an operator's sources and its description. This is the `main` of a program that links its host code.
int Generate(int argc, char** argv, const TemplateParameters& declared,
             const std::vector<TemplateParameters>& selected);

// std::monostate leaves an optional tensor out, and gives an attribute its default.
using Argument = std::variant<std::monostate, const aclTensor*, const aclTensorList*, const aclScalar*,
                              const aclIntArray*, const char*, double, int64_t>;

// The names that the library's function gives to the definition's tensors, where they differ. Returns true.
bool RenameTensors(std::initializer_list<std::pair<const char*, const char*>> names);

// `arguments` are the definition's inputs, attributes and outputs, in that order. With `checks_shapes`, an output must
// have the shape that the operator infers.
aclnnStatus PlanCall(const char* function, bool checks_shapes, const std::vector<Argument>& arguments,
                     uint64_t* workspace_size, aclOpExecutor** executor);
aclnnStatus LaunchCall(const char* function, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                       aclrtStream stream);

}  // namespace opconform::ops::framework
#pragma GCC visibility pop
