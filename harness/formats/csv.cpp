#include "harness/formats/csv.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/formats/field.h"

namespace opconform::harness {
namespace {

constexpr int kMaxTitleLines = 100;
constexpr size_t kMaxColumns = 16384;  // as in a spreadsheet

bool NamesKeyColumn(std::string_view line, char separator, std::span<const std::string_view> key_columns) {
  if (line.find(separator) == std::string_view::npos) return false;
  for (size_t start = 0, column = 0; start < line.size() && column < kMaxColumns; ++column) {
    const size_t end = std::min(line.find(separator, start), line.size());
    std::string name = Fold(line.substr(start, end - start));
    std::erase(name, '"');
    if (std::ranges::find(key_columns, name, Fold) != key_columns.end()) return true;
    start = end + 1;
  }
  return false;
}

}  // namespace

std::optional<CsvReader> CsvReader::Open(std::string_view text, std::string_view file,
                                         std::span<const std::string_view> key_columns) {
  for (int line = 1; line <= kMaxTitleLines && !text.empty(); ++line) {
    const std::string_view first = text.substr(0, text.find('\n'));
    for (const char separator : {',', ';', '\t', '|'}) {
      if (!NamesKeyColumn(first, separator, key_columns)) continue;
      CsvReader reader(text, file, line, separator);
      reader.header_ = reader.ReadRow();
      return reader;
    }
    text.remove_prefix(std::min(first.size() + 1, text.size()));
  }
  return std::nullopt;
}

std::optional<Row> CsvReader::Next() {
  while (!rest_.empty()) {
    Row row = ReadRow();
    if (!row.cells.empty() && row.cells != header_.cells) return row;
  }
  return std::nullopt;
}

Row CsvReader::ReadRow() {
  Row row{.line = line_};
  for (bool more = true; more;) {
    if (row.cells.size() == kMaxColumns) FailAt(file_, row.line, "", fmt::format("more than {} cells", kMaxColumns));
    row.cells.emplace_back(Trim(ReadCell()));
    more = rest_.starts_with(separator_);
    row.ends_in_line_break = !rest_.empty();
    if (!rest_.empty()) rest_.remove_prefix(1);
  }
  ++line_;
  row.width = row.cells.size();
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  return row;
}

// Stops at the separator or the line's end that follows the cell.
std::string CsvReader::ReadCell() {
  while (rest_.starts_with(' ') || (rest_.starts_with('\t') && separator_ != '\t')) rest_.remove_prefix(1);
  const int first_line = line_;
  const bool quoted = rest_.starts_with('"');
  std::string cell;
  // A doubled quote ends one stretch and starts the next.
  for (bool first = true; rest_.starts_with('"'); first = false) {
    const size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) FailAt(file_, first_line, "", "a quoted cell is never closed");
    cell += first ? rest_.substr(1, close - 1) : rest_.substr(0, close);
    rest_.remove_prefix(close + 1);
  }
  line_ += static_cast<int>(std::ranges::count(cell, '\n'));
  const std::string_view bare = rest_.substr(0, rest_.find_first_of(std::string{separator_, '\n'}));
  rest_.remove_prefix(bare.size());
  if (quoted && !Trim(bare).empty()) {
    FailAt(file_, first_line, "", "text follows the closing quote of a cell; a quote inside a cell is written twice");
  }
  return quoted ? cell : std::string(bare);
}

}  // namespace opconform::harness
