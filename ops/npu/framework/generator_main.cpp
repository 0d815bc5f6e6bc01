// Compiled with the header that declares the kernel's template parameters, if it has any, and linked with its host code.
#include "ops/npu/framework/api/entry_points.h"

int main(int argc, char** argv) {
#ifdef OPCONFORM_HAS_KEYS
  return opconform::ops::framework::Generate(argc, argv, opconform_declared, opconform_selected);
#else
  return opconform::ops::framework::Generate(argc, argv, {}, {});
#endif
}
