#include "reports/output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <system_error>
#include <utility>

#include "reports/html/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/status.h"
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

fs::path FindingFile(const fs::path& dir, const Finding& finding, const char* extension) {
  return dir / "findings" / (FindingStem(finding.key) + extension);
}

// Nothing if there is no such file.
std::optional<std::string> Contents(const fs::path& path) {
  if (std::error_code ignored; !fs::exists(path, ignored)) return std::nullopt;
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

[[noreturn]] void RefuseToOverwrite(const fs::path& path) {
  throw ResultsError(fmt::format("{} is not a file that this opconform wrote; move it, or name another --out",
                                 OneLine(path.string(), 1000)));
}

// Every release has written these into its HTML and its JUnit file.
void RequireOurs(const fs::path& path) {
  const std::string_view mark =
      path.extension() == ".html" ? " · opconform</title>" : "<testsuites name=\"opconform\">";
  if (const auto text = Contents(path); text && text->find(mark) == std::string::npos) RefuseToOverwrite(path);
}

using Files = std::map<fs::path, std::string>;

Files FindingFiles(const Results& results, const fs::path& dir) {
  Files files;
  for (const Finding& finding : results.findings) {
    files[FindingFile(dir, finding, ".json")] = finding.case_json;
    if (!finding.reproducer.empty()) files[FindingFile(dir, finding, ".cpp")] = finding.reproducer;
  }
  return files;
}

// The results.json that an earlier run left in the folder, and those of its findings that are as it wrote them.
Files EarlierFiles(const fs::path& dir) {
  const fs::path path = dir / "results.json";
  const std::optional<std::string> text = Contents(path);
  if (!text) return {};
  try {
    Files files = FindingFiles(ParseResults(*text), dir);
    std::erase_if(files, [](const auto& file) { return Contents(file.first) != file.second; });
    files[path] = *text;
    return files;
  } catch (const ResultsError&) {
    RefuseToOverwrite(path);
  }
}

void Remove(const Files& files) {
  for (const auto& [path, content] : files) unlink(path.c_str());
}

// People edit a reproducer while they debug.
void MoveAside(const fs::path& path) {
  std::error_code error;
  fs::path aside;
  for (int number = 1; aside.empty() || fs::exists(aside, error); ++number)
    aside = fs::path(path).replace_extension(fmt::format("edited-{}{}", number, path.extension().string()));
  fs::rename(path, aside, error);
  if (error) CannotWrite(aside, error);
}

void WriteResults(const Results& results, const fs::path& dir) {
  Files stale = EarlierFiles(dir);
  for (const auto& [path, content] : FindingFiles(results, dir)) {
    if (stale.erase(path) == 0 && Contents(path).value_or(content) != content) MoveAside(path);
    WriteAtomically(path, content);
  }
  WriteAtomically(dir / "results.json", ResultsText(results));
  stale.erase(dir / "results.json");
  Remove(stale);
}

void WriteHtmlAndJUnit(std::span<const Entry> entries, const fs::path& dir) {
  for (const char* name : {"junit.xml", "index.html"}) RequireOurs(dir / name);
  WriteAtomically(dir / "junit.xml", JUnitText(entries));
  WriteAtomically(dir / "index.html", HtmlText(entries));
}

}  // namespace

void RequireOnlyOurFiles(const fs::path& dir) {
  EarlierFiles(dir);
  for (const char* name : {"junit.xml", "index.html"}) RequireOurs(dir / name);
}

bool WouldReplace(const fs::path& dir, const fs::path& file) {
  return std::ranges::any_of(EarlierFiles(dir), [&](const auto& earlier) {
    std::error_code absent;
    return fs::equivalent(earlier.first, file, absent);
  });
}

bool SetSuperseded(const fs::path& dir, bool superseded) {
  const std::optional<std::string> text = Contents(dir / "results.json");
  if (!text && !Contents(dir / "index.html") && !Contents(dir / "junit.xml")) return false;
  // A report of several libraries keeps their results in folders of their own.
  Entry entry{text ? ParseResults(*text) : Results()};
  if (std::exchange(entry.results.run.superseded, superseded) == superseded) return false;
  if (text) WriteAtomically(dir / "results.json", ResultsText(entry.results));
  WriteHtmlAndJUnit({&entry, 1}, dir);
  return true;
}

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
  if (entries.size() > 1) Remove(EarlierFiles(root));
  WriteHtmlAndJUnit(entries, root);
  return root / "index.html";
}

}  // namespace opconform::reports
