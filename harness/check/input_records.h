// The inputs of an element-wise call, side by side. A record holds one element of each, after broadcasting, so what
// judges an element need not know how many inputs there are.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/base/tensor.h"
#include "harness/check/result_checker.h"
#include "oracle/function.h"

namespace opconform::harness {

inline oracle::Number NumberOf(const DTypeInfo& type, uint64_t bits) {
  const double nearest = PartValue(type, bits);
  if (type.IsFloating() || type.part_size < 8) return {nearest};
  const long double exact = type.is_signed ? static_cast<long double>(SignExtend(type, bits)) : bits;
  return {.real = nearest, .low = static_cast<double>(exact - nearest)};
}

inline oracle::Number LoadNumber(const DTypeInfo& type, std::span<const std::byte> elements, int64_t index) {
  if (type.Parts() == 1) return NumberOf(type, LoadPart(type, elements, index));
  const std::complex<double> value = LoadValue(type, elements, index);
  return {value.real(), value.imag()};
}

class InputRecords {
 public:
  InputRecords(const Call& call, std::span<const ElementReader> readers);

  // Of a record, in bytes.
  int size() const { return size_; }
  const std::vector<const DTypeInfo*>& types() const { return types_; }

  // The records of the next elements of the output. They stay valid until the next call.
  std::span<const std::byte> Next(int64_t count);

  // Leaves alone the inputs that the operator lacks.
  void Load(std::span<const std::byte> records, int64_t index, oracle::Inputs& inputs) const {
    records = records.subspan(index * size_);
    for (size_t i = 0; i < types_.size(); records = records.subspan(types_[i++]->Size()))
      inputs[i] = LoadNumber(*types_[i], records, 0);
  }

  bool HasSignallingNan(std::span<const std::byte> record) const;

  std::vector<Literal> Literals(std::span<const std::byte> record) const;
  // "1.5 (0x3fc00000) and 7"
  std::string Describe(std::span<const std::byte> record) const;

 private:
  struct Broadcast {
    std::span<const std::byte> elements;
    Cursor cursor;
  };

  std::span<const ElementReader> readers_;
  std::vector<const DTypeInfo*> types_;
  std::vector<std::optional<Broadcast>> broadcasts_;
  int size_ = 0;
  int64_t done_ = 0;
  Bytes records_;
};

}  // namespace opconform::harness
