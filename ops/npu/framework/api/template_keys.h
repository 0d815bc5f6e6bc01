// The macros that declare a kernel's template parameters, and the tiling key that a choice of them stands for.
#pragma once

#include "ops/npu/framework/api/dtypes.h"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_INPUT(index) (100'000'000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900'000'000 + (index))
// Only the generator reads the selection.
#define ASCENDC_TPL_SEL(...)

#ifdef ASCENDC_TPL_KERNEL
#define ASCENDC_TPL_ARGS_DECL(...)
#else

#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace opconform::ops::framework {

struct TemplateParameter {
  enum class Kind { kNumber, kType, kIndexed, kBool, kNone };

  std::string name;
  Kind kind;
  int bits;
  std::vector<uint64_t> values;  // For kIndexed, the first says whether the others are a list or ranges.
};

using TemplateParameters = std::vector<TemplateParameter>;

// All ones if the values are not among those declared.
uint64_t TilingKeyOf(const TemplateParameters& declared, const std::vector<uint64_t>& values);

}  // namespace opconform::ops::framework
#pragma GCC visibility pop

inline constexpr uint64_t INVALID_TILING_KEY = UINT64_MAX;

#define OPCONFORM_PARAMETER(name, kind, bits, ...)                                         \
  opconform::ops::framework::TemplateParameter {                                           \
    #name, opconform::ops::framework::TemplateParameter::Kind::kind, bits, { __VA_ARGS__ } \
  }
#define ASCENDC_TPL_DTYPE_DECL(name, ...) OPCONFORM_PARAMETER(name, kNumber, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) OPCONFORM_PARAMETER(name, kNumber, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) OPCONFORM_PARAMETER(name, kType, 8, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) OPCONFORM_PARAMETER(name, kIndexed, bits, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) OPCONFORM_PARAMETER(name, kBool, 1, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_UINT_SEL(name, ...) ASCENDC_TPL_UINT_DECL(name, 0, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
// These are no template parameters.
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) OPCONFORM_PARAMETER(, kNone, 0, )
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) OPCONFORM_PARAMETER(, kNone, 0, )
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) OPCONFORM_PARAMETER(, kNone, 0, )

#define ASCENDC_TPL_ARGS_DECL(op_type, ...) \
  static const opconform::ops::framework::TemplateParameters opconform_declared = {__VA_ARGS__};
#define ASCENDC_TPL_ARGS_SEL(...) \
  opconform::ops::framework::TemplateParameters { __VA_ARGS__ }
#define GET_TPL_TILING_KEY(...) opconform::ops::framework::TilingKeyOf(opconform_declared, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
