#include "harness/generate/layouts.h"
#include "harness/generate/suite.h"
#include "harness/operators/pad.h"

namespace opconform::harness::pad {

// Read as floating point: both zeros, a subnormal, an infinity, and signalling and quiet NaN. As integers: the
// extremes.
Call Specials(const Operator& op, DType dtype) {
  const DTypeInfo& type = Info(dtype);
  const uint64_t sign = uint64_t{1} << (8 * type.part_size - 1);
  const uint64_t infinity = type.IsFloating() ? type.format.InfinityBits() : sign / 2;
  Call call = op.Sample(dtype, {1, 8}, 0);
  call.self->data = Literal{{0, sign, 1, infinity, infinity + 1, sign - 1, sign | (sign - 1), sign + 1}};
  return call;
}

void AddCases(const Operator& op, Suite& suite) {
  for (const DType dtype : op.InputDTypes(suite.product())) {
    const auto add = [&](const char* name, const Shape& shape, const IntArray& padding) {
      Call call = With(op.Sample(dtype, shape, suite.NextSeed()), padding);
      call.out = Arranged(*call.out, Layout::kRoomAfter, 0);
      suite.Add(name, call);
    };
    for (int64_t width = 1; width <= suite.Scale(5, 12); ++width) {
      for (int64_t amounts = 0; amounts < width * width; ++amounts)
        add("every padding", {2, width}, {amounts / width, amounts % width});
    }
    for (int64_t power = 8; power <= suite.Scale(4096, 131072); power *= suite.Scale(8, 2)) {
      for (const int64_t amount : {power - 1, power, power + 1}) {
        add("wide padding", {3, power + 2}, {amount, 8});
        add("wide padding", {1, 2, amount + 1}, {3, amount});
        add("many short rows", {amount, 3}, {2, 1});
      }
    }
    add("many short rows", {suite.Scale(1 << 12, 1 << 20), 1, 2}, {1, 0});
    const Call call = op.Sample(dtype, {3, 7}, suite.NextSeed());
    suite.Add("padding swapped", {With(call, {1, 4}), With(call, {4, 1})});
    suite.Add("special values", With(Specials(op, dtype), {7, 6}));
  }
  suite.Add("the time-out case", With(op.Sample(DType::kFloat, {(1 << 20) + 1, 1, 2}, 0), {1, 1}));
}

}  // namespace opconform::harness::pad
