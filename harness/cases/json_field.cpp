#include "harness/cases/json_field.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "harness/cases/text.h"

namespace opconform::harness {

void JsonField::Fail(std::string_view problem) const {
  throw InputError(path_.empty() ? std::string(problem) : fmt::format("{}: {}", path_, problem));
}

JsonField JsonField::operator[](std::string_view key) const {
  if (auto field = Find(key)) return *std::move(field);
  Fail(fmt::format("\"{}\" is missing", key));
}

std::optional<JsonField> JsonField::Find(std::string_view key) const {
  if (!json_->is_object()) Fail(fmt::format("expected an object, found {}", json_->type_name()));
  const auto found = json_->find(key);
  if (found == json_->end()) return std::nullopt;
  return JsonField(*found, (path_.empty() ? "" : path_ + ".") + std::string(key));
}

std::vector<JsonField> JsonField::Items() const {
  if (!json_->is_array()) Fail(fmt::format("expected an array, found {}", json_->type_name()));
  std::vector<JsonField> items;
  for (const Json& item : *json_) items.emplace_back(item, fmt::format("{}[{}]", path_, items.size()));
  return items;
}

void JsonField::AllowOnly(const std::vector<std::string_view>& keys) const {
  if (!json_->is_object()) Fail(fmt::format("expected an object, found {}", json_->type_name()));
  for (const auto& item : json_->items()) {
    if (std::ranges::find(keys, item.key()) != keys.end()) continue;
    Fail(fmt::format("unknown field \"{}\"; the fields here are: {}", item.key(), Join(keys, ", ")));
  }
}

void JsonField::ExpectFormat(std::string_view format, int64_t newest_version) const {
  const JsonField found = (*this)["format"];
  if (found.String() != format) found.Fail(fmt::format("expected \"{}\", found \"{}\"", format, found.String()));
  const JsonField version = (*this)["version"];
  if (version.Integer() < 1 || version.Integer() > newest_version) {
    version.Fail(fmt::format("this release reads versions up to {}, not {}", newest_version, version.Integer()));
  }
}

bool JsonField::Bool() const {
  if (!json_->is_boolean()) Fail("expected true or false");
  return json_->get<bool>();
}

std::string JsonField::String() const {
  if (!json_->is_string()) Fail(fmt::format("expected a string, found {}", json_->type_name()));
  return json_->get<std::string>();
}

int64_t JsonField::Integer() const {
  if (!json_->is_number_integer() || (json_->is_number_unsigned() && !std::in_range<int64_t>(json_->get<uint64_t>()))) {
    Fail("expected a whole number that fits 64 bits");
  }
  return json_->get<int64_t>();
}

std::vector<int64_t> JsonField::Integers() const {
  std::vector<int64_t> integers;
  for (const JsonField& item : Items()) integers.push_back(item.Integer());
  return integers;
}

double JsonField::Number() const {
  if (json_->is_number()) return json_->get<double>();
  if (*json_ == "inf") return std::numeric_limits<double>::infinity();
  if (*json_ == "-inf") return -std::numeric_limits<double>::infinity();
  if (*json_ == "nan") return std::numeric_limits<double>::quiet_NaN();
  Fail(R"(expected a number, "inf", "-inf" or "nan")");
}

double JsonField::FiniteNumber() const {
  if (!json_->is_number()) Fail("expected a finite number");
  return json_->get<double>();
}

uint64_t JsonField::Bits() const {
  if (json_->is_number_integer() && (json_->is_number_unsigned() || *json_ >= 0)) return json_->get<uint64_t>();
  const std::string text = json_->is_string() ? LowerCase(String()) : "";
  if (text.starts_with("0x")) {
    uint64_t bits = 0;
    const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16);
    if (error == std::errc() && end == text.data() + text.size()) return bits;
  }
  Fail("expected up to 64 bits in hex, such as \"0x3c00\"");
}

DType JsonField::Dtype() const {
  if (json_->is_number_integer() && std::in_range<int32_t>(Integer())) return static_cast<DType>(Integer());
  if (const auto dtype = ParseDType(String())) return *dtype;
  Fail(fmt::format("unknown dtype \"{}\"", String()));
}

}  // namespace opconform::harness
