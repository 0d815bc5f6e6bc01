#include "harness/formats/reference_reader.h"

#include "harness/base/text.h"
#include "harness/formats/json.h"

namespace opconform::harness {

PythonCode PythonCode::Parse(const std::string& text) {
  const size_t colon = text.rfind(':');
  const std::string last = colon == std::string::npos ? "" : text.substr(colon + 1);
  if (last.empty() || last.find_first_of("/.") != std::string::npos) return {{text}};
  return {{text.substr(0, colon)}, last};
}

std::string PythonCode::Name() const {
  return Join(files, " and ", [](const auto& file) { return file.filename().string(); }) +
         (function.empty() ? "" : ":" + function);
}

std::string ReadReference(const Field& entry) {
  const std::optional<Field> field = entry.Find("reference");
  if (!field) return "";
  if (!field->Is(Node::Kind::kText) || !PythonCode::Parse(field->Text()).files[0].has_filename())
    field->Expected(R"(a Python file and its function, as in "golden.py:re_glu")");
  return field->Text();
}

void AddReferences(const Field& root, const std::filesystem::path& file, PythonReferences& references) {
  for (const Field& entry : root.Get("operators").Items()) {
    const std::optional<Field> reference = entry.Find("reference");
    if (!reference) continue;
    PythonCode code = PythonCode::Parse(reference->Text());
    code.files[0] = file.parent_path() / code.files[0];
    references.emplace(entry.Get("name").Text(), std::move(code));
  }
}

std::string WithReference(const std::string& description, const std::string& reference) {
  Node entry = ParseJson(description, "the description");
  std::erase_if(entry.items, [](const Node& member) { return member.key == "reference"; });
  entry.items.push_back({.kind = Node::Kind::kText, .key = "reference", .text = reference});
  return CompactJson(entry);
}

}  // namespace opconform::harness
