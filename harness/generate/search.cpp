#include "harness/generate/search.h"

#include <algorithm>

#include "harness/base/review.h"

namespace opconform::harness {
namespace {

constexpr int64_t kRoundElements = 2048;
constexpr int64_t kNarrowingRounds = 64;
constexpr int64_t kRoundsPerInterval = 40;
constexpr size_t kKeptWorst = 64;

template <typename Point>
void KeepWorst(std::vector<Point>& points, size_t count) {
  const auto key = [](const Point& point) { return std::tie(point.ulps, point.input); };
  std::ranges::sort(points, std::greater(), key);
  points.erase(std::ranges::unique(points, {}, key).begin(), points.end());
  points.erase(points.begin() + static_cast<int64_t>(std::min(count, points.size())), points.end());
}

int PrecisionOf(DType dtype) {
  return Info(dtype).IsFloating() ? Info(dtype).format.precision : 8 * Info(dtype).part_size - 1;
}

uint64_t Wrapped(uint64_t bits, DType dtype) { return bits & Info(dtype).Mask(); }

}  // namespace

ErrorSearch::ErrorSearch(const Case& start, uint64_t seed, Product product)
    : round_(start), seed_(SeedOf(seed, start.name)), product_(product), elements_left_(start.search) {}

bool ErrorSearch::Advance(const Outcome& outcome) {
  for (Call& call : round_.steps) {
    for (Tensor* input : InputsOf(call)) input->data = {};
  }
  // An interval adds only its one worst point, so that it does not crowd out the others.
  const bool in_an_interval = !in_interval_.empty();
  std::vector<Point>& pool = in_an_interval ? in_interval_ : worst_;
  for (const Peak& peak : outcome.peaks) pool.push_back({peak.ulps, peak.input.parts, round_.steps.at(peak.step)});
  KeepWorst(pool, in_an_interval ? kPeaksOfACall : kKeptWorst);
  if (worst_.empty() || elements_left_ <= 0) return false;

  elements_left_ -= kRoundElements;
  const int64_t later_round = rounds_++ - kNarrowingRounds;
  if (later_round < 0 || PrecisionOf(worst_[0].call.Input()->dtype) <= oracle::kFloat.precision) {
    Narrow();
  } else if (later_round % kRoundsPerInterval == 0) {
    SampleAnInterval();
  } else {
    Combine();
  }
  return true;
}

Call ErrorSearch::WithNearAttributes(const Call& call) {
  Attributes attributes = AttributesOf(call);
  for (Argument& attribute : attributes) {
    auto* scalar = std::get_if<Scalar>(&attribute);
    if (scalar == nullptr || !Info(scalar->dtype).IsFloating() || Below(4) == 0) continue;
    scalar->bits = Wrapped(Near(scalar->bits, static_cast<int>(Below(PrecisionOf(scalar->dtype) + 1))), scalar->dtype);
  }
  Call near = WithAttributes(call, attributes);
  return Review(near, product_) == Review(call, product_) ? near : call;
}

template <typename MakeElement>
void ErrorSearch::SetRound(Call call, MakeElement make_element) {
  for (Tensor* tensor : TensorsOf(call)) *tensor = {.dtype = tensor->dtype, .shape = {kRoundElements}};
  const std::vector<Tensor*> inputs = InputsOf(call);
  for (Tensor* input : inputs) input->data = Literal{{}};
  Parts element;
  for (int64_t i = 0; i < kRoundElements; ++i, element.clear()) {
    make_element(element);
    size_t next = 0;
    for (Tensor* input : inputs) {
      for (int part = 0; part < Info(input->dtype).Parts(); ++part)
        std::get<Literal>(input->data).parts.push_back(Wrapped(element[next++ % element.size()], input->dtype));
    }
  }
  call.protocol = {};
  call.golden.reset();
  call.vendor_inputs = false;
  round_ = {.name = round_.name, .steps = {std::move(call)}, .search = round_.search};
}

void ErrorSearch::Narrow() {
  const Call& original = Favourite(worst_).call;
  const DType dtype = original.Input()->dtype;
  const int precision = PrecisionOf(dtype);
  // Steps that are shorter than an interval are left to the later rounds.
  const int finest = precision > oracle::kFloat.precision ? precision / 2 : precision / 4;
  SetRound(WithNearAttributes(original), [&](Parts& parts) {
    for (const uint64_t part : worst_[Below(worst_.size())].input)
      parts.push_back(Near(part, finest + static_cast<int>(Below(precision - finest))));
  });
}

// Rounding errors stop being periodic over about the square root of a binade's length.
void ErrorSearch::SampleAnInterval() {
  if (!in_interval_.empty()) worst_.push_back(in_interval_[0]);
  KeepWorst(worst_, kKeptWorst);
  Point centre = Favourite(worst_);
  const int precision = PrecisionOf(centre.call.Input()->dtype);
  for (uint64_t& part : centre.input) part = Near(part, precision - 6 - static_cast<int>(Below(precision / 3)));
  centre.ulps = 0;
  in_interval_ = {centre};
  SetRound(centre.call, [&](Parts& parts) {
    for (const uint64_t part : centre.input) parts.push_back(Near(part, precision / 2 - 4));
  });
}

void ErrorSearch::Combine() {
  SetRound(in_interval_[0].call, [&](Parts& parts) {
    const Parts& a = Favourite(in_interval_).input;
    const Parts& b = Favourite(in_interval_).input;
    const Parts& c = in_interval_[Below(in_interval_.size())].input;
    for (size_t part = 0; part < a.size(); ++part) parts.push_back(a[part] + b[part] - c[part]);
  });
}

}  // namespace opconform::harness
