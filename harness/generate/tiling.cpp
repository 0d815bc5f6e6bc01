// Shapes for an operator that is built from source, at which a tiling function changes how it divides the work.
#include <set>

#include "harness/generate/families.h"

namespace opconform::harness {
namespace {

// The Unified Buffer as the hardware has it, as the toolkit reports it, and without the scratch of Select.
constexpr std::array<int64_t, 3> kUnifiedBufferBytes = {196'608, 196'352, 188'416};
constexpr int64_t kCores = 48;
constexpr uint64_t kVariants = 6;

void AddShape(const char* topic, const Overload& overload, Shape shape, Suite& suite) {
  if (shape.size() < overload.op->signature().min_rank) shape.insert(shape.begin(), 1);
  suite.Add(topic, overload.Sample(shape, 0));
}

// Lengths at which so many buffers just fit, and just do not.
std::set<int64_t> FillingLengths(int64_t element_size, const Suite& suite) {
  std::set<int64_t> lengths;
  for (const int64_t bytes : std::span(kUnifiedBufferBytes).first(suite.Scale(1, 3))) {
    for (int64_t buffers = 1; buffers <= suite.Scale(6, 16); ++buffers) {
      const int64_t length = bytes / buffers / element_size;
      lengths.insert({length - 4, length + 1});
    }
  }
  return lengths;
}

}  // namespace

void AddTilingCases(Suite& suite) {
  for (const Overload& overload : suite.overloads()) {
    const int64_t size = Info(overload.dtype).Size();
    for (const int64_t length : FillingLengths(size, suite))
      AddShape("a row that fills a core", overload, {1, length}, suite);
    for (const Shape& shape : {Shape{kCores + 1, 9}, {1031, 3}, {97, 257}, {3, 50, 67}, {2, 3, 17, 33}})
      AddShape("rows over the cores", overload, shape, suite);
    // Each core gets several tiles, and a tail that is no whole block.
    for (const int64_t bytes : {int64_t{1} << 20, suite.Scale(5 << 20, 20 << 20)})
      AddShape("several tiles on each core", overload, {7, bytes / size / 7 | 1}, suite);
    AddShape("several tiles of short rows", overload, {suite.Scale(2 << 20, 8 << 20) / size / 100, 100}, suite);

    for (uint64_t variant = 1; variant <= kVariants; ++variant) {
      const Call call = overload.Sample({3, 1031}, variant);
      const bool is_guess = overload.op->contract().IsGuess(call);
      // A folder may take only some of the variants of an operator with axes.
      if (variant == 1 || is_guess || overload.op->signature().names_axes)
        suite.Add("the same call again", {call, overload.Sample({5, 7}, is_guess ? variant : 0), call});
    }
  }
}

void AddPathSearches(Suite& suite) {
  for (const Overload& overload : suite.overloads()) {
    const int64_t budget = suite.AtLeast(Level::kExhaustive) ? 1 << 27 : suite.Scale(1 << 21, 1 << 24);
    suite.AddCase({.name = "search", .steps = {overload.Sample({2, 3}, 0)}, .path_search = budget});
  }
}

}  // namespace opconform::harness
