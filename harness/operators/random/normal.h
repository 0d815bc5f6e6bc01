// What the files of NormalTensorFloat share: its contract, its cases and its checker.
#pragma once

#include "harness/base/operator.h"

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
inline Arguments ArgumentsOf(const Call& call) {
  const auto scalar = [&](size_t i) { return std::get<Scalar>(call.Attribute(i)); };
  return {scalar(0).Value(), static_cast<int64_t>(scalar(1).bits), static_cast<int64_t>(scalar(2).bits)};
}

inline Call With(Call call, const Arguments& arguments) {
  return WithAttributes(std::move(call), {Scalar::Of(DType::kFloat, arguments.std), Scalar::Int64(arguments.seed),
                                          Scalar::Int64(arguments.offset)});
}

// Sample number `index` of the stream that the vendor's library draws by default. No page promises it.
double VendorSample(const Arguments& arguments, DType output, int64_t index);

std::shared_ptr<const CaseSource> MakeCases();
std::shared_ptr<const ResultChecker> MakeChecker();

}  // namespace opconform::harness::normal
