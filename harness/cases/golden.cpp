#include "harness/cases/golden.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "golden_files.h"
#include "harness/cases/case_json.h"
#include "harness/cases/describe.h"
#include "harness/cases/text.h"
#include "harness/cases/view.h"

namespace opconform::harness {
namespace {

constexpr std::string_view kCallPrefix = "call ";
constexpr std::string_view kArrow = "->";
constexpr std::string_view kHeader = R"(# Written by `opconform golden --out golden`; do not edit.
# After each call, a line holds the bits of one input element and of the output element with the same number.
)";

void ReadRow(const std::string& line, Call& call) {
  std::istringstream words(line.substr(0, line.find('#')));
  Literal* column = &std::get<Literal>(call.self->data);
  for (std::string word; words >> word;) {
    if (word == kArrow) {
      column = &*call.golden;
    } else {
      column->parts.push_back(std::stoull(word, nullptr, 16));
    }
  }
}

void ReadVectors(std::string_view text, std::vector<Case>& cases) {
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kCallPrefix)) {
      Call call = CallFromJson(Json::parse(WithoutPrefix(line, kCallPrefix)));
      call.self->data = *(call.golden = Literal{{}});
      cases.push_back({"golden vectors", {std::move(call)}});
    } else if (!line.empty() && !line.starts_with('#')) {
      ReadRow(line, cases.back().steps[0]);
    }
  }
}

// Element `index` in hex and in decimal; both are empty past the end.
std::pair<std::string, std::string> Cell(const DTypeInfo& type, const Bytes& elements, int64_t index) {
  if (index * type.Size() >= std::ssize(elements)) return {};
  const Literal element = LiteralOf(type, std::span(elements).subspan(index * type.Size(), type.Size()));
  return {Join(element.parts, " ", [&](uint64_t bits) { return HexPart(type, bits); }),
          Join(element.parts, ", ", [&](uint64_t bits) { return Decimal(type, bits); })};
}

std::string VectorsText(const Operator& op, const Call& call) {
  const DTypeInfo& input_type = Info(call.self->dtype);
  const Bytes input = Generate(call.self->data, input_type, 0, Count(call.self->shape));
  const Bytes output = op.Reference(call, input);
  Json json = ToJson(call);
  json[std::string(op.signature().input)].erase("data");
  const std::string attributes = DescribeAttributes(call);
  std::string text = fmt::format("\n# {}{}{}\n{}{}\n", input_type.name, attributes.empty() ? "" : ", ", attributes,
                                 kCallPrefix, json.dump());
  const size_t width = Cell(input_type, input, 0).first.size();
  for (int64_t i = 0; i < Size(call); ++i) {
    const auto [input_hex, input_decimal] = Cell(input_type, input, i);
    const auto [output_hex, output_decimal] = Cell(Info(call.out->dtype), output, i);
    text += fmt::format("{:{}} {} {}  # {}{}{} {}\n", input_hex, width, kArrow, output_hex, input_decimal,
                        input_decimal.empty() ? "" : " ", kArrow, output_decimal);
  }
  return text;
}

}  // namespace

std::vector<Case> GoldenCases() {
  std::vector<Case> cases;
  for (const auto& [name, content] : golden::kEmbeddedFiles) {
    if (!name.ends_with(".json")) {
      ReadVectors(content, cases);
      continue;
    }
    for (Case& regression : CasesFromDocument(Json::parse(content))) cases.push_back(std::move(regression));
  }
  return cases;
}

std::string GoldenText(const Operator& op) {
  return std::string(kHeader) + Join(op.GoldenCalls(), "", [&](const Call& call) { return VectorsText(op, call); });
}

}  // namespace opconform::harness
