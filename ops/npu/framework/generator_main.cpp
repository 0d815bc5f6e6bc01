// Compiled with the header that declares the kernel's template parameters, if it has any, and linked with its host
// code.
#include "ops/npu/framework/api/entry_points.h"

int main(int argc, char** argv) {
  using namespace opconform::ops::framework;
  return Generate(argc, argv, declared_parameters, selected_parameters);
}
