// The values are those of the C library in long double, where no product or quotient of doubles overflows. The tests
// check them against MPC.
#include "oracle/annex_g.h"

#include <algorithm>
#include <map>
#include <numbers>
#include <string_view>

namespace opconform::oracle {
namespace {

using Complex = std::complex<long double>;

bool IsInfinity(Complex z) { return std::isinf(z.real()) || std::isinf(z.imag()); }
bool IsFiniteComplex(Complex z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }

double LargestFinitePart(Complex z) {
  const auto size = [](long double part) { return std::isfinite(part) ? std::abs(part) : 0; };
  return static_cast<double>(std::max(size(z.real()), size(z.imag())));
}

Complex ValueOf(const Operand& operand, const Argument& argument) {
  const auto part = [&](size_t i) -> long double {
    if (i == operand.parts.size()) return 0;
    const Estimate<long double> estimate = operand.parts[i].InLongDouble(argument);
    if (!std::isfinite(estimate.margin)) return NAN;
    return estimate.rest == 0 ? estimate.anchor : estimate.anchor + estimate.rest;
  };
  return {part(0), part(1)};
}

// G.6, G.7 and F.10.4.3. The logarithms to other bases are multiples of the natural one.
std::optional<Complex> OfOneOperand(std::string_view name, Complex z) {
  static const std::map<std::string_view, Complex (*)(Complex)> kFunctions = {
      {"-", [](Complex a) { return -a; }},
      {"conj", [](Complex a) { return std::conj(a); }},
      {"real", [](Complex a) { return Complex(a.real()); }},
      {"imag", [](Complex a) { return Complex(a.imag()); }},
      {"abs", [](Complex a) { return Complex(std::abs(a)); }},
      {"sqrt", [](Complex a) { return std::sqrt(a); }},
      {"exp", [](Complex a) { return std::exp(a); }},
      {"log", [](Complex a) { return std::log(a); }},
      {"log2", [](Complex a) { return std::log(a) / std::numbers::ln2_v<long double>; }},
      {"log10", [](Complex a) { return std::log(a) / std::numbers::ln10_v<long double>; }},
      {"sin", [](Complex a) { return std::sin(a); }},
      {"cos", [](Complex a) { return std::cos(a); }},
      {"tan", [](Complex a) { return std::tan(a); }},
      {"asin", [](Complex a) { return std::asin(a); }},
      {"acos", [](Complex a) { return std::acos(a); }},
      {"atan", [](Complex a) { return std::atan(a); }},
      {"sinh", [](Complex a) { return std::sinh(a); }},
      {"cosh", [](Complex a) { return std::cosh(a); }},
      {"tanh", [](Complex a) { return std::tanh(a); }},
      {"asinh", [](Complex a) { return std::asinh(a); }},
      {"acosh", [](Complex a) { return std::acosh(a); }},
      {"atanh", [](Complex a) { return std::atanh(a); }},
  };
  const auto function = kFunctions.find(name);
  if (function == kFunctions.end()) return std::nullopt;
  const Complex value = function->second(z);
  // The poles are at 0 and on the unit circle. Any other infinity from a finite operand is an overflow.
  const bool is_pole = IsInfinity(value) && LargestFinitePart(z) <= 1;
  return !IsFiniteComplex(z) || is_pole ? std::optional(value) : std::nullopt;
}

// G.5.1 says only when the result is an infinity, and that a finite number over an infinity is zero.
std::optional<SpecialValue> ProductOrQuotient(bool divides, Complex a, Complex b) {
  const auto is_nan = [](Complex z) { return !IsFiniteComplex(z) && !IsInfinity(z); };
  if (is_nan(a) || is_nan(b)) return std::nullopt;
  if (divides && IsInfinity(b)) return IsInfinity(a) ? std::nullopt : std::optional(SpecialValue{});
  const Complex value = divides ? a / b : a * b;
  return IsInfinity(value) ? std::optional(SpecialValue{value, true}) : std::nullopt;
}

}  // namespace

std::optional<SpecialValue> AnnexG(const Formula& formula, const Argument& argument, double largest) {
  const std::string& name = formula.last_operation;
  const bool is_sum = formula.last_operands.size() == 2 && (name == "+" || name == "-");
  std::vector<Complex> operands;
  for (const Operand& operand : formula.last_operands) {
    const Complex z = operands.emplace_back(ValueOf(operand, argument));
    if (operand.is_computed && (!is_sum || !IsFiniteComplex(z) || LargestFinitePart(z) > largest)) return std::nullopt;
  }
  if (operands.empty()) return std::nullopt;
  const Complex a = operands.front();
  const Complex b = operands.back();
  if (name == "*" || name == "/") return ProductOrQuotient(name == "/", a, b);

  std::optional<Complex> value = operands.size() == 1 ? OfOneOperand(name, a) : std::nullopt;
  if (is_sum && !(IsFiniteComplex(a) && IsFiniteComplex(b))) value = name == "+" ? a + b : a - b;
  if (!value || LargestFinitePart(*value) > largest) return std::nullopt;
  const double term = is_sum ? std::max(LargestFinitePart(a), LargestFinitePart(b)) : 0;
  return SpecialValue{.value = *value, .size = std::max(LargestFinitePart(*value), term)};
}

}  // namespace opconform::oracle
