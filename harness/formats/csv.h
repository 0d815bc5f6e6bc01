// A table as spreadsheets and people save it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opconform::harness {

struct Row {
  int line = 0;
  std::vector<std::string> cells;  // trimmed, and without the empty ones at the end
  size_t width = 0;                // with them
  bool ends_in_line_break = true;
};

// Refers to the text and the file name, which must outlive it.
class CsvReader {
 public:
  // The header is the first line near the top that names one of `key_columns`, with commas, semicolons, tabs or bars
  // between its cells. Absent if there is none.
  static std::optional<CsvReader> Open(std::string_view text, std::string_view file,
                                       std::span<const std::string_view> key_columns);

  const Row& header() const { return header_; }

  // Passes over empty rows and repeats of the header.
  std::optional<Row> Next();

 private:
  CsvReader(std::string_view text, std::string_view file, int line, char separator)
      : rest_(text), file_(file), line_(line), separator_(separator) {}

  Row ReadRow();
  std::string ReadCell();

  std::string_view rest_;
  std::string_view file_;
  int line_;
  char separator_;
  Row header_;
};

}  // namespace opconform::harness
