// Figures as people read them, and foreign text made harmless for the place where it is shown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "reports/measurements.h"

namespace opconform::reports {

bool IsUtf8(std::string_view text);

// Spells out as \xNN the bytes that are not UTF-8, that steer a terminal, or that reorder text. Keeps \n and \t.
std::string Printable(std::string_view text);

// Printable, on one line, and cut after about `limit` bytes.
std::string OneLine(std::string_view text, size_t limit = 200);

// Printable, and safe in the text and the attributes of HTML and XML.
std::string EscapeMarkup(std::string_view text);

// Lower-case letters, digits and hyphens, for a file name or an anchor.
std::string Slug(std::string_view text);

// "1,234,567"
std::string Grouped(uint64_t number);

// "1 case", "2,000 cases"
std::string Counted(uint64_t number, std::string_view noun);

// "0.752", "77.3", "1.7e7", "inf"
std::string UlpText(double ulps);

// "0.752 ULP" if no input has a larger error, and else ">= 0.752 ULP"
std::string WorstErrorText(const Accuracy& accuracy);

// "850 ns", "12.3 us", "1.50 ms"
std::string TimeText(uint64_t nanoseconds);

// "4.2 s", "3 min 20 s", "8 h 5 min"
std::string DurationText(double seconds);

// As one word of a POSIX shell.
std::string ShellQuoted(const std::string& word);

}  // namespace opconform::reports
