#include "harness/check/reference.h"
#include "harness/base/describe.h"

#include <fmt/core.h>

namespace opconform::harness {
namespace {

// The standards know formats by their dtypes. A copy is exact under all, as an integer is.
std::vector<Limit> LimitsOf(const Call& call, DType output, const Reference::Terms& terms, const Standards& standards) {
  if (terms.copy_rule != nullptr) return standards.LimitsFor(call.op->name(), DType::kInt64, DType::kInt64, {});
  DType judged_as = terms.judged_as;
  if (terms.rounded_to && terms.rounded_to->precision < Info(judged_as).format.precision)
    judged_as = terms.rounded_to == oracle::kBfloat16 ? DType::kBf16 : DType::kFloat16;
  // A real result of complex inputs takes as many steps as a complex one.
  const auto [wide, narrow, complex] = terms.opencl;
  const double least = Info(judged_as).Parts() == 2 ? complex : 0;
  return standards.LimitsFor(call.op->name(), judged_as, output,
                             {std::max(wide, least), std::max(narrow, least), complex});
}

}  // namespace

Reference::Reference(const CallResult& result, size_t output, const Terms& terms, const Criteria& criteria)
    : result_(result),
      output_(output),
      type_(Info(tensor().dtype)),
      terms_(terms),
      units_(Info(terms.judged_as).format, type_.format),
      limits_(LimitsOf(result.call, type_.dtype, terms, criteria.standards)) {
  if (terms.rounded_to) units_ = {*terms.rounded_to, oracle::LessPrecise(units_.computed, units_.output)};
}

std::string Reference::DescribeBriefly(const KeptElement& /*element*/) const {
  return "a tensor " + harness::Describe(result_.call.Input()->shape);
}

std::string Reference::DescribeTruth(const Reading& reading) const {
  if (!type_.IsFloating()) {
    const long double whole = reading.parts[0].truth + static_cast<long double>(reading.parts[0].low);
    return whole == std::floor(whole) ? fmt::format("{:.0f}", whole) : fmt::format("{:.11g}", whole);
  }
  const int digits = type_.format == oracle::kDouble ? 17 : 11;
  const auto text = [&](int part) { return fmt::format("{:.{}g}", reading.parts[part].truth, digits); };
  return type_.Parts() == 1 ? text(0) : fmt::format("({}, {})", text(0), text(1));
}

}  // namespace opconform::harness
