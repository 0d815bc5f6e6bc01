// Every operator and function of the formula language, as an operation of the evaluator or in terms of other entries.
// The operands are a and b. If one is complex, a is x + iy and b is u + iv.
#pragma once

#include <string_view>
#include <variant>

#include "oracle/formula/program.h"

namespace opconform::oracle {

struct Definition {
  std::string_view name;  // formulas cannot call one that starts with an underscore
  size_t operands;
  std::variant<Op, std::string_view> on_reals;
  std::string_view on_complex;  // empty if it has no meaning there
};

// The definition for real operands holds for complex ones too.
inline constexpr std::string_view kLikewise = "likewise";

// clang-format off
inline constexpr Definition kDefinitions[] = {
    {"+", 2, Op::kAdd, "complex(x + u, y + v)"},
    {"-", 1, Op::kNegate, "complex(-x, -y)"},
    {"-", 2, "a + -b", kLikewise},
    {"*", 2, Op::kMultiply, "complex(x * u - y * v, x * v + y * u)"},
    {"/", 2, Op::kDivide, "complex((x * u + y * v) / (u * u + v * v), (y * u - x * v) / (u * u + v * v))"},
    {"^", 2, "pow(a, b)", kLikewise},

    {"==", 2, Op::kEqual, "x == u && y == v"},
    {"!=", 2, "!(a == b)", kLikewise},
    {"<", 2, Op::kLess},
    {">", 2, "b < a"},
    {"<=", 2, "a < b || a == b"},
    {">=", 2, "b <= a"},
    {"!", 1, "a == 0", kLikewise},
    {"&&", 2, "a ? (b ? true : false) : false", kLikewise},
    {"||", 2, "a ? true : b ? true : false", kLikewise},
    {"isnan", 1, Op::kIsNan, "isnan(x) || isnan(y)"},
    {"isinf", 1, Op::kIsInf, "isinf(x) || isinf(y)"},
    {"isfinite", 1, "!(isnan(a) || isinf(a))", kLikewise},
    {"signbit", 1, Op::kSignBit},

    {"real", 1, "a", "x"},
    {"imag", 1, "0", "y"},
    {"conj", 1, "a", "complex(x, -y)"},
    {"abs", 1, "signbit(a) ? -a : a", "hypot(x, y)"},
    {"sign", 1, "a > 0 ? 1 : a < 0 ? -1 : a", "a == 0 ? a : a / abs(a)"},
    {"copysign", 2, "signbit(a) == signbit(b) ? a : -a"},
    {"min", 2, "isnan(a) || a < b ? a : b"},
    {"max", 2, "isnan(a) || a > b ? a : b"},
    {"floor", 1, Op::kFloor},
    {"ceil", 1, "-floor(-a)"},
    {"trunc", 1, "a < 0 ? ceil(a) : floor(a)"},
    {"round", 1, "copysign(floor(abs(a) + 0.5), a)"},
    {"rint", 1, "a - floor(a) == 0.5 ? 2 * round(a / 2) : round(a)"},
    {"fmod", 2, Op::kFmod},

    // For whole numbers. A negative one has endless leading ones, as in two's complement.
    {"bitand", 2, Op::kBitAnd},
    {"bitor", 2, "a + b - bitand(a, b)"},
    {"bitxor", 2, "a + b - 2 * bitand(a, b)"},
    {"bitnot", 1, "-1 - a"},
    {"shift_left", 2, "a * pow(2, b)"},
    {"shift_right", 2, "floordiv(a, pow(2, min(b, 64)))"},
    {"floordiv", 2, Op::kFloorDivide},
    {"gcd", 2, Op::kGcd},

    {"sqrt", 1, Op::kSqrt, "a == 0 ? complex(0, y) : x > 0 ? complex(_root(x, y), y / (2 * _root(x, y)))"
                           " : complex(abs(y) / (2 * _root(x, y)), copysign(_root(x, y), y))"},
    {"_root", 2, "sqrt((hypot(a, b) + abs(a)) / 2)"},
    {"rsqrt", 1, "1 / sqrt(a)", kLikewise},
    {"cbrt", 1, "copysign(pow(abs(a), 1 / 3), a)"},
    {"hypot", 2, "isinf(a) || isinf(b) ? inf : sqrt(a * a + b * b)"},
    {"pow", 2, Op::kPow, "b == 0 ? 1 : b == 2 ? a * a : exp(b * log(a))"},
    {"exp", 1, Op::kExp, "complex(exp(x) * cos(y), exp(x) * sin(y))"},
    {"exp2", 1, "pow(2.0, a)", "exp(a * log(2))"},
    {"expm1", 1, Op::kExpm1, "exp(a) - 1"},
    {"log", 1, Op::kLog, "complex(log(abs(a)), atan2(y, x))"},
    {"log2", 1, Op::kLog2, "complex(log2(abs(a)), atan2(y, x) / log(2))"},
    {"log10", 1, "log(a) / log(10)", "complex(log10(abs(a)), atan2(y, x) / log(10))"},
    {"log1p", 1, Op::kLog1p, "log(_shift(a, 1))"},
    // Adding a real number as a complex one would lose the sign of a zero, and with it the side of a branch cut.
    {"_shift", 2, "a + b", "complex(x + u, y)"},

    {"sin", 1, Op::kSin, "complex(sin(x) * cosh(y), cos(x) * sinh(y))"},
    {"cos", 1, Op::kCos, "complex(cos(x) * cosh(y), -sin(x) * sinh(y))"},
    {"tan", 1, "sin(a) / cos(a)", "_swap(tanh(_swap(a)))"},
    {"sinpi", 1, "a == floor(a) ? 0 * a : (1 - 2 * abs(fmod(round(a), 2))) * sin(pi * (a - round(a)))"},
    {"sinh", 1, Op::kSinh, "complex(sinh(x) * cos(y), cosh(x) * sin(y))"},
    {"cosh", 1, Op::kCosh, "complex(cosh(x) * cos(y), sinh(x) * sin(y))"},
    // In sinh(a) / cosh(a), the imaginary part would cancel.
    {"tanh", 1, Op::kTanh, "complex(sinh(x) * cosh(x) / _cosh_norm(x, y), sin(y) * cos(y) / _cosh_norm(x, y))"},
    {"_cosh_norm", 2, "sinh(a) * sinh(a) + cos(b) * cos(b)"},
    // The complex forms are Kahan's, from "Branch cuts for complex elementary functions".
    {"asin", 1, Op::kAsin, "complex(atan2(x, real(sqrt(_shift(-a, 1)) * sqrt(_shift(a, 1)))),"
                           " asinh(imag(conj(sqrt(_shift(-a, 1))) * sqrt(_shift(a, 1)))))"},
    {"acos", 1, Op::kAcos, "complex(2 * atan2(real(sqrt(_shift(-a, 1))), real(sqrt(_shift(a, 1)))), -imag(asin(a)))"},
    {"atan", 1, Op::kAtan, "_swap(atanh(_swap(a)))"},
    {"asinh", 1, Op::kAsinh, "_swap(asin(_swap(a)))"},
    {"acosh", 1, Op::kAcosh, "complex(abs(imag(asin(a))), copysign(real(acos(a)), y))"},
    {"atanh", 1, Op::kAtanh, "(log1p(a) - log1p(-a)) / 2"},
    {"_swap", 1, "a", "complex(y, x)"},
    {"atan2", 2, "isnan(b) ? b : a == 0 ? (signbit(b) ? copysign(pi, a) : a)"
                 " : isinf(a) && isinf(b) ? copysign(b > 0 ? pi / 4 : 3 * pi / 4, a)"
                 " : signbit(b) ? atan(a / b) + copysign(pi, a) : atan(a / b)"},

    {"erf", 1, Op::kErf},
    {"erfc", 1, Op::kErfc},
    {"erfinv", 1, Op::kErfInv},
    {"lgamma", 1, Op::kLgamma},
    {"tgamma", 1, "a == 0 ? 1 / a : a > 0 ? exp(lgamma(a)) : a == floor(a) ? nan"
                  " : (1 + 2 * fmod(floor(a), 2)) * exp(lgamma(a))"},
    {"digamma", 1, Op::kDigamma},
    {"beta", 2, "tgamma(a) * tgamma(b) / tgamma(a + b)"},
    {"j0", 1, Op::kJ0},
    {"j1", 1, Op::kJ1},
    {"y0", 1, Op::kY0},
    {"y1", 1, Op::kY1},
    {"i0e", 1, Op::kScaledI0},
    {"i1e", 1, Op::kScaledI1},
    {"i0", 1, "isinf(a) ? inf : exp(abs(a)) * i0e(a)"},
    {"i1", 1, "isinf(a) ? a : exp(abs(a)) * i1e(a)"},
};
// clang-format on

}  // namespace opconform::oracle
