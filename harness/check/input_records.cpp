#include "harness/check/input_records.h"

#include <utility>

#include "harness/base/text.h"

namespace opconform::harness {

InputRecords::InputRecords(const Call& call, std::span<const ElementReader> readers)
    : readers_(readers), broadcasts_(readers.size()) {
  const Shape& shape = call.Output()->shape;
  for (size_t i = 0; i < readers.size(); ++i) {
    const Tensor& input = *call.Input(i);
    size_ += types_.emplace_back(&Info(input.dtype))->Size();
    if (Count(input.shape) == Count(shape) || Count(shape) == 0) continue;
    broadcasts_[i] = {readers[i](0, Count(input.shape)), Cursor(shape, BroadcastStrides(input.shape, shape), 0)};
  }
}

std::span<const std::byte> InputRecords::Next(int64_t count) {
  const int64_t first = done_;
  done_ += count;
  if (types_.size() == 1 && !broadcasts_[0]) return readers_[0](first, count);
  records_.resize(count * size_);
  std::byte* column = records_.data();
  for (size_t input = 0; input < types_.size(); column += types_[input++]->Size()) {
    std::optional<Broadcast>& broadcast = broadcasts_[input];
    const std::span<const std::byte> elements = broadcast ? broadcast->elements : readers_[input](first, count);
    WithElementSize(*types_[input], [&](auto size) {
      for (int64_t i = 0; i < count; ++i)
        std::memcpy(column + i * size_, &elements[(broadcast ? broadcast->cursor.Next() : i) * size], size);
    });
  }
  return records_;
}

bool InputRecords::HasSignallingNan(std::span<const std::byte> record) const {
  return std::ranges::any_of(types_, [&](const DTypeInfo* type) {
    const auto element = std::exchange(record, record.subspan(type->Size()));
    const auto signals = [&](int part) {
      const uint64_t bits = LoadPart(*type, element, part);
      return std::isnan(PartValue(*type, bits)) && (bits >> (type->format.precision - 2)) % 2 == 0;
    };
    return signals(0) || signals(type->Parts() - 1);
  });
}

std::vector<Literal> InputRecords::Literals(std::span<const std::byte> record) const {
  std::vector<Literal> literals;
  for (const DTypeInfo* type : types_) {
    literals.push_back(LiteralOf(*type, record.first(type->Size())));
    record = record.subspan(type->Size());
  }
  return literals;
}

std::string InputRecords::Describe(std::span<const std::byte> record) const {
  return Join(types_, " and ", [&](const DTypeInfo* type) {
    return DescribeElement(*type, std::exchange(record, record.subspan(type->Size())), 0);
  });
}

}  // namespace opconform::harness
