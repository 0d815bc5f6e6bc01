#include "reports/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <cmath>
#include <optional>

namespace opconform::reports {
namespace {

using Utf8 = boost::nowide::utf::utf_traits<char>;

// Takes one character off the text. If none starts it, takes one byte and gives nothing.
std::optional<char32_t> TakeCharacter(std::string_view& text) {
  const char* next = text.data();
  const char32_t character = Utf8::decode(next, text.data() + text.size());
  const bool valid = boost::nowide::utf::is_valid_codepoint(character);
  text.remove_prefix(valid ? next - text.data() : 1);
  return valid ? std::optional(character) : std::nullopt;
}

bool IsHarmless(char32_t character) {
  const auto between = [&](char32_t first, char32_t last) { return first <= character && character <= last; };
  const bool control = (character < ' ' && character != '\n' && character != '\t') || between(0x7f, 0x9f);
  // The line and paragraph separators, and the marks that set the direction of text.
  const bool reorders = between(0x2028, 0x202e) || between(0x2066, 0x2069);
  const bool not_xml = between(0xfffe, 0xffff);
  return !control && !reorders && !not_xml;
}

}  // namespace

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    if (!TakeCharacter(text)) return false;
  }
  return true;
}

std::string Printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    if (text.starts_with("\r\n")) text.remove_prefix(1);
    const std::string_view rest = text;
    const std::optional<char32_t> character = TakeCharacter(text);
    const std::string_view bytes = rest.substr(0, rest.size() - text.size());
    if (character && IsHarmless(*character)) {
      result += bytes;
    } else {
      for (const char byte : bytes) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  return result;
}

std::string OneLine(std::string_view text, size_t limit) {
  size_t end = std::min(limit, text.size());
  while (end > 0 && end < text.size() && Utf8::is_trail(text[end])) --end;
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

std::string WorstErrorText(const Accuracy& accuracy) {
  const bool is_bound = !accuracy.IsWorstExact() && std::isfinite(accuracy.worst.ulps);
  return fmt::format("{}{} ULP", is_bound ? ">= " : "", UlpText(accuracy.worst.ulps));
}

std::string TimeText(uint64_t nanoseconds) {
  constexpr std::string_view kUnits[] = {"ns", "us", "ms", "s"};
  auto time = static_cast<double>(nanoseconds);
  size_t unit = 0;
  while (time >= 999.5 && unit + 1 < std::size(kUnits)) time /= 1000, ++unit;
  return fmt::format("{:.{}f} {}", time, unit == 0 || time >= 99.95 ? 0 : time >= 9.995 ? 1 : 2, kUnits[unit]);
}

std::string DurationText(double seconds) {
  if (seconds < 60) return fmt::format("{:.1f} s", seconds);
  const double minutes = std::floor(seconds / 60);
  if (minutes < 60) return fmt::format("{:.0f} min {:.0f} s", minutes, std::floor(std::fmod(seconds, 60)));
  return fmt::format("{:.0f} h {:.0f} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

std::string ShellQuoted(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-./,=:+@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace opconform::reports
