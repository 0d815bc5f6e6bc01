#include "harness/import/document.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "reports/json.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

constexpr size_t kMaxValues = 4'000'000;
constexpr size_t kMaxMembers = 256;

[[noreturn]] void FailFile(const std::string& name, std::string_view problem) {
  throw InputError(reports::OneLine(fmt::format("{}: {}", name, problem), 1000));
}

int LineAtEnd(std::string_view text) { return 1 + static_cast<int>(std::ranges::count(text, '\n')); }

size_t Utf8Prefix(std::string_view bytes) {
  size_t end = 0;
  while (const size_t length = reports::Utf8Length(bytes.substr(end))) end += length;
  return end;
}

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

// Builds the tree from the parser's events, and takes line numbers from how far the parser has read.
class TreeBuilder final : public nlohmann::json_sax<Json> {
 public:
  TreeBuilder(std::string_view text, std::string_view name) : text_(text), name_(name), stream_(std::string(text)) {}

  Node Parse() && {
    Json::sax_parse(stream_, this, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
    return std::move(open_.front().items.front());
  }

  bool null() override { return Add(Node::Kind::kNull); }
  bool boolean(bool value) override { return Add(Node::Kind::kBool, value ? "true" : "false"); }
  bool number_integer(int64_t value) override { return Add(Node::Kind::kNumber, std::to_string(value)); }
  bool number_unsigned(uint64_t value) override { return Add(Node::Kind::kNumber, std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) override { return Add(Node::Kind::kNumber, text); }
  bool string(std::string& text) override { return Add(Node::Kind::kText, text); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return Open(Node::Kind::kMap); }
  bool end_object() override { return Close(); }
  bool start_array(size_t /*size*/) override { return Open(Node::Kind::kList); }
  bool end_array() override { return Close(); }

  bool key(std::string& key) override {
    const std::vector<Node>& members = open_.back().items;
    if (members.size() == kMaxMembers) Fail(fmt::format("an object has more than {} members", kMaxMembers));
    if (std::ranges::find(members, key, &Node::key) != members.end()) FailAt(name_, Line(), key, "given twice");
    key_ = key;
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    std::string_view message = error.what();
    message.remove_prefix(message.find(' ') + 1);
    if (message.starts_with("parse error")) message.remove_prefix(std::min(message.find("column"), message.size()));
    Fail(fmt::format("not JSON: {}", reports::OneLine(message)));
  }

 private:
  // The parser reads one character past a number, so the last one read is left out.
  int Line() {
    const auto read = static_cast<size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    for (; counted_ + 1 < read; ++counted_) line_ += text_[counted_] == '\n' ? 1 : 0;
    return line_;
  }

  [[noreturn]] void Fail(std::string_view problem) { FailAt(name_, Line(), "", problem); }

  Node Make(Node::Kind kind, std::string text) {
    if (++values_ > kMaxValues) Fail(fmt::format("more than {} values; split the file", reports::Grouped(kMaxValues)));
    return {.kind = kind, .line = Line(), .key = std::exchange(key_, ""), .text = std::move(text)};
  }

  bool Add(Node::Kind kind, std::string text = "") {
    open_.back().items.push_back(Make(kind, std::move(text)));
    return true;
  }

  bool Open(Node::Kind kind) {
    if (open_.size() > kMaxNesting) Fail(fmt::format("nested more than {} deep", kMaxNesting));
    open_.push_back(Make(kind, ""));
    return true;
  }

  bool Close() {
    open_[open_.size() - 2].items.push_back(std::move(open_.back()));
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  std::string_view name_;
  std::istringstream stream_;
  std::vector<Node> open_{1};  // a holder for the root, then the containers that are not closed yet
  std::string key_;
  size_t values_ = 0;
  size_t counted_ = 0;
  int line_ = 1;
};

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
  std::string text(bytes);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    text = Convert(std::move(text), "UTF-16", name);
  } else if (Utf8Prefix(bytes) < bytes.size()) {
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

Node ParseJson(std::string_view text, const std::string& name) { return TreeBuilder(text, name).Parse(); }

Json ToJson(const Node& node) {
  switch (node.kind) {
    case Node::Kind::kNull:
      return nullptr;
    case Node::Kind::kText:
      return node.text;
    case Node::Kind::kBool:
    case Node::Kind::kNumber:
      return Json::parse(node.text);
    case Node::Kind::kList:
    case Node::Kind::kMap:
      break;
  }
  Json json = node.kind == Node::Kind::kMap ? Json::object() : Json::array();
  for (const Node& item : node.items) (json.is_object() ? json[item.key] : json.emplace_back()) = ToJson(item);
  return json;
}

reports::Results ReadResults(const std::filesystem::path& path) {
  try {
    return reports::ParseResults(DecodeText(ReadBytes(path), path));
  } catch (const reports::ResultsError& error) {
    FailFile(path, error.what());
  }
}

Json ReadJsonFile(const std::filesystem::path& path) {
  return ToJson(ParseJson(DecodeText(ReadBytes(path), path), path));
}

}  // namespace opconform::harness
