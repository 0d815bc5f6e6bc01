#include <cmath>
#include <utility>

#include "harness/base/review.h"
#include "harness/base/tensor.h"
#include "harness/generate/choices.h"
#include "harness/generate/layouts.h"
#include "harness/generate/special_values.h"

namespace opconform::harness {
namespace {

constexpr int64_t kSmallCount = 24;

int64_t LongExtent(const ShapeChoices& choices) {
  if (choices.scale.value < 176) return 0;
  if (choices.scale.value < 216) return 5 + choices.length.Below(64);
  if (choices.scale.value < 240) return 65 + choices.length.value + choices.nudge.value;
  return (int64_t{(choices.nudge.OneIn(5) ? 5 : 4)} << (7 + choices.length.Below(10))) + choices.nudge.Below(3) - 1;
}

Shape BuildShape(const ShapeChoices& choices, const Signature& signature) {
  const size_t listed_rank = signature.max_rank - choices.rank.Below(signature.max_rank - signature.min_rank + 1);
  const size_t usual_rank =
      choices.rank.value < 96 ? std::max<size_t>(signature.min_rank, 1 + choices.rank.Below(2)) : listed_rank;
  Shape shape(choices.oddity.Below(32) == 30 ? choices.odd_amount.Below(12) : usual_rank, 1);
  if (shape.empty()) return shape;

  const int64_t long_extent = LongExtent(choices);
  int64_t room = long_extent == 0 ? kSmallCount : choices.scale.OneIn(4) ? 6 : 2;
  const size_t first = choices.long_axis.Below(shape.size());
  for (size_t i = long_extent == 0 ? 0 : 1; i < shape.size(); ++i) {
    const size_t axis = (first + i) % shape.size();
    shape[axis] = std::min<int64_t>(1 + choices.extents[axis % 8].Below(shape.size() <= 3 ? 6 : 3), room);
    room /= shape[axis];
  }
  if (long_extent > 0) shape[first] = long_extent;
  if (choices.oddity.OneIn(32)) {
    // An empty tensor takes no memory, however long its other axes are.
    if (choices.oddity.OneIn(128)) shape[first] = choices.length.Of(kExtremes);
    shape[choices.odd_amount.Below(shape.size())] = 0;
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

uint64_t PartMask(const DTypeInfo& type) { return type.kind == NumberKind::kBool ? 1 : type.Mask(); }

uint64_t BuildPart(const NumberChoices& choices, const DTypeInfo& type, std::span<const uint64_t> hard) {
  const uint64_t bits = choices.Bits();
  const uint64_t mask = PartMask(type);
  const uint64_t neighbour = bits >> 60 < 4 ? (bits >> 60) - 2 : 0;
  switch (choices.style.Below(8)) {
    case 0:
    case 1:
      return PartBits(type, Magnitude(bits, -8, 7));
    case 2:
      return PartBits(type, static_cast<int8_t>(bits) / 8.0);
    case 3:
      return (PartBits(type, AnyMagnitude(bits & 0x1ffff, type.format)) + neighbour) & mask;
    case 4:
      return (Choice{choices.bytes[0]}.Of(SpecialParts(type)) + neighbour) & mask;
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

Data BuildData(const CallChoices& choices, const Tensor& tensor, std::span<const uint64_t> hard) {
  const DTypeInfo& type = Info(tensor.dtype);
  const uint64_t first = choices.values[0].Bits();
  const uint64_t second = choices.values[1].Bits();
  const auto part = [&](size_t i) { return BuildPart(choices.values[i], type, hard); };
  const auto up_to = [&](double bound) -> Data {
    if (!type.IsFloating()) return RandomBits{second};
    return Uniform{choices.values[1].style.OneIn(2) ? 0 : -bound, bound, second};
  };
  switch (choices.data.Below(13)) {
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
      return BitRange{part(0), uint64_t{1} << choices.values[1].style.Below(8 * type.part_size - 4)};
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
int64_t BuildInteger(const NumberChoices& choices) {
  const uint64_t bits = choices.Bits();
  const std::array<uint64_t, 6> values = {0, bits % 4, bits % 16 * 4, uint64_t{1} << bits % 64, bits / 4 * 4, bits};
  return static_cast<int64_t>(choices.style.Of(values));
}

void BuildAttribute(const AttributeChoices& choices, const Parameter& parameter, int64_t width, Argument& attribute) {
  if (choices.dtype.value < 96) return;
  const DTypeInfo& declared = Info(parameter.dtype);
  if (!parameter.IsPointer() && !declared.IsFloating()) {
    attribute = Scalar{declared.dtype, static_cast<uint64_t>(BuildInteger(choices.number)) & PartMask(declared)};
  } else if (parameter.kind == Parameter::Kind::kIntArray) {
    uint64_t bits = choices.number.Bits();
    for (int64_t& amount : std::get<IntArray>(attribute)) {
      const auto any = static_cast<int64_t>((bits >> 8 & 0xffffff) % width);
      amount = std::array{int64_t{0}, width - 1, any % 3, any}[bits % 4];
      bits = std::rotr(bits, 32);
    }
  } else {
    // The last three dtypes are no numbers, or have no scalar.
    const bool any_dtype = parameter.IsPointer() && choices.dtype.value >= 208;
    const DTypeInfo& type = any_dtype ? choices.dtype.Of(NamedDTypes().first(NamedDTypes().size() - 3)) : declared;
    uint64_t bits = BuildPart(choices.number, type, {});
    // Some attributes have no meaning when negative.
    if (!parameter.IsPointer() && choices.dtype.value < 240) bits &= ~type.format.SignBit();
    attribute = Scalar{type.dtype, bits};
  }
}

void BuildView(const ViewChoices& choices, bool written, Tensor& tensor) {
  if (choices.layout.value >= 112) {
    const Layout layout = !written && choices.layout.value >= 232 ? choices.layout.Of(kInputOnlyLayouts)
                                                                  : choices.layout.Of(kOutputLayouts);
    tensor = Arranged(std::move(tensor), layout, choices.seed.value);
  }
  if (choices.tweak.value < 232 || tensor.shape.empty() || Count(tensor.shape) == 0) return;
  tensor.storage.reset();
  const size_t axis = choices.axis.Below(tensor.shape.size());
  const int64_t far = choices.amount.Of(kExtremes);
  if (choices.tweak.OneIn(4)) {
    tensor.offset = std::min<int64_t>(far, 65539);
    return;
  }
  Shape strides = StridesOf(tensor);
  if (tensor.shape[axis] == 1) {
    strides[axis] = far << choices.tweak.Below(8);
  } else if (written || choices.tweak.OneIn(3)) {
    strides[axis] = ReachOf(tensor).end + std::min<int64_t>(far, 65536);
  } else {
    strides[axis] = choices.amount.Below(16);
  }
  tensor.strides = std::move(strides);
}

void Broadcast(const CallChoices& choices, Shape& shape) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if ((choices.broadcast_axes.value >> axis % 8) % 2 == 1) shape[axis] = 1;
  }
  shape.erase(shape.begin(), shape.begin() + choices.broadcast.value / 3 % (std::ssize(shape) + 1) / 2);
  if (choices.broadcast.OneIn(24)) shape.clear();
}

// The choices for the second input or output, the third, and so on. An odd factor keeps every value possible, and zero
// plain.
CallChoices ForTensor(const CallChoices& choices, size_t number) {
  auto bytes = std::bit_cast<std::array<uint8_t, sizeof choices>>(choices);
  for (uint8_t& byte : bytes) byte *= 1 + 74 * number;
  return std::bit_cast<CallChoices>(bytes);
}

}  // namespace

Call BuildCall(const CallChoices& choices, const Overload& overload, std::span<const uint64_t> hard, Product product,
               ChoiceReader* binding) {
  const Signature& signature = overload.op->signature();
  const Shape shape = BuildShape(choices.shape, signature);
  Call call = overload.Sample(shape, choices.variant.value);
  const int64_t width = shape.empty() ? 1 : std::max<int64_t>(shape.back(), 1);
  for (size_t i = 0; i < call.prototype().attributes().size(); ++i) {
    const Parameter& parameter = ParameterAt(call, call.prototype().attributes()[i]);
    // Stored corpora give the numbered operators their arrays here.
    if (parameter.role == Parameter::Role::kData || signature.corpus_index)
      BuildAttribute(choices.attributes[i % choices.attributes.size()], parameter, width, call.Attribute(i));
  }
  if (binding != nullptr) call = overload.op->cases().Rebound(std::move(call), *binding);
  SetDefaultOutputs(call);
  const Prototype& prototype = call.prototype();
  for (size_t i = 0; i < prototype.outputs().size(); ++i) {
    if (prototype.parameters()[prototype.outputs()[i]].IsRead()) continue;
    const CallChoices own = ForTensor(choices, i);
    Tensor& output = *call.Output(i);
    if (own.cast.OneIn(3)) {
      const DType usual = std::exchange(output.dtype, own.cast_dtype.Of(NamedDTypes().first(6)).dtype);
      if (!HasJudgedValues(call, product)) output.dtype = usual;
    }
    BuildView(own.output, true, output);
  }
  for (size_t i = 0; i < prototype.inputs().size(); ++i) {
    const CallChoices own = ForTensor(choices, i);
    Tensor& input = *call.Input(i);
    const Parameter& parameter = prototype.parameters()[prototype.inputs()[i]];
    const bool written = parameter.IsWritten();
    if (input.dtype == overload.dtype && !parameter.is_bounded) input.data = BuildData(own, input, hard);
    if (signature.broadcasts && !written && own.broadcast.OneIn(3)) Broadcast(own, input.shape);
    BuildView(own.input, written, input);
  }
  return call;
}

}  // namespace opconform::harness
