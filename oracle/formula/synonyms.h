// Names from C, NumPy, SciPy and PyTorch that the formula language lacks, with what to write for them.
#pragma once

#include <string_view>

namespace opconform::oracle {

struct Synonym {
  std::string_view name;
  std::string_view ours;  // a name, or a formula in the operands a, b and c
};

// clang-format off
inline constexpr Synonym kFunctionSynonyms[] = {
    {"ln", "log"}, {"lg", "log10"}, {"power", "pow"}, {"fabs", "abs"}, {"absolute", "abs"}, {"sgn", "sign"},
    {"arcsin", "asin"}, {"arccos", "acos"}, {"arctan", "atan"}, {"arctan2", "atan2"},
    {"arcsinh", "asinh"}, {"arccosh", "acosh"}, {"arctanh", "atanh"},
    {"minimum", "min"}, {"maximum", "max"}, {"fix", "trunc"}, {"nearbyint", "rint"}, {"around", "rint"},
    {"gamma", "tgamma"}, {"gammaln", "lgamma"}, {"psi", "digamma"},
    {"creal", "real"}, {"cimag", "imag"}, {"cabs", "abs"}, {"conjugate", "conj"},
    {"floor_divide", "floordiv"}, {"left_shift", "shift_left"}, {"right_shift", "shift_right"},
    {"bitwise_and", "bitand"}, {"bitwise_or", "bitor"}, {"bitwise_xor", "bitxor"}, {"bitwise_not", "bitnot"},

    {"add", "a + b"}, {"sub", "a - b"}, {"subtract", "a - b"}, {"mul", "a * b"}, {"multiply", "a * b"},
    {"div", "a / b"}, {"divide", "a / b"}, {"neg", "-a"}, {"negative", "-a"}, {"reciprocal", "1 / a"},
    {"square", "a^2"}, {"exp10", "10^a"}, {"ldexp", "a * 2^b"}, {"fma", "a * b + c"},
    {"logical_and", "a && b"}, {"logical_or", "a || b"}, {"logical_not", "!a"}, {"where", "a ? b : c"},
    {"clip", "min(max(a, b), c)"}, {"clamp", "min(max(a, b), c)"}, {"relu", "max(a, 0)"},
    {"sigmoid", "1 / (1 + exp(-a))"}, {"expit", "1 / (1 + exp(-a))"},
    {"angle", "atan2(imag(a), real(a))"}, {"carg", "atan2(imag(a), real(a))"},
    // These two pass over a NaN, which min and max do not.
    {"fmin", "isnan(b) || a < b ? a : b"}, {"fmax", "isnan(b) || a > b ? a : b"},
    // NumPy and PyTorch round the quotient down, and C to the nearest.
    {"mod", "a - b * floordiv(a, b)"}, {"remainder", "a - b * floordiv(a, b)"}, {"remainder", "a - b * rint(a / b)"},
};

// For formulas over tensors; n is an axis.
inline constexpr Synonym kReductionSynonyms[] = {
    {"product", "prod"}, {"average", "mean"}, {"avg", "mean"}, {"cumulative_sum", "cumsum"},
    {"cumulative_prod", "cumprod"}, {"logsumexp", "log(sum(n, exp(a)))"}, {"softmax", "exp(a) / sum(n, exp(a))"},
};

// Each counts only where our name is known.
inline constexpr Synonym kValueSynonyms[] = {
    {"M_PI", "pi"}, {"M_E", "e"}, {"infinity", "inf"}, {"HUGE_VAL", "inf"},
    {"x", "self"}, {"input", "self"}, {"y", "other"}, {"self", "x"}, {"input", "x"},
};
// clang-format on

}  // namespace opconform::oracle
