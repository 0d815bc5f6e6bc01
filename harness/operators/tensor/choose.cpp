// Chooses a binding for a hint.
#include "harness/operators/tensor/choose.h"

#include "harness/base/text.h"
#include "harness/generate/draws.h"

namespace opconform::harness {
namespace {

constexpr int kMostAttempts = 32;
constexpr double kLargeHint = 1 << 15;
// Stored corpora depend on it.
constexpr int64_t kMostAmounts = 4099;
constexpr int64_t kUnboundedAmounts = 5;

class Chooser {
 public:
  Chooser(const TensorDescription& description, Shape hint, uint64_t seed, int attempt)
      : description_(description),
        hint_(std::move(hint)),
        seed_(attempt == 0 ? seed : SplitMix(seed, 100 + attempt)),
        is_plain_(seed_ == 0),
        draws_(SplitMix(seed_, 99)) {}

  Binding Run(const ShapeVariant* given) && {
    AdaptRank();
    const ShapeVariant& variant = given != nullptr ? *given : ChooseVariant();
    binding_ = {&description_, &variant, {}, std::vector<Shape>(variant.axes.size())};
    ChooseSetting();
    ChooseRanks();
    ChoosePicks();
    ChooseLengths();
    ChooseAmounts();
    return std::move(binding_);
  }

 private:
  int64_t Below(size_t bound) { return is_plain_ ? 0 : draws_.Below(bound); }
  const ShapePattern& FirstPattern() const { return binding_.pattern(description_.first_input); }
  double HintSize() const { return std::accumulate(hint_.begin(), hint_.end(), 1.0, std::multiplies<double>()); }
  const Axis& AxisAt(int axis) const { return binding_.variant->axes[axis]; }

  // By merging the leading axes, or adding some.
  void SetRank(size_t least, size_t most) {
    if (most == 0) hint_.clear();
    for (; hint_.size() > most; hint_.erase(hint_.begin())) hint_[1] *= hint_[0];
    if (hint_.size() < least) hint_.insert(hint_.begin(), least - hint_.size(), 1);
  }

  // Most families give ranks of 2 and 3, and mean a valid call. Any other rank is given to see it refused.
  void AdaptRank() {
    const Signature& signature = description_.signature;
    if ((signature.min_rank > 2 || signature.max_rank < 3) && !hint_.empty() && hint_.size() <= 8)
      SetRank(signature.min_rank, signature.max_rank);
  }

  const ShapeVariant& ChooseVariant() {
    std::vector<const ShapeVariant*> fitting;
    for (const ShapeVariant& variant : description_.variants) {
      const ShapePattern& pattern = *variant.patterns[description_.first_input];
      const size_t least = variant.LeastRank(pattern);
      const bool fits = least == hint_.size() || (least < hint_.size() && variant.HasGroup(pattern));
      if (fits && variant.is_offered) fitting.push_back(&variant);
    }
    if (fitting.empty()) return description_.variants[Below(description_.variants.size())];
    return *fitting[Below(fitting.size())];
  }

  void ChooseSetting() {
    const std::vector<Attributes>& settings = description_.usual_settings;
    const size_t first = Below(settings.size());
    for (size_t i = 0; i < settings.size(); ++i) {
      binding_.attributes = settings[(first + i) % settings.size()];
      for (size_t k = 0; k < binding_.attributes.size(); ++k) {
        const Parameter& parameter = description_.AttributeAt(k);
        if (parameter.role == Parameter::Role::kShape && parameter.dtype == DType::kBool && !is_plain_)
          binding_.attributes[k] = Scalar{DType::kBool, static_cast<uint64_t>(Below(2))};
      }
      if (!binding_.variant->when || binding_.Evaluate(*binding_.variant->when) == 1) return;
    }
  }

  // The first input's groups share the axes that its other items leave.
  void ChooseRanks() {
    const ShapeVariant& variant = *binding_.variant;
    const ShapePattern& pattern = FirstPattern();
    const size_t least = variant.LeastRank(pattern);
    binding_.is_scalar = hint_.empty() && least == 1 && variant.HasGroup(pattern);
    SetRank(least, variant.HasGroup(pattern) ? SIZE_MAX : least);
    for (size_t axis = 0; axis < variant.axes.size(); ++axis) binding_.axes[axis].assign(1, 1);
    std::vector<int> groups;
    for (const ShapeItem& item : pattern.items) {
      if (item.axis == kUnset || !AxisAt(item.axis).is_group) continue;
      binding_.axes[item.axis].resize(item.pick != kUnset ? 1 : AxisAt(item.axis).least_rank);
      // One that may be empty comes last, and takes the rest.
      groups.insert(binding_.axes[item.axis].empty() ? groups.end() : groups.begin(), item.axis);
    }
    size_t spare = hint_.size() - least;
    for (const int group : groups) {
      const size_t more = group == groups.back() ? spare : Below(2) == 0 ? 0 : Below(spare + 1);
      binding_.axes[group].resize(binding_.axes[group].size() + more, 1);
      spare -= more;
    }
    for (size_t axis = 0; axis < variant.axes.size(); ++axis) {
      const int bound = variant.axes[axis].at_most;
      if (bound != kUnset && pattern.Has(static_cast<int>(axis))) binding_.axes[bound] = binding_.axes[axis];
      if (bound != kUnset) binding_.axes[axis] = binding_.axes[bound];
    }
  }

  // Half of them are the last axes in their order, since that is what most kernels are written for.
  void ChoosePicks() {
    std::vector<int> done;
    for (size_t declared = 0; declared < binding_.parameters().size(); ++declared) {
      if (!binding_.parameters()[declared].IsTensor()) continue;
      const ShapePattern& pattern = binding_.pattern(declared);
      if (!pattern.HasPick()) continue;
      Shape places(DimensionsOf(binding_, declared).size());
      const auto rank = std::ssize(places);
      std::iota(places.begin(), places.end(), 0);
      const bool is_permutation = pattern.items.size() == 1;
      for (size_t i = Below(2) == 0 && !is_permutation ? 0 : places.size(); i > 1; --i)
        std::swap(places[i - 1], places[Below(i)]);
      for (const ShapeItem& item : pattern.items) {
        if (item.pick == kUnset || Contains(done, item.pick) || !IsPresent(binding_, item)) continue;
        const int group = item.axis != kUnset ? item.axis : item.ones_of;
        const auto count = std::min(std::ssize(places), group != kUnset ? std::ssize(binding_.axes[group]) : 1);
        IntArray picks(places.end() - count, places.end());
        places.resize(places.size() - count);
        for (int64_t& place : picks) place -= Below(2) == 0 ? rank : 0;
        SetPicks(item.pick, std::move(picks), count == rank);
        done.push_back(item.pick);
      }
    }
  }

  void SetPicks(int attribute, IntArray picks, bool is_all) {
    const size_t declared = description_.attribute_places[attribute];
    const Parameter& parameter = binding_.parameters()[declared];
    const std::vector<DType>& listed = description_.attributes[attribute].dtypes;
    if (parameter.kind != Parameter::Kind::kIntArray) {
      const DType dtype = !parameter.IsPointer() ? parameter.dtype : listed.empty() ? DType::kInt64 : listed[0];
      binding_.attributes[attribute] = Scalar::Of(dtype, static_cast<double>(picks.empty() ? 0 : picks[0]));
      return;
    }
    const bool may_be_empty = description_.details[declared].if_empty == TensorDescription::IfEmpty::kAll;
    binding_.attributes[attribute] =
        is_all && may_be_empty && !binding_.is_scalar && Below(3) == 1 ? IntArray() : std::move(picks);
  }

  void ChooseLengths() {
    // Each further axis would multiply the cost of a large call.
    const bool is_least = HintSize() == 1 || HintSize() > kLargeHint;
    for (const int axis : FreeAxes(binding_)) {
      for (int64_t& length : binding_.axes[axis])
        length = is_least ? 1 : 2 + Below(binding_.axes[axis].size() > 2 ? 2 : 4);
    }
    const oracle::Space space = DimensionsOf(binding_, description_.first_input);
    for (size_t i = 0; i < space.size(); ++i) {
      if (space[i].axis != kUnset) binding_.axes[space[i].axis][space[i].index] = hint_[i];
    }
    for (const oracle::Dimension& dimension : space) {
      if (dimension.axis != kUnset && AxisAt(dimension.axis).length) SolveFor(dimension.axis);
    }
    for (const int axis : FreeAxes(binding_)) {
      const int bound = AxisAt(axis).at_most;
      for (size_t i = 0; bound != kUnset && i < binding_.axes[axis].size(); ++i) {
        int64_t& own = binding_.axes[axis][i];
        int64_t& other = binding_.axes[bound][i];
        FirstPattern().Has(axis) ? other = own + Below(2) : own = other > 1 ? other - Below(3) / 2 : other;
      }
      BringIntoRange(axis);
    }
    ChooseMembers();
  }

  void SolveFor(int axis) {
    const int64_t length = binding_.axes[axis][0];
    for (const int need : AxisAt(axis).needs) {
      if (AxisAt(need).is_amount || AxisAt(need).is_group || FirstPattern().Has(need)) continue;
      const int64_t solution = Solve(binding_, axis, length, need).value_or(length);
      return binding_.axes[need].assign(1, std::max<int64_t>(solution, length > 0 ? 1 : 0));
    }
  }

  // An empty tensor stays empty. What an axis loses goes to the leading ones, so that a large hint gives a large call.
  void BringIntoRange(int axis) {
    Shape& lengths = binding_.axes[axis];
    if (lengths.empty() || binding_.Length(axis) == 0 || IsListed(binding_, axis)) return;
    const auto [low, high] = RangeOf(binding_, axis);
    const int64_t unit = AxisAt(axis).multiple_of;
    const auto wanted = static_cast<int64_t>(std::min(binding_.Length(axis), 0x1p40));
    std::ranges::fill(lengths, 1);
    lengths.back() = std::max(std::min((std::max(wanted, low) + unit - 1) / unit, high / unit), int64_t{1}) * unit;
    const int leading = binding_.variant->Leading();
    if (wanted <= lengths.back() || leading == kUnset || leading == axis || !FirstPattern().Has(leading)) return;
    const int64_t factor = (wanted + lengths.back() - 1) / lengths.back();
    if (binding_.axes[leading].empty() && !FirstPattern().HasPick()) binding_.axes[leading] = {1};
    if (!binding_.axes[leading].empty()) binding_.axes[leading].back() *= factor;
  }

  // The hint is that of the first member.
  void ChooseMembers() {
    const std::optional<size_t> list = FirstList(binding_);
    if (!list) return;
    const int64_t length = binding_.axes[binding_.pattern(*list).along][0];
    const int64_t other = std::min(1 + Below(5), length);
    SetMembers(binding_,
               *list == description_.first_input ? Shape{length, other} : Shape{length - length / 2, length / 2});
  }

  // They are halved until no tensor is much larger than the first input.
  void ChooseAmounts() {
    const std::vector<int> amounts = AmountsOf(binding_);
    for (size_t i = 0; i < amounts.size(); ++i) {
      const auto [low, high] = RangeOf(binding_, amounts[i]);
      const int64_t count =
          AxisAt(amounts[i]).high ? std::clamp<int64_t>(high - low + 1, 1, kMostAmounts) : kUnboundedAmounts;
      binding_.axes[amounts[i]] = {low + static_cast<int64_t>(SplitMix(seed_, i) % count)};
    }
    Settle(binding_);
    const double most = 1.25 * HintSize() + 1024;
    for (int round = 0; round < 16 && amounts.size() > 2 && static_cast<double>(SizeOf(binding_)) > most; ++round) {
      for (const int amount : amounts)
        binding_.axes[amount][0] = std::midpoint(RangeOf(binding_, amount).first, binding_.axes[amount][0]);
      Settle(binding_);
    }
  }

  const TensorDescription& description_;
  Shape hint_;
  uint64_t seed_;
  bool is_plain_;
  Draws draws_;
  Binding binding_{};
};

}  // namespace

Binding Choose(const TensorDescription& description, const Shape& hint, uint64_t seed, const ShapeVariant* variant) {
  Binding first = Chooser(description, hint, seed, 0).Run(variant);
  if (IsValid(first) || Contains(hint, 0)) return first;
  for (int attempt = 1; attempt < kMostAttempts; ++attempt) {
    // `valid` may rule out a short axis.
    Shape longer = hint;
    for (int64_t& length : longer) length = std::max<int64_t>(length, attempt * 3 / kMostAttempts + 1);
    if (Binding other = Chooser(description, longer, seed, attempt).Run(variant); IsValid(other)) return other;
  }
  return first;
}

}  // namespace opconform::harness
