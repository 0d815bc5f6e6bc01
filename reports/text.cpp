#include "reports/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace opconform::reports {
namespace {

bool IsContinuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

// UTF-8 sorts as its code points do, so ranges of characters can be compared as text.
bool IsHarmless(std::string_view character) {
  const auto between = [&](std::string_view first, std::string_view last) {
    return first <= character && character <= last;
  };
  const bool control = (character < " " && character != "\n" && character != "\t") || between("\x7f", "\xc2\x9f");
  constexpr char kLineSeparator[] = {'\xe2', '\x80', '\xa8', 0};
  constexpr char kRightToLeftOverride[] = {'\xe2', '\x80', '\xae', 0};
  constexpr char kLeftToRightIsolate[] = {'\xe2', '\x81', '\xa6', 0};
  constexpr char kPopIsolate[] = {'\xe2', '\x81', '\xa9', 0};
  const bool reorders = between(kLineSeparator, kRightToLeftOverride) || between(kLeftToRightIsolate, kPopIsolate);
  const bool not_xml = between("\xef\xbf\xbe", "\xef\xbf\xbf");
  return !control && !reorders && !not_xml;
}

}  // namespace

size_t Utf8Length(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (text.size() < length || !std::ranges::all_of(text.substr(1, length - 1), IsContinuation)) return 0;
  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
  const bool no_character = (lead == 0xed && second > 0x9f) || (lead == 0xf4 && second > 0x8f);
  return overlong || no_character ? 0 : length;
}

std::string Printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    if (text.starts_with("\r\n")) text.remove_prefix(1);
    const size_t length = Utf8Length(text);
    const std::string_view character = text.substr(0, std::max<size_t>(length, 1));
    if (length > 0 && IsHarmless(character)) {
      result += character;
    } else {
      for (const char byte : character) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
    text.remove_prefix(character.size());
  }
  return result;
}

std::string OneLine(std::string_view text, size_t limit) {
  size_t end = std::min(limit, text.size());
  while (end > 0 && end < text.size() && IsContinuation(text[end])) --end;
  std::string line = Printable(text.substr(0, end));
  std::ranges::replace(line, '\n', ' ');
  std::ranges::replace(line, '\t', ' ');
  return end < text.size() ? line + "..." : line;
}

std::string EscapeMarkup(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  constexpr std::string_view kEntities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string result;
  for (const char c : Printable(text)) {
    const size_t special = kSpecial.find(c);
    result += special == std::string_view::npos ? std::string_view(&c, 1) : kEntities[special];
  }
  return result;
}

std::string Slug(std::string_view text) {
  std::string slug;
  for (char c : text) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
      slug += c;
    } else if (!slug.empty() && slug.back() != '-') {
      slug += '-';
    }
  }
  if (slug.ends_with('-')) slug.pop_back();
  return slug;
}

std::string Grouped(uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", Grouped(number / 1000), number % 1000);
}

std::string Counted(uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", Grouped(number), noun, number == 1 ? "" : "s");
}

std::string UlpText(double ulps) {
  if (!std::isfinite(ulps)) return "inf";
  if (ulps == 0) return "0";
  if (ulps < 10) return fmt::format("{:.3f}", ulps);
  if (ulps < 1000) return fmt::format("{:.1f}", ulps);
  if (ulps < 1e5) return fmt::format("{:.0f}", ulps);
  std::string text = fmt::format("{:.1e}", ulps);
  const size_t sign = text.find('+');
  return text.erase(sign, text[sign + 1] == '0' ? 2 : 1);
}

std::string DurationText(double seconds) {
  if (seconds < 60) return fmt::format("{:.1f} s", seconds);
  const double minutes = std::floor(seconds / 60);
  if (minutes < 60) return fmt::format("{:.0f} min {:.0f} s", minutes, std::floor(std::fmod(seconds, 60)));
  return fmt::format("{:.0f} h {:.0f} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

}  // namespace opconform::reports
