#include "kernel_operator.h"

using namespace AscendC;

constexpr int64_t kTile = 4096;

extern "C" __global__ __aicore__ void leaky_relu_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  GlobalTensor<float> input, output;
  input.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
  output.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in_queue;
  TQue<TPosition::VECOUT, 1> out_queue;
  pipe.InitBuffer(in_queue, 2, kTile * sizeof(float));
  pipe.InitBuffer(out_queue, 2, kTile * sizeof(float));

  const int64_t end = min((GetBlockIdx() + 1) * data.perCore, data.count);
  for (int64_t first = GetBlockIdx() * data.perCore; first < end; first += kTile) {
    const int32_t count = min(kTile, end - first);
    const DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
    LocalTensor<float> in = in_queue.AllocTensor<float>();
    DataCopyPad(in, input[first], bytes, DataCopyPadExtParams<float>{});
    in_queue.EnQue(in);

    in = in_queue.DeQue<float>();
    LocalTensor<float> out = out_queue.AllocTensor<float>();
    LeakyRelu(out, in, data.slope, count);
    in_queue.FreeTensor(in);
    out_queue.EnQue(out);

    out = out_queue.DeQue<float>();
    DataCopyPad(output[first], out, bytes);
    out_queue.FreeTensor(out);
  }
}
