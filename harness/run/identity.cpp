#include "harness/run/identity.h"

#include <sha2.h>
#include <unistd.h>

#include <array>

#include "reports/finding_text.h"

namespace opconform::harness {

std::string Sha256(const std::string& path) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digest{};
  return SHA256File(path.c_str(), digest.data()) == nullptr ? "" : digest.data();
}

std::map<std::string, std::string> AscendSettings() {
  std::map<std::string, std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    const bool matters = text.starts_with("ASCEND_") || text.starts_with("DISABLE_L2_CACHE=") ||
                         text.starts_with("ACLNN_CACHE_LIMIT=") || text.substr(0, equals) == reports::kModelSwitches;
    if (matters && equals != std::string_view::npos) settings.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return settings;
}

}  // namespace opconform::harness
