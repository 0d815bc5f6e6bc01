#include "harness/run/neighbours.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/base/rules.h"
#include "harness/base/text.h"
#include "harness/generate/variants.h"
#include "harness/run/places.h"

namespace opconform::harness {
namespace {

// An error near the limit passes it only at some inputs, so a region goes on if any of these places ahead is wrong.
constexpr int64_t kPlacesAhead[] = {0, 1, 2, 3, 5, 11, 23, 47};
constexpr double kLargestRatioOfErrors = 16;
constexpr double kLargestChangeOfResult = 1.0 / 16;
constexpr int64_t kMostElements = 4096;

// A number among the arguments: a scalar, or one part of an input that has one element.
struct Coordinate {
  size_t position;
  int part = 0;

  const DTypeInfo& TypeIn(const Call& call) const {
    const Tensor* tensor = call.TensorAt(position);
    return Info(tensor != nullptr ? tensor->dtype : std::get<Scalar>(call.arguments[position]).dtype);
  }
  Literal PartsIn(const Call& call) const {
    const Tensor* tensor = call.TensorAt(position);
    if (tensor == nullptr) return {{std::get<Scalar>(call.arguments[position]).bits}};
    return LiteralOf(TypeIn(call), Generate(tensor->data, TypeIn(call), 0, 1));
  }
  Call With(Call call, int64_t place) const {
    Literal parts = PartsIn(call);
    parts.parts[part] = BitsAt(TypeIn(call), place);
    if (Tensor* tensor = call.TensorAt(position)) {
      tensor->data = parts;
    } else {
      std::get<Scalar>(call.arguments[position]).bits = parts.parts[0];
    }
    return call;
  }
  int64_t PlaceIn(const Call& call) const { return PlaceOf(TypeIn(call), PartsIn(call).parts[part]); }
  // That of its value in `other`, in the dtype that it has in `call`.
  int64_t PlaceIn(const Call& other, const Call& call) const {
    if (&TypeIn(other) == &TypeIn(call)) return PlaceIn(other);
    const Literal parts = PartsIn(other);
    const double value = part < std::ssize(parts.parts) ? PartValue(TypeIn(other), parts.parts[part]) : 0;
    return PlaceOf(TypeIn(call), PartBits(TypeIn(call), value));
  }
};

// Those that both calls have.
std::vector<Coordinate> CoordinatesOf(const Call& call, const Call& other) {
  std::vector<Coordinate> coordinates;
  if (&call.prototype() != &other.prototype()) return coordinates;
  for (size_t position = 0; position < call.arguments.size(); ++position) {
    const Parameter& parameter = ParameterAt(call, position);
    const Tensor* tensor = call.TensorAt(position);
    if (call.arguments[position].index() != other.arguments[position].index() ||
        parameter.role != Parameter::Role::kData)
      continue;
    if (std::holds_alternative<Scalar>(call.arguments[position])) coordinates.push_back({position});
    if (tensor == nullptr || !parameter.IsRead() || Count(tensor->shape) != 1 ||
        Info(tensor->dtype).kind == NumberKind::kNotANumber)
      continue;
    for (int part = 0; part < Info(tensor->dtype).Parts(); ++part) coordinates.push_back({position, part});
  }
  return coordinates;
}

// A call that fails.
struct Point {
  Call call;
  Violation violation;
  reports::FindingKey key;
  std::vector<double> results;  // the parts of the output
};

bool IsNear(double a, double b) {
  if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
  return std::abs(a - b) <= kLargestChangeOfResult * std::max(std::abs(a), std::abs(b));
}

bool FailAlike(const Point& a, const Point& b) {
  if (a.results.empty() || b.results.empty()) return a.violation.actual == b.violation.actual;
  const size_t parts = std::min(a.results.size(), b.results.size());
  size_t near = 0;
  for (size_t i = 0; i < parts; ++i) near += IsNear(a.results[i], b.results[i]) ? 1 : 0;
  const auto [least, most] = std::minmax(a.violation.ulps, b.violation.ulps);
  return 2 * near >= parts && (most <= kLargestRatioOfErrors * least || (a.violation.far_off && b.violation.far_off));
}

// Moves the two places together until they are neighbours.
void BisectPlaces(int64_t& inside, int64_t& outside, const auto& is_inside) {
  for (int64_t middle = std::midpoint(inside, outside); middle != inside; middle = std::midpoint(inside, outside))
    (is_inside(middle) ? inside : outside) = middle;
}

class Walk {
 public:
  Walk(const ReducedFailure& start, FailureReducer& reducer)
      : reducer_(reducer), key_(KeyOf(start, reducer.product())) {}

  std::optional<reports::FindingKey> Between(const Call& from, const Call& towards) {
    std::optional<Point> here = Observe(from);
    if (!here || here->key != key_) return std::nullopt;
    for (const Call& call : Jumps(from, towards)) {
      const std::optional<Point> there = ObserveNear(call, towards);
      if (there && there->key != key_ && FailAlike(*here, *there)) return there->key;
    }
    for (const Coordinate& coordinate : CoordinatesOf(from, towards)) {
      if (auto key = Along(coordinate, *here, coordinate.PlaceIn(towards, from))) return key;
    }
    return std::nullopt;
  }

  bool EndsWith(const Call& own, const Call& other, const reports::FindingKey& other_key) {
    for (const Coordinate& coordinate : CoordinatesOf(own, other)) {
      const DTypeInfo& type = coordinate.TypeIn(own);
      if (!type.IsFloating() || &coordinate.TypeIn(other) != &type) continue;
      const auto at = [&](const Call& call, int64_t place) { return Observe(coordinate.With(call, place)); };
      int64_t inside = coordinate.PlaceIn(own);
      int64_t outside = PlaceOf(type, PartBits(type, inside < 0 ? -1 : 1));
      if (at(own, outside)) continue;
      BisectPlaces(inside, outside, [&](int64_t place) { return at(own, place).has_value(); });
      // Unrelated bugs share such ends too: zero, the subnormals and infinity.
      const double last = PartValue(type, BitsAt(type, inside));
      if (last == 0 || !std::isfinite(last) ||
          std::abs(PartValue(type, BitsAt(type, outside))) == oracle::MinNormal(type.format))
        continue;
      const std::optional<Point> own_last = at(own, inside);
      const std::optional<Point> other_last = at(other, inside);
      if (own_last && own_last->key == key_ && other_last && other_last->key == other_key && !at(other, outside))
        return true;
    }
    return false;
  }

 private:
  // The changes that have no steps in between: to a plain call, to the other's dtype of output, to the opposite input.
  static std::vector<Call> Jumps(const Call& from, const Call& towards) {
    std::vector<Call> jumps;
    const Case plain = PlainerForms({"", {from}}, 0).back();
    if (plain.steps[0] != from) jumps.push_back(plain.steps[0]);
    if (!from.in_place && from.Output()->dtype != towards.Output()->dtype)
      jumps.emplace_back(from).Output()->dtype = towards.Output()->dtype;
    for (const Coordinate& coordinate : CoordinatesOf(from, towards)) {
      if (coordinate.TypeIn(from).IsFloating() && (coordinate.PlaceIn(from) < 0) != (coordinate.PlaceIn(towards) < 0))
        jumps.push_back(coordinate.With(from, -coordinate.PlaceIn(from)));
    }
    return jumps;
  }

  // If the key reaches all the way, `here` moves there.
  std::optional<reports::FindingKey> Along(const Coordinate& coordinate, Point& here, int64_t outside) {
    int64_t inside = coordinate.PlaceIn(here.call);
    if (inside == outside) return std::nullopt;
    const int64_t step = inside < outside ? 1 : -1;
    std::optional<Point> beyond = Observe(coordinate.With(here.call, outside));
    if (beyond && beyond->key == key_) return here = *std::move(beyond), std::nullopt;
    Point edge = here;
    BisectPlaces(inside, outside, [&](int64_t place) {
      std::optional<Point> point = ObserveFrom(coordinate, coordinate.With(here.call, place), step);
      if (point && point->key == key_) {
        edge = *std::move(point);
        return true;
      }
      beyond = std::move(point);
      return false;
    });
    return beyond && FailAlike(edge, *beyond) ? std::optional(beyond->key) : std::nullopt;
  }

  std::optional<Point> ObserveNear(const Call& call, const Call& towards) {
    const std::vector<Coordinate> coordinates = CoordinatesOf(call, towards);
    return coordinates.empty() ? Observe(call)
                               : ObserveFrom(coordinates[0], call, coordinates[0].PlaceIn(call) > 0 ? -1 : 1);
  }

  // The first that fails, of the call and those a few steps on.
  std::optional<Point> ObserveFrom(const Coordinate& coordinate, const Call& call, int64_t step) {
    const auto first = static_cast<uint64_t>(coordinate.PlaceIn(call));
    for (const int64_t ahead : kPlacesAhead) {
      if (auto point = Observe(coordinate.With(call, static_cast<int64_t>(first + ahead * step)))) return point;
    }
    return std::nullopt;
  }

  std::optional<Point> Observe(Call call) {
    call.golden.reset();
    call.expected.clear();
    const Outcome outcome = reducer_.Try({.steps = {call}, .wants_details = true});
    std::optional<Point> point;
    for (const Violation& violation : outcome.violations) {
      // Another bug may show in the same call.
      if (point && (point->key == key_ || violation.symptom != key_.symptom)) continue;
      point = {call, violation,
               KeyOf({{.steps = {call}}, violation, "", Reproduction::kConfirmed}, reducer_.product())};
      // The call was not shrunk for this failure, so its size need not matter.
      if (point->key.rule == rules::kSize.id && key_.rule != rules::kSize.id) point->key.rule = violation.rule;
    }
    if (!point || outcome.details.empty()) return point;
    const StepDetail& detail = outcome.details[0];
    const DTypeInfo& type = Info(call.Output(detail.output)->dtype);
    point->results.resize(detail.outputs[detail.output].size() / type.part_size);
    LoadValues(type, detail.outputs[detail.output], point->results);
    return point;
  }

  FailureReducer& reducer_;
  reports::FindingKey key_;
};

bool CanWalk(const ReducedFailure& from, const ReducedFailure& towards) {
  const Call& call = CallOf(from);
  return CallCount(from.test_case) <= 1 && from.test_case.script.empty() && !UsesSharedBuffer(call) &&
         Size(call) <= kMostElements && !HasNullArgument(call) && !HasNullArgument(CallOf(towards));
}

}  // namespace

std::optional<reports::FindingKey> FindNeighbour(const ReducedFailure& from, const ReducedFailure& towards,
                                                 FailureReducer& reducer) {
  if (!CanWalk(from, towards)) return std::nullopt;
  return Walk(from, reducer).Between(CallOf(from), CallOf(towards));
}

bool EndAtOneValue(const ReducedFailure& a, const ReducedFailure& b, FailureReducer& reducer) {
  return CanWalk(a, b) && CanWalk(b, a) && Walk(a, reducer).EndsWith(CallOf(a), CallOf(b), KeyOf(b, reducer.product()));
}

}  // namespace opconform::harness
