#include "harness/formats/document.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include "harness/base/error.h"
#include "harness/formats/json.h"

#include "reports/json.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

[[noreturn]] void FailFile(const std::string& name, std::string_view problem) {
  throw InputError(reports::OneLine(fmt::format("{}: {}", name, problem), 1000));
}

int LineAtEnd(std::string_view text) { return 1 + static_cast<int>(std::ranges::count(text, '\n')); }

std::string Convert(std::string bytes, const char* encoding, const std::string& name) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    FailFile(name, fmt::format("this system cannot convert from {}; save the file as UTF-8", encoding));
  }
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left > 0) FailAt(name, LineAtEnd(text), "", "not text in UTF-8, UTF-16 or GBK; save the file as UTF-8");
  return text;
}

}  // namespace

std::string ReadBytes(const std::filesystem::path& path) {
  const auto too_large = [&] { FailFile(path, fmt::format("larger than the limit of {} MiB", kMaxFileBytes >> 20)); };
  std::error_code no_size;
  if (std::filesystem::file_size(path, no_size) > kMaxFileBytes && !no_size) too_large();
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::string block(size_t{1} << 16, '\0');
  while (file) {
    file.read(block.data(), std::ssize(block));
    bytes.append(block, 0, static_cast<size_t>(file.gcount()));
    if (bytes.size() > kMaxFileBytes) too_large();
  }
  if (!file.eof()) FailFile(path, std::strerror(errno));
  return bytes;
}

std::string DecodeText(std::string_view bytes, const std::string& name) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xd0\xcf\x11\xe0")) {
    FailFile(name, "a workbook or an archive; save the sheet as CSV");
  }
  // uchardet and ICU guess from statistics, and take most short files in GBK for something else.
  std::string text(bytes);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    text = Convert(std::move(text), "UTF-16", name);
  } else if (!reports::IsUtf8(bytes)) {
    text = Convert(std::move(text), bytes.starts_with("\ufeff") ? "UTF-8" : "GB18030", name);
  }
  std::string lines;
  lines.reserve(text.size());
  for (size_t i = text.starts_with("\ufeff") ? 3 : 0; i < text.size(); ++i) {
    if (text[i] == '\0') FailAt(name, LineAtEnd(lines), "", "not text (a zero byte); save the file as UTF-8");
    if (text[i] != '\r' || text[i + 1] != '\n') lines += text[i] == '\r' ? '\n' : text[i];
  }
  if (Trim(lines).empty()) FailFile(name, "the file is empty");
  return lines;
}

JsonDocument::JsonDocument(std::string_view bytes, std::string name)
    : name_(std::move(name)), root_(ParseJson(DecodeText(bytes, name_), name_)) {}

reports::Results ReadResults(const std::filesystem::path& path) {
  try {
    return reports::ParseResults(DecodeText(ReadBytes(path), path));
  } catch (const reports::ResultsError& error) {
    FailFile(path, error.what());
  }
}

}  // namespace opconform::harness
