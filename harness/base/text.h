#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace opconform::harness {

inline std::string LowerCase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
  return lower;
}

inline std::string_view WithoutPrefix(std::string_view text, std::string_view prefix) {
  return text.starts_with(prefix) ? text.substr(prefix.size()) : text;
}

template <typename Range, typename Item>
bool Contains(const Range& items, const Item& item) {
  return std::ranges::find(items, item) != std::ranges::end(items);
}

template <typename Range, typename ToText>
std::string Join(const Range& items, std::string_view separator, ToText to_text) {
  std::string joined;
  std::string_view before;
  for (const auto& item : items) {
    joined.append(before).append(to_text(item));
    before = separator;
  }
  return joined;
}

template <typename Range>
std::string Join(const Range& texts, std::string_view separator) {
  return Join(texts, separator, [](const auto& text) { return text; });
}

}  // namespace opconform::harness
