// Most faults that outlive a library's own tests need two things at once: a transposed input and a ragged last tile, a
// zero padding and a long row. These cases are the rows of an orthogonal array over all that a call can vary.
//
// Row (a, b) of slice c gives factor k the level a + bk + ck² modulo a prime. A polynomial is fixed by its values, so
// one slice has every pair of levels of any two factors, and all slices together have every triple.
#include <algorithm>

#include "harness/base/allocation.h"
#include "harness/base/review.h"
#include "harness/base/tensor.h"
#include "harness/generate/families.h"
#include "harness/generate/layouts.h"
#include "harness/generate/special_values.h"

namespace opconform::harness {
namespace {

constexpr int kLevels = 11;
enum Factor { kShape, kInputLayout, kOutputLayout, kOutputDType, kData, kAttributes, kBroadcast, kProtocol, kNextCall };

// A few rows ask for a wide dtype, a large shape and gaps in both tensors at once.
constexpr int64_t kLargestFootprint = int64_t{400} << 20;

class Row {
 public:
  Row(const Overload& overload, std::array<int, 3> coefficients, int64_t long_side, Suite& suite)
      : overload_(overload), op_(*overload.op), coefficients_(coefficients), long_side_(long_side), suite_(suite) {}

  std::vector<Call> Steps() {
    // ChooseShape draws seeds too, and the order of a call's arguments is the compiler's.
    const uint64_t sample_seed = suite_.NextSeed();
    std::vector<Call> steps = {ChooseAttributes(overload_.Sample(ChooseShape(), sample_seed))};
    for (const size_t position : steps[0].prototype().inputs()) {
      if (!ParameterAt(steps[0], position).is_bounded) ChooseData(*steps[0].TensorAt(position));
    }
    AddNextCall(steps);
    const uint64_t seed = suite_.NextSeed();
    for (Call& step : steps) Arrange(step, seed);
    ChooseProtocol(steps[0].protocol);
    return steps;
  }

 private:
  int LevelOf(Factor k) const { return (coefficients_[0] + (coefficients_[1] + coefficients_[2] * k) * k) % kLevels; }
  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(suite_.NextSeed() % (high - low + 1));
  }

  // The items are dealt out to the levels, and a level that has several gives any of them.
  template <typename Item>
  const Item& ItemForLevel(const std::vector<Item>& items, int64_t level, int64_t levels) {
    if (level >= std::ssize(items)) return items[level % items.size()];
    return items[level + levels * Between(0, (std::ssize(items) - 1 - level) / levels)];
  }

  Shape ChooseShape() {
    const Signature& signature = op_.signature();
    const auto ragged = [&](int64_t least) { return Between(least, 2 * least) | 1; };
    const auto perhaps_batched = [&](Shape shape) {
      if (Between(0, 1) == 1) shape.insert(shape.begin(), 2);
      return shape;
    };
    const size_t least_rank = std::max<size_t>(signature.min_rank, 1);
    const size_t rank = least_rank + suite_.NextSeed() % (signature.max_rank - least_rank + 1);
    switch (LevelOf(kShape)) {
      case 0:
        return SmallShape(rank, suite_.NextSeed());
      case 1:
        return Shape(std::min<size_t>(rank + 1, 3), Between(2, 40));
      case 2:
        return {ragged(65), ragged(65)};
      case 3:
        return perhaps_batched({32 * Between(1, 4), 64 * Between(1, 4)});
      case 4:
        return {Between(2, 4), ragged(33), ragged(33)};
      case 5:
        return perhaps_batched({Between(2, 3), ragged(8193)});
      case 6:
        return perhaps_batched({ragged(4097), Between(0, 2) == 0 ? int64_t{8} << Between(0, 2) : Between(1, 9)});
      case 7: {
        Shape shape = SmallShape(std::max(rank, signature.max_rank / 2 + 1), suite_.NextSeed());
        shape[Between(0, std::ssize(shape) - 1)] *= 8192 / Count(shape) + 1;
        return shape;
      }
      case 8:
        return overload_.Row(ragged(int64_t{16} << Between(0, 12)));
      case 9:
        return {Between(257, 300), Between(257, 300)};
      default:
        return {long_side_ + Between(0, 30), long_side_ + Between(0, 30)};
    }
  }

  Call ChooseAttributes(const Call& call) {
    constexpr int kUsualLevels = 3;
    std::vector<Call> variants = op_.cases().AttributeVariants(call);
    std::erase_if(variants, [&](const Call& variant) { return !HasJudgedValues(variant, suite_.product()); });
    if (variants.empty() || LevelOf(kAttributes) < kUsualLevels) return call;
    return ItemForLevel(variants, LevelOf(kAttributes) - kUsualLevels, kLevels - kUsualLevels);
  }

  // A kernel may leave its fast path for a special value, so they come alone as well as together.
  void ChooseData(Tensor& input) {
    const DTypeInfo& type = Info(input.dtype);
    const int level = LevelOf(kData);
    if (level >= 9) {
      input.data = WithSpecials(input, suite_.NextSeed());
    } else if (level == 8) {
      input.data = WithSpecials(input, suite_.NextSeed(), 1);
    } else if (level >= 6) {
      input.data = Repeating(RandomBits{suite_.NextSeed()}, type);
    } else if (level >= 3 && type.IsFloating()) {
      const double bound = level == 5 ? 16 : 1;
      input.data = Repeating(Uniform{-bound, bound, suite_.NextSeed()}, type);
    }
  }

  // The same call again must give the same bits, and one with an attribute changed must not get the first one's plan.
  void AddNextCall(std::vector<Call>& steps) {
    constexpr int kFirstNextCall = 6;
    if (LevelOf(kNextCall) < kFirstNextCall) return;
    std::vector<Call> next_calls = op_.cases().NearAttributes(steps[0]);
    next_calls.insert(next_calls.begin(), steps[0]);
    const int level = LevelOf(kNextCall) - kFirstNextCall;
    if (level < std::ssize(next_calls)) steps.push_back(ItemForLevel(next_calls, level, kLevels - kFirstNextCall));
  }

  void Arrange(Call& call, uint64_t seed) const {
    const auto written = [&](Factor factor) {
      return LevelOf(factor) < std::ssize(kOutputLayouts) ? kOutputLayouts[LevelOf(factor)] : Layout::kDense;
    };
    // Of several inputs, the seed chooses the one to broadcast.
    const std::vector<Tensor*> inputs = InputsOf(call);
    Tensor* broadcast = inputs[seed % inputs.size()];
    if (op_.signature().broadcasts && broadcast != call.Output()) Broadcast(broadcast->shape);
    const bool overwrites = call.Input() == call.Output();
    call = WithInputLayout(std::move(call), overwrites ? written(kInputLayout) : ReadLayout(), seed);
    if (suite_.IsThinned() && op_.signature().broadcasts) LimitPairs(call);
    if (overwrites) return;
    call = WithOutputLayout(std::move(call), written(kOutputLayout), seed + inputs.size());
    const std::vector<DType> casts = CastsOf(call, suite_.product());
    if (LevelOf(kOutputDType) < std::ssize(casts)) call.Output()->dtype = casts[LevelOf(kOutputDType)];
  }

  // Each value of a broadcast input meets each of the others', and the oracle has to judge every such pair.
  static void LimitPairs(Call& call) {
    constexpr size_t kPeriod = 13;
    for (Tensor* input : InputsOf(call)) {
      auto* literal = std::get_if<Literal>(&input->data);
      const bool is_broadcast =
          Count(input->shape) < Count(call.Output()->shape) || (input != call.Input() && MayOverlapItself(*input));
      if (literal != nullptr && is_broadcast)
        literal->parts.resize(std::min(literal->parts.size(), kPeriod * Info(input->dtype).Parts()));
    }
  }

  // A tensor that is only read needs no room after it, so that level is left for the plain layout.
  Layout ReadLayout() const {
    static_assert(kOutputLayouts.size() + kInputOnlyLayouts.size() == kLevels);
    const size_t level = LevelOf(kInputLayout);
    if (level >= kOutputLayouts.size()) return kInputOnlyLayouts[level - kOutputLayouts.size()];
    return kOutputLayouts[level] == Layout::kRoomAfter ? Layout::kDense : kOutputLayouts[level];
  }

  void Broadcast(Shape& shape) const {
    const int level = LevelOf(kBroadcast);
    if (level == 0) shape.clear();
    if (level == 1) shape.assign(shape.size(), 1);
    if (level == 2) shape.erase(shape.begin());
    if (level == 3) shape.erase(shape.begin(), shape.end() - 1);
    if (level == 4) shape.front() = 1;
    if (level == 5) shape[(shape.size() - 1) / 2] = 1;
    if (level == 6) shape.back() = 1;
  }

  void ChooseProtocol(Protocol& protocol) const {
    constexpr std::array<Protocol, kLevels> kProtocols = {{{.fill = Fill::kAfterPlan},
                                                           {.fill = Fill::kInStream, .stream = Stream::kSecond},
                                                           {.order = Order::kOverlapped},
                                                           {.order = Order::kInterleaved},
                                                           {.reuse = Reuse::kRepeat},
                                                           {.reuse = Reuse::kRebind},
                                                           {.reuse = Reuse::kReplan}}};
    protocol = kProtocols[LevelOf(kProtocol)];
  }

  const Overload& overload_;
  const Operator& op_;
  std::array<int, 3> coefficients_;
  int64_t long_side_;
  Suite& suite_;
};

// The largest square takes most of the time. It is past 2^20 elements in the first slice of a dtype that models run
// in, and otherwise past 2^18, or 2^17 for the widest.
int64_t LongSide(const DTypeInfo& type, bool first_slice) {
  if (first_slice && type.kind == NumberKind::kReal && type.Size() <= 4) return 1025;
  return type.Size() <= 8 ? 513 : 363;
}

}  // namespace

// From `standard` on, each dtype and form has a slice, and an element-wise operator has them all. `quick` has only the
// first.
void AddCombinations(Suite& suite) {
  const std::vector<Overload>& overloads = suite.overloads();
  // The family `values` has the long axes of an operator that names them, and its oracle cannot skip repeated values.
  const bool is_short = suite.IsThinned() && suite.op().signature().names_axes;
  const int64_t least_slices = is_short ? 1 : kLevels;
  const int64_t slices = overloads.empty() ? 0 : suite.Scale(1, std::max(std::ssize(overloads), least_slices));
  for (int slice = 0; slice < slices; ++slice) {
    const Overload& overload = overloads[slice % overloads.size()];
    const bool is_long = suite.AtLeast(Level::kStandard) && (!suite.IsThinned() || slice == 0);
    const int64_t long_side = is_long    ? LongSide(Info(overload.dtype), slice < std::ssize(overloads))
                              : is_short ? 129
                                         : 363;
    for (int row = 0; row < kLevels * kLevels; ++row) {
      Case test_case{"pairs and triples",
                     Row(overload, {row % kLevels, row / kLevels, slice}, long_side, suite).Steps()};
      if (Footprint(test_case) <= kLargestFootprint) suite.AddCase(std::move(test_case));
    }
  }
}

}  // namespace opconform::harness
