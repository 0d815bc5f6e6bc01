// A kernel's fault has to cross from the model to a caller that may have another C++ runtime.
#include <opconform/launch.h>

#include <cstring>

__global__ __aicore__ void Fill(__gm__ int* out, int value) {
  AscendC::GlobalTensor<int> tensor;
  tensor.SetGlobalBuffer(out);
  tensor.SetValue(64 * AscendC::GetBlockIdx(), value);
}

int main() {
  std::vector<int> out(1);
  opconform::Launch(Fill, 1, opconform::Out(out), 7);
  try {
    opconform::Launch(Fill, 2, opconform::Out(out), 8);
  } catch (const opconform::KernelFault& fault) {
    return out[0] == 7 && std::strstr(fault.what(), "[kernel.gm-bounds]") != nullptr ? 0 : 1;
  }
  return 1;
}
