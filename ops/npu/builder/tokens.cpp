#include "ops/npu/builder/tokens.h"

#include <array>
#include <cctype>

namespace opconform::ops::builder {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsNamePart(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

size_t LengthThrough(std::string_view text, std::string_view end, size_t from) {
  const size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

// Up to `end` or the end of the line, whichever comes first with no backslash before it.
size_t LengthOnLine(std::string_view text, char end) {
  size_t i = 1;
  for (; i < text.size() && text[i] != end && text[i] != '\n'; ++i) {
    if (text[i] == '\\') i += text.substr(i + 1, 2) == "\r\n" ? 2 : 1;
  }
  return std::min(i + 1, text.size());
}

// Of the token or comment with which the text starts.
size_t FirstLength(std::string_view text) {
  if (text.starts_with("//")) return LengthOnLine(text, '\n');
  if (text.starts_with("/*")) return LengthThrough(text, "*/", 2);
  if (text[0] == '"' || text[0] == '\'') return LengthOnLine(text, text[0]);
  if (text.starts_with("R\"")) {
    const size_t open = text.find('(');
    return LengthThrough(text, fmt::format("){}\"", text.substr(2, open - 2)), open);
  }
  size_t i = 0;
  while (i < text.size() && (IsNamePart(text[i]) || (IsDigit(text[0]) && (text[i] == '\'' || text[i] == '.')))) ++i;
  return std::max<size_t>(i, 1);
}

std::vector<std::string_view> WithoutDisabled(const std::vector<std::string_view>& tokens) {
  std::vector<std::string_view> kept;
  int depth = 0;  // of conditions, from an `#if 0`
  for (size_t i = 0; i < tokens.size(); ++i) {
    const auto at = [&](size_t ahead) { return i + ahead < tokens.size() ? tokens[i + ahead] : ""; };
    const std::string_view directive = at(0) == "#" ? at(1) : "";
    if (depth == 0 ? directive == "if" && at(2) == "0" && at(3) != "|" : directive.starts_with("if")) ++depth;
    if (depth > 0 && (directive == "endif" || (depth == 1 && directive.starts_with("el")))) --depth;
    if (depth == 0) kept.push_back(tokens[i]);
  }
  return kept;
}

bool IsArithmeticType(std::string_view name) {
  if (name.starts_with("uint")) name.remove_prefix(1);
  return Contains(std::array{"int", "int8_t", "int16_t", "int32_t", "int64_t", "size_t", "float", "double", "bool"},
                  name);
}

}  // namespace

std::vector<std::string_view> Tokenize(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, FirstLength(text));
    text.remove_prefix(token.size());
    const bool is_blank = std::isgraph(static_cast<unsigned char>(token[0])) == 0 || token == "\\";
    if (!is_blank && !token.starts_with("//") && !token.starts_with("/*")) tokens.push_back(token);
  }
  return WithoutDisabled(tokens);
}

bool IsName(std::string_view token) {
  return !token.empty() && !IsDigit(token[0]) && IsNamePart(token.back()) && IsNamePart(token[0]);
}

Source::Source(std::string_view text) {
  for (const std::string_view token : Tokenize(text)) tokens_.emplace_back(token);
}

std::vector<Source::Call> Source::Calls(std::string_view prefix) const {
  std::vector<Call> calls;
  for (size_t i = 0; i + 1 < tokens_.size(); ++i) {
    if (!tokens_[i].starts_with(prefix) || tokens_[i + 1] != "(" || (i > 0 && tokens_[i - 1] == "define")) continue;
    Words& arguments = calls.emplace_back(Call{tokens_[i], Words(1)}).arguments;
    for (size_t k = i + 2, depth = 1; k < tokens_.size(); ++k) {
      const std::string& token = tokens_[k];
      if (token == "(") ++depth;
      if (token == ")" && --depth == 0) break;
      if (token == "," && depth == 1) {
        arguments.emplace_back();
      } else {
        arguments.back() += (arguments.back().empty() ? "" : " ") + token;
      }
    }
  }
  return calls;
}

Words Source::Entries() const {
  Words names;
  bool is_global = false;
  for (size_t i = 0; i + 1 < tokens_.size(); ++i) {
    const std::string& token = tokens_[i];
    if (token == "__global__" || token == ";" || token == "{") is_global = token == "__global__";
    // Attributes have parentheses too.
    if (!is_global || !IsName(token) || token.starts_with("__") || tokens_[i + 1] != "(" || tokens_[i - 1] == "(")
      continue;
    names.push_back(token);
    is_global = false;
  }
  return names;
}

std::set<std::string> Source::OuterNames() const {
  std::set<std::string> names;
  int depth = 0;
  bool opens_namespace = false;
  for (const std::string& token : tokens_) {
    if (depth == 0 && IsName(token)) names.insert(token);
    if (token == "(" || (token == "{" && !opens_namespace)) ++depth;
    if ((token == ")" || token == "}") && depth > 0) --depth;
    if (token == "namespace" || token == "\"C\"") opens_namespace = true;
    if (token == "{" || token == ";" || token == "(") opens_namespace = false;
  }
  return names;
}

Words Source::Numbers() const {
  Words names;
  for (size_t i = 0; i + 2 < tokens_.size(); ++i) {
    if (IsArithmeticType(tokens_[i]) && IsName(tokens_[i + 1]) && tokens_[i + 2].find_first_of(";={[") == 0)
      names.push_back(tokens_[i + 1]);
  }
  return names;
}

}  // namespace opconform::ops::builder
