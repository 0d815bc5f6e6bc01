// The family of cases that an operator gets from its axes. Most bugs in such operators sit behind a size.
#include <ranges>
#include <set>

#include "harness/base/review.h"
#include "harness/base/text.h"
#include "harness/generate/layouts.h"
#include "harness/operators/tensor/cases.h"
#include "harness/operators/tensor/designs.h"

namespace opconform::harness {
namespace {

constexpr int64_t kMillion = 1 << 20;
constexpr int64_t kPast16Bits = 70'001;
constexpr int64_t kMostElements = 5 << 20;
// One dtype in so many of the less usual ones gets each length.
constexpr size_t kThinning = 7;

// Around each power of two, and each tile that is a share of a core's 192 KiB.
std::vector<int64_t> LongLengths(const Suite& suite) {
  std::set<int64_t> lengths = {1, 2, 3, 1000, 5121, 16385, 32769, 65536, 65537};
  const auto around = [&](int64_t length) { lengths.insert({length - 1, length, length + 1}); };
  for (int64_t power = 8; power <= suite.Scale(8192, 1 << 17); power *= 2) around(power);
  for (int64_t tile = 48; tile <= suite.Scale(12288, 49152); tile *= 2) {
    lengths.insert(tile + 1);
    if (suite.AtLeast(Level::kStandard)) around(tile);
  }
  for (int64_t length = 4; length <= suite.Scale(0, 72); ++length) lengths.insert(length);
  return {lengths.begin(), lengths.end()};
}

class BindingCases {
 public:
  BindingCases(const TensorDescription& description, const ShapeVariant& variant, const Overload& overload,
               Suite& suite)
      : description_(description),
        variant_(variant),
        overload_(overload),
        suite_(suite),
        axes_(FreeAxes(Short(0))),
        designs_(DesignsFor(variant, overload.dtype)),
        leads_(overload.dtype == suite.overloads()[0].dtype && !overload.in_place),
        is_usual_(!overload.in_place && (leads_ || (Info(overload.dtype).format.width == 16 && !variant.OnlyMoves()))) {
    // Further patterns share most of their code with the first.
    step_ = (is_usual_ ? 1 : suite.Scale(kThinning, 3)) * (&variant == description.variants.data() ? 1 : 4);
  }

  void AddAll() {
    for (const int axis : axes_) AddLengths(axis);
    for (const int axis : axes_) AddDesigns(axis);
    if (is_usual_) AddPairs();
    if (axes_.size() > 2 && is_usual_ && (leads_ || suite_.AtLeast(Level::kStandard))) AddTriples();
    AddPicks();
    if (!AmountsOf(Short(0)).empty() && &variant_ == description_.variants.data()) AddAmounts();
  }

 private:
  bool IsReduced(int axis) const { return variant_.IsReduced(axis); }
  bool IsTaken() { return turn_++ % step_ == 0; }

  // At `quick`, the later dtypes get only the lengths just past a limit, and the longest only on a reduced axis.
  bool IsAffordable(int axis, int64_t length) const {
    if (leads_ || length <= 1025 || suite_.AtLeast(Level::kStandard)) return true;
    return length <= 8193 ? length % 16 == 1 : length % 65536 == 1 && IsReduced(axis);
  }

  // With an axis in each group where it can be, and few elements.
  Binding Short(uint64_t seed, size_t more_axes = 1) const {
    const ShapePattern& first = *variant_.patterns[description_.first_input];
    const size_t rank = std::max(variant_.LeastRank(first) + (variant_.HasGroup(first) ? more_axes : 0),
                                 description_.signature.min_rank);
    Shape hint(std::min(rank, description_.signature.max_rank), 2);
    if (hint.size() == 2) hint[0] = 3;
    return Choose(description_, hint, seed, &variant_);
  }

  // The other axes are as short as still tells rows apart.
  std::optional<Binding> Long(const std::vector<std::pair<int, int64_t>>& lengths) {
    Binding binding = Short(suite_.NextSeed());
    for (const int axis : axes_) {
      for (size_t i = 0; i < binding.axes[axis].size(); ++i) {
        if (binding.axes[axis][i] > 3 && RangeOf(binding, axis).first <= 2 && variant_.axes[axis].multiple_of == 1)
          SetLength(binding, axis, i, 2);
      }
    }
    for (const auto& [axis, length] : lengths) {
      if (binding.axes[axis].empty()) return std::nullopt;
      const int64_t unit = variant_.axes[axis].multiple_of;
      if (binding.axes[axis].size() > 1 && suite_.NextSeed() % 2 == 0) std::ranges::fill(binding.axes[axis], 1);
      SetLength(binding, axis, binding.axes[axis].size() - 1,
                length % 4 == 3 ? length : (length + unit - 1) / unit * unit);
    }
    Shorten(binding, lengths);
    return SizeOf(binding) <= kMostElements && IsValid(binding) ? std::optional(std::move(binding)) : std::nullopt;
  }

  // Many short axes would together multiply the cost.
  void Shorten(Binding& binding, const std::vector<std::pair<int, int64_t>>& kept) {
    int64_t most = 6;
    for (const auto& [axis, length] : kept) most *= length;
    const size_t first = suite_.NextSeed() % axes_.size();
    for (size_t i = 0; i < axes_.size() && SizeOf(binding) > std::max<int64_t>(most, 1 << 14); ++i) {
      const int axis = axes_[(first + i) % axes_.size()];
      if (binding.axes[axis].empty() || std::ranges::count(kept, axis, &std::pair<int, int64_t>::first) > 0) continue;
      Binding shorter = binding;
      SetLength(shorter, axis, 0, 1);
      if (IsValid(shorter) && IsListed(shorter, axis)) binding = std::move(shorter);
    }
  }

  void Add(const std::string& topic, const std::optional<Binding>& binding, Design design = Design::kUsual,
           int axis = kUnset) {
    if (!binding || !Contains(designs_, design)) return;
    Call call = MakeCall(overload_, *binding, suite_.NextSeed());
    ApplyDesign(design, *binding, axis, suite_.NextSeed(), call);
    suite_.Add(topic, WithOutputLayout(std::move(call), Layout::kRoomAfter, 0));
  }

  void AddLengths(int axis) {
    using enum Design;
    constexpr std::array kInTurn = {kOneHot, kPeaks, kNegative, kSparse, kUsual};
    std::vector<int64_t> lengths = LongLengths(suite_);
    const Binding plain = Short(0);
    if (const int64_t high = RangeOf(plain, axis).second; high < kMostElements)
      lengths.insert(lengths.begin(), {high + 1, high - 1, high});
    for (const int64_t length : lengths) {
      if (!IsTaken() || length < 1 || !IsAffordable(axis, length)) continue;
      const auto design = IsReduced(axis) ? kInTurn[suite_.NextSeed() % kInTurn.size()] : kUsual;
      Add("a long axis", Long({{axis, length}}), design, axis);
      if (IsReduced(axis)) Add("a long axis", Long({{axis, length}}), kSmallIntegers, axis);
    }
    if (IsReduced(axis) && is_usual_) Add("a long axis", Long({{axis, kPast16Bits}}), kPeaks, axis);
    if (!IsReduced(axis) || !is_usual_ || step_ > 1 || (!leads_ && !suite_.AtLeast(Level::kStandard))) return;
    for (const auto& [length, design] : {std::pair(kMillion, kSmallIntegers),
                                         {kMillion + 3, kSparse},
                                         {1'000'003, kSmallIntegers},
                                         {kMillion + 3, kPeaks}}) {
      std::optional<Binding> binding = Long({{axis, length}});
      for (const int other : binding ? axes_ : std::vector<int>()) {
        for (size_t i = 0; i + (other == axis ? 1 : 0) < binding->axes[other].size(); ++i)
          SetLength(*binding, other, i, 1);
      }
      if (length == kMillion || suite_.AtLeast(Level::kStandard)) Add("a million terms", binding, design, axis);
    }
  }

  void AddDesigns(int axis) {
    const bool has_reduced = std::ranges::any_of(axes_, [&](int other) { return IsReduced(other); });
    if (has_reduced ? !IsReduced(axis) : axis != axes_.back()) return;
    const int64_t longest = std::min<int64_t>(RangeOf(Short(0), axis).second, suite_.Scale(4518, 70'280));
    std::vector<int64_t> lengths = {2, 7, 16, 64, 250, 1004, longest};
    if (suite_.AtLeast(Level::kStandard)) lengths.insert(lengths.end(), {3, 33, 129, 502, 2049, 4518, 8192});
    for (const Design design : designs_) {
      for (const int64_t length : lengths) {
        if (length <= longest && (IsTaken() || length == 7)) Add(Name(design), Long({{axis, length}}), design, axis);
      }
    }
  }

  // A core then gets many rows, and each row several tiles.
  void AddPairs() {
    std::vector<std::pair<int64_t, int64_t>> pairs = {{257, 263}, {1031, 65}, {49, 4099}};
    if (suite_.AtLeast(Level::kStandard)) pairs.insert(pairs.end(), {{128, 512}, {20011, 33}, {97, 8193}});
    if (suite_.AtLeast(Level::kStandard) && leads_) pairs.insert(pairs.end(), {{1025, 1031}, {65537, 17}, {17, 65537}});
    for (const int first : axes_) {
      for (const int second : axes_) {
        for (const auto& [rows, columns] : first < second ? pairs : decltype(pairs)()) {
          if (!IsTaken()) continue;
          const int axis = IsReduced(first) && !IsReduced(second) ? first : second;
          const bool is_exact =
              IsReduced(axis) && Contains(designs_, Design::kSmallIntegers) && suite_.NextSeed() % 2 == 0;
          Add("two long axes", Long({{axis == first ? second : first, rows}, {axis, columns}}),
              is_exact ? Design::kSmallIntegers : Design::kUsual, axis);
        }
      }
    }
  }

  // A kernel may tile only once all three are long enough, and then needs several tiles along one.
  void AddTriples() {
    const auto add = [&](int longest, int64_t length, int64_t others) {
      std::vector<std::pair<int, int64_t>> all;
      for (const int axis : axes_ | std::views::reverse) {
        const bool is_short = axis == variant_.Leading() || all.size() >= 3;
        all.emplace_back(axis, axis == longest ? length : is_short ? 2 : others + int64_t{2} * axis);
      }
      Add("three long axes", Long(all),
          Contains(designs_, Design::kSmallIntegers) ? Design::kSmallIntegers : Design::kUsual, longest);
    };
    add(axes_.back(), 67, 65);
    for (const int axis : axes_) {
      if (axis != variant_.Leading() && IsReduced(axis) && !variant_.OnlyMoves())
        add(axis, suite_.Scale(1031, 4099), 17);
    }
  }

  // The seed chooses the axes, their order and their signs.
  void AddPicks() {
    if (std::ranges::none_of(variant_.patterns, [](const auto& pattern) { return pattern && pattern->HasPick(); }))
      return;
    for (size_t more = 0; more < 4; ++more) {
      for (int64_t left = is_usual_ ? suite_.Scale(10, 40) : 2; left > 0; --left) {
        Binding binding = Short(suite_.NextSeed(), more);
        for (const int axis : axes_) {
          for (size_t i = 0; i < binding.axes[axis].size(); ++i)
            SetLength(binding, axis, i, 2 + static_cast<int64_t>(suite_.NextSeed() % (more < 3 ? 18 : 6)));
        }
        Add("each axis picked", binding);
      }
    }
  }

  void AddAmounts() {
    const auto add = [&](const char* topic, const Shape& hint, const Shape& amounts) {
      const Call call = WithAmounts(description_, overload_, hint, amounts, suite_.NextSeed());
      if (Size(call) <= kMostElements) suite_.Add(topic, WithOutputLayout(call, Layout::kRoomAfter, 0));
    };
    if (suite_.IsBrief() && !is_usual_) return;
    for (int64_t width = 1; width <= suite_.Scale(5, 12); ++width) {
      for (int64_t amounts = 0; amounts < width * width; ++amounts)
        add("every padding", {2, width}, {amounts / width, amounts % width});
    }
    for (int64_t power = 8; power <= suite_.Scale(4096, 131072); power *= suite_.Scale(8, 2)) {
      for (const int64_t amount : {power - 1, power, power + 1}) {
        add("wide padding", {3, power + 2}, {amount, 8});
        add("wide padding", {1, 2, amount + 1}, {3, amount});
        add("many short rows", {amount, 3}, {2, 1});
      }
    }
    add("many short rows", {suite_.Scale(1 << 12, kMillion), 1, 2}, {1, 0});
    const uint64_t seed = suite_.NextSeed();
    suite_.Add("padding swapped", {WithAmounts(description_, overload_, {3, 7}, {1, 4}, seed),
                                   WithAmounts(description_, overload_, {3, 7}, {4, 1}, seed)});
    if (leads_) add("the time-out case", {kMillion + 1, 1, 2}, {1, 1});
  }

  const TensorDescription& description_;
  const ShapeVariant& variant_;
  const Overload& overload_;
  Suite& suite_;
  std::vector<int> axes_;
  std::vector<Design> designs_;
  bool leads_;
  bool is_usual_;  // it gets every case
  int64_t step_;   // any other gets one in so many
  int64_t turn_ = 0;
};

}  // namespace

void AddBindingCases(const TensorDescription& description, Suite& suite) {
  for (const Overload& overload : suite.overloads()) {
    for (const ShapeVariant& variant : description.variants) {
      BindingCases(description, variant, overload, suite).AddAll();
      AddArgumentCases(description, variant, overload, suite);
    }
  }
}

}  // namespace opconform::harness
