// Files and text, as every part of the builder uses them.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace opconform::ops::builder {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Paths = std::vector<fs::path>;

inline constexpr std::string_view kBom = "\xef\xbb\xbf";

// Ends the build with status 2. The last line of the message says why.
template <typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

template <typename Range, typename Value>
bool Contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <typename T, typename Range = std::vector<T>>
void Append(std::vector<T>& to, const Range& more) {
  to.insert(to.end(), more.begin(), more.end());
}

template <typename T>
void AddOnce(std::vector<T>& to, const T& value) {
  if (!Contains(to, value)) to.push_back(value);
}

// Empty if the file cannot be read.
std::string ReadFile(const fs::path& file);
void WriteFile(const fs::path& file, std::string_view text);
// Sorted, and none if the folder cannot be read.
Paths EntriesOf(const fs::path& folder);
// Sorted, at any depth, and through links.
Paths FilesUnder(const fs::path& folder);
bool IsUnder(const fs::path& file, const fs::path& folder);

// Empty pieces are left out.
Words Split(std::string_view text, char separator);
std::string Join(const Words& words, std::string_view separator);
// Splits at blanks, with a shell's quotes and backslashes.
Words ShellWords(std::string_view text);
std::string LowerCase(std::string text);
// In lower case and without underscores, so that RmsNorm and rms_norm are the same.
std::string Squeezed(std::string name);
inline bool IsSameName(const std::string& a, const std::string& b) { return Squeezed(a) == Squeezed(b); }
// A C++ string literal.
std::string Literal(std::string_view text);

// The first match of a POSIX extended expression, and then its groups.
std::optional<Words> Match(const std::string& text, const std::string& pattern);

}  // namespace opconform::ops::builder
