// A kernel may look over a whole tile and then choose a faster path for it. Mixed data never takes such a path, so
// these tensors hold values of one kind throughout, or in all places but one.
#include <algorithm>
#include <cmath>

#include "harness/generate/families.h"
#include "harness/generate/special_values.h"

namespace opconform::harness {
namespace {

// One more than a power of two, so that an outlier comes in each of 64 lanes in turn.
constexpr int64_t kOutlierPeriod = 513;

Call RowOf(const Overload& overload, Data data, int64_t length, Suite& suite) {
  Call call = overload.Sample(overload.Row(length), suite.NextSeed());
  call.Input()->data = std::move(data);
  return call;
}

void AddLoneOutliers(const Overload& overload, Suite& suite) {
  const DTypeInfo& type = Info(overload.dtype);
  std::vector<uint64_t> outliers = SpecialParts(type);
  for (const double large : {12.0, -12.0, 1e4, -1e4}) outliers.push_back(PartBits(type, large));
  for (const uint64_t outlier : outliers) {
    const Data usual = overload.Sample(overload.Row(2), suite.NextSeed()).Input()->data;
    Literal literal = LiteralOf(type, Generate(usual, type, 0, kOutlierPeriod));
    literal.parts[suite.NextSeed() % literal.parts.size()] = outlier;
    Call call = RowOf(overload, literal, 64 * kOutlierPeriod, suite);
    // If all the inputs repeat together, the oracle need judge only one period.
    for (Tensor* input : suite.op().signature().names_axes ? std::vector<Tensor*>() : InputsOf(call))
      input->data = LiteralOf(Info(input->dtype), Generate(input->data, Info(input->dtype), 0, kOutlierPeriod));
    suite.Add("a lone outlier", call);
  }
}

// The bound itself is among the values, since that is where a test for the path is off by one.
void AddBounded(const Overload& overload, Suite& suite) {
  const DTypeInfo& type = Info(overload.dtype);
  const int least = type.IsFloating() ? -13 : 0;
  const int most = type.IsFloating() ? 8 : std::min(8 * type.part_size - 1, 32);
  for (int exponent = least; exponent <= most; ++exponent) {
    for (const double bound : {std::ldexp(1, exponent), -std::ldexp(1, exponent)}) {
      Literal literal = Repeating(Uniform{bound / 4, bound, suite.NextSeed()}, type);
      literal.parts[0] = PartBits(type, bound);
      suite.Add("values up to a bound", RowOf(overload, literal, 521, suite));
    }
  }
}

void AddOnOneAxis(const Overload& overload, Suite& suite) {
  for (size_t part = 0; part < 2; ++part) {
    Literal literal = Repeating(Uniform{-4, 4, suite.NextSeed()}, Info(overload.dtype));
    for (size_t i = part; i < literal.parts.size(); i += 2) literal.parts[i] = 0;
    suite.Add("all real, or all imaginary", RowOf(overload, literal, 8209, suite));
  }
}

}  // namespace

void AddTileCases(Suite& suite) {
  if (!suite.AtLeast(Level::kStandard)) return;
  for (const Overload& overload : suite.overloads()) {
    for (const uint64_t special : SpecialParts(Info(overload.dtype)))
      suite.Add("one special value throughout", RowOf(overload, Literal{{special}}, 8209, suite));
    AddLoneOutliers(overload, suite);
    AddBounded(overload, suite);
    if (Info(overload.dtype).kind == NumberKind::kComplex) AddOnOneAxis(overload, suite);
  }
}

}  // namespace opconform::harness
