// The rows are dealt to the cores in turn. Each is read twice, a tile at a time: to sum its squares, and to scale it.
// All arithmetic is in FLOAT.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int64_t kTile = 2048;

template <typename T>
class KernelRmsNorm {
 public:
  __aicore__ KernelRmsNorm(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd) {
    x_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    gamma_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(gamma));
    y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    rstd_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(rstd));
    pipe_.InitBuffer(in_queue_, 2, kTile * sizeof(T));
    pipe_.InitBuffer(out_queue_, 2, kTile * sizeof(float));
    pipe_.InitBuffer(buffer_, 2 * kTile * sizeof(float));
  }

  __aicore__ void Process(int64_t row, int64_t width, float epsilon) {
    const LocalTensor<float> a = buffer_.Get<float>();
    const LocalTensor<float> b = a[kTile];
    float sum = 0;
    for (int64_t first = 0; first < width; first += kTile) {
      const int32_t count = min(kTile, width - first);
      Load(a, x_[row * width + first], count);
      Mul(a, a, a, count);
      ReduceSum(a, a, b, count);
      sum += a.GetValue(0);
    }
    const float rstd = 1 / sqrt(sum / width + epsilon);
    Duplicate(a, rstd, 1);
    Store(rstd_[row], a, 1);

    for (int64_t first = 0; first < width; first += kTile) {
      const int32_t count = min(kTile, width - first);
      Load(a, x_[row * width + first], count);
      Load(b, gamma_[first], count);
      Muls(a, a, rstd, count);
      Mul(a, a, b, count);
      Store(y_[row * width + first], a, count);
    }
  }

 private:
  template <typename To, typename From>
  __aicore__ static void Convert(const LocalTensor<To>& to, const LocalTensor<From>& from, int32_t count) {
    if constexpr (sizeof(To) == sizeof(From)) {
      Muls(to, from, 1.0F, count);
    } else {
      Cast(to, from, sizeof(To) > sizeof(From) ? RoundMode::CAST_NONE : RoundMode::CAST_RINT, count);
    }
  }

  __aicore__ void Load(const LocalTensor<float>& to, const GlobalTensor<T>& from, int32_t count) {
    LocalTensor<T> in = in_queue_.AllocTensor<T>();
    const DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    DataCopyPad(in, from, bytes, DataCopyPadExtParams<T>{});
    in_queue_.EnQue(in);
    in = in_queue_.DeQue<T>();
    Convert(to, in, count);
    in_queue_.FreeTensor(in);
  }

  template <typename U>
  __aicore__ void Store(const GlobalTensor<U>& to, const LocalTensor<float>& from, int32_t count) {
    LocalTensor<U> out = out_queue_.AllocTensor<U>();
    Convert(out, from, count);
    out_queue_.EnQue(out);
    out = out_queue_.DeQue<U>();
    DataCopyPad(to, out, DataCopyExtParams{1, static_cast<uint32_t>(count * sizeof(U)), 0, 0, 0});
    out_queue_.FreeTensor(out);
  }

  TPipe pipe_;
  TQue<TPosition::VECIN, 1> in_queue_;
  TQue<TPosition::VECOUT, 1> out_queue_;
  TBuf<TPosition::VECCALC> buffer_;
  GlobalTensor<T> x_, gamma_, y_;
  GlobalTensor<float> rstd_;
};

extern "C" __global__ __aicore__ void rms_norm_custom(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
                                                      GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  KernelRmsNorm<DTYPE_X> op(x, gamma, y, rstd);
  for (int64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) op.Process(row, data.width, data.epsilon);
}
