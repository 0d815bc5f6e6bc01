#include "harness/formats/golden.h"

#include <fmt/core.h>

#include <sstream>

#include "golden_files.h"
#include "harness/base/describe.h"
#include "harness/base/tensor.h"
#include "harness/base/text.h"
#include "harness/check/result_checker.h"
#include "harness/formats/case_file.h"
#include "harness/formats/document.h"
#include "harness/generate/case_source.h"

namespace opconform::harness {
namespace {

constexpr std::string_view kCallPrefix = "call ";
constexpr std::string_view kArrow = "->";
constexpr std::string_view kHeader = R"(# Written by `opconform golden --out golden`; do not edit.
# After each call, a line holds the bits of one input element and of the output element with the same number.
)";

void ReadRow(const std::string& line, Call& call) {
  std::istringstream words(line.substr(0, line.find('#')));
  Literal* column = &std::get<Literal>(call.Input()->data);
  for (std::string word; words >> word;) {
    if (word == kArrow) {
      column = &*call.golden;
    } else {
      column->parts.push_back(std::stoull(word, nullptr, 16));
    }
  }
}

std::vector<Case> ReadVectors(std::string_view text, const std::string& file, const Catalogue& catalogue) {
  std::vector<Case> cases;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kCallPrefix)) {
      Call call = ReadCall(JsonDocument(WithoutPrefix(line, kCallPrefix), file).root(), catalogue);
      call.Input()->data = *(call.golden = Literal{{}});
      cases.push_back({"vectors", {std::move(call)}});
    } else if (!line.empty() && !line.starts_with('#')) {
      ReadRow(line, cases.back().steps[0]);
    }
  }
  return cases;
}

// Element `index` in hex and in decimal; both are empty past the end.
std::pair<std::string, std::string> Cell(const DTypeInfo& type, const Bytes& elements, int64_t index) {
  if (index * type.Size() >= std::ssize(elements)) return {};
  const Literal element = LiteralOf(type, std::span(elements).subspan(index * type.Size(), type.Size()));
  return {Join(element.parts, " ", [&](uint64_t bits) { return HexPart(type, bits); }),
          Join(element.parts, ", ", [&](uint64_t bits) { return Decimal(type, bits); })};
}

std::string VectorsText(const Call& call) {
  const DTypeInfo& input_type = Info(call.Input()->dtype);
  const Bytes input = Generate(call.Input()->data, input_type, 0, Count(call.Input()->shape));
  const Bytes output = RoundedResultOf(call, {input});
  const std::string attributes = DescribeAttributes(call);
  std::string text = fmt::format("\n# {}{}{}\n{}{}\n", input_type.name, attributes.empty() ? "" : ", ", attributes,
                                 kCallPrefix, CallText(call, false));
  const size_t width = Cell(input_type, input, 0).first.size();
  for (int64_t i = 0; i < Size(call); ++i) {
    const auto [input_hex, input_decimal] = Cell(input_type, input, i);
    const auto [output_hex, output_decimal] = Cell(Info(call.Output()->dtype), output, i);
    text += fmt::format("{:{}} {} {}  # {}{}{} {}\n", input_hex, width, kArrow, output_hex, input_decimal,
                        input_decimal.empty() ? "" : " ", kArrow, output_decimal);
  }
  return text;
}

}  // namespace

std::vector<Case> GoldenCases(const Operator& op, const Catalogue& catalogue) {
  std::vector<Case> cases;
  for (const auto& [name, content] : golden::kEmbeddedFiles) {
    const std::string file(name);
    std::vector<Case> in_file;
    if (file == op.name() + ".txt") in_file = ReadVectors(content, file, catalogue);
    if (file.ends_with(".json")) in_file = ReadCases(JsonDocument(content, file).root(), catalogue);
    for (Case& test_case : in_file) {
      if (test_case.steps[0].op == &op) cases.push_back(std::move(test_case));
    }
  }
  return cases;
}

std::string GoldenText(const Operator& op) {
  return std::string(kHeader) + Join(op.cases().GoldenCalls(op), "", VectorsText);
}

}  // namespace opconform::harness
