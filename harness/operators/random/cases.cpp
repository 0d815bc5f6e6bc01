#include <bit>
#include <cmath>

#include "harness/generate/layouts.h"
#include "harness/generate/suite.h"
#include "harness/operators/random/normal.h"

namespace opconform::harness::normal {
namespace {

// Enough to show a 1% error in std beyond doubt, even in BF16.
constexpr int64_t kForMoments = int64_t{1} << 21;
// Enough to expect 57 samples beyond 5 std, and a dozen of an event as rare as 2^-23.
constexpr int64_t kForTails = 100'000'000;
constexpr int64_t kForComparing = 256;

class CaseMaker {
 public:
  CaseMaker(const Operator& op, DType dtype, Suite& suite) : op_(op), dtype_(dtype), suite_(suite) {}

  void AddDistributions() {
    suite_.Add("distribution", Around(0, 1, {kForMoments}));
    for (const auto& [mean, std] : {std::pair{0.0, 0x1p-8}, {3.0, 1.7}, {-100.0, 300.0}, {0.0, 1.0003}, {1e4, 1e-3}}) {
      suite_.Add("distribution", Around(mean, std, {suite_.Scale(1 << 14, 1 << 21) + 1}));
    }
    if (Info(dtype_).format != oracle::kHalf) {
      for (const double std : {1e-20, 1e5, 1e30}) suite_.Add("distribution", Around(0, std, {1 << 14}));
    }
    Call extremes = Around(0, 1, {67});
    const double largest = oracle::MaxFinite(Info(dtype_).format);
    extremes.Input()->data = LiteralOf(dtype_, std::array{HUGE_VAL, -HUGE_VAL, std::nan(""), largest / 2, -0.0, 1.0});
    suite_.Add("extreme means", extremes);
    Call exact = Around(0, 0, {1027});
    exact.Input()->data = RandomBits{suite_.NextSeed()};
    suite_.Add("std 0", exact);
    if (suite_.AtLeast(Level::kStandard)) suite_.Add("tails", Broadcast(Around(0, 1, {kForTails}), {1}));
  }

  void AddAxes() {
    for (size_t rank = 2; rank <= 8; ++rank) {
      Shape shape(rank, rank < 5 ? 9 : 3);
      shape.back() = 131;
      suite_.Add("independence along axes", Around(0, 1, shape));
      suite_.Add("independence along axes", Broadcast(Around(0, 1, shape), {131}));
      const uint64_t layout_seed = suite_.NextSeed();
      suite_.Add("independence along axes", WithOutputLayout(Around(0, 1, shape), Layout::kPermuted, layout_seed));
    }
  }

  void AddBroadcasts() {
    for (size_t rank = 1; rank <= 8; ++rank) {
      const Shape shape = SmallShape(rank, suite_.NextSeed());
      for (size_t axis = 0; axis < rank; ++axis) {
        Shape squeezed = shape;
        squeezed[axis] = 1;
        for (const Shape& mean : {squeezed, Shape(shape.begin() + 1 + static_cast<int>(axis), shape.end())}) {
          const Call call = Broadcast(Sample(op_, dtype_, shape, suite_.NextSeed()), mean);
          suite_.Add("broadcast", call);
          suite_.Add("broadcast", WithInputLayout(call, Layout::kStepped, suite_.NextSeed()));
        }
      }
    }
    // A kernel merges neighbouring axes of one kind, so each pattern of kinds has a path of its own.
    for (unsigned mask = 1; mask < 1U << suite_.Scale(4, 6); ++mask) {
      Shape mean = SmallShape(std::bit_width(mask) + mask % 2, suite_.NextSeed());
      const Call call = Sample(op_, dtype_, mean, suite_.NextSeed());
      Collapse(mean, mask, false);
      suite_.Add("broadcast", Broadcast(call, mean));
    }
    for (const Shape& mean : {Shape{257, 1}, {1, 263}}) {
      suite_.Add("broadcast", Broadcast(Sample(op_, dtype_, {257, 263}, suite_.NextSeed()), mean));
    }
  }

  void AddSeeds() {
    const Call small = Around(0, 1, {kForComparing});
    const auto seed = static_cast<int64_t>(suite_.NextSeed());
    for (int bit = 0; bit < 64; ++bit) {
      const auto flip = static_cast<int64_t>(uint64_t{1} << bit);
      for (const int64_t base : {int64_t{0}, seed}) {
        suite_.Add("each bit of the seed", {With(small, {1, base, 0}), With(small, {1, base ^ flip, 0})});
      }
      if (bit >= 2) suite_.Add("each bit of the offset", {With(small, {1, seed, 0}), With(small, {1, seed, flip})});
    }
    const auto halves_swapped = static_cast<int64_t>(std::rotl(static_cast<uint64_t>(seed), 32));
    for (const int64_t other : {-(seed / 2), ~(seed / 2)})
      suite_.Add("the seed negated", {With(small, {1, seed / 2, 0}), With(small, {1, other, 0})});
    suite_.Add("the seed's halves swapped", {With(small, {1, seed, 0}), With(small, {1, halves_swapped, 0})});
    const Call large = Around(0, 1, {suite_.Scale(1 << 15, 1 << 20)});
    for (const int64_t base : {int64_t{0}, seed / 2}) {
      suite_.Add("neighbouring seeds",
                 {With(large, {1, base, 0}), With(large, {1, base + 1, 0}), With(large, {1, base + 4, 0})});
    }
    // Each of these may have a kernel of its own.
    const Call square = Around(0, 1, {16, kForComparing / 16});
    const Call strided = WithOutputLayout(square, Layout::kScattered, suite_.NextSeed());
    for (const Call& call : {Broadcast(square, {}), Broadcast(square, {16}), Broadcast(square, {16, 1}), strided}) {
      for (const Call& near : op_.cases().NearAttributes(call)) suite_.Add("seeds on another path", {call, near});
    }
    suite_.Add("seed and offset swapped", {With(small, {1, 4, 8}), With(small, {1, 8, 4})});
    suite_.Add("another std", {With(small, {1, seed, 0}), With(small, {4, seed, 0})});
  }

  // One element without noise looks like chance in one call, but not in sixteen.
  void AddStuckElements() {
    for (const int64_t length : {1, 2, 3, 5, 7, 17, 33, 67, 257}) {
      const Call call = Around(0, 1, {length});
      std::vector<Call> steps(16);
      for (Call& step : steps) step = With(call, {1, static_cast<int64_t>(suite_.NextSeed() >> 33), 0});
      suite_.Add("many seeds", steps);
    }
  }

  void AddVendorRule() {
    for (int run = 0; run < 100; ++run) {
      Call call = Around(0, 1, {2000});
      call.vendor_inputs = true;
      suite_.Add("the vendor's rule", call);
    }
  }

 private:
  Call Around(double mean, double std, const Shape& shape) {
    const auto seed = static_cast<int64_t>(suite_.NextSeed() >> 1);
    Call call = With(Sample(op_, dtype_, shape, 0), {std, seed, seed % 2 == 0 ? 0 : seed % 4099 * 4});
    call.Input()->data = LiteralOf(dtype_, std::array{mean});
    return call;
  }

  static Call Broadcast(Call call, const Shape& mean) {
    call.Input()->shape = mean;
    return call;
  }

  const Operator& op_;
  DType dtype_;
  Suite& suite_;
};

class NormalCases : public CaseSource {
 public:
  // The means lie far apart, so that a sample in the wrong place is far from its own.
  Call Sample(const Operator& op, DType dtype, const Shape& shape, uint64_t variant) const override {
    return With(MakeCall(op, {{.dtype = dtype, .shape = shape, .data = Uniform{-256, 256, variant}}}),
                {std::array{0.5, 0.25, 1.5}[variant % 3], static_cast<int64_t>(SplitMix(variant, 0) >> 33),
                 static_cast<int64_t>(SplitMix(variant, 1) % 256 * 4)});
  }

  std::vector<Call> AttributeVariants(const Call& call) const override {
    const auto [std, seed, offset] = ArgumentsOf(call);
    std::vector<Call> variants;
    for (const double other : {0.0, 1e-30, 1e30, -1.0, HUGE_VAL, std::nan("")})
      variants.push_back(With(call, {other, seed, offset}));
    for (const int64_t other : {int64_t{0}, int64_t{-1}, int64_t{-4}, INT64_MIN, INT64_MAX}) {
      variants.insert(variants.end(), {With(call, {std, other, offset}), With(call, {std, seed, other})});
    }
    return variants;
  }

  std::vector<Call> NearAttributes(const Call& call) const override {
    constexpr int64_t kHighBit = int64_t{1} << 40;
    const auto [std, seed, offset] = ArgumentsOf(call);
    return {With(call, {std, seed ^ 1, offset}), With(call, {std, seed, offset ^ 4}),
            With(call, {std, seed ^ kHighBit, offset}), With(call, {std, seed, offset ^ kHighBit}),
            With(call, {2 * std, seed, offset})};
  }

  std::vector<Call> PlainerAttributes(const Call& call) const override {
    const auto [std, seed, offset] = ArgumentsOf(call);
    Call centred = call;
    centred.Input()->data = Literal{};
    return {With(call, {1, seed, offset}), With(call, {std, 0, offset}), With(call, {std, seed, 0}), centred};
  }

  void AddCases(Suite& suite) const override {
    for (const DType dtype : suite.op().contract().InputDTypes(suite.product())) {
      CaseMaker maker(suite.op(), dtype, suite);
      maker.AddBroadcasts();
      maker.AddAxes();
      maker.AddSeeds();
      maker.AddStuckElements();
      if (dtype == DType::kFloat) maker.AddVendorRule();
      maker.AddDistributions();
    }
  }

  std::vector<Call> GoldenCalls(const Operator& op) const override {
    std::vector<Call> calls;
    for (const DType dtype : op.contract().InputDTypes(Product::kAtlasA2)) {
      calls.push_back(With(Sample(op, dtype, {8}, 0), {1, 1234, 1}));
      calls.back().Input()->data = Literal{};
      calls.push_back(With(Sample(op, dtype, {8}, 0), {1.5, -7, 1024}));
    }
    return calls;
  }
};

}  // namespace

std::shared_ptr<const CaseSource> MakeCases() { return std::make_shared<NormalCases>(); }

}  // namespace opconform::harness::normal
