#include "harness/formats/import.h"

#include "harness/formats/case_file.h"
#include "harness/formats/document.h"
#include "harness/formats/json.h"
#include "harness/formats/operator_file.h"
#include "harness/formats/vendor.h"

namespace opconform::harness {
namespace {

// A table's title may start with a bracket too, so the file's name has a say.
bool IsJson(std::string_view text, const std::string& name) {
  const char first = Trim(text).front();
  return (first == '[' || first == '{' || first == '/') && !Fold(name).ends_with(".csv");
}

ImportedCases ImportJson(std::string_view text, const std::string& name, const Catalogue& catalogue) {
  const Node document = ParseJson(text, name);
  const Field root(document, name, "");
  if (root.Is(Node::Kind::kList) || root.Find("inputs")) return ImportAtk(root, name, catalogue);
  return {.cases = ReadCases(root, catalogue)};
}

}  // namespace

ImportedCases ParseCases(std::string_view bytes, const std::string& name, const Catalogue& catalogue) {
  const std::string text = DecodeText(bytes, name);
  const char first = Trim(text).front();
  const bool json = IsJson(text, name);
  if (std::optional<CsvReader> table = json ? std::nullopt : CsvReader::Open(text, name, kTtkKeyColumns)) {
    return ImportTtk(*table, name, catalogue);
  }
  if (first == '[' || first == '{' || json) return ImportJson(text, name, catalogue);
  FailAt(name, 1, "", "neither JSON nor a TTK table, whose header has the column api_name or op_name");
}

void AddCarriedOperators(std::string_view bytes, const std::string& name, Catalogue& catalogue) {
  const std::string text = DecodeText(bytes, name);
  if (!IsJson(text, name)) return;
  const Node document = ParseJson(text, name);
  const Field root(document, name, "");
  if (!root.Is(Node::Kind::kMap) || !root.Find("cases")) return;
  if (const auto list = root.Find("operators")) ReadOperatorList(*list, Origin::kCaseFile, catalogue);
}

}  // namespace opconform::harness
