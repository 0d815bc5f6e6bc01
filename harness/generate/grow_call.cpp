#include <cmath>

#include "harness/cases/view.h"
#include "harness/generate/genes.h"
#include "harness/generate/layouts.h"
#include "harness/generate/sweeps.h"
#include "harness/operators/review.h"

namespace opconform::harness {
namespace {

constexpr int64_t kSmallCount = 24;

int64_t LongExtent(const ShapeGenes& genes) {
  if (genes.scale.value < 176) return 0;
  if (genes.scale.value < 216) return 5 + genes.length.Below(64);
  if (genes.scale.value < 240) return 65 + genes.length.value + genes.nudge.value;
  return (int64_t{(genes.nudge.OneIn(5) ? 5 : 4)} << (7 + genes.length.Below(10))) + genes.nudge.Below(3) - 1;
}

Shape GrowShape(const ShapeGenes& genes, const Signature& signature) {
  const size_t listed_rank = signature.max_rank - genes.rank.Below(signature.max_rank - signature.min_rank + 1);
  const size_t usual_rank =
      genes.rank.value < 96 ? std::max<size_t>(signature.min_rank, 1 + genes.rank.Below(2)) : listed_rank;
  Shape shape(genes.oddity.Below(32) == 30 ? genes.odd_amount.Below(12) : usual_rank, 1);
  if (shape.empty()) return shape;

  const int64_t long_extent = LongExtent(genes);
  int64_t room = long_extent == 0 ? kSmallCount : genes.scale.OneIn(4) ? 6 : 2;
  const size_t first = genes.long_axis.Below(shape.size());
  for (size_t i = long_extent == 0 ? 0 : 1; i < shape.size(); ++i) {
    const size_t axis = (first + i) % shape.size();
    shape[axis] = std::min<int64_t>(1 + genes.extents[axis % 8].Below(shape.size() <= 3 ? 6 : 3), room);
    room /= shape[axis];
  }
  if (long_extent > 0) shape[first] = long_extent;
  if (genes.oddity.OneIn(32)) {
    // An empty tensor takes no memory, however long its other axes are.
    if (genes.oddity.OneIn(128)) shape[first] = genes.length.Of(kExtremes);
    shape[genes.odd_amount.Below(shape.size())] = 0;
  }
  return shape;
}

// Of either sign, with an exponent in the range and a mantissa from the top bits.
double Magnitude(uint64_t bits, int lowest, int highest) {
  const auto exponent = lowest + static_cast<int>((bits >> 1 & 0xffff) % (highest - lowest + 1));
  return std::ldexp((bits % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(bits >> 17) * 0x1p-47), exponent);
}

double AnyMagnitude(uint64_t bits, oracle::Format format) {
  return Magnitude(bits, format.MinExponent() - format.precision + 1, format.MaxExponent());
}

uint64_t GrowPart(const NumberGenes& genes, const DTypeInfo& type, std::span<const uint64_t> hard) {
  const uint64_t bits = genes.Bits();
  const uint64_t mask = type.kind == NumberKind::kBool ? 1 : ~uint64_t{0} >> (64 - 8 * type.part_size);
  const uint64_t neighbour = bits >> 60 < 4 ? (bits >> 60) - 2 : 0;
  switch (genes.style.Below(8)) {
    case 0:
    case 1:
      return PartBits(type, Magnitude(bits, -8, 7));
    case 2:
      return PartBits(type, static_cast<int8_t>(bits) / 8.0);
    case 3:
      return (PartBits(type, AnyMagnitude(bits & 0x1ffff, type.format)) + neighbour) & mask;
    case 4:
      return (Gene{genes.bytes[0]}.Of(SpecialParts(type)) + neighbour) & mask;
    case 5:
      return ((hard.empty() ? bits : hard[bits % hard.size()]) + neighbour) & mask;
    default:
      return bits & mask;
  }
}

Literal Window(std::span<const uint64_t> parts, uint64_t first) {
  Literal window{std::vector<uint64_t>(16)};
  for (uint64_t& part : window.parts) part = parts[first++ % parts.size()];
  return window;
}

Data GrowData(const CallGenes& genes, const Tensor& tensor, std::span<const uint64_t> hard) {
  const DTypeInfo& type = Info(tensor.dtype);
  const uint64_t first = genes.values[0].Bits();
  const uint64_t second = genes.values[1].Bits();
  const auto part = [&](size_t i) { return GrowPart(genes.values[i], type, hard); };
  const auto up_to = [&](double bound) -> Data {
    if (!type.IsFloating()) return RandomBits{second};
    return Uniform{genes.values[1].style.OneIn(2) ? 0 : -bound, bound, second};
  };
  switch (genes.data.Below(13)) {
    case 3:
    case 4:
      return Literal{};
    case 5:
      return RandomBits{first};
    case 6:
      return up_to(Magnitude(first, -2, 5));
    case 7:
      return up_to(AnyMagnitude(first, type.format));
    case 8:
      return BitRange{part(0), uint64_t{1} << genes.values[1].style.Below(8 * type.part_size - 4)};
    case 9:
      return Literal{{part(0), part(1)}};
    case 10:
    case 11:
      return Window(hard, first % hard.size() / 2 * 2);
    case 12: {
      // Powers of two, one after another.
      const uint64_t binade = type.IsFloating() ? uint64_t{1} << (type.format.precision - 1) : 1;
      return BitRange{part(0) / binade * binade, binade};
    }
    default:
      return tensor.data;
  }
}

// A multiple of 4 more often than not, since some libraries take no other offset.
int64_t GrowInteger(const NumberGenes& genes) {
  const uint64_t bits = genes.Bits();
  const std::array<uint64_t, 6> choices = {0, bits % 4, bits % 16 * 4, uint64_t{1} << bits % 64, bits / 4 * 4, bits};
  return static_cast<int64_t>(genes.style.Of(choices));
}

void GrowAttribute(const AttributeGenes& genes, Parameter::Kind kind, int64_t width, Attribute& attribute) {
  if (genes.dtype.value < 96) return;
  if (kind == Parameter::Kind::kInt64) {
    attribute = Scalar::Int64(GrowInteger(genes.number));
  } else if (kind == Parameter::Kind::kIntArray) {
    uint64_t bits = genes.number.Bits();
    for (int64_t& amount : std::get<IntArray>(attribute)) {
      const auto any = static_cast<int64_t>((bits >> 8 & 0xffffff) % width);
      amount = std::array{int64_t{0}, width - 1, any % 3, any}[bits % 4];
      bits = std::rotr(bits, 32);
    }
  } else {
    // The last three dtypes are no numbers, or have no scalar.
    const bool any_dtype = kind == Parameter::Kind::kScalar && genes.dtype.value >= 208;
    const DTypeInfo& type =
        any_dtype ? genes.dtype.Of(NamedDTypes().first(NamedDTypes().size() - 3)) : Info(DType::kFloat);
    uint64_t bits = GrowPart(genes.number, type, {});
    // Some attributes have no meaning when negative.
    if (kind == Parameter::Kind::kFloat && genes.dtype.value < 240) bits &= ~type.format.SignBit();
    attribute = Scalar{type.dtype, bits};
  }
}

void GrowView(const ViewGenes& genes, bool written, Tensor& tensor) {
  if (genes.layout.value >= 112) {
    const Layout layout =
        !written && genes.layout.value >= 232 ? genes.layout.Of(kInputOnlyLayouts) : genes.layout.Of(kOutputLayouts);
    tensor = Arranged(std::move(tensor), layout, genes.seed.value);
  }
  if (genes.tweak.value < 232 || tensor.shape.empty() || Count(tensor.shape) == 0) return;
  tensor.storage.reset();
  const size_t axis = genes.axis.Below(tensor.shape.size());
  const int64_t far = genes.amount.Of(kExtremes);
  if (genes.tweak.OneIn(4)) {
    tensor.offset = std::min<int64_t>(far, 65539);
    return;
  }
  Shape strides = StridesOf(tensor);
  if (tensor.shape[axis] == 1) {
    strides[axis] = far << genes.tweak.Below(8);
  } else if (written || genes.tweak.OneIn(3)) {
    strides[axis] = ReachOf(tensor).end + std::min<int64_t>(far, 65536);
  } else {
    strides[axis] = genes.amount.Below(16);
  }
  tensor.strides = std::move(strides);
}

void Broadcast(const CallGenes& genes, Shape& shape) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if ((genes.broadcast_axes.value >> axis % 8) % 2 == 1) shape[axis] = 1;
  }
  shape.erase(shape.begin(), shape.begin() + genes.broadcast.value / 3 % (std::ssize(shape) + 1) / 2);
  if (genes.broadcast.OneIn(24)) shape.clear();
}

}  // namespace

Call GrowCall(const CallGenes& genes, const Variety& variety, std::span<const uint64_t> hard, Product product) {
  const Operator& op = *variety.op;
  const Signature& signature = op.signature();
  const Shape shape = GrowShape(genes.shape, signature);
  Call call = variety.Sample(shape, genes.variant.value);
  call.self->data = GrowData(genes, *call.self, hard);
  const int64_t width = shape.empty() ? 1 : std::max<int64_t>(shape.back(), 1);
  for (size_t i = 0; i < call.attributes.size(); ++i)
    GrowAttribute(genes.attributes[i % genes.attributes.size()], signature.attributes[i].kind, width,
                  call.attributes[i]);

  if (call.out) {
    call.out = op.DefaultOutput(call);
    if (genes.cast.OneIn(3)) {
      const DType usual = std::exchange(call.out->dtype, genes.cast_dtype.Of(NamedDTypes().first(6)).dtype);
      if (!HasJudgedValues(call, product)) call.out->dtype = usual;
    }
    if (signature.broadcasts && genes.broadcast.OneIn(3)) Broadcast(genes, call.self->shape);
    GrowView(genes.output, true, *call.out);
  }
  GrowView(genes.input, call.in_place, *call.self);
  return call;
}

}  // namespace opconform::harness
