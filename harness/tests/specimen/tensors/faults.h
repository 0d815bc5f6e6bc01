#pragma once

// The faults of the operators of any shape. Search for a name to find its hook. Each comment names a GitHub issue or
// pull request about a mistake of the same kind; the operators and thresholds here are our own.

#include <string_view>

namespace opconform::specimen {

struct TensorFault {
  std::string_view name;
  std::string_view op;
  std::string_view rule;             // that it must be filed under
  std::string_view dtype = "FLOAT";  // to which the run is narrowed
  std::string_view level = "quick";  // the lowest that must catch it
};

inline constexpr TensorFault kTensorFaults[] = {
    // The wrong formula: tile-ai/tilelang#1243, LBANN/lbann#2024, ooples/AiDotNet.Tensors#46, torchcvnn/torchcvnn#32,
    // PaddlePaddle/Paddle#21165, tile-ai/tilelang#2626
    {"rms-norm-adds-epsilon-outside-the-root", "rms_norm", "accuracy.ulp"},
    {"l2-norm-adds-epsilon-outside-the-root", "my_l2_norm", "accuracy.ulp", "FLOAT16"},
    {"rms-norm-has-a-fixed-epsilon", "rms_norm", "accuracy.ulp"},
    {"layer-norm-divides-by-n-minus-1", "layer_norm", "accuracy.ulp"},
    {"var-of-long-rows-is-always-unbiased", "var", "shape.size"},
    {"swi-glu-swaps-the-halves", "swi_glu", "accuracy.ulp"},
    {"re-glu-swaps-the-halves", "my_re_glu", "accuracy.ulp"},
    {"log-softmax-clips-its-logits", "log_softmax", "accuracy.ulp"},
    {"permute-applies-the-inverse", "permute", "shape.rank"},

    // A narrow intermediate: pytorch/pytorch#2391 and #133085, sonos/tract#2587, ml-explore/mlx#3909,
    // ROCm/AMDMIGraphX#1515, CanReader/FastNN#10
    {"sum-accumulates-in-half", "reduce_sum", "accuracy.ulp", "FLOAT16"},
    {"sum-keeps-tile-totals-in-bf16", "reduce_sum", "shape.size", "BF16"},
    {"mean-overflows-in-half", "mean", "shape.size", "FLOAT16"},
    {"softmax-sums-in-half", "softmax", "shape.size", "FLOAT16"},
    {"rms-norm-squares-overflow-in-half", "rms_norm", "accuracy.ulp", "FLOAT16"},
    {"l2-norm-saves-its-scale-in-half", "my_l2_norm", "accuracy.ulp", "FLOAT16"},
    {"argmax-compares-in-half", "arg_max", "accuracy.exact"},
    {"matmul-always-uses-hf32", "matmul", "accuracy.ulp"},
    {"matmul-keeps-tile-totals-in-half", "matmul", "shape.size", "FLOAT16"},

    // An unstable method: NVIDIA/FasterTransformer#43, microsoft/onnxruntime#28463, tenstorrent/tt-metal#45968,
    // tenstorrent/pytorch2.0_ttnn#1341
    {"softmax-subtracts-no-maximum", "softmax", "accuracy.ulp"},
    {"log-softmax-is-the-log-of-softmax", "log_softmax", "accuracy.ulp"},
    {"layer-norm-takes-one-pass", "layer_norm", "accuracy.ulp"},
    {"var-takes-one-pass", "var", "accuracy.ulp"},

    // The first value, or a special one: FluxML/NNlib.jl#43, apache/mxnet#9007,
    // flashinfer-ai/flashinfer#1178, apache/tvm#19578
    {"softmax-maximum-starts-at-zero", "softmax", "accuracy.ulp"},
    {"argmax-starts-at-zero", "arg_max", "accuracy.exact"},
    {"amax-starts-at-the-lowest-half", "amax", "accuracy.ulp"},
    {"softmax-of-a-masked-block-is-nan", "softmax", "shape.size"},
    {"sum-of-nothing-is-unwritten", "reduce_sum", "shape.empty"},

    // Padding is counted: hw-native-sys/pypto#2406, tenstorrent/tt-metal#16272
    {"amax-counts-padding", "amax", "accuracy.ulp"},
    {"amax-counts-padding-of-a-later-tile", "amax", "shape.size"},
    {"mean-divides-by-a-padded-length", "mean", "shape.size"},
    {"softmax-counts-padding", "softmax", "shape.size"},
    {"swi-glu-aligns-the-second-half", "swi_glu", "shape.size"},

    // Elements are lost or doubled: ROCm/rocm-systems#7711, PaddleJitLab/CUDATutorial#61,
    // STEllAR-GROUP/blaze_tensor#17,
    // tile-ai/tilelang-ascend#1341
    {"sum-drops-one-in-a-million", "reduce_sum", "shape.size"},
    {"sum-doubles-one-in-a-million", "reduce_sum", "shape.size"},
    {"centre-drops-the-last-of-a-long-row", "my_centre", "shape.size"},
    {"amax-skips-the-tail", "amax", "shape.size"},
    {"matmul-drops-the-tail-of-k", "matmul", "shape.size"},

    // Tiles are joined wrongly: Jittor/jittor#330, pytorch/pytorch#32863, tile-ai/TileOPs#239,
    // linkedin/Liger-Kernel#1252
    {"cumsum-loses-the-carry", "cumsum", "shape.size"},
    {"argmax-forgets-the-tile-offset", "arg_max", "shape.size"},
    {"softmax-takes-the-maximum-of-one-tile", "softmax", "shape.size"},
    {"softmax-does-not-rescale-its-sum", "softmax", "shape.size"},
    {"var-merges-halves-without-their-means", "var", "shape.size"},
    {"rms-norm-reuses-the-first-tile-of-gamma", "rms_norm", "shape.size"},
    {"l2-norm-cuts-rows-that-it-should-refuse", "my_l2_norm", "shape.size", "FLOAT16"},

    // Rows beyond a core's share: vllm-project/vllm-ascend#5012, ROCm/rocm-systems#7711
    {"rms-norm-does-one-row-a-core", "rms_norm", "shape.size"},
    {"rms-norm-drops-the-remainder-of-rows", "rms_norm", "shape.size"},
    {"cumsum-carries-into-a-cores-next-row", "cumsum", "shape.size"},

    // A narrow counter or index: torch/cunn#150, plaidml/plaidml#1216, tenstorrent/tt-metal#4215
    {"softmax-counts-rows-in-16-bits", "softmax", "shape.size"},
    {"mean-counts-in-16-bits", "mean", "shape.size"},
    {"argmax-index-has-16-bits", "arg_max", "shape.size"},
    {"argmax-index-passes-through-half", "arg_max", "shape.size"},
    {"gather-index-has-16-bits", "gather", "shape.size"},

    // Two long axes at once: ml-explore/mlx#3784, eth-cscs/Tiled-MM#17, NVIDIA/cuda-samples#411
    {"sum-of-many-long-rows-stops-early", "reduce_sum", "shape.size"},
    {"matmul-misses-the-corner-tile", "matmul", "shape.size"},
    {"permute-skips-partial-tiles", "permute", "shape.size"},

    // Axes and indices: apache/mxnet#6947, tensorflow/tensorflow#27699, tenstorrent/tt-metal#17551,
    // tracel-ai/burn-onnx#523, hw-native-sys/pypto#1182
    {"sum-assumes-sorted-dims", "reduce_sum", "shape.rank"},
    {"softmax-takes-any-negative-dim-as-the-last", "softmax", "accuracy.ulp"},
    {"mean-that-drops-a-middle-axis-loses-a-block", "mean", "shape.rank"},
    {"gather-clamps-negative-indices", "gather", "values.copy"},
    {"gather-takes-the-rows-to-be-as-wide-as-the-index", "gather", "shape.rank"},

    // Lists: microsoft/onnxruntime#735, tenstorrent/tt-metal#56824, #22845 and #4871
    {"cat-stops-at-an-empty-member", "cat", "shape.empty"},
    {"cat-copies-only-16-members", "cat", "shape.size"},
    {"cat-refuses-over-50-members", "cat", "shape.size"},
    {"cat-reads-members-in-the-first-dtype", "cat", "dtype.promotion", "FLOAT16"},
    {"cat-ignores-the-strides-of-later-members", "cat", "layout.input-strides"},

    // Optional tensors and later outputs: pytorch/pytorch#69208, candle-org/MindAct#2132, tenstorrent/tt-metal#45168,
    // InfiniTensor/InfiniCore#789
    {"layer-norm-drops-a-weight-without-bias", "layer_norm", "accuracy.ulp"},
    {"layer-norm-reads-a-null-weight", "layer_norm", "call.valid"},
    {"layer-norm-skips-rstd-without-mean", "layer_norm", "accuracy.ulp"},
    {"layer-norm-ignores-the-strides-of-mean", "layer_norm", "layout.output-strides"},
    {"rms-norm-saves-the-rms-itself", "rms_norm", "accuracy.ulp"},

    // A missing check: explosion/cython-blis#65, ml-explore/mlx#3571, qutip/qutip#2349
    {"layer-norm-takes-a-longer-bias", "layer_norm", "shape.relation"},
    {"rms-norm-takes-any-shape-of-rstd", "rms_norm", "shape.tiling-error"},
    {"cat-checks-only-the-first-shape", "cat", "shape.relation"},
    {"re-glu-takes-an-odd-length", "my_re_glu", "shape.relation"},
    {"sum-takes-repeated-dims", "reduce_sum", "attribute.range"},
};

}  // namespace opconform::specimen
