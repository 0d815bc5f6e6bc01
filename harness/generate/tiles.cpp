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

class TileMaker {
 public:
  TileMaker(const Overload& overload, Suite& suite) : overload_(overload), type_(Info(overload.dtype)), suite_(suite) {}

  void AddConstants() {
    for (const uint64_t special : SpecialParts(type_)) Add("one special value throughout", Literal{{special}}, 8209);
  }

  void AddLoneOutliers() {
    std::vector<uint64_t> outliers = SpecialParts(type_);
    for (const double large : {12.0, -12.0, 1e4, -1e4}) outliers.push_back(PartBits(type_, large));
    for (const uint64_t outlier : outliers) {
      Literal literal = LiteralOf(type_, Generate(Usual(), type_, 0, kOutlierPeriod));
      literal.parts[suite_.NextSeed() % literal.parts.size()] = outlier;
      Call call = With(literal, 64 * kOutlierPeriod);
      // If all the inputs repeat together, the oracle need judge only one period.
      for (Tensor* input : suite_.op().signature().names_axes ? std::vector<Tensor*>() : InputsOf(call))
        input->data = LiteralOf(Info(input->dtype), Generate(input->data, Info(input->dtype), 0, kOutlierPeriod));
      suite_.Add("a lone outlier", call);
    }
  }

  // The bound itself is among the values, since that is where a test for the path is off by one.
  void AddBounded() {
    const int least = type_.IsFloating() ? -13 : 0;
    const int most = type_.IsFloating() ? 8 : std::min(8 * type_.part_size - 1, 32);
    for (int exponent = least; exponent <= most; ++exponent) {
      for (const double bound : {std::ldexp(1, exponent), -std::ldexp(1, exponent)}) {
        Literal literal = Repeating(Uniform{bound / 4, bound, suite_.NextSeed()}, type_);
        literal.parts[0] = PartBits(type_, bound);
        Add("values up to a bound", literal, 521);
      }
    }
  }

  void AddOnOneAxis() {
    for (size_t part = 0; part < 2; ++part) {
      Literal literal = Repeating(Uniform{-4, 4, suite_.NextSeed()}, type_);
      for (size_t i = part; i < literal.parts.size(); i += 2) literal.parts[i] = 0;
      Add("all real, or all imaginary", literal, 8209);
    }
  }

 private:
  Data Usual() { return overload_.Sample(overload_.Row(2), suite_.NextSeed()).Input()->data; }

  Call With(Data data, int64_t length) {
    Call call = overload_.Sample(overload_.Row(length), suite_.NextSeed());
    call.Input()->data = std::move(data);
    return call;
  }

  void Add(const char* name, Data data, int64_t length) { suite_.Add(name, With(std::move(data), length)); }

  const Overload& overload_;
  const DTypeInfo& type_;
  Suite& suite_;
};

}  // namespace

void AddTileCases(Suite& suite) {
  if (!suite.AtLeast(Level::kStandard)) return;
  for (const Overload& overload : suite.overloads()) {
    TileMaker maker(overload, suite);
    maker.AddConstants();
    maker.AddLoneOutliers();
    maker.AddBounded();
    if (Info(overload.dtype).kind == NumberKind::kComplex) maker.AddOnOneAxis();
  }
}

}  // namespace opconform::harness
