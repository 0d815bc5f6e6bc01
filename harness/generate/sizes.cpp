// Lengths and shapes at which implementations change path or run out of index bits.
#include <algorithm>
#include <set>

#include "harness/base/tensor.h"
#include "harness/generate/families.h"
#include "harness/generate/layouts.h"
#include "harness/generate/special_values.h"
#include "harness/generate/variations.h"

namespace opconform::harness {
namespace {

constexpr int64_t kPast16Bits = 65536;
constexpr int64_t kPast20Bits = (1 << 20) + 7;
constexpr int64_t kPast31Bits = (int64_t{1} << 31) + 4099;

void AddWithRoom(const char* topic, const Call& call, Suite& suite) {
  suite.Add(topic, WithOutputLayout(call, Layout::kRoomAfter, 0));
}

std::set<int64_t> Lengths(const Suite& suite, int element_size, bool first_overload) {
  std::set<int64_t> lengths;
  for (int64_t length = 1; length <= suite.Scale(18, 272); ++length) lengths.insert(length);
  const auto around = [&](int64_t length) { lengths.insert({length - 1, length, length + 1}); };
  for (int64_t power = 32; power <= suite.Scale(8192, first_overload ? 1 << 20 : 1 << 17); power *= 2) around(power);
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
  if (first_overload && suite.op().signature().reference_bytes == 0) lengths.insert((1 << 24) + 3);
  return lengths;
}

void AddLengths(const Overload& overload, bool leading, Suite& suite) {
  const std::vector<DType> casts = CastsOf(overload.Sample({2, 3}, 0), suite.product());
  for (const int64_t length : Lengths(suite, Info(overload.dtype).Size(), leading)) {
    Call call = overload.Sample(overload.Row(length), suite.NextSeed());
    // The path for the longest tensors must mind the special values too.
    if (length == kPast20Bits) call.Input()->data = WithSpecials(*call.Input(), suite.NextSeed());
    AddWithRoom("length", call, suite);
    if (casts.empty() || length > kPast16Bits || !suite.AtLeast(Level::kStandard) || suite.NextSeed() % 3 != 0)
      continue;
    call.Output()->dtype = casts[suite.NextSeed() % casts.size()];
    AddWithRoom("length with a cast", call, suite);
  }
}

void AddLongAxes(const Overload& overload, bool with_views, Suite& suite) {
  const std::vector<int64_t> extents = suite.AtLeast(Level::kStandard)
                                           ? std::vector{kPast16Bits - 1, kPast16Bits, kPast16Bits + 1}
                                           : std::vector{kPast16Bits + 1};
  for (size_t rank = 2; rank <= static_cast<size_t>(suite.Scale(2, 3)); ++rank) {
    for (size_t axis = 0; axis < rank; ++axis) {
      for (const int64_t extent : extents) {
        Shape shape(rank, 1);
        shape[axis] = extent;
        shape[(axis + 1) % rank] = 2;
        const auto sample = [&] { return overload.Sample(shape, suite.NextSeed()); };
        if (extent <= kPast16Bits || !with_views) {
          suite.Add("an axis around 2^16", sample());
          continue;
        }
        // Dense axes are merged before a kernel sees them.
        for (const size_t position : overload.prototype().tensors()) {
          const uint64_t layout_seed = suite.NextSeed();
          suite.Add("an axis around 2^16", WithLayoutAt(sample(), position, Layout::kPitched, layout_seed));
        }
      }
    }
  }
}

// Of its first axis. False if it has none.
bool SetPitch(Tensor& tensor, int64_t stride) {
  if (tensor.shape.empty()) return false;
  tensor.strides = RowMajorStrides(tensor.shape);
  tensor.strides->front() = std::max(stride, tensor.strides->front());
  return true;
}

void AddLargeViews(const Overload& overload, Suite& suite) {
  const Shape shape = suite.IsThorough(overload) ? Shape{67, 5, 1031} : Shape{35, 3, 131};
  for (const size_t position : overload.prototype().tensors()) {
    for (const Layout layout : {Layout::kPermuted, Layout::kStepped, Layout::kOffset}) {
      const Call call = overload.Sample(shape, suite.NextSeed());
      suite.Add("a large view", WithLayoutAt(call, position, layout, suite.NextSeed()));
    }
    Call call = overload.Sample({3, 5}, suite.NextSeed());
    Tensor& tensor = *call.TensorAt(position);
    tensor.offset = kPast16Bits + 3;
    suite.Add("an offset past 2^16", call);
    tensor.offset = 0;
    if (!SetPitch(tensor, kPast16Bits + 5)) continue;
    suite.Add("a stride past 2^16", call);
    if (!suite.AtLeast(Level::kStandard)) continue;
    // A copy engine counts its gaps in blocks of 32 bytes.
    call = overload.Sample({2, 32}, suite.NextSeed());
    Tensor& spread = *call.TensorAt(position);
    SetPitch(spread, kPast16Bits * 32 / Info(spread.dtype).Size() + 128);
    suite.Add("a stride past 2^16 blocks", call);
  }
}

// In the narrowest floating dtype, since they take gigabytes.
void AddHugeTensors(const Operator& op, Suite& suite) {
  const auto add = [&](Call call) { suite.Add("over 2^31 elements", WithRepeatingInputs(std::move(call))); };
  for (const bool in_place : op.Forms()) {
    const Overload overload{&op, DType::kFloat16, in_place};
    add(overload.Sample(overload.Row(kPast31Bits), suite.NextSeed()));
  }
  add(Sample(op, DType::kFloat16, {kPast31Bits / 65537 + 1, 65537}, suite.NextSeed()));
  // The width of an index may be chosen by the size of the input alone.
  const Call growing = Sample(op, DType::kFloat16, {2, INT32_MAX / 2}, 1);
  if (Count(growing.Output()->shape) > INT32_MAX) add(growing);
  Call call = Sample(op, DType::kFloat16, {3, 5}, suite.NextSeed());
  for (Tensor* tensor : TensorsOf(call)) tensor->offset = kPast31Bits;
  suite.Add("an offset past 2^31", call);
}

void AddSizes(Suite& suite, bool with_views) {
  bool leading = true;
  for (const Overload& overload : suite.overloads()) {
    // The family `values` has the lengths of an operator that names its axes, in each dtype.
    if (leading || !suite.IsThinned() || !suite.op().signature().names_axes) AddLengths(overload, leading, suite);
    if (leading || (suite.AtLeast(Level::kStandard) && !(suite.IsThinned() && overload.in_place)))
      AddLongAxes(overload, with_views, suite);
    if (with_views) AddLargeViews(overload, suite);
    leading = false;
  }
  if (suite.AtLeast(Level::kExhaustive) && suite.op().signature().reference_bytes == 0)
    AddHugeTensors(suite.op(), suite);
}

}  // namespace

void AddSizeCases(Suite& suite) { AddSizes(suite, true); }
void AddDenseSizeCases(Suite& suite) { AddSizes(suite, false); }

}  // namespace opconform::harness
