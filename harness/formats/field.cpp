#include "harness/formats/field.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "harness/base/error.h"
#include "harness/base/suggestions.h"
#include "harness/base/text.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

template <typename Number>
std::optional<Number> ParseWhole(std::string_view text, auto... base) {
  text = Trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpaces[] = {" ", "\t", "\n", "\u00a0", "\u200b", "\u3000", "\ufeff"};
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string Fold(std::string_view name) {
  std::string folded = LowerCase(name);
  for (size_t at = 0; (at = folded.find("\u00a0", at)) != std::string::npos;) folded.replace(at, 2, "  ");
  std::erase_if(folded, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  return std::string(Trim(folded));
}

std::optional<double> ParseNumber(std::string_view text) { return ParseWhole<double>(text); }

void FailAt(std::string_view file, int line, std::string_view field, std::string_view problem) {
  const std::string message = fmt::format("{}:{}: {}{}{}", file, line, field, field.empty() ? "" : ": ", problem);
  throw InputError(reports::OneLine(message, 1000));
}

void Field::Fail(std::string_view problem) const { FailAt(file_, node_->line, path_, problem); }

void Field::Expected(std::string_view what, std::string_view suggestion) const {
  std::string found = fmt::format("'{}'", reports::OneLine(node_->text, 60));
  if (Is(Node::Kind::kNull)) found = "nothing";
  if (Is(Node::Kind::kList)) found = fmt::format("a list of {}", node_->items.size());
  if (Is(Node::Kind::kMap)) found = "an object";
  Fail(fmt::format("expected {}, found {}{}", what, found, suggestion));
}

std::string Field::Text() const { return std::string(Trim(Verbatim())); }

const std::string& Field::Verbatim() const {
  if (!Is(Node::Kind::kText) && !Is(Node::Kind::kNumber)) Expected("text");
  return node_->text;
}

double Field::Number() const {
  if (Is(Node::Kind::kBool)) return Bool() ? 1 : 0;
  const std::optional<double> number = ParseNumber(node_->text);
  if (!number) Expected("a number");
  return *number;
}

double Field::FiniteNumber() const {
  if (!std::isfinite(Number())) Expected("a finite number");
  return Number();
}

uint64_t Field::Bits() const {
  const std::string text = LowerCase(Trim(node_->text));
  std::optional<uint64_t> bits;
  if (Is(Node::Kind::kNumber)) bits = ParseWhole<uint64_t>(text);
  if (text.starts_with("0x")) bits = ParseWhole<uint64_t>(text.substr(2), 16);
  if (!bits) Expected("up to 64 bits in hex, such as \"0x3c00\"");
  return *bits;
}

DType Field::Dtype() const {
  if (Is(Node::Kind::kNumber) && std::in_range<int32_t>(Integer())) return static_cast<DType>(Integer());
  const std::optional<DType> dtype = ParseDType(Text());
  if (!dtype) Expected("a dtype such as FLOAT16", SuggestDType(Text()));
  return *dtype;
}

std::optional<int64_t> Field::AsInteger() const {
  if (const auto integer = ParseWhole<int64_t>(node_->text)) return integer;
  // Spreadsheets and data frames write 8 as 8.0.
  const std::optional<double> number = ParseNumber(node_->text);
  if (number && std::abs(*number) < 0x1p53 && *number == std::floor(*number)) return static_cast<int64_t>(*number);
  return std::nullopt;
}

int64_t Field::Integer() const {
  const std::optional<int64_t> integer = AsInteger();
  if (!integer) Expected("a whole number of 64 bits");
  return *integer;
}

int64_t Field::IntegerBetween(int64_t least, int64_t most) const {
  const int64_t integer = Integer();
  if (integer < least || integer > most) Expected(fmt::format("{} to {}", least, most));
  return integer;
}

bool Field::Bool() const {
  const std::string word = Fold(node_->text);
  if (word == "true" || word == "1" || word == "yes" || word == "y") return true;
  if (word == "false" || word == "0" || word == "no" || word == "n") return false;
  Expected("true or false");
}

std::vector<int64_t> Field::Integers() const {
  const std::vector<Field> items = Items();
  std::vector<int64_t> integers(items.size());
  std::ranges::transform(items, integers.begin(), &Field::Integer);
  return integers;
}

std::vector<Field> Field::Items() const {
  if (!Is(Node::Kind::kList)) return {*this};
  std::vector<Field> items;
  items.reserve(node_->items.size());
  for (const Node& item : node_->items) items.emplace_back(item, file_, fmt::format("{}[{}]", path_, items.size()));
  return items;
}

Field Field::Member(const Node& member) const {
  return {member, file_, path_.empty() ? member.key : path_ + "." + member.key};
}

std::vector<Field> Field::Members() const {
  if (!Is(Node::Kind::kMap)) Expected("an object");
  std::vector<Field> members;
  members.reserve(node_->items.size());
  for (const Node& member : node_->items) members.push_back(Member(member));
  return members;
}

std::optional<Field> Field::Find(std::string_view key) const {
  std::optional<Field> field = FindEvenNull(key);
  return field && field->Is(Node::Kind::kNull) ? std::nullopt : field;
}

std::optional<Field> Field::FindEvenNull(std::string_view key) const {
  if (!Is(Node::Kind::kMap)) Expected("an object");
  const std::string folded = Fold(key);
  const Node* found = nullptr;
  for (const Node& member : node_->items) {
    if (Fold(member.key) != folded) continue;
    if (found != nullptr) Member(member).Fail("given twice");
    found = &member;
  }
  return found != nullptr ? std::optional(Member(*found)) : std::nullopt;
}

Field Field::Get(std::string_view key) const {
  std::optional<Field> field = Find(key);
  if (!field) Fail(fmt::format("'{}' is missing", key));
  return *std::move(field);
}

void Field::AllowOnly(const std::vector<std::string_view>& keys) const {
  if (!Is(Node::Kind::kMap)) Expected("an object");
  for (const Node& member : node_->items) {
    if (Contains(keys, member.key) || std::ranges::find(keys, Fold(member.key), Fold) != keys.end()) continue;
    Member(member).Fail(
        fmt::format("unknown key{}; the keys here are {}", SuggestOneOf(member.key, keys), Join(keys, ", ")));
  }
}

void Field::ExpectFormat(std::string_view format, int64_t newest_version) const {
  if (Fold(Get("format").Text()) != Fold(format)) Get("format").Expected(fmt::format("'{}'", format));
  const Field version = Get("version");
  if (version.Integer() < 1 || version.Integer() > newest_version)
    version.Fail(fmt::format("this release reads versions up to {}, not {}", newest_version, version.Integer()));
}

size_t ReadOneOf(const Field& field, const std::vector<std::string_view>& names) {
  const auto found = std::ranges::find(names, Fold(field.Text()), Fold);
  if (found == names.end()) field.Expected("one of " + Join(names, ", "), SuggestOneOf(field.Text(), names));
  return found - names.begin();
}

std::vector<Field> ItemsUpTo(const std::optional<Field>& list, size_t most) {
  if (!list) return {};
  if (list->node().items.size() > most) list->Expected(fmt::format("at most {}", most));
  return list->Items();
}

}  // namespace opconform::harness
