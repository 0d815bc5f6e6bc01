// Celu, Log2 and Erfc: the C library's functions in a type wider than the output, rounded once.

#include <cfloat>
#include <complex>
#include <numbers>

#include "harness/tests/specimen/conditions.h"

namespace opconform::specimen {
namespace {

constexpr int64_t kLanes = 16;
constexpr int64_t kTile = 256;

bool HasDoubleOutput(const Call& call) { return call.out.dtype == ACL_DOUBLE || call.out.dtype == ACL_COMPLEX128; }

// `value` rounded to `dtype`, then moved `steps` numbers away from zero.
double Nudge(aclDataType dtype, double value, int steps) {
  if (value == 0 || !std::isfinite(value)) return value;
  if (dtype == ACL_DOUBLE) return std::bit_cast<double>(std::bit_cast<int64_t>(value) + steps);
  if (dtype == ACL_FLOAT16) return kFloat16.Decode(kFloat16.Encode(value) + steps);
  return std::bit_cast<float>(std::bit_cast<int32_t>(static_cast<float>(value)) + steps);
}

// The FLOAT on the far side of `value` from the nearest one: still within 1 ULP.
double OtherNeighbour(double value) {
  const auto nearest = static_cast<float>(value);
  if (!std::isnormal(nearest) || std::fabs(value - nearest) < std::fabs(value) * 0x1p-27) return value;
  return std::nextafter(nearest, value > nearest ? INFINITY : -INFINITY);
}

double Celu(double x, double alpha) { return x > 0 || std::isinf(alpha) ? x : alpha * std::expm1(x / alpha); }

double FaultyCelu(const Call& call, double x, double alpha, bool in_tail) {
  const double ratio = x / alpha;
  const bool blends = call.Has("celu-blend-overflows") || (call.Has("celu-blend-overflows-in-tail") && in_tail);
  if (blends && x > 0 && std::isfinite(x)) return x + 0 * ToFloat(std::exp(ratio));
  if (call.Has("celu-nan-becomes-zero") && std::isnan(x)) return 0;
  if (call.Has("celu-subnormal-gets-leading-one") && x != 0 && std::fabs(x) < 0x1p-14) {
    return Celu(std::copysign(0x1p-15, x) + x / 2, alpha);
  }
  if (!(x <= 0)) return x;
  if (call.Has("celu-exp-minus-one") && ratio < 1) return alpha * (ToFloat(std::exp(ratio)) - 1);
  if (call.Has("celu-exp-in-half") && ratio < 1) return alpha * (RoundTo(ACL_FLOAT16, std::exp(ratio)) - 1);
  if (call.Has("celu-series-used-too-far") && std::fabs(ratio) < 0x1p-8) return x + x * ratio / 2;
  if (call.Has("celu-is-elu")) return alpha * std::expm1(x);
  if (call.Has("celu-negative-alpha-is-identity") && alpha < 0) return x;
  if (call.Has("celu-reciprocal-of-tiny-alpha") && std::isinf(ToFloat(1 / alpha))) {
    return alpha * std::expm1(x * ToFloat(1 / alpha));
  }
  if (call.Has("celu-overflow-saturates") && call.out.dtype == ACL_FLOAT16) return std::max(Celu(x, alpha), -65504.0);
  if (call.Has("celu-cutoff-ignores-alpha") && alpha > 0 && x < -88) return -alpha;
  if (call.Has("celu-exp-overflows-early") && ratio > std::log(FLT_MAX)) return -HUGE_VAL;
  if (call.Has("celu-alpha-near-1-is-1") && std::fabs(alpha - 1) < 1e-5) return Celu(x, 1);
  if (call.Has("celu-alpha-in-half")) return Celu(x, RoundTo(ACL_FLOAT16, alpha));
  if (call.Has("celu-inplace-ignores-alpha") && call.inplace) return Celu(x, 1);
  return Celu(x, alpha);
}

double Log2(const Call& call, double x) {
  return HasDoubleOutput(call) ? static_cast<double>(std::log2(static_cast<long double>(x))) : std::log2(x);
}

double FaultyLog2(const Call& call, double x) {
  const double y = Log2(call, x);
  const auto bits = std::bit_cast<uint64_t>(x);
  if (call.Has("log2-wrong-table-entry") && (bits >> 42 & 0x3ff) == 0x2b7) return Nudge(ACL_DOUBLE, y, 8);
  if (call.Has("log2-one-wrong-input") && x == 0x1.6d2c4ep+37) return Nudge(ACL_FLOAT, y, 5);
  if (call.Has("log2-power-of-two-missed") && bits << 12 == 0) {
    return ToFloat(std::log(x)) * std::numbers::log2e_v<float>;
  }
  if (call.Has("log2-one-power-of-two-missed") && x == 0x1p-619) return Nudge(ACL_DOUBLE, y, -1);
  if (call.Has("log2-subnormal-not-scaled") && x > 0 && x < DBL_MIN) return std::log2(1 + x / DBL_MIN) - 1023;
  if (call.Has("log2-sign-dropped")) return Log2(call, std::fabs(x));
  if (call.Has("log2-of-infinity-finite") && x == HUGE_VAL) return 128;
  if (call.Has("log2-large-path-misses-infinity") && x == HUGE_VAL && call.self.count() > 1 << 20) return 128;
  if (call.Has("log2-of-minus-zero-nan") && std::signbit(x)) return NAN;
  if (call.Has("log2-input-cast-first") && call.out.dtype == ACL_FLOAT && std::fabs(y) > 100) {
    return Log2(call, ToFloat(x));
  }
  if (call.Has("log2-result-truncated") && call.out.dtype == ACL_BF16) {
    return std::bit_cast<float>(std::bit_cast<uint32_t>(static_cast<float>(y)) & 0xffff0000);
  }
  return y;
}

Number ComplexLog2(const Call& call, Number z) {
  if (call.Has("log2-wrong-side-of-cut") && z.im == 0 && z.re < 0) z.im = 0;
  const long double ln2 =
      call.Has("log2-ln2-is-a-float") ? std::numbers::ln2_v<float> : std::numbers::ln2_v<long double>;
  const std::complex<long double> ln = std::log(std::complex<long double>(z.re, z.im));
  Number y{static_cast<double>(ln.real() / ln2), static_cast<double>(ln.imag() / ln2)};
  if (call.Has("log2-modulus-rounded-first") && std::fabs(y.re) < 1) y.re = std::log2(ToFloat(std::hypot(z.re, z.im)));
  if (call.Has("log2-modulus-overflows") && std::isinf(z.re * z.re + z.im * z.im)) y.re = HUGE_VAL;
  return y;
}

double Erfc(const Call& call, double x) {
  return HasDoubleOutput(call) ? static_cast<double>(std::erfc(static_cast<long double>(x))) : std::erfc(x);
}

double FaultyErfc(const Call& call, double x) {
  const double y = Erfc(call, x);
  if (call.Has("erfc-one-minus-erf")) return 1 - std::erf(x);
  if (call.Has("erfc-square-overflows") && std::isfinite(x) && std::isinf(ToFloat(x * x))) return NAN;
  if (call.Has("erfc-one-wrong-input") && x == 0x1.5b4p+0) return Nudge(ACL_FLOAT16, y, 1);
  if (call.Has("erfc-wrong-table-entry") && x >= 0x1.5dp+1 && x < 0x1.5d4p+1) return Nudge(ACL_FLOAT, y, 40);
  if (call.Has("erfc-piece-misses-its-edge") && x == 0x1.afp+1) return Nudge(ACL_FLOAT, y, 40);
  if (call.Has("erfc-argument-clamped") && x > 9) return Erfc(call, 9);
  if (call.Has("erfc-underflows-early") && x > 26) return 0;
  if (call.Has("erfc-of-zero-below-one") && x == 0) return Nudge(ACL_FLOAT, y, -1);
  if (call.Has("erfc-result-flushed") && y < FLT_MIN) return 0;
  if (call.Has("erfc-of-minus-infinity-nan") && x == -HUGE_VAL) return NAN;
  if (call.Has("erfc-computed-in-float")) return ToFloat(y);
  // The table's entry is chosen by rounding, and its polynomial reaches only half way to the next.
  if (call.Has("erfc-reduction-follows-rounding") && call.callers_rounding == FE_UPWARD &&
      std::ceil(8 * x) - 8 * x > 0.5)
    return Nudge(ACL_FLOAT, y, 40);
  if (call.Has("erfc-true-is-255")) return Erfc(call, x * 255);
  if (call.Has("erfc-inplace-rounds-otherwise") && call.inplace) return OtherNeighbour(y);
  if (call.Has("erfc-large-tensors-less-exact") && call.self.count() > 1 << 18) return Nudge(ACL_DOUBLE, y, 100);
  return y;
}

aclDataType DtypeAsRead(const Call& call) {
  if (call.Has("log2-read-as-signed")) return ACL_INT8;
  if (call.Has("log2-high-word-dropped")) return ACL_INT32;
  if (call.Has("erfc-read-as-unsigned")) return ACL_UINT64;
  return call.self.dtype;
}

// Two faults look over a tile of inputs, and choose a faster path for it.
bool TakesFastPath(const Call& call, const std::byte* tile) {
  const bool table = call.Has("log2-table-one-entry-short");
  if (!table && !call.Has("log2-tile-test-misses-a-lane")) return false;
  for (int64_t i = 0; i < kTile; ++i) {
    const double x = Load(call.self.dtype, tile + i * call.self.item_size()).re;
    const bool fits = table ? x >= 0 && x <= 0x1p16 : (std::isnormal(x) && x > 0) || i == kTile - 1;
    if (!fits) return false;
  }
  return true;
}

// The table wraps, and the arithmetic ignores the sign.
double FastPathInput(const Call& call, double x) {
  return call.self.dtype == ACL_INT32 ? std::fmod(x, 0x1p16) : std::fabs(x);
}

Number Evaluate(const Call& call, const Behaviour& behaviour, Number x, bool in_tail) {
  const bool faulty = call.faults.any();
  if (call.op == kCelu) {
    const double alpha = ToFloat(call.alpha);
    if (faulty) return {FaultyCelu(call, x.re, alpha, in_tail)};
    // Adding 0 turns -0 into +0, as the page's formula does.
    return {behaviour.contrary ? Celu(x.re, alpha) + 0.0 : Celu(x.re, alpha)};
  }
  if (behaviour.glibc && call.self.dtype == ACL_FLOAT && call.out.dtype == ACL_FLOAT) {
    const auto narrow = static_cast<float>(x.re);
    return {call.op == kLog2 ? std::log2(narrow) : std::erfc(narrow)};
  }
  if (behaviour.glibc && call.op == kErfc && call.self.dtype == ACL_DOUBLE) return {std::erfc(x.re)};
  if (call.Has("log2-follows-flush-to-zero") && call.caller_flushes && std::fabs(x.re) < DBL_MIN) return {-HUGE_VAL};
  if (call.op == kErfc) return {faulty ? FaultyErfc(call, x.re) : Erfc(call, x.re)};
  if (IsComplex(call.self.dtype)) return ComplexLog2(call, x);
  return {faulty ? FaultyLog2(call, x.re) : Log2(call, x.re)};
}

}  // namespace

void RunElementwise(const Call& call, const std::byte* in, Cursor out, int64_t count) {
  const Behaviour& behaviour = Chosen();
  const aclDataType from = DtypeAsRead(call);
  const int64_t size = call.self.item_size();
  const int64_t tail = count - count % kLanes;
  const bool scalar_path =
      behaviour.plain_port && call.op == kErfc && call.out.dtype == ACL_FLOAT && !call.out.IsDense();
  const bool varies = scalar_path || (call.Has("erfc-last-bit-varies") && OneTimeIn(2));
  aclDataType to = call.out.dtype;
  if (call.Has("log2-imaginary-part-unwritten") && to == ACL_COMPLEX64) to = ACL_FLOAT;
  // The tail is covered by one more whole vector, which overlaps the last one.
  const bool on_input = !call.inplace && call.self.data == call.out.data && call.self.offset == call.out.offset;
  const bool overlaps = (call.Has("erfc-inplace-tail-done-twice") && call.inplace) ||
                        (call.Has("erfc-tail-rereads-its-output") && on_input);
  const int64_t redone = overlaps && tail > 0 ? count - kLanes : count;

  const bool saturates = Under("saturates");
  bool fast = false;
  for (int64_t i = 0; i < count; ++i) {
    Number x = Load(from == ACL_BOOL && Chosen().contrary ? ACL_UINT8 : from, in + i * size);
    if (i % kTile == 0) fast = i + kTile <= count && TakesFastPath(call, in + i * size);
    if (fast) x.re = FastPathInput(call, x.re);
    if (behaviour.rounds_early && IsIntegral(from)) x.re = ToFloat(x.re);
    if (saturates) x = {Saturated(from, x.re), Saturated(from, x.im)};
    Number y = Evaluate(call, behaviour, x, i >= tail);
    if (saturates) y = {Saturated(to, y.re), Saturated(to, y.im)};
    if (i == 6 && count == 7 && call.Has("erfc-wrong-at-seven-elements")) y.re += 1;
    if (behaviour.rounds_early) y = {RoundTo(from, y.re), RoundTo(from, y.im)};
    if (i >= redone && i < tail && tail < count) y = Evaluate(call, behaviour, y, true);
    if (varies) y.re = OtherNeighbour(y.re);
    Store(to, out.Next(), y);
  }
}

}  // namespace opconform::specimen
