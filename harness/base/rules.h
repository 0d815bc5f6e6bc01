// The rules that more than one operator has.
#pragma once

#include <array>

#include "harness/base/rule.h"

namespace opconform::harness {
namespace rules {

using enum RuleKind;

inline constexpr std::string_view kErrorTables = "API pages, return codes of phase 1";
inline constexpr std::string_view kParameterTables = "API pages, parameters";
inline constexpr std::string_view kTwoPhases = "API pages, the two-phase API";
inline constexpr std::string_view kChosenStandard = "API pages, formula; the accuracy standard of the run";

// Calls that must be refused.
inline constexpr Rule kNullArgument{"args.null", kRequired, kStatusNullPointer,
                                    "A null tensor, scalar or array gives 161001.", kErrorTables};
inline constexpr Rule kNullResultPointer{"args.null-result", kRequired, kAnyError,
                                         "A null workspaceSize or executor pointer gives an error.",
                                         "The vendor's library; no page names the code"};
inline constexpr Rule kNullAtLaunch{
    "args.null-launch", kRequired, kAnyError,
    "Phase 2 gives an error for a null executor, and for a null workspace of nonzero size.",
    "The vendor's library; no page names the code"};
inline constexpr Rule kInputDType{"dtype.input", kRequired, kStatusInvalid,
                                  "An input dtype outside the page's list gives 161002.", kErrorTables};
inline constexpr Rule kOutputDType{"dtype.output", kRequired, kStatusInvalid,
                                   "An output dtype outside the page's list gives 161002.", kErrorTables};
inline constexpr Rule kCast{
    "dtype.cast", kRequired, kStatusInvalid,
    "An output that the result cannot be cast to (real to integer, complex to real) gives 161002.", kErrorTables};
inline constexpr Rule kEqualShapes{"shape.equal", kRequired, kStatusInvalid,
                                   "Input and output of different shapes give 161002.", kErrorTables};
inline constexpr Rule kMaxRank{"shape.max-rank", kRequired, kStatusInvalid, "A rank above 8 gives 161002.",
                               kErrorTables};
inline constexpr Rule kFormatRefused{"format.nd", kDisputed, kStatusInvalid,
                                     "A format other than ND gives 161002. The vendor's library accepts it.",
                                     kErrorTables};

inline constexpr Rule kEqualDTypes{"dtype.equal", kRequired, kStatusInvalid,
                                   "Where the tensors must have one dtype, different ones give 161002.", kErrorTables};
inline constexpr Rule kAttributeRange{"attribute.range", kRequired, kStatusInvalid,
                                      "An attribute outside its valid range gives 161002.", kErrorTables};

// Calls that may be refused, and must be right if they are not.
inline constexpr Rule kFormatOpen{"format.unstated", kOpen, kStatusSuccess,
                                  "The page lists only ND but names no error for another format.", kParameterTables};
inline constexpr Rule kPrivateFormat{
    "format.private", kOpen, kStatusSuccess, "No page says what is computed in a blocked format such as NC1HWC0.",
    kParameterTables, true};
inline constexpr Rule kExoticOutput{
    "dtype.exotic-output", kOpen,
    kStatusSuccess,        "No page says what a result looks like as STRING, COMPLEX32 or an undefined dtype.",
    kParameterTables,      true};
inline constexpr Rule kEmptyOpen{"shape.empty-unstated", kOpen, kStatusSuccess,
                                 "The page does not say whether a tensor may be empty.", kParameterTables};
inline constexpr Rule kStridesOpen{"layout.strides-unstated", kOpen, kStatusSuccess,
                                   "The page does not mark this tensor as one that may be non-contiguous.",
                                   kParameterTables};
inline constexpr Rule kProductOpen{"product.unsupported", kOpen, kStatusSuccess,
                                   "On a product that the page marks unsupported, any call may be refused.",
                                   "API pages, supported products"};
inline constexpr Rule kDTypeOpen{
    "dtype.unstated", kOpen,
    kStatusSuccess,   "The page names no error for these dtypes, and does not say what is computed in them.",
    kErrorTables,     true};
inline constexpr Rule kOtherProduct{"dtype.other-product", kOpen, kStatusSuccess,
                                    "A dtype that the page lists only for other products may be refused.",
                                    kParameterTables};
inline constexpr Rule kMixedOpen{"dtype.mixed-unstated", kOpen, kStatusSuccess,
                                 "The page does not say whether the arguments may differ in dtype.", kParameterTables};
inline constexpr Rule kShapesOpen{
    "shape.unstated",
    kOpen,
    kStatusSuccess,
    "Shapes that do not fit, for which the page names no error, cause no crash or stray write.",
    kErrorTables,
    true,
    true};
inline constexpr Rule kRankOpen{"shape.rank-unstated", kOpen, kStatusSuccess,
                                "A rank that the page neither lists nor refuses may be refused. So may a broadcast "
                                "over six groups of axes or more, in DOUBLE, INT16, UINT16, UINT64 or a complex dtype.",
                                "API pages; the vendor's documentation of broadcasting"};
inline constexpr Rule kAttributeOpen{
    "attribute.unstated",
    kOpen,
    kStatusSuccess,
    "Nothing says what is computed with an attribute that is complex, not finite, or beyond its range or the dtype's.",
    kParameterTables,
    true};
inline constexpr Rule kLengthOpen{"shape.length-unstated", kOpen, kStatusSuccess,
                                  "A length outside those that the description gives may be refused.",
                                  kParameterTables};
inline constexpr Rule kUndeclared{"support.undeclared", kOpen, kStatusSuccess,
                                  "A call outside the subset that the library declares may be refused.",
                                  "The file given to --supports"};
inline constexpr Rule kDefaultStream{"protocol.default-stream", kOpen, kStatusSuccess,
                                     "A null stream selects the default one.", "The vendor's runtime documentation"};
inline constexpr Rule kSameView{"memory.same-view", kOpen, kStatusSuccess,
                                "No page says whether the output may be the very view that an input is.",
                                kParameterTables};
inline constexpr Rule kNullStrides{
    "layout.null-strides", kOpen, kStatusSuccess,
    "Null strides mean a row-major tensor. The vendor's library takes them, and no page says that it must.",
    "The vendor's library"};
inline constexpr Rule kAlignment{"memory.alignment", kOpen, kStatusSuccess,
                                 "Storage may start at any multiple of 32 bytes. The vendor's allocator asks for 64.",
                                 "The vendor's documentation of aclCreateTensor and aclrtMalloc"};
inline constexpr Rule kAnyFloatMode{
    "float-mode.any", kOpen, kStatusSuccess,
    "Results do not depend on the caller's rounding or flush-to-zero mode. One that does must still meet the standard.",
    "No page speaks of it, and a device cannot see the host's mode"};
inline constexpr Rule kUnsafeView{
    "unsafe.view",
    kOpen,
    kStatusSuccess,
    "Negative strides, a view outside its storage or an output that overlaps itself or "
    "part of an input cause no crash or stray write. With named axes, so does an output on all of one.",
    "The vendor's documentation of aclCreateTensor forbids them",
    true,
    true};
inline constexpr Rule kUnsafeLaunch{"unsafe.launch",
                                    kOpen,
                                    kStatusSuccess,
                                    "A short workspace or a spent executor causes no crash or stray write.",
                                    "The vendor's executor documentation forbids them",
                                    true,
                                    true};

// What a valid call may be like. A fault is filed under the first of these that its shrunk case still needs.
inline constexpr Rule kConcurrent{
    "threads.concurrent", kRequired, kStatusSuccess,
    "Threads may make calls at the same time, each with its own stream and tensors.",
    "The vendor's runtime documentation; torch_npu plans on one thread while it launches on another"};
inline constexpr Rule kHandOff{"threads.hand-off", kRequired, kStatusSuccess,
                               "Another thread than that of phase 1 may run phase 2 and destroy the handles.",
                               "torch_npu's task queue does so"};
inline constexpr Rule kEndurance{"protocol.endurance", kRequired, kStatusSuccess,
                                 "A call works however often it has been made.", kTwoPhases};
inline constexpr Rule kReadsInside{"memory.read", kRequired, kStatusSuccess,
                                   "Nothing is read before a tensor's storage, or past the slack that follows it.",
                                   "The vendor's documentation of aclrtMalloc"};
inline constexpr Rule kAllocation{
    "memory.allocation", kRequired, kStatusSuccess,
    "A storage may be all of an allocation, lie in one beside those of other tensors, or be null if it is empty.",
    "The vendor's documentation of aclrtMalloc; the allocators of torch_npu and llama.cpp"};
inline constexpr Rule kLifecycle{
    "protocol.lifecycle", kRequired, kStatusSuccess,
    "Executors, streams and events may be made, used and destroyed in any order that is free of races.",
    "The vendor's runtime and executor documentation"};
inline constexpr Rule kSharedBuffer{
    "memory.shared", kRequired, kStatusSuccess,
    "Tensors may be views of one storage, and a call may read what an earlier one wrote.",
    "The vendor's documentation of aclCreateTensor"};
inline constexpr Rule kInterleaved{"protocol.interleaved", kRequired, kStatusSuccess,
                                   "Executors that are alive together do not disturb each other.", kTwoPhases};
inline constexpr Rule kStreams{"protocol.streams", kRequired, kStatusSuccess,
                               "Work runs on the given stream, in order, whatever else is in flight.", kTwoPhases};
inline constexpr Rule kState{"protocol.state", kRequired, kStatusSuccess, "A call does not depend on earlier calls.",
                             kTwoPhases};
inline constexpr Rule kRepeatable{"protocol.repeatable", kRequired, kStatusSuccess,
                                  "An executor that was made repeatable runs again, at new addresses too.",
                                  "The vendor's executor documentation"};
inline constexpr Rule kLateData{"protocol.late-data", kRequired, kStatusSuccess,
                                "The input is read in phase 2, not in phase 1.", kTwoPhases};
inline constexpr Rule kEmpty{"shape.empty", kRequired, kStatusSuccess,
                             "An empty tensor is accepted where the page allows one.", kParameterTables};
inline constexpr Rule kWideSpan{"layout.span", kRequired, kStatusSuccess,
                                "Strides and offsets have 64 bits, however few the elements are.",
                                "The prototype of aclCreateTensor"};
inline constexpr Rule kInputStrides{"layout.input-strides", kRequired, kStatusSuccess,
                                    "A non-contiguous input is read through its strides.", kParameterTables};
inline constexpr Rule kOutputStrides{"layout.output-strides", kRequired, kStatusSuccess,
                                     "A non-contiguous output is written through its strides.", kParameterTables};
inline constexpr Rule kOffset{"layout.offset", kRequired, kStatusSuccess,
                              "A view may lie anywhere inside a larger storage.",
                              "The vendor's documentation of aclCreateTensor"};
inline constexpr Rule kInPlace{"form.in-place", kRequired, kStatusSuccess,
                               "The in-place form gives the same bits as the other.", "API pages, prototypes"};
inline constexpr Rule kRank{"shape.rank", kRequired, kStatusSuccess, "Every rank that the page lists works.",
                            kParameterTables};
inline constexpr Rule kPromotion{"dtype.promotion", kRequired, kStatusSuccess,
                                 "Inputs of different dtypes are computed in the dtype that they promote to.",
                                 "The vendor's documentation of type promotion"};
inline constexpr Rule kBroadcast{"shape.broadcast", kRequired, kStatusSuccess,
                                 "An input of lower rank, or with axes of one element, is broadcast to the output.",
                                 "aclnnNormalTensorFloat page, return codes"};
inline constexpr Rule kSize{"shape.size", kRequired, kStatusSuccess,
                            "Every length works: around vector and tile sizes, 2^16 and 2^31.", kParameterTables};
inline constexpr Rule kValidCall{
    "call.valid", kRequired, kStatusSuccess,
    "A call with listed dtypes and valid attributes succeeds, and gives a workspace size and an executor.",
    kParameterTables};

inline constexpr Rule kDeterminism{"protocol.determinism", kRequired, kStatusSuccess,
                                   "The same call gives the same bits again.", "API pages, constraints"};

inline constexpr Rule kFloatModeKept{
    "float-mode.kept", kRequired, kStatusSuccess,
    "Neither loading the library nor any call changes the floating-point mode of the caller's thread.",
    "ISO C, 7.6; the x86-64 calling convention"};

// Memory.
inline constexpr Rule kNoLeak{
    "memory.leak", kRequired, kStatusSuccess,
    "A call that is made over and over does not keep taking more memory, on the host or the device.",
    "The vendor's executor documentation: phase 2 frees what phase 1 made"};
inline constexpr Rule kOutsideView{
    "memory.outside-view", kRequired, kStatusSuccess,
    "Nothing outside the output's view is written, be it between its strides or past its ends.", kParameterTables};
inline constexpr Rule kInputUnchanged{"memory.input", kRequired, kStatusSuccess, "The input's storage is not written.",
                                      kParameterTables};
inline constexpr Rule kWorkspace{"memory.workspace", kRequired, kStatusSuccess,
                                 "Nothing is written outside the workspace that phase 1 asked for.", kTwoPhases};
inline constexpr Rule kPlanWritesNothing{"memory.phase-1", kRequired, kStatusSuccess, "Phase 1 writes no tensor data.",
                                         kTwoPhases};
inline constexpr Rule kRefusalWritesNothing{"memory.refused", kRequired, kStatusSuccess,
                                            "A refused call writes no tensor data.", kErrorTables};

// Values of the element-wise operators.
inline constexpr Rule kAccuracy{"accuracy.ulp", kRequired, kStatusSuccess,
                                "Ordinary results are within the standard's limit.", kChosenStandard};
inline constexpr Rule kExactResults{"accuracy.exact", kRequired, kStatusSuccess,
                                    "So are the results that the format holds exactly.", kChosenStandard};
inline constexpr Rule kSubnormals{
    "accuracy.subnormal", kRequired, kStatusSuccess,
    "Subnormal inputs and underflowing results are within the limit, or flushed to zero if the standard allows it.",
    kChosenStandard};
inline constexpr Rule kOverflow{"accuracy.overflow", kRequired, kStatusSuccess,
                                "A result past the format's range is infinite.", kChosenStandard};
inline constexpr Rule kSpecialValues{
    "accuracy.special", kRequired, kStatusSuccess,
    "NaN, infinities, zeros and inputs outside the domain give the results of C Annex F and G.", kChosenStandard};
// From the most ordinary kind of result to the least, as in ElementKind.
inline constexpr std::array kByKindOfResult = {&kAccuracy, &kExactResults, &kSubnormals, &kOverflow, &kSpecialValues};

inline constexpr Rule kUnknownCause{
    "cause.unknown", kRequired, kStatusSuccess,
    "A valid call works. This one did not, and the run ended before it could be shrunk to show which rule is broken.",
    kParameterTables};

// Those that a report lists first, in this order. An operator that needs one of the others has it among its own.
inline constexpr std::array kCommon = {&kValidCall,
                                       &kNullArgument,
                                       &kNullResultPointer,
                                       &kNullAtLaunch,
                                       &kInputDType,
                                       &kOutputDType,
                                       &kCast,
                                       &kExoticOutput,
                                       &kFormatRefused,
                                       &kFormatOpen,
                                       &kPrivateFormat,
                                       &kProductOpen,
                                       &kUndeclared,
                                       &kEqualShapes,
                                       &kMaxRank,
                                       &kRank,
                                       &kEmpty,
                                       &kEmptyOpen,
                                       &kBroadcast,
                                       &kSize,
                                       &kInputStrides,
                                       &kOutputStrides,
                                       &kStridesOpen,
                                       &kOffset,
                                       &kWideSpan,
                                       &kNullStrides,
                                       &kInPlace,
                                       &kAccuracy,
                                       &kExactResults,
                                       &kSubnormals,
                                       &kOverflow,
                                       &kSpecialValues,
                                       &kOutsideView,
                                       &kInputUnchanged,
                                       &kWorkspace,
                                       &kPlanWritesNothing,
                                       &kRefusalWritesNothing,
                                       &kSharedBuffer,
                                       &kSameView,
                                       &kAllocation,
                                       &kAlignment,
                                       &kReadsInside,
                                       &kNoLeak,
                                       &kDeterminism,
                                       &kLateData,
                                       &kState,
                                       &kInterleaved,
                                       &kStreams,
                                       &kDefaultStream,
                                       &kRepeatable,
                                       &kLifecycle,
                                       &kEndurance,
                                       &kHandOff,
                                       &kConcurrent,
                                       &kFloatModeKept,
                                       &kAnyFloatMode,
                                       &kUnsafeView,
                                       &kUnsafeLaunch};

}  // namespace rules

}  // namespace opconform::harness
