// A parsed JSON document or Python literal, read through fields that know their place in the file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/base/dtype.h"

namespace opconform::harness {

inline constexpr size_t kMaxNesting = 32;

struct Node {
  enum class Kind { kNull, kBool, kNumber, kText, kList, kMap };

  Kind kind = Kind::kNull;
  int line = 0;
  std::string key;   // within a map
  std::string text;  // of a text, a number as written, or "true" or "false"
  std::vector<Node> items;
};

// Without the white space around it, that of spreadsheets and Chinese input methods included.
std::string_view Trim(std::string_view text);

// Lower case, without spaces, hyphens and underscores: the form in which names are compared.
std::string Fold(std::string_view name);

// Also takes inf and nan.
std::optional<double> ParseNumber(std::string_view text);

// Throws the InputError "file:line: field: problem".
[[noreturn]] void FailAt(std::string_view file, int line, std::string_view field, std::string_view problem);

// Refers to the node and the file name, which must outlive it. Asking for what it does not hold is an InputError.
class Field {
 public:
  Field(const Node& node, std::string_view file, std::string path)
      : node_(&node), file_(file), path_(std::move(path)) {}

  bool Is(Node::Kind kind) const { return node_->kind == kind; }
  // Null, or a text, list or map with nothing in it.
  bool IsEmpty() const { return node_->items.empty() && Trim(node_->text).empty(); }
  const std::string& key() const { return node_->key; }

  std::string_view file() const { return file_; }
  const Node& node() const { return *node_; }

  // Without the white space around it, and as it stands.
  std::string Text() const;
  const std::string& Verbatim() const;
  // Also takes "inf", "-inf" and "nan".
  double Number() const;
  double FiniteNumber() const;
  // A whole number that is not negative, or one in hex such as "0x3c00".
  uint64_t Bits() const;
  // A name, or the ABI's number.
  DType Dtype() const;
  std::optional<int64_t> AsInteger() const;
  int64_t Integer() const;
  int64_t IntegerBetween(int64_t least, int64_t most) const;
  bool Bool() const;
  std::vector<int64_t> Integers() const;

  // The items of a list; anything else counts as a list of itself.
  std::vector<Field> Items() const;
  std::vector<Field> Members() const;
  // Absent if the map has no such member, or a null one.
  std::optional<Field> Find(std::string_view key) const;
  Field Get(std::string_view key) const;
  // Absent only if there is no such member.
  std::optional<Field> FindEvenNull(std::string_view key) const;
  // A misspelt key would otherwise be ignored in silence.
  void AllowOnly(const std::vector<std::string_view>& keys) const;
  // Checks the "format" and "version" with which each of our own files begins.
  void ExpectFormat(std::string_view format, int64_t newest_version) const;

  [[noreturn]] void Fail(std::string_view problem) const;
  // Fails with what was expected and what was found. The suggestion is one from base/suggestions.h.
  [[noreturn]] void Expected(std::string_view what, std::string_view suggestion = "") const;

 private:
  Field Member(const Node& member) const;

  const Node* node_;
  std::string_view file_;
  std::string path_;
};

// Returns its index in `names`.
size_t ReadOneOf(const Field& field, const std::vector<std::string_view>& names);
// None if there is no list.
std::vector<Field> ItemsUpTo(const std::optional<Field>& list, size_t most);

}  // namespace opconform::harness
