#include "harness/cli/line_counts.h"

#include <fmt/core.h>

#include <cstdlib>

#include "harness/base/error.h"
#include "harness/cli/builder.h"
#include "harness/formats/document.h"

namespace opconform::harness {

LineCounts::LineCounts(std::filesystem::path built) : built_(std::move(built)) {
  std::string name = std::filesystem::temp_directory_path() / "opconform-lines-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw InputError(fmt::format("{} cannot be made; set TMPDIR to a folder that can be written", name));
  folder_ = std::filesystem::absolute(name);
  setenv("GCOV_PREFIX", folder_.c_str(), 1);
  setenv("GCOV_PREFIX_STRIP", "1000", 1);
}

LineCounts::~LineCounts() {
  // A kernel that ran in this process would make the folder again at exit.
  unsetenv("GCOV_PREFIX");
  unsetenv("GCOV_PREFIX_STRIP");
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void LineCounts::AddTo(reports::Results& results) const try {
  if (results.measurements.tiling_keys.empty()) return;
  const JsonDocument lines(RunBuilder({"--lines", built_, folder_}, "", /*is_trial=*/true));
  for (const Field& entry : lines.root().Get("files").Items()) {
    const std::string path = entry.Get("path").Text();
    const std::string text = DecodeText(ReadBytes(path), path);
    reports::SourceFile& file = results.measurements.sources[entry.Get("name").Text()];
    file.text = text;
    for (const Field& line : entry.Get("never").Items())
      file.lines.try_emplace(static_cast<int>(line.Integer()), false);
    for (const Field& line : entry.Get("ran").Items()) file.lines[static_cast<int>(line.Integer())] = true;
  }
} catch (const InputError& error) {
  results.run.notes.push_back(fmt::format("The kernel's lines were not counted: {}.", error.what()));
}

}  // namespace opconform::harness
