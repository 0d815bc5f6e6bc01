#pragma once

// The planted faults. Search for a name to find its hook, which shows what goes wrong.

#include <string_view>

#include "harness/tests/specimen/abi.h"

namespace opconform::specimen {

enum Operator { kCelu, kLog2, kErfc, kPad, kNormal };

struct Fault {
  std::string_view name;
  std::string_view kind;
  Operator op;
  aclDataType dtype;       // Only calls whose input has this dtype go wrong.
  std::string_view level;  // The lowest level that must catch it.
  std::string_view rule;   // The rule that must catch it.
  std::string_view accuracy = "opencl";
};

inline constexpr aclDataType kAnyDtype = ACL_DT_UNDEFINED;
inline constexpr std::string_view kQuick = "quick";
inline constexpr std::string_view kStandard = "standard";
inline constexpr std::string_view kExhaustive = "exhaustive";
inline constexpr std::string_view kStrict = "strict";

inline constexpr std::string_view kCancellation = "Cancellation";
inline constexpr std::string_view kIntermediateOverflow = "An intermediate overflows";
inline constexpr std::string_view kWrongFormula = "Wrong formula";
inline constexpr std::string_view kAttribute = "An attribute's range is assumed";
inline constexpr std::string_view kEndOfRange = "The end of the range";
inline constexpr std::string_view kExactPoint = "Exact points missed";
inline constexpr std::string_view kSubnormal = "Subnormals";
inline constexpr std::string_view kSpecialValue = "Special values";
inline constexpr std::string_view kNarrowIntermediate = "A narrow intermediate";
inline constexpr std::string_view kDtype = "A dtype fails or is misread";
inline constexpr std::string_view kInputStrides = "Input strides ignored";
inline constexpr std::string_view kOutputStrides = "Output strides ignored";
inline constexpr std::string_view kStorageOffset = "Storage offset ignored";
inline constexpr std::string_view kInPlace = "In place differs, or an input changes";
inline constexpr std::string_view kSharedStorage = "Tensors in one storage";
inline constexpr std::string_view kTail = "The tail";
inline constexpr std::string_view kSizePath = "A path chosen by size";
inline constexpr std::string_view kExtent16 = "A 16-bit extent";
inline constexpr std::string_view kIndex32 = "A 32-bit index";
inline constexpr std::string_view kInvalidAccepted = "An invalid call is accepted";
inline constexpr std::string_view kWrongStatus = "The wrong status";
inline constexpr std::string_view kEmpty = "Empty tensors and rank 0";
inline constexpr std::string_view kBroadcast = "Broadcast";
inline constexpr std::string_view kDistribution = "The wrong distribution";
inline constexpr std::string_view kRareNonFinite = "A rare non-finite sample";
inline constexpr std::string_view kRepeatedNoise = "Repeated noise";
inline constexpr std::string_view kSeedBits = "Seed or offset cut short";
inline constexpr std::string_view kRelatedSeeds = "Related seeds";
inline constexpr std::string_view kPrototype = "The wrong prototype";
inline constexpr std::string_view kPhases = "Data touched in phase 1";
inline constexpr std::string_view kWorkspace = "Workspace misused";
inline constexpr std::string_view kState = "State from earlier calls";
inline constexpr std::string_view kOtherOperator = "State from another operator";
inline constexpr std::string_view kExecutors = "Executors and streams";
inline constexpr std::string_view kSameView = "The output on the input";
inline constexpr std::string_view kChain = "A call reads an earlier one's result";
inline constexpr std::string_view kHandOff = "Phase 2 on another thread";
inline constexpr std::string_view kRace = "Two threads at once";
inline constexpr std::string_view kLeak = "A leak";
inline constexpr std::string_view kEndurance = "After many calls";
inline constexpr std::string_view kManyAlive = "Thousands of calls alive";
inline constexpr std::string_view kModeChanged = "The caller's floating-point mode is changed";
inline constexpr std::string_view kModeFollowed = "The caller's floating-point mode is followed";
inline constexpr std::string_view kSpan32 = "A 32-bit span";
inline constexpr std::string_view kAssumedAlignment = "Alignment assumed";
inline constexpr std::string_view kAllocation = "Storage and its allocation";
inline constexpr std::string_view kStrayRead = "A read outside the storage";
inline constexpr std::string_view kNullStrides = "Null strides";
inline constexpr std::string_view kNondeterminism = "Results differ between runs";
inline constexpr std::string_view kCrash = "A crash";
inline constexpr std::string_view kHang = "A hang";
inline constexpr std::string_view kDeviceError = "A device error";

inline constexpr Fault kFaults[] = {
    {"celu-exp-minus-one", kCancellation, kCelu, ACL_FLOAT, kQuick, "accuracy.ulp"},
    {"celu-series-used-too-far", kCancellation, kCelu, ACL_FLOAT, kQuick, "accuracy.ulp"},
    {"erfc-one-minus-erf", kCancellation, kErfc, ACL_DOUBLE, kQuick, "accuracy.ulp"},
    {"log2-modulus-rounded-first", kCancellation, kLog2, ACL_COMPLEX64, kQuick, "accuracy.ulp", kStrict},

    {"celu-blend-overflows", kIntermediateOverflow, kCelu, ACL_BF16, kQuick, "accuracy.exact"},
    {"celu-blend-overflows-in-tail", kIntermediateOverflow, kCelu, ACL_FLOAT, kQuick, "accuracy.exact"},
    {"erfc-square-overflows", kIntermediateOverflow, kErfc, ACL_FLOAT, kQuick, "accuracy.ulp"},
    {"log2-modulus-overflows", kIntermediateOverflow, kLog2, ACL_COMPLEX128, kQuick, "accuracy.ulp"},

    {"celu-is-elu", kWrongFormula, kCelu, ACL_BF16, kQuick, "accuracy.ulp"},
    {"log2-ln2-is-a-float", kWrongFormula, kLog2, ACL_COMPLEX128, kQuick, "accuracy.ulp"},
    {"pad-right-repeats-edge", kWrongFormula, kPad, ACL_INT16, kQuick, "pad.values"},
    {"pad-rank-3-swaps-sides", kWrongFormula, kPad, ACL_UINT8, kQuick, "shape.rank"},
    {"normal-std-is-variance", kWrongFormula, kNormal, ACL_DOUBLE, kQuick, "normal.moments"},
    {"erfc-one-wrong-input", kWrongFormula, kErfc, ACL_FLOAT16, kQuick, "accuracy.ulp", kStrict},
    {"erfc-wrong-table-entry", kWrongFormula, kErfc, ACL_FLOAT, kStandard, "accuracy.ulp"},
    {"log2-wrong-table-entry", kWrongFormula, kLog2, ACL_DOUBLE, kStandard, "accuracy.ulp"},
    {"erfc-piece-misses-its-edge", kWrongFormula, kErfc, ACL_FLOAT, kStandard, "accuracy.ulp"},
    {"log2-one-wrong-input", kWrongFormula, kLog2, ACL_FLOAT, kExhaustive, "accuracy.ulp"},

    {"celu-negative-alpha-is-identity", kAttribute, kCelu, ACL_FLOAT16, kQuick, "accuracy.ulp"},
    {"celu-int8-alpha-unsigned", kAttribute, kCelu, ACL_FLOAT, kQuick, "accuracy.ulp"},
    {"celu-bf16-alpha-read-as-half", kAttribute, kCelu, ACL_FLOAT, kQuick, "accuracy.ulp"},
    {"celu-alpha-near-1-is-1", kAttribute, kCelu, ACL_FLOAT, kQuick, "accuracy.ulp"},
    {"celu-reciprocal-of-tiny-alpha", kAttribute, kCelu, ACL_FLOAT, kQuick, "accuracy.subnormal", kStrict},
    {"normal-negative-seeds-alike", kAttribute, kNormal, ACL_FLOAT, kQuick, "normal.seed"},

    {"celu-overflow-saturates", kEndOfRange, kCelu, ACL_FLOAT16, kQuick, "accuracy.overflow"},
    {"celu-cutoff-ignores-alpha", kEndOfRange, kCelu, ACL_FLOAT, kQuick, "accuracy.ulp"},
    {"celu-exp-overflows-early", kEndOfRange, kCelu, ACL_FLOAT, kQuick, "accuracy.ulp"},
    {"erfc-argument-clamped", kEndOfRange, kErfc, ACL_FLOAT, kQuick, "accuracy.ulp"},
    {"erfc-underflows-early", kEndOfRange, kErfc, ACL_DOUBLE, kQuick, "accuracy.ulp"},

    {"log2-power-of-two-missed", kExactPoint, kLog2, ACL_FLOAT, kQuick, "accuracy.exact", kStrict},
    {"log2-one-power-of-two-missed", kExactPoint, kLog2, ACL_DOUBLE, kQuick, "accuracy.exact", kStrict},
    {"erfc-of-zero-below-one", kExactPoint, kErfc, ACL_FLOAT, kQuick, "accuracy.special", kStrict},

    {"log2-subnormal-not-scaled", kSubnormal, kLog2, ACL_DOUBLE, kQuick, "accuracy.subnormal"},
    {"erfc-result-flushed", kSubnormal, kErfc, ACL_FLOAT, kQuick, "accuracy.subnormal", kStrict},
    {"celu-subnormal-gets-leading-one", kSubnormal, kCelu, ACL_FLOAT16, kQuick, "accuracy.subnormal"},
    {"pad-flushes-subnormals", kSubnormal, kPad, ACL_FLOAT, kQuick, "pad.values"},

    {"log2-sign-dropped", kSpecialValue, kLog2, ACL_BF16, kQuick, "accuracy.ulp"},
    {"log2-of-infinity-finite", kSpecialValue, kLog2, ACL_FLOAT, kQuick, "accuracy.special"},
    {"log2-tile-test-misses-a-lane", kSpecialValue, kLog2, ACL_FLOAT, kStandard, "shape.size"},
    {"log2-of-minus-zero-nan", kSpecialValue, kLog2, ACL_FLOAT16, kQuick, "accuracy.special"},
    {"log2-wrong-side-of-cut", kSpecialValue, kLog2, ACL_COMPLEX64, kQuick, "accuracy.special", kStrict},
    {"celu-nan-becomes-zero", kSpecialValue, kCelu, ACL_FLOAT, kQuick, "accuracy.special"},
    {"erfc-of-minus-infinity-nan", kSpecialValue, kErfc, ACL_DOUBLE, kQuick, "accuracy.special"},
    {"pad-quiets-nans", kSpecialValue, kPad, ACL_FLOAT16, kQuick, "pad.values"},
    {"pad-loses-minus-zero", kSpecialValue, kPad, ACL_DOUBLE, kQuick, "pad.values"},

    {"celu-exp-in-half", kNarrowIntermediate, kCelu, ACL_FLOAT16, kQuick, "accuracy.ulp"},
    {"celu-alpha-in-half", kNarrowIntermediate, kCelu, ACL_FLOAT16, kQuick, "accuracy.ulp", kStrict},
    {"erfc-computed-in-float", kNarrowIntermediate, kErfc, ACL_DOUBLE, kQuick, "accuracy.ulp"},
    {"log2-input-cast-first", kNarrowIntermediate, kLog2, ACL_DOUBLE, kQuick, "accuracy.ulp"},
    {"log2-result-truncated", kNarrowIntermediate, kLog2, ACL_BF16, kQuick, "accuracy.ulp", kStrict},
    {"pad-copies-through-double", kNarrowIntermediate, kPad, ACL_INT64, kQuick, "pad.values"},
    {"normal-mean-through-float", kNarrowIntermediate, kNormal, ACL_DOUBLE, kQuick, "normal.near-mean"},

    {"log2-dtype-refused", kDtype, kLog2, ACL_INT16, kQuick, "call.valid"},
    {"log2-read-as-signed", kDtype, kLog2, ACL_UINT8, kQuick, "accuracy.ulp"},
    {"log2-high-word-dropped", kDtype, kLog2, ACL_INT64, kQuick, "accuracy.ulp"},
    {"log2-table-one-entry-short", kDtype, kLog2, ACL_INT32, kStandard, "shape.size"},
    {"log2-imaginary-part-unwritten", kDtype, kLog2, ACL_INT32, kQuick, "accuracy.ulp"},
    {"erfc-read-as-unsigned", kDtype, kErfc, ACL_INT64, kQuick, "accuracy.ulp"},
    {"erfc-true-is-255", kDtype, kErfc, ACL_BOOL, kQuick, "accuracy.ulp"},
    {"erfc-inplace-dtype-refused", kDtype, kErfc, ACL_BF16, kQuick, "form.in-place"},
    {"erfc-narrowing-refused", kDtype, kErfc, ACL_DOUBLE, kQuick, "call.valid"},
    {"pad-gather-copies-8-bytes", kDtype, kPad, ACL_COMPLEX128, kQuick, "layout.input-strides"},
    {"normal-dtype-refused", kDtype, kNormal, ACL_DOUBLE, kQuick, "call.valid"},

    {"log2-vector-step-ignored", kInputStrides, kLog2, ACL_INT8, kQuick, "layout.input-strides"},
    {"erfc-permuted-read-as-dense", kInputStrides, kErfc, ACL_FLOAT16, kQuick, "layout.input-strides"},
    {"erfc-eighth-stride-ignored", kInputStrides, kErfc, ACL_FLOAT, kQuick, "layout.input-strides"},
    {"erfc-batch-transposed-as-one", kInputStrides, kErfc, ACL_BF16, kQuick, "layout.input-strides"},
    {"celu-dense-if-storage-is-shape", kInputStrides, kCelu, ACL_FLOAT16, kQuick, "layout.input-strides"},
    {"erfc-channels-last-misread", kInputStrides, kErfc, ACL_FLOAT16, kStandard, "layout.input-strides"},
    {"celu-stride-0-assumed-outermost", kInputStrides, kCelu, ACL_BF16, kQuick, "layout.input-strides"},
    {"pad-row-pitch-ignored", kInputStrides, kPad, ACL_INT32, kQuick, "layout.input-strides"},
    {"log2-transposing-loses-corner", kInputStrides, kLog2, ACL_FLOAT16, kStandard, "layout.input-strides"},
    {"normal-mean-strides-ignored", kInputStrides, kNormal, ACL_FLOAT, kQuick, "layout.input-strides"},

    {"celu-permuted-written-as-dense", kOutputStrides, kCelu, ACL_FLOAT, kQuick, "layout.output-strides"},
    {"celu-output-strides-ignored", kOutputStrides, kCelu, kAnyDtype, kQuick, "layout.output-strides"},
    {"erfc-gaps-zeroed", kOutputStrides, kErfc, ACL_DOUBLE, kQuick, "memory.outside-view"},
    {"log2-inplace-view-not-written", kOutputStrides, kLog2, ACL_COMPLEX64, kQuick, "layout.input-strides"},
    {"pad-output-strides-ignored", kOutputStrides, kPad, ACL_BOOL, kQuick, "layout.output-strides"},
    {"normal-output-strides-ignored", kOutputStrides, kNormal, ACL_FLOAT16, kQuick, "layout.output-strides"},

    {"erfc-dense-input-offset-ignored", kStorageOffset, kErfc, ACL_FLOAT, kQuick, "layout.offset"},
    {"log2-offset-in-input-elements", kStorageOffset, kLog2, ACL_FLOAT16, kQuick, "layout.offset"},
    {"celu-offset-aligned-down", kStorageOffset, kCelu, ACL_FLOAT16, kQuick, "layout.offset"},
    {"log2-like-views-share-offset", kStorageOffset, kLog2, ACL_FLOAT, kQuick, "layout.input-strides"},
    {"pad-aligned-rows-lose-offset", kStorageOffset, kPad, ACL_FLOAT, kQuick, "layout.input-strides"},
    {"pad-strided-output-offset-ignored", kStorageOffset, kPad, ACL_COMPLEX64, kQuick, "layout.output-strides"},
    {"normal-mean-offset-ignored", kStorageOffset, kNormal, ACL_FLOAT, kQuick, "layout.offset"},

    {"celu-inplace-ignores-alpha", kInPlace, kCelu, ACL_BF16, kQuick, "form.in-place"},
    {"erfc-inplace-rounds-otherwise", kInPlace, kErfc, ACL_FLOAT, kQuick, "form.in-place"},
    {"log2-input-used-as-scratch", kInPlace, kLog2, ACL_DOUBLE, kQuick, "memory.input"},
    {"normal-mean-used-as-scratch", kInPlace, kNormal, ACL_FLOAT, kQuick, "memory.input"},

    {"erfc-inplace-tail-done-twice", kTail, kErfc, ACL_FLOAT16, kQuick, "form.in-place"},
    {"erfc-writes-before-view", kTail, kErfc, ACL_BF16, kQuick, "memory.outside-view"},
    {"celu-writes-whole-last-block", kTail, kCelu, ACL_FLOAT, kQuick, "memory.outside-view"},
    {"log2-writes-whole-last-vector", kTail, kLog2, ACL_FLOAT, kQuick, "memory.outside-view"},
    {"log2-lone-tail-element-dropped", kTail, kLog2, ACL_FLOAT16, kStandard, "shape.size"},
    {"erfc-whole-last-tile-dropped", kTail, kErfc, ACL_BF16, kStandard, "shape.size"},
    {"pad-writes-one-past-view", kTail, kPad, ACL_INT8, kQuick, "memory.outside-view"},
    {"normal-odd-last-unwritten", kTail, kNormal, ACL_FLOAT, kQuick, "shape.size"},

    {"erfc-wrong-at-seven-elements", kSizePath, kErfc, ACL_FLOAT, kQuick, "shape.size"},
    {"pad-many-short-rows", kSizePath, kPad, ACL_FLOAT16, kStandard, "shape.size"},
    {"pad-long-row-off-by-one", kSizePath, kPad, ACL_FLOAT, kStandard, "shape.size"},
    {"pad-amount-in-8-bits", kSizePath, kPad, ACL_INT64, kStandard, "shape.size"},
    {"pad-long-row-without-left", kSizePath, kPad, ACL_INT32, kStandard, "shape.size"},
    {"erfc-large-tensors-less-exact", kSizePath, kErfc, ACL_DOUBLE, kStandard, "shape.size"},
    {"celu-core-remainder-dropped", kSizePath, kCelu, ACL_BF16, kStandard, "shape.size"},
    {"log2-large-path-misses-infinity", kSizePath, kLog2, ACL_FLOAT, kStandard, "shape.size"},

    {"pad-rows-in-16-bits", kExtent16, kPad, ACL_FLOAT, kStandard, "shape.size"},
    {"pad-channels-in-16-bits", kExtent16, kPad, ACL_INT8, kStandard, "shape.rank"},
    {"pad-width-in-16-bits", kExtent16, kPad, ACL_BF16, kStandard, "shape.size"},
    {"celu-stride-in-16-bits", kExtent16, kCelu, ACL_FLOAT, kStandard, "layout.input-strides"},
    {"erfc-gap-in-16-bit-blocks", kExtent16, kErfc, ACL_FLOAT, kStandard, "layout.input-strides"},
    {"log2-gather-extent-in-16-bits", kExtent16, kLog2, ACL_FLOAT, kStandard, "layout.input-strides"},

    {"pad-count-in-32-bits", kIndex32, kPad, kAnyDtype, kExhaustive, "shape.size"},
    {"celu-count-in-32-bits", kIndex32, kCelu, kAnyDtype, kExhaustive, "shape.size"},

    {"celu-inplace-takes-alpha-0", kInvalidAccepted, kCelu, kAnyDtype, kQuick, "celu.alpha-zero"},
    {"celu-takes-alpha-minus-0", kInvalidAccepted, kCelu, kAnyDtype, kQuick, "celu.alpha-zero"},
    {"celu-takes-complex-alpha", kInvalidAccepted, kCelu, kAnyDtype, kQuick, "celu.alpha-dtype"},
    {"log2-inplace-takes-rank-9", kInvalidAccepted, kLog2, kAnyDtype, kQuick, "shape.max-rank"},
    {"log2-takes-complex-to-real", kInvalidAccepted, kLog2, ACL_COMPLEX64, kQuick, "dtype.cast"},
    {"erfc-compares-counts-not-shapes", kInvalidAccepted, kErfc, kAnyDtype, kQuick, "shape.equal"},
    {"erfc-takes-int32", kInvalidAccepted, kErfc, ACL_INT32, kQuick, "dtype.input"},
    {"pad-takes-left-equal-to-width", kInvalidAccepted, kPad, kAnyDtype, kQuick, "pad.padding-width"},
    {"pad-takes-right-equal-to-width", kInvalidAccepted, kPad, kAnyDtype, kQuick, "pad.padding-width"},
    {"pad-takes-three-amounts", kInvalidAccepted, kPad, kAnyDtype, kQuick, "pad.padding-length"},
    {"pad-takes-wider-output", kInvalidAccepted, kPad, kAnyDtype, kQuick, "pad.output-width"},
    {"pad-compares-sizes-not-dtypes", kInvalidAccepted, kPad, kAnyDtype, kQuick, "pad.equal-dtypes"},
    {"pad-takes-mixed-formats", kInvalidAccepted, kPad, kAnyDtype, kQuick, "pad.equal-formats"},
    {"normal-takes-larger-mean", kInvalidAccepted, kNormal, kAnyDtype, kQuick, "normal.broadcast"},
    {"normal-takes-rank-9-output", kInvalidAccepted, kNormal, kAnyDtype, kQuick, "shape.max-rank"},

    {"pad-null-padding-is-invalid", kWrongStatus, kPad, kAnyDtype, kQuick, "args.null"},
    {"normal-null-output-is-invalid", kWrongStatus, kNormal, kAnyDtype, kQuick, "args.null"},
    {"erfc-rank-9-is-inner-error", kWrongStatus, kErfc, kAnyDtype, kQuick, "shape.max-rank"},
    {"celu-refuses-rank-8", kWrongStatus, kCelu, kAnyDtype, kQuick, "shape.rank"},
    {"pad-refuses-widest-padding", kWrongStatus, kPad, kAnyDtype, kQuick, "call.valid"},

    {"pad-refuses-empty-batch", kEmpty, kPad, kAnyDtype, kQuick, "shape.empty"},
    {"pad-takes-empty-channels", kEmpty, kPad, kAnyDtype, kQuick, "pad.empty-axis"},
    {"celu-refuses-empty-inner-axis", kEmpty, kCelu, kAnyDtype, kQuick, "shape.empty"},
    {"celu-rank-0-unwritten", kEmpty, kCelu, ACL_FLOAT16, kQuick, "shape.rank"},
    {"erfc-empty-writes-one", kEmpty, kErfc, kAnyDtype, kQuick, "memory.outside-view"},
    {"normal-refuses-rank-0", kEmpty, kNormal, kAnyDtype, kQuick, "shape.rank"},

    {"normal-refuses-size-1-axis", kBroadcast, kNormal, kAnyDtype, kQuick, "shape.broadcast"},
    {"normal-mean-tiled", kBroadcast, kNormal, ACL_FLOAT, kQuick, "shape.broadcast"},
    {"normal-fourth-run-of-axes-lost", kBroadcast, kNormal, ACL_BF16, kQuick, "shape.rank"},
    {"normal-noise-broadcast-too", kBroadcast, kNormal, ACL_FLOAT, kQuick, "normal.independence"},

    {"normal-never-negative", kDistribution, kNormal, ACL_FLOAT16, kQuick, "normal.moments"},
    {"normal-std-0-means-1", kDistribution, kNormal, ACL_FLOAT, kQuick, "normal.zero-std"},
    {"normal-std-1-percent-high", kDistribution, kNormal, ACL_FLOAT, kStandard, "normal.moments"},
    {"normal-std-1-percent-low", kDistribution, kNormal, ACL_BF16, kStandard, "normal.moments"},
    {"normal-mean-slightly-high", kDistribution, kNormal, ACL_DOUBLE, kStandard, "normal.moments"},
    {"normal-sum-of-12-uniforms", kDistribution, kNormal, ACL_FLOAT, kStandard, "normal.fit"},
    {"normal-far-tails-halved", kDistribution, kNormal, ACL_FLOAT, kStandard, "normal.tails"},
    {"normal-radius-from-16-bits", kDistribution, kNormal, ACL_FLOAT, kStandard, "normal.fit"},

    {"normal-log-of-zero", kRareNonFinite, kNormal, ACL_FLOAT, kStandard, "normal.finite"},

    {"normal-rank-5-slices-equal", kRepeatedNoise, kNormal, ACL_FLOAT, kQuick, "normal.independence"},
    {"normal-pair-is-antithetic", kRepeatedNoise, kNormal, ACL_FLOAT16, kQuick, "normal.independence"},
    {"normal-cores-share-radii", kRepeatedNoise, kNormal, ACL_FLOAT, kStandard, "normal.independence"},
    {"normal-neighbours-correlated", kRepeatedNoise, kNormal, ACL_DOUBLE, kStandard, "normal.independence"},
    {"normal-counter-in-20-bits", kRepeatedNoise, kNormal, ACL_FLOAT, kStandard, "normal.independence"},

    {"normal-offset-ignored", kSeedBits, kNormal, ACL_DOUBLE, kQuick, "normal.offset"},
    {"normal-offset-in-32-bits", kSeedBits, kNormal, ACL_FLOAT, kQuick, "normal.offset"},
    {"normal-broadcast-loses-offset", kSeedBits, kNormal, ACL_FLOAT16, kQuick, "normal.offset"},
    {"normal-seed-in-32-bits", kSeedBits, kNormal, ACL_FLOAT16, kQuick, "normal.seed"},
    {"normal-seed-sign-dropped", kSeedBits, kNormal, ACL_FLOAT, kQuick, "normal.seed"},
    {"normal-seed-through-double", kSeedBits, kNormal, ACL_FLOAT, kStandard, "normal.seed"},

    {"normal-seed-added-to-counter", kRelatedSeeds, kNormal, ACL_FLOAT, kStandard, "normal.seed"},
    {"normal-offset-added-to-seed", kRelatedSeeds, kNormal, ACL_FLOAT, kStandard, "normal.seed"},

    {"normal-std-declared-double", kPrototype, kNormal, kAnyDtype, kQuick, "normal.moments"},
    {"normal-offset-not-declared", kPrototype, kNormal, kAnyDtype, kQuick, "call.valid"},

    {"celu-reads-in-phase-1", kPhases, kCelu, ACL_FLOAT, kQuick, "protocol.late-data"},
    {"pad-clears-output-in-phase-1", kPhases, kPad, ACL_FLOAT, kQuick, "memory.phase-1"},
    {"erfc-refusal-clears-output", kPhases, kErfc, kAnyDtype, kQuick, "memory.refused"},

    {"log2-workspace-sized-for-float", kWorkspace, kLog2, ACL_DOUBLE, kQuick, "memory.workspace"},
    {"erfc-workspace-assumed-zero", kWorkspace, kErfc, ACL_FLOAT, kQuick, "layout.input-strides"},

    {"erfc-one-storage-means-in-place", kSharedStorage, kErfc, ACL_FLOAT, kQuick, "memory.shared"},
    {"pad-one-storage-refused", kSharedStorage, kPad, ACL_INT8, kQuick, "memory.shared"},

    {"normal-output-used-as-scratch", kSameView, kNormal, ACL_FLOAT, kQuick, "memory.shared"},
    {"erfc-tail-rereads-its-output", kSameView, kErfc, ACL_FLOAT16, kQuick, "memory.shared"},

    {"celu-chained-call-runs-at-once", kChain, kCelu, ACL_FLOAT, kQuick, "memory.shared"},
    {"log2-chained-input-taken-as-dense", kChain, kLog2, ACL_DOUBLE, kQuick, "memory.shared"},

    {"pad-plan-is-thread-local", kHandOff, kPad, ACL_FLOAT, kQuick, "threads.hand-off"},
    {"celu-alpha-is-thread-local", kHandOff, kCelu, ACL_BF16, kQuick, "threads.hand-off"},

    {"pad-cache-has-no-lock", kRace, kPad, ACL_FLOAT, kQuick, "threads.concurrent"},
    {"erfc-plans-share-a-variable", kRace, kErfc, ACL_FLOAT, kQuick, "threads.concurrent"},
    {"normal-launches-share-a-variable", kRace, kNormal, ACL_FLOAT, kStandard, "threads.concurrent"},
    {"erfc-first-large-call-races-with-set-up", kNondeterminism, kErfc, ACL_FLOAT, kStandard, "protocol.determinism"},
    {"log2-table-ready-too-early", kRace, kLog2, ACL_FLOAT, kStandard, "threads.concurrent"},

    {"erfc-leaks-its-tiling", kLeak, kErfc, ACL_FLOAT, kQuick, "memory.leak"},
    {"celu-keeps-spent-executors", kLeak, kCelu, ACL_FLOAT16, kQuick, "memory.leak"},
    {"pad-leaks-device-memory", kLeak, kPad, ACL_INT32, kQuick, "memory.leak"},
    {"log2-refusal-leaks-executor", kLeak, kLog2, ACL_FLOAT, kQuick, "memory.leak"},
    {"normal-strided-leaks-a-mapping", kLeak, kNormal, ACL_DOUBLE, kQuick, "memory.leak"},

    {"erfc-ring-of-slots-wraps", kEndurance, kErfc, ACL_FLOAT, kQuick, "protocol.endurance"},
    {"celu-launch-number-in-16-bits", kEndurance, kCelu, ACL_FLOAT, kStandard, "protocol.endurance"},

    {"log2-table-of-1024-executors", kManyAlive, kLog2, ACL_FLOAT, kQuick, "protocol.interleaved"},
    {"pad-queue-drops-past-4096", kManyAlive, kPad, ACL_FLOAT, kStandard, "protocol.streams"},

    {"loading-sets-flush-to-zero", kModeChanged, kErfc, kAnyDtype, kQuick, "float-mode.kept"},
    {"celu-leaves-flush-to-zero", kModeChanged, kCelu, ACL_FLOAT16, kQuick, "float-mode.kept"},
    {"log2-resets-rounding-mode", kModeChanged, kLog2, ACL_FLOAT, kQuick, "float-mode.kept"},

    {"log2-follows-flush-to-zero", kModeFollowed, kLog2, ACL_DOUBLE, kQuick, "float-mode.any"},
    {"erfc-reduction-follows-rounding", kModeFollowed, kErfc, ACL_FLOAT, kQuick, "float-mode.any"},

    {"pad-refuses-span-past-31-bits", kSpan32, kPad, kAnyDtype, kQuick, "layout.span"},
    {"erfc-byte-stride-in-32-bits", kSpan32, kErfc, ACL_FLOAT, kQuick, "layout.span"},
    {"celu-offset-in-31-bits", kSpan32, kCelu, ACL_BF16, kStandard, "layout.span"},

    {"celu-stores-assume-64-bytes", kAssumedAlignment, kCelu, ACL_FLOAT, kQuick, "memory.alignment"},
    {"log2-aligns-input-down", kAssumedAlignment, kLog2, ACL_FLOAT16, kQuick, "memory.alignment"},

    {"erfc-range-check-off-by-one", kAllocation, kErfc, ACL_DOUBLE, kQuick, "memory.allocation"},
    {"pad-one-allocation-means-overlap", kAllocation, kPad, ACL_INT16, kQuick, "memory.allocation"},
    {"celu-empty-tensor-needs-an-address", kAllocation, kCelu, ACL_FLOAT16, kQuick, "memory.allocation"},

    {"log2-loads-whole-last-vector", kStrayRead, kLog2, ACL_FLOAT, kQuick, "memory.read"},
    {"pad-loads-before-first-row", kStrayRead, kPad, ACL_FLOAT16, kQuick, "memory.read"},

    {"erfc-null-strides-crash", kNullStrides, kErfc, ACL_BF16, kQuick, "layout.null-strides"},
    {"pad-null-strides-are-zeros", kNullStrides, kPad, ACL_INT64, kQuick, "layout.null-strides"},

    {"celu-cache-misses-alpha", kState, kCelu, ACL_FLOAT, kQuick, "protocol.state"},
    {"celu-cache-misses-sign", kState, kCelu, ACL_BF16, kQuick, "protocol.state"},
    {"pad-cache-misses-padding", kState, kPad, ACL_FLOAT, kQuick, "protocol.state"},
    {"erfc-cache-misses-strides", kState, kErfc, ACL_FLOAT, kQuick, "protocol.state"},
    {"normal-cache-misses-std", kState, kNormal, ACL_FLOAT, kQuick, "protocol.state"},
    {"log2-refusal-fails-next-call", kState, kLog2, kAnyDtype, kQuick, "protocol.state"},
    {"erfc-pool-runs-dry", kState, kErfc, ACL_FLOAT, kQuick, "protocol.state"},
    {"erfc-cache-misses-operator", kOtherOperator, kErfc, ACL_FLOAT16, kQuick, "protocol.state"},
    {"log2-evicted-plan-still-found", kState, kLog2, ACL_FLOAT, kStandard, "protocol.state"},
    {"celu-plan-flattens-handle", kState, kCelu, ACL_FLOAT16, kQuick, "protocol.state"},
    {"pad-keeps-callers-array", kState, kPad, ACL_FLOAT, kQuick, "call.valid"},

    {"celu-executors-share-alpha", kExecutors, kCelu, kAnyDtype, kQuick, "protocol.interleaved"},
    {"normal-launches-share-seed", kExecutors, kNormal, kAnyDtype, kQuick, "protocol.determinism"},
    {"celu-plans-in-a-ring", kExecutors, kCelu, ACL_FLOAT16, kQuick, "protocol.interleaved"},
    {"normal-launches-in-a-ring", kExecutors, kNormal, ACL_FLOAT, kQuick, "protocol.determinism"},
    {"log2-repeat-does-nothing", kExecutors, kLog2, kAnyDtype, kQuick, "protocol.repeatable"},
    {"normal-repeat-moves-on", kExecutors, kNormal, kAnyDtype, kQuick, "protocol.determinism"},
    {"erfc-repeat-keeps-address", kExecutors, kErfc, kAnyDtype, kQuick, "protocol.repeatable"},
    {"pad-launches-on-oldest-stream", kExecutors, kPad, kAnyDtype, kQuick, "protocol.streams"},
    {"celu-jumps-the-queue", kExecutors, kCelu, kAnyDtype, kQuick, "protocol.streams"},
    {"erfc-overtakes-a-wait", kExecutors, kErfc, kAnyDtype, kQuick, "protocol.lifecycle"},
    {"log2-repeat-keeps-stream", kExecutors, kLog2, kAnyDtype, kQuick, "protocol.lifecycle"},

    {"normal-seed-0-uses-clock", kNondeterminism, kNormal, ACL_FLOAT, kQuick, "protocol.determinism"},
    {"normal-state-carries-over", kNondeterminism, kNormal, ACL_DOUBLE, kQuick, "protocol.determinism"},
    {"erfc-last-bit-varies", kNondeterminism, kErfc, ACL_FLOAT, kQuick, "protocol.determinism"},
    {"pad-comes-and-goes", kNondeterminism, kPad, ACL_FLOAT, kQuick, "protocol.determinism"},

    {"celu-null-alpha-crashes", kCrash, kCelu, kAnyDtype, kQuick, "args.null"},
    {"pad-empty-batch-divides-by-0", kCrash, kPad, kAnyDtype, kQuick, "shape.empty"},
    {"erfc-rank-8-view-throws", kCrash, kErfc, ACL_BF16, kQuick, "layout.input-strides"},
    {"log2-exits-quietly", kCrash, kLog2, ACL_INT8, kQuick, "call.valid"},

    {"log2-hangs-on-minus-zero", kHang, kLog2, ACL_DOUBLE, kQuick, "call.valid"},
    {"pad-hangs-without-padding", kHang, kPad, ACL_INT16, kQuick, "call.valid"},

    {"erfc-unaligned-view-traps", kDeviceError, kErfc, ACL_FLOAT16, kQuick, "layout.offset"},
    {"pad-width-1-kills-device", kDeviceError, kPad, ACL_UINT8, kQuick, "call.valid"},
};

}  // namespace opconform::specimen
