#include "harness/import/import.h"

#include <nlohmann/json.hpp>

#include "harness/cases/case_json.h"
#include "harness/import/document.h"
#include "harness/import/vendor.h"

namespace opconform::harness {
namespace {

// The reader of our format names the field at fault; the line is that of the first case that it refuses.
int LineOfFault(const Node& document) {
  for (const Node& member : document.items) {
    if (member.key != "cases") continue;
    for (const Node& test_case : member.items) {
      try {
        CaseFromJson(ToJson(test_case));
      } catch (const InputError&) {
        return test_case.line;
      }
    }
  }
  return document.line;
}

ImportedCases ImportJson(std::string_view text, const std::string& name) {
  const Node document = ParseJson(text, name);
  const Field root(document, name, "");
  if (root.Is(Node::Kind::kList) || root.Find("inputs")) return ImportAtk(root, name);
  try {
    return {.cases = CasesFromDocument(ToJson(document))};
  } catch (const InputError& error) {
    FailAt(name, LineOfFault(document), "", error.what());
  }
}

}  // namespace

ImportedCases ParseCases(std::string_view bytes, const std::string& name) {
  const std::string text = DecodeText(bytes, name);
  const char first = Trim(text).front();
  // A table's title may start with a bracket too, so the file's name has a say.
  const bool json = (first == '[' || first == '{' || first == '/') && !Fold(name).ends_with(".csv");
  if (std::optional<CsvReader> table = json ? std::nullopt : CsvReader::Open(text, name, kTtkKeyColumns)) {
    return ImportTtk(*table, name);
  }
  if (first == '[' || first == '{' || json) return ImportJson(text, name);
  FailAt(name, 1, "", "neither JSON nor a TTK table, whose header has the column api_name or op_name");
}

ImportedCases ImportCases(const std::filesystem::path& path) { return ParseCases(ReadBytes(path), path); }

}  // namespace opconform::harness
