#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "opconform/launch.h"

namespace {

using opconform::In;
using opconform::InOut;
using opconform::Out;

// Each core copies or adds 8 elements of x to y.
__global__ __aicore__ void Accumulate(GM_ADDR x, __gm__ float* y, bool atomic) {
  AscendC::GlobalTensor<float> from;
  AscendC::GlobalTensor<float> to;
  from.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x) + 8 * AscendC::GetBlockIdx());
  to.SetGlobalBuffer(y + 8 * AscendC::GetBlockIdx());
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, 32);
  AscendC::DataCopy(buffer.Get<float>(), from, 8);
  AscendC::PipeBarrier<PIPE_ALL>();
  if (atomic) AscendC::SetAtomicAdd<float>();
  AscendC::DataCopy(to, buffer.Get<float>(), 8);
  AscendC::SetAtomicNone();
}

std::string FaultOf(int cores, const opconform::KernelBuffer& y, bool atomic) try {
  opconform::Launch(Accumulate, cores, In(std::vector<float>(16, 2)), y, atomic);
  return "";
} catch (const opconform::KernelFault& fault) {
  const std::string message = fault.what();
  return message.substr(0, message.find(' '));
}

TEST(BareKernel, GivesItsResults) {
  std::vector<float> y(16);
  EXPECT_EQ(FaultOf(2, Out(y), false), "");
  EXPECT_EQ(FaultOf(2, InOut(y), true), "");
  EXPECT_EQ(y, std::vector<float>(16, 4));
}

TEST(BareKernel, ThrowsAtABrokenRule) {
  std::vector<float> y(16);
  EXPECT_EQ(FaultOf(1, Out(y), false), "[kernel.unwritten-output]");
  EXPECT_EQ(FaultOf(2, Out(y), true), "[kernel.undefined-read]");
  EXPECT_EQ(FaultOf(2, In(y), false), "[kernel.input-write]");
  EXPECT_EQ(FaultOf(4, Out(y), false), "[kernel.gm-bounds]");
}

}  // namespace
