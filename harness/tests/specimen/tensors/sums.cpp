#include "harness/tests/specimen/tensors/sums.h"

#include <numeric>

namespace opconform::specimen {
namespace {

constexpr size_t kLanes = 64;
constexpr size_t kTile = 4096;

Row Part(Row row, size_t begin, size_t length) { return row.subspan(begin, std::min(length, row.size() - begin)); }

float PairwiseSum(Row terms) {
  if (terms.size() <= 2) return std::accumulate(terms.begin(), terms.end(), 0.0F);
  return PairwiseSum(terms.first(terms.size() / 2)) + PairwiseSum(terms.subspan(terms.size() / 2));
}

}  // namespace

float Sum(Row terms) {
  if (Under("sequential")) return std::accumulate(terms.begin(), terms.end(), 0.0F);
  if (!Under("lanes")) return PairwiseSum(terms);
  float total = 0;
  for (size_t begin = 0; begin < terms.size(); begin += kTile) {
    const Row tile = Part(terms, begin, kTile);
    std::array<float, kLanes> lanes{};
    for (size_t i = 0; i < tile.size(); ++i) lanes[i % kLanes] += tile[i];
    total += PairwiseSum(Part(lanes, 0, tile.size()));
  }
  return total;
}

float NarrowSum(Row terms, aclDataType dtype, size_t step) {
  float total = 0;
  for (size_t begin = 0; begin < terms.size(); begin += step)
    total = Narrowed(dtype, total + Sum(Part(terms, begin, step)));
  return total;
}

float Mean(Row terms) {
  const auto count = static_cast<float>(terms.size());
  if (!Under("lanes") || terms.empty()) return Sum(terms) / count;
  Floats scaled(terms.begin(), terms.end());
  for (float& term : scaled) term *= 1 / count;
  return Sum(scaled);
}

void Scan(Row terms) {
  if (Under("sequential") || terms.size() <= 2) {
    std::partial_sum(terms.begin(), terms.end(), terms.begin());
    return;
  }
  const size_t step = Under("lanes") && terms.size() > kLanes ? kLanes : (terms.size() + 1) / 2;
  for (size_t begin = 0; begin < terms.size(); begin += step) {
    const Row part = Part(terms, begin, step);
    Scan(part);
    if (begin == 0) continue;
    for (float& term : part) term += terms[begin - 1];
  }
}

Floats Squares(Row row, float centre) {
  Floats squares(row.begin(), row.end());
  for (float& x : squares) x = (x - centre) * (x - centre);
  return squares;
}

float Greatest(Row row) {
  float greatest = -INFINITY;
  for (const float x : row) greatest = x > greatest || std::isnan(x) ? x : greatest;
  return greatest;
}

Moments MomentsOf(Row row) {
  if (!Under("sequential") || row.empty()) {
    const float mean = Mean(row);
    Floats squares = Squares(row, mean);
    return {mean, Mean(squares)};
  }
  float mean = 0;
  float squares = 0;
  for (size_t i = 0; i < row.size(); ++i) {
    const float step = row[i] - mean;
    mean += step / static_cast<float>(i + 1);
    squares += step * (row[i] - mean);
  }
  return {mean, squares / static_cast<float>(row.size())};
}

float SumOfExponentials(Row row, float shift) {
  Floats terms(row.begin(), row.end());
  for (float& x : terms) x = std::exp(x - shift);
  return Sum(terms);
}

Exponentials ExponentialsOf(Row row) {
  const size_t step = Under("sequential") ? 1 : Under("lanes") ? kLanes : row.size();
  Exponentials so_far;
  for (size_t begin = 0; begin < row.size(); begin += step) {
    const Row part = Part(row, begin, step);
    std::array peaks = {so_far.shift, Greatest(part)};
    const float shift = Greatest(peaks);
    if (shift != -INFINITY)
      so_far = {shift, so_far.sum * std::exp(so_far.shift - shift) + SumOfExponentials(part, shift)};
  }
  return so_far;
}

}  // namespace opconform::specimen
