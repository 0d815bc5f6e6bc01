// The instantiations of a kernel that is a template.
#pragma once

#include <map>
#include <string>

#include "ops/npu/framework/api/template_keys.h"
#include "ops/npu/framework/definition.h"

namespace opconform::ops::framework {

// The type that a kernel has for the dtype.
std::string CTypeOf(ge::DataType dtype);

// By tiling key, the template arguments as source text, of those that the tuple can use.
std::map<uint64_t, std::string> Instantiations(const TemplateParameters& declared,
                                               const std::vector<TemplateParameters>& selected,
                                               const DTypeTuple& tuple);

}  // namespace opconform::ops::framework
