#include "ops/npu/builder/line_counts.h"

#include <nlohmann/json.hpp>

namespace opconform::ops::builder {
namespace {

// Each version reads only its own compiler's files.
Words GcovOf(const Compiler& compiler) {
  const std::string name = compiler.is_clang() ? "llvm-cov" : "gcov";
  const std::string version = compiler.Ask("-dumpversion");
  const std::string beside = compiler.Ask("-print-prog-name=" + name);
  for (const std::string& program : {name + "-" + version.substr(0, version.find('.')), beside}) {
    try {
      Run({program, "--version"});
      return compiler.is_clang() ? Words{program, "gcov"} : Words{program};
    } catch (const std::runtime_error&) {
      continue;
    }
  }
  Fail("there is no {} for the compiler", name);
}

}  // namespace

Words CountingFlags(const Compiler& compiler) {
  if (compiler.is_clang()) {
    const CacheEntry entry(KeyOf({compiler.key(), "--coverage"}));
    if (!compiler.Link({"/dev/null"}, entry.folder() / "empty.so", {"--coverage", "-x", "c++"}).succeeded) return {};
  }
  // All but our headers, the system's, and the sources that the build writes.
  return {"--coverage", "-DOPCONFORM_COUNTS_LINES",
          "-fprofile-exclude-files=/opconform/kernel/include/;^/usr/include/;/include/c[+][+]/;/[0-9a-f]{24}/[^/]*$"};
}

// A line is "COUNT:NUMBER:TEXT", and number 0 holds the file's name. A template's lines come again for each instance.
void AddLines(const std::string& gcov_output, Lines& lines) {
  fs::path file;
  for (const std::string& line : Split(gcov_output, '\n')) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos || line.find_first_not_of(" -#=*:0123456789") < second) continue;
    const char count = line[line.find_first_not_of(' ')];
    const auto number = static_cast<int>(std::strtol(&line[first + 1], nullptr, 10));
    if (constexpr std::string_view kName = ":Source:"; number == 0 && line.compare(second, kName.size(), kName) == 0)
      file = line.substr(second + kName.size());
    if (number > 0 && count != '-') lines[file][number] |= count >= '1' && count <= '9';
  }
}

fs::path WriteLines(const Compiler& compiler, const fs::path& out, const fs::path& counts) {
  const Words gcov = GcovOf(compiler);
  Lines lines;
  for (const fs::path& data : EntriesOf(counts)) {
    if (data.extension() != ".gcda") continue;
    const fs::path notes = fs::path(data).replace_extension(".gcno");
    fs::copy_file(out / notes.filename(), notes, fs::copy_options::overwrite_existing);
    Words command = gcov;
    Append(command, {"--stdout", data});
    const Outcome outcome = Run(command, counts);
    if (!outcome.succeeded) Fail("{} failed: {}", gcov[0], outcome.output.substr(0, outcome.output.find('\n')));
    AddLines(outcome.output, lines);
  }
  // A file may have been found under several names.
  Lines real;
  for (const auto& [file, numbers] : lines) {
    auto& joined = real[fs::weakly_canonical(file)];
    for (const auto& [number, ran] : numbers) joined[number] |= ran;
  }
  auto files = nlohmann::json::array();
  for (const auto& [file, numbers] : real) {
    if (compiler.IsOursOrSystems(file) || IsUnder(file, CacheFolder())) continue;
    std::map<bool, std::vector<int>> by_state;
    for (const auto& [number, ran] : numbers) by_state[ran].push_back(number);
    files.push_back({{"name", fs::relative(file, out / "source").string()},
                     {"path", file.string()},
                     {"ran", by_state[true]},
                     {"never", by_state[false]}});
  }
  fs::path result = counts / "lines.json";
  WriteFile(result, nlohmann::json{{"files", files}}.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  return result;
}

}  // namespace opconform::ops::builder
