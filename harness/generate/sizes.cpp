// Lengths and shapes at which implementations change path or run out of index bits.
#include <algorithm>
#include <set>

#include "harness/cases/view.h"
#include "harness/generate/layouts.h"
#include "harness/generate/suite.h"
#include "harness/generate/sweeps.h"

namespace opconform::harness {
namespace {

constexpr int64_t kPast16Bits = 65536;
constexpr int64_t kPast20Bits = (1 << 20) + 7;
constexpr int64_t kPast31Bits = (int64_t{1} << 31) + 4099;

void AddWithRoom(const char* name, Call call, Suite& suite) {
  auto& result = call.in_place ? call.self : call.out;
  result = Arranged(*result, Layout::kRoomAfter, 0);
  suite.Add(name, call);
}

std::set<int64_t> Lengths(const Suite& suite, int element_size, bool leading_variety) {
  std::set<int64_t> lengths;
  for (int64_t length = 1; length <= suite.Scale(18, 272); ++length) lengths.insert(length);
  const auto around = [&](int64_t length) { lengths.insert({length - 1, length, length + 1}); };
  for (int64_t power = 32; power <= suite.Scale(8192, leading_variety ? 1 << 20 : 1 << 17); power *= 2) around(power);
  // The vector cores of a device number 40 or 48.
  for (const int64_t cores : {40, 48}) {
    for (int64_t each = 8; each <= suite.Scale(64, 4096); each *= 8) around(cores * each);
  }
  lengths.insert(suite.Scale(kPast16Bits + 3, kPast20Bits));
  if (!suite.AtLeast(Level::kStandard)) return lengths;

  // A tile is a share of a core's 192 KiB, and so seldom a power of two: each whole one, and one element more.
  for (int64_t tile = 256; tile * std::max(element_size, 4) <= 96 << 10; tile += 256) lengths.insert({tile, tile + 1});
  for (const int64_t odd : {3, 5, 45}) around(odd << (odd < 8 ? 14 : 12));
  // Past this a FLOAT cannot count.
  if (leading_variety) lengths.insert((1 << 24) + 3);
  return lengths;
}

void AddLengths(const Variety& variety, bool leading, Suite& suite) {
  const std::vector<DType> casts =
      variety.in_place ? std::vector<DType>() : CastsOf(variety.Sample({2, 3}, 0), suite.product());
  for (const int64_t length : Lengths(suite, Info(variety.dtype).Size(), leading)) {
    Call call = variety.Sample(variety.Row(length), suite.NextSeed());
    // The path for the longest tensors must mind the special values too.
    if (length == kPast20Bits) call.self->data = WithSpecials(*call.self, suite.NextSeed());
    AddWithRoom("length", call, suite);
    if (casts.empty() || length > kPast16Bits || !suite.AtLeast(Level::kStandard) || suite.NextSeed() % 3 != 0)
      continue;
    call.out->dtype = casts[suite.NextSeed() % casts.size()];
    AddWithRoom("length with a cast", call, suite);
  }
}

void AddLongAxes(const Variety& variety, Suite& suite) {
  const std::vector<int64_t> extents = suite.AtLeast(Level::kStandard)
                                           ? std::vector{kPast16Bits - 1, kPast16Bits, kPast16Bits + 1}
                                           : std::vector{kPast16Bits + 1};
  for (size_t rank = 2; rank <= static_cast<size_t>(suite.Scale(2, 3)); ++rank) {
    for (size_t axis = 0; axis < rank; ++axis) {
      for (const int64_t extent : extents) {
        Shape shape(rank, 1);
        shape[axis] = extent;
        shape[(axis + 1) % rank] = 2;
        Call call = variety.Sample(shape, suite.NextSeed());
        // Dense axes are merged before a kernel sees them.
        if (extent > kPast16Bits) call.self = Arranged(*call.self, Layout::kPitched, suite.NextSeed());
        suite.Add("an axis around 2^16", call);
        if (extent > kPast16Bits && call.out) {
          call = variety.Sample(shape, suite.NextSeed());
          call.out = Arranged(*call.out, Layout::kPitched, suite.NextSeed());
          suite.Add("an axis around 2^16", call);
        }
      }
    }
  }
}

void AddLargeViews(const Variety& variety, Suite& suite) {
  const Shape shape = suite.AtLeast(Level::kStandard) ? Shape{67, 5, 1031} : Shape{35, 3, 131};
  for (const Layout layout : {Layout::kPermuted, Layout::kStepped, Layout::kOffset}) {
    Call call = variety.Sample(shape, suite.NextSeed());
    call.self = Arranged(*call.self, layout, suite.NextSeed());
    suite.Add("a large view", call);
    if (!call.out) continue;
    call.self = variety.Sample(shape, suite.NextSeed()).self;
    call.out = Arranged(*call.out, layout, suite.NextSeed());
    suite.Add("a large view", call);
  }
  for (const bool input : {true, false}) {
    Call call = variety.Sample({3, 5}, suite.NextSeed());
    Tensor& tensor = input || !call.out ? *call.self : *call.out;
    tensor.offset = kPast16Bits + 3;
    suite.Add("an offset past 2^16", call);
    tensor.offset = 0;
    tensor.strides = Shape{kPast16Bits + 5, 1};
    suite.Add("a stride past 2^16", call);
    if (!suite.AtLeast(Level::kStandard)) continue;
    // A copy engine counts its gaps in blocks of 32 bytes.
    call = variety.Sample({2, 32}, suite.NextSeed());
    Tensor& spread = input || !call.out ? *call.self : *call.out;
    spread.strides = Shape{kPast16Bits * 32 / Info(spread.dtype).Size() + 128, 1};
    suite.Add("a stride past 2^16 blocks", call);
  }
}

// In the narrowest floating dtype, since they take gigabytes.
void AddGiants(const Operator& op, Suite& suite) {
  const auto add = [&](Call call) {
    call.self->data = Repeating(call.self->data, Info(DType::kFloat16));
    suite.Add("over 2^31 elements", call);
  };
  for (const bool in_place : op.Forms()) {
    const Variety variety{&op, DType::kFloat16, in_place};
    add(variety.Sample(variety.Row(kPast31Bits), suite.NextSeed()));
  }
  add(op.Sample(DType::kFloat16, {kPast31Bits / 65537 + 1, 65537}, suite.NextSeed()));
  Call call = op.Sample(DType::kFloat16, {3, 5}, suite.NextSeed());
  call.self->offset = call.out->offset = kPast31Bits;
  suite.Add("an offset past 2^31", call);
}

}  // namespace

void AddSizeCases(const Operator& op, Suite& suite) {
  bool leading = true;
  for (const Variety& variety : VarietiesOf(op, suite.product())) {
    AddLengths(variety, leading, suite);
    if (leading || suite.AtLeast(Level::kStandard)) AddLongAxes(variety, suite);
    AddLargeViews(variety, suite);
    leading = false;
  }
  if (suite.AtLeast(Level::kExhaustive)) AddGiants(op, suite);
}

}  // namespace opconform::harness
