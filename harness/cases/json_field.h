// A place in a JSON document that a user wrote. Whatever is wrong there becomes an InputError that gives its path.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/cases/case.h"

namespace opconform::harness {

using Json = nlohmann::ordered_json;

class JsonField {
 public:
  explicit JsonField(const Json& json, std::string path = "") : json_(&json), path_(std::move(path)) {}

  [[noreturn]] void Fail(std::string_view problem) const;

  const Json& json() const { return *json_; }
  JsonField operator[](std::string_view key) const;
  std::optional<JsonField> Find(std::string_view key) const;
  std::vector<JsonField> Items() const;
  // A misspelt key would otherwise be ignored in silence.
  void AllowOnly(const std::vector<std::string_view>& keys) const;
  // Checks the "format" and "version" with which every stored file begins.
  void ExpectFormat(std::string_view format, int64_t newest_version) const;

  bool Bool() const;
  std::string String() const;
  int64_t Integer() const;
  std::vector<int64_t> Integers() const;
  // Also takes "inf", "-inf" and "nan".
  double Number() const;
  double FiniteNumber() const;
  // A whole number, or one in hex such as "0x3c00".
  uint64_t Bits() const;
  // A name, or the ABI's number.
  DType Dtype() const;

 private:
  const Json* json_;
  std::string path_;
};

}  // namespace opconform::harness
