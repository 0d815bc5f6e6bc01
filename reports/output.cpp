#include "reports/output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <set>
#include <sstream>
#include <system_error>

#include "reports/json.h"
#include "reports/junit.h"
#include "reports/page/page.h"
#include "reports/standing.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

namespace fs = std::filesystem;

uint32_t Fnv1a(std::string_view text) {
  uint32_t hash = 2166136261;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619;
  return hash;
}

[[noreturn]] void CannotWrite(const fs::path& path, const std::error_code& error) {
  throw ResultsError(fmt::format("cannot write {}: {}", OneLine(path.string(), 1000), error.message()));
}

// A reader sees the old file or the new one, whenever the writer is killed.
void WriteAtomically(const fs::path& path, std::string_view content) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) CannotWrite(path, error);
  const fs::path draft = path.parent_path() / fmt::format(".{}.{}", path.filename().string(), getpid());
  std::FILE* file = std::fopen(draft.c_str(), "wb");
  if (file == nullptr) CannotWrite(path, {errno, std::generic_category()});
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (std::fclose(file) != 0 || !written || std::rename(draft.c_str(), path.c_str()) != 0) {
    error.assign(errno, std::generic_category());
    unlink(draft.c_str());
    CannotWrite(path, error);
  }
}

std::set<std::string> EarlierStems(const fs::path& dir) {
  std::ostringstream text;
  text << std::ifstream(dir / "results.json").rdbuf();
  try {
    std::set<std::string> stems;
    for (const Finding& finding : ParseResults(text.str()).findings) stems.insert(FindingStem(finding.key));
    return stems;
  } catch (const ResultsError&) {
    return {};  // Nothing then shows that a file is ours to remove.
  }
}

void WriteResults(const Results& results, const fs::path& dir) {
  std::set<std::string> stale = EarlierStems(dir);
  for (const Finding& finding : results.findings) {
    const std::string stem = FindingStem(finding.key);
    WriteAtomically(dir / "findings" / (stem + ".json"), finding.case_json);
    WriteAtomically(dir / "findings" / (stem + ".cpp"), finding.reproducer);
    stale.erase(stem);
  }
  WriteAtomically(dir / "results.json", ResultsText(results));
  for (const std::string& stem : stale) {
    for (const char* extension : {".json", ".cpp"}) unlink((dir / "findings" / (stem + extension)).c_str());
  }
}

}  // namespace

std::string FindingStem(const FindingKey& key) {
  const std::string text = fmt::format("{}\n{}\n{}\n{}", key.op, key.rule, key.dtype, key.symptom);
  return Slug(fmt::format("{}-{:08x}", Slug(text).substr(0, 80), Fnv1a(text)));
}

std::string EntryFolder(std::span<const Entry> entries, size_t index) {
  return entries.size() == 1 ? "" : fmt::format("{}-{}/", index + 1, ShortName(entries[index].results.target));
}

fs::path WriteReport(const Results& results, const fs::path& dir) {
  const Entry entry{results};
  return WriteReport({&entry, 1}, dir);
}

fs::path WriteReport(std::span<const Entry> entries, const fs::path& dir) {
  const fs::path root = dir.empty() ? "." : dir;
  for (size_t i = 0; i < entries.size(); ++i) WriteResults(entries[i].results, root / EntryFolder(entries, i));
  WriteAtomically(root / "junit.xml", JUnitText(entries));
  WriteAtomically(root / "index.html", PageText(entries));
  return root / "index.html";
}

}  // namespace opconform::reports
