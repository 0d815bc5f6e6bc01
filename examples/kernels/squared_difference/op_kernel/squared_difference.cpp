#include "kernel_operator.h"
#include "squared_difference_tiling_data.h"
#include "squared_difference_tiling_key.h"

using namespace AscendC;

template <typename T>
class SquaredDifference {
 public:
  __aicore__ SquaredDifference(GM_ADDR x, GM_ADDR y, GM_ADDR z, int64_t tile) {
    x_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    z_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(z));
    pipe_.InitBuffer(x_queue_, 2, tile * sizeof(T));
    pipe_.InitBuffer(y_queue_, 2, tile * sizeof(T));
    pipe_.InitBuffer(z_queue_, 2, tile * sizeof(T));
  }

  __aicore__ void Process(int64_t first, int32_t count) {
    const DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    LocalTensor<T> x = Load(x_queue_, x_[first], bytes);
    LocalTensor<T> y = Load(y_queue_, y_[first], bytes);
    LocalTensor<T> z = z_queue_.template AllocTensor<T>();
    Sub(z, x, y, count);
    PipeBarrier<PIPE_V>();
    Mul(z, z, z, count);
    x_queue_.FreeTensor(x);
    y_queue_.FreeTensor(y);
    z_queue_.EnQue(z);
    z = z_queue_.template DeQue<T>();
    DataCopyPad(z_[first], z, bytes);
    z_queue_.FreeTensor(z);
  }

 private:
  using InputQueue = TQue<TPosition::VECIN, 1>;

  __aicore__ static LocalTensor<T> Load(InputQueue& queue, const GlobalTensor<T>& from,
                                        const DataCopyExtParams& bytes) {
    LocalTensor<T> tensor = queue.template AllocTensor<T>();
    DataCopyPad(tensor, from, bytes, DataCopyPadExtParams<T>{});
    queue.EnQue(tensor);
    return queue.template DeQue<T>();
  }

  TPipe pipe_;
  InputQueue x_queue_, y_queue_;
  TQue<TPosition::VECOUT, 1> z_queue_;
  GlobalTensor<T> x_, y_, z_;
};

template <bool kIsHalf>
__global__ __aicore__ void squared_difference(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(SquaredDifferenceTiling);
  GET_TILING_DATA(data, tiling);
  SquaredDifference<std::conditional_t<kIsHalf, half, float>> op(x, y, z, data.tile);
  for (int64_t first = GetBlockIdx() * data.tile; first < data.count; first += GetBlockNum() * data.tile) {
    op.Process(first, min(data.tile, data.count - first));
  }
}
