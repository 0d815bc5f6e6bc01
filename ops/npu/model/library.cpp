// The mathematical library. The vendor states no accuracy for it, so each function is computed in double and rounded.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <string_view>

#include "ops/npu/model/arithmetic.h"
#include "ops/npu/model/core.h"

namespace opconform::ops::model {
namespace {

struct Function {
  std::string_view name;
  bool exact;
  double (*value)(double x, double y);
};

double Logistic(double x) { return 1 / (1 + std::exp(-x)); }

// clang-format off
constexpr Function kFunctions[] = {
    {"Acos",    false, [](double x, double) { return std::acos(x); }},
    {"Acosh",   false, [](double x, double) { return std::acosh(x); }},
    {"Asin",    false, [](double x, double) { return std::asin(x); }},
    {"Asinh",   false, [](double x, double) { return std::asinh(x); }},
    {"Atan",    false, [](double x, double) { return std::atan(x); }},
    {"Atanh",   false, [](double x, double) { return std::atanh(x); }},
    {"Ceil",    true,  [](double x, double) { return std::ceil(x); }},
    {"Cos",     false, [](double x, double) { return std::cos(x); }},
    {"Cosh",    false, [](double x, double) { return std::cosh(x); }},
    {"Erf",     false, [](double x, double) { return std::erf(x); }},
    {"Erfc",    false, [](double x, double) { return std::erfc(x); }},
    {"Floor",   true,  [](double x, double) { return std::floor(x); }},
    {"Fmod",    true,  [](double x, double y) { return std::fmod(x, y); }},
    {"Frac",    true,  [](double x, double) { return x - std::trunc(x); }},
    {"Gelu",    false, [](double x, double) { return x * Logistic(std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x)); }},
    {"Lgamma",  false, [](double x, double) { int sign = 0; return lgamma_r(x, &sign); }},
    {"Log",     false, [](double x, double) { return std::log(x); }},
    {"Log10",   false, [](double x, double) { return std::log10(x); }},
    {"Log2",    false, [](double x, double) { return std::log2(x); }},
    {"Power",   false, [](double x, double y) { return std::pow(x, y); }},
    {"Round",   true,  [](double x, double) { return std::rint(x); }},
    {"Sigmoid", false, [](double x, double) { return Logistic(x); }},
    {"Sign",    true,  [](double x, double) { return x > 0 ? 1.0 : x < 0 ? -1.0 : 0.0; }},
    {"Silu",    false, [](double x, double) { return x * Logistic(x); }},
    {"Sin",     false, [](double x, double) { return std::sin(x); }},
    {"Sinh",    false, [](double x, double) { return std::sinh(x); }},
    {"Tan",     false, [](double x, double) { return std::tan(x); }},
    {"Tanh",    false, [](double x, double) { return std::tanh(x); }},
    {"Trunc",   true,  [](double x, double) { return std::trunc(x); }},
};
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

void Evaluate(const char* function, const Local& dst, Source a, Source b, const Local* scratch, int64_t count) {
  Core& core = Core::IssueVector(function, count, dst.lane_bytes);
  core.registers().ResetMask();
  const std::string_view name = function;
  const int64_t bytes = count * dst.lane_bytes;
  const Overlap allowed = name == "Round" || name == "Trunc" || name == "Log" ? Overlap::kExact : Overlap::kLaneWise;
  const auto read = [&](Source source) {
    return source.tensor != nullptr ? core.ReadFor(dst, bytes, *source.tensor, bytes, allowed) : Operand();
  };
  const Operand x = read(a);
  const Operand y = read(b);
  if (scratch != nullptr) {
    for (const Local* operand : {&dst, a.tensor, b.tensor}) {
      if (operand != nullptr && operand->buffer == scratch->buffer && scratch->begin >= operand->begin &&
          scratch->begin < operand->begin + bytes)
        Irregular(rule::kOperandOverlap, "the scratch tensor overlaps an operand");
    }
  } else if (core.ub_used() > kUbBytes - kRepeatBytes) {
    Irregular(rule::kResources, "it takes its scratch from the free Unified Buffer, and none is left");
  }
  const Undefined spoiled = Either(LanesOf(x.undefined, dst.lane_bytes), LanesOf(y.undefined, dst.lane_bytes));
  const auto apply = [&]<typename T>(T, auto value) {
    std::vector<T> results(count);
    for (int64_t i = 0; i < count; ++i) {
      results[i] = value(x.data != nullptr ? reinterpret_cast<const T*>(x.data)[i] : FromBits<T>(a.scalar),
                         y.data != nullptr ? reinterpret_cast<const T*>(y.data)[i] : FromBits<T>(b.scalar));
    }
    // How much of its scratch a function overwrites is not documented, so only the first block is taken to be.
    if (scratch != nullptr && count > 0 && (scratch->buffer != dst.buffer || scratch->begin != dst.begin))
      core.UseAsScratch(*scratch, kBlockBytes);
    std::byte* to = core.Write(dst, bytes, BytesOf(spoiled, dst.lane_bytes));
    std::ranges::copy(results, reinterpret_cast<T*>(to));
    return to;
  };
  if (name == "Xor") return ForLaneType<int16_t, uint16_t>(dst, [&](auto type) { apply(type, std::bit_xor()); });
  if (name == "Power" && dst.lane == Lane::kInt32) return static_cast<void>(apply(int32_t{}, WholePower));
  const Function& found = *std::ranges::find(kFunctions, name, &Function::name);
  ForLaneType<float, half>(dst, [&]<typename T>(T type) {
    std::byte* to = apply(type, [&](float u, float v) { return static_cast<float>(found.value(u, v)); });
    Perturb<T>(to, count, found.exact ? 0 : core.options().perturb_ulp);
  });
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
