#include "harness/run/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "harness/base/describe.h"
#include "harness/base/error.h"
#include "harness/base/text.h"
#include "harness/check/attribution.h"
#include "harness/check/result_checker.h"
#include "harness/generate/shrink.h"
#include "harness/run/places.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

using reports::ElementPicture;

constexpr int64_t kMostExplained = int64_t{1} << 22;
// Among more results than this, a wrong one may equal another by chance.
constexpr int64_t kMostCompared = 4096;
constexpr int64_t kPictureColumns = 64;
constexpr int64_t kPictureRows = 8;

class Rerunner {
 public:
  Rerunner(const LibraryUnderTest& library, int slot) : library_(library), worker_(library.StartWorker(slot)) {}

  // Of a check of that step which found something wrong, or else of any.
  std::optional<StepDetail> Run(Case test_case, int step) {
    test_case.wants_details = true;
    if (!worker_->alive() || interrupted || !library_.MaySend(test_case)) return std::nullopt;
    std::optional<StepDetail> best;
    for (StepDetail& detail : library_.Run(*worker_, test_case).details) {
      if (detail.step == step && (!best || !Contains(best->wrong, true))) best = std::move(detail);
    }
    return best;
  }

 private:
  const LibraryUnderTest& library_;
  std::unique_ptr<Worker> worker_;
};

// A result is taken for another's if it is as near to that as a good library would be.
std::string MarksOf(const Call& call, const StepDetail& detail) {
  const DTypeInfo& type = Info(call.Output(detail.output)->dtype);
  const Bytes& actual = detail.outputs[detail.output];
  const int64_t count = std::ssize(detail.wrong);
  const Bytes expected = count <= kMostCompared && type.kind != NumberKind::kBool
                             ? RoundedResultOf(call, detail.inputs, detail.output)
                             : Bytes();
  const uint64_t nearness = !type.IsFloating() ? 0 : type.part_size == 2 ? 1 : 8;
  const auto is_result_of = [&](int64_t i, int64_t other) {
    for (int part = 0; part < type.Parts(); ++part) {
      const auto [low, high] = std::minmax(
          {LoadPart(type, actual, i * type.Parts() + part), LoadPart(type, expected, other * type.Parts() + part)});
      if (high - low > nearness) return false;
    }
    return true;
  };
  std::string marks(count, ElementPicture::kRight);
  for (int64_t i = 0; i < count; ++i) {
    if (!detail.wrong[i]) continue;
    marks[i] = IsPoison(type, actual, i) ? ElementPicture::kUnwritten : ElementPicture::kWrong;
    for (int64_t other = 0; other < count && !expected.empty() && marks[i] == ElementPicture::kWrong; ++other) {
      if (is_result_of(i, other) && !is_result_of(i, i)) marks[i] = ElementPicture::kMisplaced;
    }
  }
  return marks;
}

void ExplainElements(const Call& call, const StepDetail& detail, reports::Explanation& explanation) {
  const std::string marks = MarksOf(call, detail);
  const auto count = [&](char mark) { return static_cast<uint64_t>(std::ranges::count(marks, mark)); };
  const uint64_t wrong = marks.size() - count(ElementPicture::kRight);
  if (wrong == 0 || marks.size() == 1) return;
  std::vector<std::string> kinds;
  if (const uint64_t unwritten = count(ElementPicture::kUnwritten); unwritten > 0)
    kinds.push_back(reports::Grouped(unwritten) + " never written");
  if (const uint64_t misplaced = count(ElementPicture::kMisplaced); misplaced > 0)
    kinds.push_back(reports::Grouped(misplaced) + " holding another element's result");
  explanation.summary =
      fmt::format("{} of {} {} wrong{}{}", reports::Grouped(wrong), reports::Counted(marks.size(), "element"),
                  wrong == 1 ? "is" : "are", kinds.empty() ? "" : ": ", Join(kinds, ", "));

  // A row of the picture is one of the tensor if that fits. A large tensor is shown from a row before its first fault.
  const Shape& shape = call.Output(detail.output)->shape;
  const int64_t columns = shape.back() > 1 ? std::min(shape.back(), kPictureColumns) : kPictureColumns;
  const int64_t rows = (std::ssize(marks) + columns - 1) / columns;
  const auto first_wrong = static_cast<int64_t>(marks.find_first_not_of(ElementPicture::kRight));
  const int64_t first = std::max<int64_t>(std::min(first_wrong / columns - 1, rows - kPictureRows), 0) * columns;
  ElementPicture& picture = explanation.picture;
  const Prototype::Positions& outputs = call.prototype().outputs();
  const std::string name = outputs.size() == 1 ? "the output" : ParameterAt(call, outputs[detail.output]).name;
  picture = {name + " " + Describe(shape), static_cast<uint64_t>(columns), marks.substr(first, kPictureRows * columns)};
  if (picture.marks.size() < marks.size())
    picture.caption += fmt::format(", elements {} to {}", first, first + std::ssize(picture.marks) - 1);
}

// Finds the range of first inputs that fail around one that does. The other arguments stay as they are.
class RangeFinder {
 public:
  RangeFinder(const Call& call, const Violation& violation, Rerunner& rerunner)
      : call_(OnOneElement(call, violation.inputs)),
        type_(Info(call.Input()->dtype)),
        rerunner_(rerunner),
        failing_(PlaceOf(type_, violation.inputs[0].parts[0])),
        largest_(PlaceOf(type_, PartBits(type_, oracle::MaxFinite(type_.format)))) {}

  void Explain(reports::Explanation& explanation) {
    // Failures that are no further apart than this many points of the first pass belong to one range.
    constexpr int64_t kLongestGap = 32;
    constexpr int kPlottedPoints = 160;
    if (std::abs(failing_) > largest_) return;
    const Points all = Try(-largest_, largest_, 4096);
    if (!all.contains(failing_) || !all.at(failing_).fails) return;
    const auto extend = [&](auto from, const auto& end) {
      auto last = from;
      for (; from != end && std::distance(last, from) <= kLongestGap; ++from) last = from->second.fails ? from : last;
      return Refine(last->first, std::next(last) == end ? last->first : std::next(last)->first);
    };
    const int64_t high = extend(all.find(failing_), all.end());
    const int64_t low = extend(std::make_reverse_iterator(std::next(all.find(failing_))), all.rend());

    const long double margin = std::max<long double>((static_cast<long double>(high) - low) / 4, 8);
    const auto bounded = [&](long double place) {
      return static_cast<int64_t>(std::clamp<long double>(place, -largest_, largest_));
    };
    int tried = 0;
    int failed = 0;
    for (const auto& [place, error] : Try(bounded(low - margin), bounded(high + margin), kPlottedPoints)) {
      explanation.errors.push_back(error);
      if (place >= low && place <= high) ++tried, failed += error.fails ? 1 : 0;
    }
    const bool elsewhere = std::ranges::any_of(
        all, [&](const auto& point) { return point.second.fails && (point.first < low || point.first > high); });
    explanation.limit_ulps = limit_ulps_;
    explanation.summary =
        low == high
            ? fmt::format("Wrong for the input {}, and right for its neighbours", Decimal(type_, BitsAt(type_, low)))
            : fmt::format("Wrong for inputs from {} to {}: {} of the {} tried there",
                          Decimal(type_, BitsAt(type_, low)), Decimal(type_, BitsAt(type_, high)),
                          failed == tried ? "all" : std::to_string(failed), tried);
    if (elsewhere) explanation.summary += ". Some inputs elsewhere are wrong too";
  }

 private:
  // By place.
  using Points = std::map<int64_t, reports::ErrorAt>;

  // Evenly spaced places, and the one that is known to fail if it lies among them.
  Points Try(int64_t from, int64_t to, int count) {
    std::set<int64_t> places = {from, to};
    for (int i = 1; i < count - 1; ++i)
      places.insert(static_cast<int64_t>(from + (static_cast<long double>(to) - from) * i / (count - 1)));
    if (failing_ >= *places.begin() && failing_ <= *places.rbegin()) places.insert(failing_);
    Literal inputs{{}};
    for (const int64_t place : places) inputs.parts.push_back(BitsAt(type_, place));
    Call call = call_;
    Shape shape(std::max<size_t>(call.op->signature().min_rank, 1), 1);
    shape.back() = std::ssize(places);
    for (Tensor* tensor : TensorsOf(call)) tensor->shape = shape;
    call.Input()->data = inputs;

    Points points;
    const std::optional<StepDetail> detail = rerunner_.Run({.steps = {call}}, 0);
    if (!detail || detail->ulps.size() != places.size()) return points;
    limit_ulps_ = detail->limit_ulps;
    for (const int64_t place : places) {
      const size_t i = points.size();
      points[place] = {PartValue(type_, BitsAt(type_, place)), detail->ulps[i], detail->wrong[i]};
    }
    return points;
  }

  // The failing place that is nearest to `outside`.
  int64_t Refine(int64_t inside, int64_t outside) {
    constexpr int kMostRounds = 5;
    for (int round = 0; round < kMostRounds && std::abs(outside - inside) > 1; ++round) {
      const Points points = Try(inside, outside, 2048);
      const auto move_in = [&](auto from, const auto& end) {
        for (; from != end && !from->second.fails; ++from) outside = from->first;
        if (from != end) inside = from->first;
      };
      outside < inside ? move_in(points.begin(), points.end()) : move_in(points.rbegin(), points.rend());
    }
    return inside;
  }

  Call call_;
  const DTypeInfo& type_;
  Rerunner& rerunner_;
  int64_t failing_;
  int64_t largest_;
  double limit_ulps_ = 0;
};

}  // namespace

reports::Explanation Explain(const ReducedFailure& failure, const LibraryUnderTest& library, int slot) try {
  const Violation& violation = failure.violation;
  const Call& call = CallOf(failure);
  reports::Explanation explanation;
  if (violation.symptom != symptoms::kWrongValue || Size(failure.test_case) > kMostExplained) return explanation;
  Rerunner rerunner(library, slot);
  if (Size(failure.test_case) == 1 && violation.ulps > 0 && !violation.inputs.empty() &&
      Features(failure.test_case, violation.step).empty()) {
    if (Info(call.Input()->dtype).kind == NumberKind::kReal)
      RangeFinder(call, violation, rerunner).Explain(explanation);
  } else if (const std::optional<StepDetail> detail = rerunner.Run(failure.test_case, violation.step)) {
    ExplainElements(call, *detail, explanation);
  }
  return explanation;
} catch (const InputError&) {
  return {};
}

}  // namespace opconform::harness
