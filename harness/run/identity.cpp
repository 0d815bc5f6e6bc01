#include "harness/run/identity.h"

#include <sha2.h>
#include <unistd.h>

#include <array>

#include "harness/base/text.h"
#include "harness/formats/document.h"
#include "opconform/diagnostics.h"

namespace opconform::harness {

std::string Sha256(const std::string& path) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digest{};
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent) && SHA256File(path.c_str(), digest.data()) != nullptr
             ? digest.data()
             : "";
}

std::map<std::string, std::string> TargetVariables(bool is_source) {
  constexpr std::string_view kOfAnyTarget[] = {"DISABLE_L2_CACHE", "ACLNN_CACHE_LIMIT", "LD_LIBRARY_PATH",
                                               "LD_PRELOAD"};
  constexpr std::string_view kOfSources[] = {"CXX", "CXXFLAGS", "CPATH", "CPLUS_INCLUDE_PATH"};
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    // The level sets the budget.
    const bool matters = name.starts_with("ASCEND_") ||
                         (name.starts_with("OPCONFORM_") && name != OPCONFORM_LAUNCH_BUDGET) ||
                         Contains(kOfAnyTarget, name) || (is_source && Contains(kOfSources, name));
    if (matters && name != text) variables.emplace(name, text.substr(name.size() + 1));
  }
  return variables;
}

void IdentifySources(const std::filesystem::path& build, reports::Target& target) {
  const JsonDocument record(build / "record.json");
  target.is_source = true;
  target.sources_sha256 = record.root().Get("sources").Text();
  target.compiler = record.root().Get("compiler").Text();
}

}  // namespace opconform::harness
