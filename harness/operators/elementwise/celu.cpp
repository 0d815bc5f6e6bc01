#include <cfloat>
#include <cmath>

#include "harness/base/rules.h"
#include "harness/operators/built_in.h"
#include "harness/operators/elementwise/elementwise.h"

namespace opconform::harness {
namespace {

using enum DType;
using enum RuleKind;

constexpr std::string_view kErrors = "aclnnCelu page, return codes";
constexpr Rule kAlphaDType{"celu.alpha-dtype", kRequired, kStatusInvalid,
                           "An alpha that cannot be converted to FLOAT gives 161002.", kErrors};
constexpr Rule kAlphaZero{"celu.alpha-zero", kRequired, kStatusInvalid, "An alpha of 0 gives 161002.", kErrors};
constexpr Rule kAlphaExtreme{"celu.alpha-extreme",
                             kOpen,
                             kStatusSuccess,
                             "The page says nothing of an alpha that as FLOAT is NaN, infinite, or zero by underflow.",
                             kErrors,
                             true};
constexpr Rule kAlphaSubnormal{"celu.alpha-subnormal", kOpen, kStatusSuccess,
                               "A device that flushes subnormals may take such an alpha for 0.", kErrors};
constexpr Rule kUnlistedOutput{
    "celu.output-dtype", kOpen, kStatusSuccess,
    "A DOUBLE or complex output is not listed, but the only error named is for one that the result cannot be cast to.",
    kErrors};

const Rule* AlphaRule(const Scalar& alpha) {
  if (Info(alpha.dtype).kind > NumberKind::kReal) return &kAlphaDType;
  if (alpha.Value() == 0) return &kAlphaZero;
  const double as_float = oracle::Round(oracle::kFloat, alpha.Value());
  if (as_float == 0 || !std::isfinite(as_float)) return &kAlphaExtreme;
  return oracle::IsSubnormal(oracle::kFloat, as_float) ? &kAlphaSubnormal : nullptr;
}

void ReviewAlpha(const OperatorDescription& /*description*/, const Call& call, Product /*product*/, RuleList& found) {
  const auto* alpha = std::get_if<Scalar>(&call.Attribute(0));
  if (const Rule* rule = alpha == nullptr ? nullptr : AlphaRule(*alpha)) found.push_back(rule);
}

std::vector<Attributes> UnusualAlphas(const Call& /*call*/) {
  std::vector<Attributes> settings;
  const auto add = [&](DType dtype, double alpha) { settings.push_back({Scalar::Of(dtype, alpha)}); };
  for (const DTypeInfo& type : NamedDTypes()) {
    if (type.kind == NumberKind::kNotANumber || type.dtype == kComplex32) continue;
    // As an integer 200 needs the eighth bit, and 2^40 more than 32; each saturates where it does not fit.
    for (const double alpha : {0.0, 0.7, -3.0, 200.0, 0x1p40}) add(type.dtype, alpha);
  }
  for (const double alpha : {-0.0, HUGE_VAL, -HUGE_VAL, std::nan("")}) add(kFloat, alpha);
  for (const double alpha : {1e-60, 1e60}) add(kDouble, alpha);
  return settings;
}

std::vector<Attributes> NearAlphas(const Call& call) {
  const double alpha = oracle::Round(oracle::kFloat, std::get<Scalar>(call.Attribute(0)).Value());
  std::vector<Attributes> settings;
  for (const double factor : {-1.0, 2.0, 1 + 0x1p-12, 1 + 0x1p-18})
    settings.push_back({Scalar::Of(kFloat, alpha * factor)});
  settings.push_back({Scalar{kInt32, Scalar::Of(kFloat, alpha).bits}});
  return settings;
}

std::vector<Attributes> SweptAlphas(uint64_t seed) {
  // 1.0003, 1e5 and 1e-8 are beyond FLOAT16; the reciprocals of the last three are beyond FLOAT's normal range.
  std::vector<double> alphas = {1,   -2.5, 0.3,  100,    -1,    -0.5,    2,        1.0003,  1e-3,     -100,
                                1e5, 1e-8, 1e20, -1e-30, -1e30, FLT_MIN, -FLT_MIN, FLT_MAX, -FLT_MAX, 0x1p-140};
  // A test for alpha 1 may have a tolerance.
  alphas.insert(alphas.end(), {1 + 0x1p-18, 1 - 0x1p-21});
  for (uint64_t i = 0; i < 4; ++i) {
    const uint64_t bits = SplitMix(seed, i);
    alphas.push_back(std::ldexp((i % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(bits >> 40) * 0x1p-24),
                                static_cast<int>(bits % 21) - 10));
  }
  std::vector<Attributes> settings;
  settings.reserve(alphas.size());
  for (const double alpha : alphas) settings.push_back({Scalar::Of(kFloat, alpha)});
  return settings;
}

// The x / alpha at which the result reaches `largest`, to FLOAT's precision so that no math library's last bit matters.
double OverflowPoint(double alpha, double largest) {
  return oracle::Round(oracle::kFloat, std::log1p(largest / std::abs(alpha)));
}

HardInputs HardCeluInputs(const Numbers& attributes, size_t /*input*/) {
  const double alpha = attributes[0].real;
  // Values of x / alpha: where expm1 changes method, saturates, and where exp alone overflows FLOAT16, FLOAT, DOUBLE.
  std::vector<double> breakpoints = {0x1p-126, 0x1p-24, 0.34657, 1, 17.329, 11.09, 88.723, 97.72, 103.97, 709.78};
  for (const double largest : {65504.0, double{FLT_MAX}}) breakpoints.push_back(OverflowPoint(alpha, largest));
  for (double& breakpoint : breakpoints) breakpoint *= alpha;
  // For a positive alpha the result saturates by x = -18 alpha. For a negative one it grows until it overflows.
  return {{alpha > 0 ? -20 * alpha : alpha * std::max(OverflowPoint(alpha, FLT_MAX) + 2, 4.0), 0}, breakpoints};
}

}  // namespace

std::shared_ptr<const Operator> MakeCelu() {
  using enum Product;
  using enum Parameter::Kind;
  const std::vector dtypes = {kFloat, kFloat16, kBf16};
  return MakeElementwise({
      .signature = {.name = "celu",
                    .header = "aclnnop/aclnn_celu.h",
                    .api = "aclnnCelu",
                    .in_place_api = "aclnnInplaceCelu",
                    .parameters = {{"self", kInput}, {"alpha", kScalar}, {"out", kOutput}},
                    .products = {kAtlasA3, kAtlasA2, kAtlasTraining},
                    .products_some_releases = {kAscend950},
                    .corpus_index = 0},
      .dtypes = {.inputs = {dtypes}, .outputs = {dtypes}, .in_place = dtypes},
      .attributes = {{.cast = kFloat}},
      .own_rules = {&kAlphaDType, &kAlphaZero, &kAlphaExtreme, &kAlphaSubnormal, &kUnlistedOutput},
      .rules = {.unlisted_output = &kUnlistedOutput, .empty_tensor = nullptr},
      .review = ReviewAlpha,
      .formulas = {oracle::ParseFormula("self < 0 ? alpha * expm1(self / alpha) : self", {{"self"}, {"alpha"}})},
      .opencl = {.wide = 12, .narrow = 7},
      .sample_data = UniformIn({-1.5, 0.25}),
      .hard_inputs = HardCeluInputs,
      .settings = SweptAlphas,
      .unusual_attributes = UnusualAlphas,
      .near_attributes = NearAlphas,
  });
}

}  // namespace opconform::harness
