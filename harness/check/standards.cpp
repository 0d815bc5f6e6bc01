#include "harness/check/standards.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "harness/base/error.h"

namespace opconform::harness {
namespace {

using enum Limit::Kind;

// The less precise of the two, which is the one that a result is judged in. Integers count as FLOAT.
const DTypeInfo& JudgedType(DType input, DType output) {
  const oracle::Format format =
      Info(output).IsFloating() ? oracle::LessPrecise(Info(input).format, Info(output).format) : Info(input).format;
  const NumberKind kind = format.width == 16 || !Info(output).IsFloating() ? NumberKind::kReal : Info(output).kind;
  return *std::ranges::find_if(NamedDTypes(),
                               [&](const DTypeInfo& type) { return type.format == format && type.kind == kind; });
}

double ByFormat(const DTypeInfo& type, double half, double bfloat, double single, double wide) {
  if (type.format.width == 16) return type.format == oracle::kHalf ? half : bfloat;
  return type.format == oracle::kFloat ? single : wide;
}

Limit Strict(const DTypeInfo& type) {
  if (type.kind == NumberKind::kComplex) return {.ulps = 2, .signed_zeros = true};
  if (type.format.width == 16) return {.ulps = 0.501, .signed_zeros = true};
  return {.ulps = 1, .exclusive = true, .signed_zeros = true};
}

Limit OpenCl(const DTypeInfo& type, const OpenClLimits& limits) {
  const double real = type.format.width == 16 ? limits.narrow : limits.wide;
  return {.ulps = type.kind == NumberKind::kComplex ? std::max(real, limits.complex) : real,
          .may_flush = type.format != oracle::kDouble};
}

// The vendor's test kit compares complex numbers this way, whichever rule it uses for the rest.
constexpr Limit kCannComplex{
    .kind = kMostly, .rtol = 1e-4, .atol = 1e-8, .share = 1e-4, .cap = std::numeric_limits<double>::infinity()};

Limit Cann(const DTypeInfo& type) {
  if (type.kind == NumberKind::kComplex) return kCannComplex;
  return {.kind = kMostly,
          .rtol = ByFormat(type, 0x1p-9, 0x1p-6, 0x1p-10, 0x1p-10),
          .atol = ByFormat(type, 0x1p-9, 0x1p-6, 0x1p-16, 0x1p-16),
          .share = 0.01,
          .cap = ByFormat(type, 0.1, 1, 0.01, 0.01)};
}

Limit CannMere(const DTypeInfo& type) {
  if (type.kind == NumberKind::kComplex) return kCannComplex;
  return {.kind = kRelative, .rtol = ByFormat(type, 0x1p-10, 0x1p-7, 0x1p-13, 0x1p-13), .atol = 1e-7};
}

Limit Torch(const DTypeInfo& type) {
  return {.kind = kClose,
          .rtol = ByFormat(type, 1e-3, 1.6e-2, 1.3e-6, 1e-7),
          .atol = ByFormat(type, 1e-5, 1e-5, 1e-5, 1e-7)};
}

Limit FromFile(const AccuracyFile& file, const std::string& op, const DTypeInfo& type) {
  for (const AccuracyFile::Entry& entry : file.entries) {
    if (entry.op.value_or(op) != op || entry.dtype.value_or(type.dtype) != type.dtype) continue;
    return {.ulps = entry.ulps, .exact_results = entry.exact_results, .may_flush = entry.may_flush};
  }
  return Strict(type);
}

}  // namespace

const std::vector<std::string>& Standards::BuiltInNames() {
  static const std::vector<std::string> kNames = {"strict", "opencl", "cann", "cann-mere", "torch"};
  return kNames;
}

Standards::Standards(const std::string& chosen) : chosen_(std::ranges::find(names_, chosen) - names_.begin()) {
  if (chosen_ == names_.size()) throw InputError(fmt::format("unknown accuracy standard \"{}\"", chosen));
}

Standards::Standards(AccuracyFile chosen) : chosen_(names_.size()), file_(std::move(chosen)) {
  names_.push_back(file_->name);
}

std::vector<Limit> Standards::LimitsFor(const std::string& op, DType input, DType output,
                                        const OpenClLimits& opencl) const {
  const DTypeInfo& type = JudgedType(input, output);
  std::vector<Limit> limits = {Strict(type), OpenCl(type, opencl), Cann(type), CannMere(type), Torch(type)};
  if (file_) limits.push_back(FromFile(*file_, op, type));
  for (Limit& limit : limits) limit.opencl_ulps = limits[kOpenCl].ulps;
  if (Info(output).IsFloating()) return limits;
  // Integers are exact under every standard.
  for (Limit& limit : limits) limit = {.ulps = 0.5, .may_flush = limit.may_flush || limit.kind != kUlp};
  return limits;
}

}  // namespace opconform::harness
