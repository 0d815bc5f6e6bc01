// The mathematical library. The vendor states no accuracy for it, so each function is computed in double and rounded.
#include "ops/npu/model/api/library.h"

#include <numbers>
#include <string_view>

#include "ops/npu/model/arithmetic.h"
#include "ops/npu/model/computation.h"

namespace opconform::ops::model {
namespace {

constexpr unsigned kExact = 1;    // The switch `perturb` leaves it alone.
constexpr unsigned kInPlace = 2;  // The destination may be a source.
constexpr unsigned kNoScratch = 4;
constexpr unsigned kReuses = 8;  // If allowed to, it uses a float source as scratch.

struct Function {
  std::string_view name;
  unsigned traits;
  double (*value)(double x, double y, double p);
};

double Logistic(double x) { return 1 / (1 + std::exp(-x)); }
double TanhGelu(double x) { return x * Logistic(std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x)); }

double ParabolicGelu(double x) {
  const double distance = std::min(std::fabs(0.7071 * x), 1.769) - 1.769;
  return x * (0.5 + std::copysign(0.5 - 0.1444 * distance * distance, x));
}

double LogGamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

// Reflection, recurrence up to 16, and then the asymptotic series, whose next term is under 1e-14.
double Psi(double x) {
  if (x < 0)
    return x == std::rint(x) ? NAN : Psi(1 - x) - std::numbers::pi / std::tan(std::numbers::pi * (x - std::rint(x)));
  if (x < 16) return Psi(x + 1) - 1 / x;
  const double r = 1 / (x * x);
  return std::log(x) - 0.5 / x - r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r / 240)));
}

// The fraction goes through Taylor's series up to that power, unless it is 0.
double SeriesExp(double x, double last_power) {
  if (last_power == 0 || !std::isfinite(x)) return std::exp(x);
  double series = 1;
  for (int k = static_cast<int>(last_power); k > 0; --k) series = 1 + series * (x - std::floor(x)) / k;
  return std::exp(std::floor(x)) * series;
}

// clang-format off
#define OPCONFORM_VALUE(value) \
  []([[maybe_unused]] double x, [[maybe_unused]] double y, [[maybe_unused]] double p) -> double { return value; }
constexpr Function kFunctions[] = {
    {"Acos",         0,                     OPCONFORM_VALUE(std::acos(x))},
    {"Acosh",        0,                     OPCONFORM_VALUE(std::acosh(x))},
    {"Asin",         0,                     OPCONFORM_VALUE(std::asin(x))},
    {"Asinh",        0,                     OPCONFORM_VALUE(std::asinh(x))},
    {"Atan",         0,                     OPCONFORM_VALUE(std::atan(x))},
    {"Atanh",        0,                     OPCONFORM_VALUE(std::atanh(x))},
    {"Axpy",         kExact | kInPlace,     OPCONFORM_VALUE(x * p + y)},
    {"Ceil",         kExact,                OPCONFORM_VALUE(std::ceil(x))},
    {"ClampMax",     kExact,                OPCONFORM_VALUE(x > p ? p : x)},
    {"ClampMin",     kExact,                OPCONFORM_VALUE(x < p ? p : x)},
    {"Cos",          kReuses,               OPCONFORM_VALUE(std::cos(x))},
    {"Cosh",         0,                     OPCONFORM_VALUE(std::cosh(x))},
    {"Digamma",      kReuses,               OPCONFORM_VALUE(Psi(x))},
    {"Erf",          0,                     OPCONFORM_VALUE(std::erf(x))},
    {"Erfc",         0,                     OPCONFORM_VALUE(std::erfc(x))},
    {"Exp",          kReuses,               OPCONFORM_VALUE(SeriesExp(x, p))},
    {"FasterGelu",   kInPlace,              OPCONFORM_VALUE(x * Logistic(1.702 * x))},
    {"FasterGeluV2", kInPlace,              OPCONFORM_VALUE(ParabolicGelu(x))},
    {"Floor",        kExact,                OPCONFORM_VALUE(std::floor(x))},
    {"Fmod",         kExact,                OPCONFORM_VALUE(std::fmod(x, y))},
    {"Frac",         kExact,                OPCONFORM_VALUE(x - std::trunc(x))},
    {"GeGLU",        0,                     OPCONFORM_VALUE(x * TanhGelu(y))},
    {"Gelu",         kInPlace,              OPCONFORM_VALUE(TanhGelu(x))},
    {"Lgamma",       kReuses,               OPCONFORM_VALUE(LogGamma(x))},
    {"Log",          kInPlace | kNoScratch, OPCONFORM_VALUE(std::log(x))},
    {"Log10",        kNoScratch,            OPCONFORM_VALUE(std::log10(x))},
    {"Log2",         0,                     OPCONFORM_VALUE(std::log2(x))},
    {"Power",        0,                     OPCONFORM_VALUE(std::pow(x, y))},
    {"ReGlu",        kExact,                OPCONFORM_VALUE(x * Greater(y, 0))},
    {"Round",        kExact | kInPlace,     OPCONFORM_VALUE(std::rint(x))},
    {"Sigmoid",      0,                     OPCONFORM_VALUE(Logistic(x))},
    {"Sign",         kExact,                OPCONFORM_VALUE(x > 0 ? 1 : x < 0 ? -1 : 0)},
    {"Silu",         kNoScratch,            OPCONFORM_VALUE(x * Logistic(x))},
    {"Sin",          kReuses,               OPCONFORM_VALUE(std::sin(x))},
    {"Sinh",         0,                     OPCONFORM_VALUE(std::sinh(x))},
    {"SwiGLU",       0,                     OPCONFORM_VALUE(x * y * Logistic(p * y))},
    {"Swish",        kNoScratch,            OPCONFORM_VALUE(x * Logistic(p * x))},
    {"Tan",          0,                     OPCONFORM_VALUE(std::tan(x))},
    {"Tanh",         0,                     OPCONFORM_VALUE(std::tanh(x))},
    {"Trunc",        kExact | kInPlace,     OPCONFORM_VALUE(std::trunc(x))},
    {"Xor",          kExact,                OPCONFORM_VALUE(static_cast<int>(x) ^ static_cast<int>(y))},
};
#undef OPCONFORM_VALUE
// clang-format on

// Wraps, like the core's multiplication.
int32_t WholePower(int32_t base, int32_t exponent) {
  if (exponent < 0 && (base > 1 || base < -1)) return 0;
  uint32_t result = 1;
  for (uint32_t factor = base, left = std::abs(int64_t{exponent}); left > 0; left /= 2, factor *= factor)
    result *= left % 2 == 1 ? factor : 1;
  return static_cast<int32_t>(result);
}

}  // namespace

void Evaluate(const char* name, const Local& dst, const Arguments& arguments, const Local& scratch, int64_t count,
              bool reuses_source) {
  const Function& function = *std::ranges::find(kFunctions, std::string_view(name), &Function::name);
  const auto has = [&](unsigned trait) { return (function.traits & trait) != 0; };
  LibraryCall call(name, dst, count, has(kNoScratch) ? nullptr : &scratch,
                   has(kInPlace) ? Overlap::kExact : Overlap::kLaneWise);
  if (function.name == "Xor") {
    RequireLane(dst, {Lane::kInt16, Lane::kUint16});
  } else {
    RequireLane(dst, {Lane::kFloat, Lane::kHalf,
                      function.name == "Power"   ? Lane::kInt32
                      : function.name == "ReGlu" ? Lane::kBfloat16
                                                 : Lane::kFloat});
  }
  const Matrix values =
      Zip(call.Read(arguments.x, dst.lane, count), call.Read(arguments.y, dst.lane, count), [&](double x, double y) {
        return dst.lane == Lane::kInt32 ? WholePower(static_cast<int32_t>(x), static_cast<int32_t>(y))
                                        : function.value(x, y, arguments.parameter);
      });
  if (reuses_source && has(kReuses) && dst.lane == Lane::kFloat) call.Consume(*arguments.x.tensor, count);
  std::byte* results = call.Write(dst, values);
  const int32_t ulp = has(kExact) ? 0 : call.core().options().perturb_ulp;
  if (dst.lane == Lane::kFloat) Perturb<float>(results, count, ulp);
  if (dst.lane == Lane::kHalf) Perturb<half>(results, count, ulp);
}

// The scalar unit makes the first block, and each later one is an earlier one plus a multiple of the step.
void Progression(const Local& dst, uint64_t first, uint64_t step, int64_t count) {
  Core& core = Core::IssueVector("ArithProgression", count, dst.lane_bytes);
  ForLaneType<float, half, int32_t, int16_t>(dst, [&]<typename T>(T) {
    using Wide = Arithmetic<T>;
    const int64_t block = kBlockBytes / dst.lane_bytes;
    const int64_t repeat = kRepeatBytes / dst.lane_bytes;
    auto* to = reinterpret_cast<T*>(core.Write(dst, count * dst.lane_bytes));
    for (int64_t i = 0; i < count; ++i) {
      const int64_t back = i < block ? i : i < repeat ? block : repeat;
      const auto increase = static_cast<T>(static_cast<Wide>(FromBits<T>(step)) * static_cast<Wide>(back));
      to[i] = Combined<T>(Op::kAdd, i < block ? FromBits<T>(first) : to[i - back], increase);
    }
  });
}

}  // namespace opconform::ops::model
