// What the three files of NormalTensorFloat share: its rules, its cases and its judge.
#pragma once

#include <span>

#include "harness/judge/evidence.h"
#include "harness/judge/judgement.h"
#include "harness/operators/operator.h"

namespace opconform::harness::normal {

inline constexpr std::string_view kFunction = "aclnnNormalTensorFloat page, function";

// These judge the samples, and assume no particular generator.
inline constexpr Rule kNearMean{"normal.near-mean", RuleKind::kRequired, kStatusSuccess,
                                "Every sample is within 9 std of its own mean.", kFunction};
inline constexpr Rule kFinite{"normal.finite", RuleKind::kRequired, kStatusSuccess,
                              "No sample is NaN or infinite, unless its mean is or it overflows.", kFunction};
inline constexpr Rule kZeroStd{"normal.zero-std", RuleKind::kRequired, kStatusSuccess, "A std of 0 gives the mean.",
                               kFunction};
inline constexpr Rule kMoments{"normal.moments", RuleKind::kRequired, kStatusSuccess,
                               "The mean and variance are right: overall, in each stretch and in each vector lane.",
                               kFunction};
inline constexpr Rule kFit{"normal.fit", RuleKind::kRequired, kStatusSuccess,
                           "The samples fit the normal distribution within 3 std.", kFunction};
inline constexpr Rule kTails{"normal.tails", RuleKind::kRequired, kStatusSuccess,
                             "The tails beyond 3 std hold their share of the samples.", kFunction};
inline constexpr Rule kIndependence{"normal.independence", RuleKind::kRequired, kStatusSuccess,
                                    "Samples are independent along every axis and at every lag.", kFunction};
inline constexpr Rule kSeed{"normal.seed", RuleKind::kRequired, kStatusSuccess,
                            "Different seeds give unrelated noise, whichever bit differs.", kFunction};
inline constexpr Rule kOffset{"normal.offset", RuleKind::kRequired, kStatusSuccess,
                              "Different multiples of 4 as the offset give different noise, whichever bit differs.",
                              kFunction};

struct Arguments {
  double std;
  int64_t seed;
  int64_t offset;
};
Arguments ArgumentsOf(const Call& call);
Call With(Call call, const Arguments& arguments);

// The mean's strides along the output's axes, 0 where it is broadcast.
Shape BroadcastStrides(const Call& call);

// Sample number `index` of the stream that the vendor's library draws by default. No page promises it.
double VendorSample(const Arguments& arguments, DType output, int64_t index);

void AddCases(const Operator& op, Suite& suite);
void Judge(const Evidence& evidence, Judgement& judgement);
void JudgeAgainst(const KeptResult& latest, std::span<const KeptResult> earlier, Judgement& judgement);

}  // namespace opconform::harness::normal
