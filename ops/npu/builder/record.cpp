#include "ops/npu/builder/record.h"

#include <nlohmann/json.hpp>

namespace opconform::ops::builder {

void WriteRecord(const CacheEntry& entry, const Compiler& compiler, const Paths& others) {
  const fs::path record = entry.folder() / "record.json";
  if (fs::exists(record)) return;
  Dependencies files = entry.dependencies();
  files.insert(others.begin(), others.end());
  std::set<std::string> lines;
  for (const fs::path& file : files) {
    if (std::error_code absent; fs::is_regular_file(file, absent) && !compiler.IsOursOrSystems(file))
      lines.insert(fmt::format("{}  {}\n", Sha256(ReadFile(file)), file.filename().string()));
  }
  const nlohmann::json json = {{"sources", Sha256(Join(Words(lines.begin(), lines.end()), ""))},
                               {"compiler", compiler.version()}};
  WriteFile(entry.folder() / "record.new", json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  fs::rename(entry.folder() / "record.new", record);
}

}  // namespace opconform::ops::builder
