#include "harness/generate/path_search.h"

#include <algorithm>
#include <set>

#include "harness/base/review.h"
#include "harness/generate/case_source.h"

namespace opconform::harness {
namespace {

// These count elements. Larger calls are tried as the budget grows, up to the limit.
constexpr int64_t kCostOfAnyLaunch = 20'000;
constexpr int64_t kBudgetForEachPlan = 4096;
constexpr int64_t kLargestCall = 1 << 23;

constexpr size_t kMostThresholds = 32;
constexpr int kMostLaunchesInVain = 16;

// The arguments of CaseSource::Sample. The variant also picks the tuple of dtypes.
struct Point {
  Shape shape;
  uint64_t variant = 0;
  auto operator<=>(const Point&) const = default;
};

class PathSearch {
 public:
  PathSearch(const Case& start, uint64_t seed, const Selection& selection, const RunRound& run)
      : start_(start), seed_(SeedOf(seed, start.name)), selection_(selection), run_(run), budget_(start.path_search) {}

  void Run() {
    for (int64_t left = budget_ / kBudgetForEachPlan; left > 0; --left) Explore();
    for (const auto& [key, point] : by_key_) Launch(point.second);
    for (const Point& point : thresholds_) LaunchIfAffordable(point);
    std::set<Sized> by_size;
    for (const auto& [branch, point] : by_branch_) by_size.insert(point);
    for (const auto& [size, point] : by_size) LaunchIfAffordable(point);
    for (const Point& point : doubled_) LaunchIfAffordable(point);
    for (int in_vain = 0; in_vain < kMostLaunchesInVain && !fruitful_.empty();) {
      const size_t before = fruitful_.size();
      const Point point = Changed(OneOf(fruitful_));
      if (Plan(point)) LaunchIfAffordable(point);
      in_vain = fruitful_.size() > before ? 0 : in_vain + 1;
    }
  }

 private:
  using Key = std::optional<int64_t>;  // none if the call is refused
  using Sized = std::pair<int64_t, Point>;

  int64_t Below(int64_t bound) { return static_cast<int64_t>(SplitMix(seed_, draws_++) % bound); }
  Point OneOf(const std::vector<Point>& points) { return points[Below(std::ssize(points))]; }
  int64_t Largest() const { return std::min(start_.path_search, kLargestCall); }

  // Evenly over the orders of magnitude. Half are multiples of a power of two, since many paths need alignment.
  int64_t LengthUpTo(int64_t most) {
    const int64_t low = int64_t{1} << Below(static_cast<int>(std::bit_width(static_cast<uint64_t>(most))));
    const int64_t length = std::min(low + Below(low), most);
    const int64_t unit = Below(2) == 0 ? 1 : std::min(int64_t{8} << Below(6), low);
    return length / unit * unit;
  }

  Point Fresh() {
    constexpr std::array kRanks = {1, 2, 2, 2, 3, 3, 4, 4, 5};
    Point point{Shape(kRanks[Below(kRanks.size())], 1), static_cast<uint64_t>(Below(1 << 16))};
    const int64_t first = Below(std::ssize(point.shape));
    for (int64_t i = 0; i < std::ssize(point.shape); ++i)
      point.shape[(first + i) % point.shape.size()] = LengthUpTo(Largest() / Count(point.shape));
    return point;
  }

  Point Changed(Point point) {
    int64_t& length = point.shape[Below(std::ssize(point.shape))];
    const int64_t most = std::max<int64_t>(Largest() / (Count(point.shape) / length), 1);
    const std::array lengths = {length,     length - 1,       length + 1,      length / 2,
                                2 * length, LengthUpTo(most), LengthUpTo(most)};
    const int64_t choice = Below(lengths.size());
    length = std::clamp<int64_t>(lengths[choice], 1, most);
    if (choice == 0) point.variant = Below(1 << 16);
    return point;
  }

  std::optional<Case> CaseAt(const Point& point) const {
    const Call& first = start_.steps[0];
    Call sample = Sample(*first.op, LeadingDType(first), point.shape, point.variant);
    selection_.kernel->FixArguments(sample);
    const std::vector<Call> tuples = selection_.kernel->InEachTuple(sample);
    if (tuples.empty()) return std::nullopt;
    Case made{start_.name, {tuples[SplitMix(point.variant, 0) % tuples.size()]}};
    return Size(made) <= Largest() && selection_.Covers(made) ? std::optional(std::move(made)) : std::nullopt;
  }

  // Returns whether the place is new.
  template <typename Place>
  static bool KeepSmallest(std::map<Place, Sized>& smallest, const Place& place, const Sized& point) {
    const auto [known, is_new] = smallest.try_emplace(place, point);
    if (point < known->second) known->second = point;
    return is_new;
  }

  Key Plan(const Point& point) {
    std::optional<Case> planned = CaseAt(point);
    if (!planned) return std::nullopt;
    planned->plans_only = true;
    const Path path = run_(*planned).value_or(Outcome()).path;
    if (!path.tiling_key) return std::nullopt;
    const Sized sized = {Size(*planned), point};
    bool is_new = KeepSmallest(by_key_, {*path.tiling_key, TupleOf(planned->steps[0])}, sized);
    for (const int64_t branch : path.branches) is_new |= KeepSmallest(by_branch_, {*path.tiling_key, branch}, sized);
    if (is_new) planned_.push_back(point);
    return keys_[point] = path.tiling_key;
  }

  void Explore() {
    if (planned_.empty() || Below(3) == 0) {
      Plan(Fresh());
      return;
    }
    const Point from = OneOf(planned_);
    const Point to = Changed(from);
    const Key key = Plan(to);
    const Key known = keys_.at(from);
    if (key == known || to.variant != from.variant || bisected_.size() == kMostThresholds ||
        !bisected_.insert(std::minmax(key, known)).second)
      return;
    Bisect(from, to);
    Bisect(AsOneRow(from), AsOneRow(to));
  }

  // A threshold on the number of elements is met exactly only there.
  static Point AsOneRow(Point point) {
    const int64_t count = Count(point.shape);
    std::ranges::fill(point.shape, 1);
    point.shape.back() = count;
    return point;
  }

  // The points differ in one length at most.
  void Bisect(Point inside, Point outside) {
    const Key key = Plan(inside);
    if (!key || key == Plan(outside)) return;
    const auto axis = std::ranges::mismatch(inside.shape, outside.shape).in1 - inside.shape.begin();
    while (std::abs(inside.shape[axis] - outside.shape[axis]) > 1) {
      Point middle = inside;
      middle.shape[axis] = (inside.shape[axis] + outside.shape[axis]) / 2;
      (Plan(middle) == key ? inside : outside) = middle;
    }
    thresholds_.push_back(inside);
    if (keys_.contains(outside)) thresholds_.push_back(outside);
    // The longest row that is not split is often the length of a part, and two whole parts leave no tail.
    Point twice = std::min(inside, outside);
    twice.shape[axis] *= 2;
    if (Plan(twice)) doubled_.push_back(twice);
  }

  void Launch(const Point& point) {
    if (!launched_.insert(point).second) return;
    const Case made = *CaseAt(point);
    budget_ -= Size(made) + kCostOfAnyLaunch;
    const size_t known = branches_.size();
    const Path path = run_(made).value_or(Outcome()).path;
    branches_.insert(path.branches.begin(), path.branches.end());
    if (branches_.size() > known) fruitful_.push_back(point);
  }

  void LaunchIfAffordable(const Point& point) {
    if (Size(*CaseAt(point)) < budget_ / 2) Launch(point);
  }

  const Case& start_;
  uint64_t seed_;
  uint64_t draws_ = 0;
  const Selection& selection_;
  const RunRound& run_;
  int64_t budget_;

  std::map<Point, Key> keys_;  // of each point that was accepted
  std::map<std::pair<int64_t, DTypeTuple>, Sized> by_key_;
  std::map<std::pair<int64_t, int64_t>, Sized> by_branch_;  // within a key
  std::vector<Point> planned_;                              // those that showed something new
  std::set<std::pair<Key, Key>> bisected_;
  std::vector<Point> thresholds_;
  std::vector<Point> doubled_;

  std::set<Point> launched_;
  std::set<int64_t> branches_;   // that launches took
  std::vector<Point> fruitful_;  // those that took a new one
};

}  // namespace

void SearchPaths(const Case& start, uint64_t seed, const Selection& selection, const RunRound& run) {
  PathSearch(start, seed, selection, run).Run();
}

}  // namespace opconform::harness
