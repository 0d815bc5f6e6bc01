#include "ops/npu/builder/text.h"

#include <regex.h>

#include <cctype>
#include <fstream>
#include <sstream>

namespace opconform::ops::builder {
namespace {

void AddFilesUnder(const fs::path& folder, Paths& parents, Paths& files) {
  std::error_code error;
  const fs::path real = fs::canonical(folder, error);
  if (error || Contains(parents, real)) return;
  parents.push_back(real);
  for (const fs::path& entry : EntriesOf(folder)) {
    if (fs::is_directory(entry, error)) AddFilesUnder(entry, parents, files);
    if (fs::is_regular_file(entry, error)) files.push_back(entry);
  }
  parents.pop_back();
}

}  // namespace

std::string ReadFile(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(text).str();
}

void WriteFile(const fs::path& file, std::string_view text) {
  if (!(std::ofstream(file, std::ios::binary) << text << std::flush)) Fail("{} cannot be written", file.string());
}

Paths EntriesOf(const fs::path& folder) {
  std::error_code error;
  Paths entries(fs::directory_iterator(folder, error), {});
  std::ranges::sort(entries);
  return entries;
}

Paths FilesUnder(const fs::path& folder) {
  Paths parents;
  Paths files;
  AddFilesUnder(folder, parents, files);
  return files;
}

bool IsUnder(const fs::path& file, const fs::path& folder) { return file.native().starts_with((folder / "").native()); }

Words Split(std::string_view text, char separator) {
  Words pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(separator));
    if (!piece.empty()) pieces.emplace_back(piece);
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
  return pieces;
}

std::string Join(const Words& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

Words ShellWords(std::string_view text) {
  Words words(1);
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && quote != '\'' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

std::string LowerCase(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string Squeezed(std::string name) {
  std::erase(name, '_');
  return LowerCase(std::move(name));
}

std::string Literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char c : text)
    literal += c < ' ' || c > '~' || c == '"' || c == '\\' ? fmt::format("\\{:03o}", c) : std::string(1, char(c));
  return literal + '"';
}

std::optional<Words> Match(const std::string& text, const std::string& pattern) {
  regex_t expression;
  if (regcomp(&expression, pattern.c_str(), REG_EXTENDED) != 0) return std::nullopt;
  std::vector<regmatch_t> spans(expression.re_nsub + 1);
  const bool matches = regexec(&expression, text.c_str(), spans.size(), spans.data(), 0) == 0;
  regfree(&expression);
  if (!matches) return std::nullopt;
  Words groups;
  for (const auto& [first, end] : spans) groups.push_back(first < 0 ? "" : text.substr(first, end - first));
  return groups;
}

}  // namespace opconform::ops::builder
