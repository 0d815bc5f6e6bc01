// Linked with an operator's host code. OPCONFORM_KEYS is the header that declares the kernel's template parameters.
#include "ops/npu/framework/api/entry_points.h"

static opconform::ops::framework::TemplateParameters declared_parameters;
static std::vector<opconform::ops::framework::TemplateParameters> selected_parameters;

// The header may use the macros in any namespace.
#undef ASCENDC_TPL_ARGS_DECL
#undef ASCENDC_TPL_SEL
#define ASCENDC_TPL_ARGS_DECL(op_type, ...) \
  static const auto opconform_declared = ::declared_parameters = {__VA_ARGS__};
#define ASCENDC_TPL_SEL(...) static const auto opconform_selected = ::selected_parameters = {__VA_ARGS__};
#ifdef OPCONFORM_KEYS
#include OPCONFORM_KEYS
#endif

int main(int argc, char** argv) {
  return opconform::ops::framework::Generate(argc, argv, declared_parameters, selected_parameters);
}
