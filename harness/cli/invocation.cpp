#include "harness/cli/invocation.h"

#include "harness/base/text.h"
#include "harness/cli/output_folder.h"
#include "harness/run/identity.h"
#include "reports/commands.h"
#include "reports/text.h"

namespace opconform::harness {

Invocation::Invocation(int argc, char** argv) : program_(argv[0]), arguments_(argv + 1, argv + argc) {
  std::error_code removed;
  directory_ = std::filesystem::current_path(removed);
  // A bare name was found in PATH, and will be again.
  if (program_.find('/') != std::string::npos)
    program_ = (std::filesystem::path(directory_) / program_).lexically_normal();
}

std::string Invocation::CommandLine(const std::map<std::string, std::string>& environment) const {
  return reports::CommandLine(directory_, environment,
                              reports::ShellQuoted(program_) + " " + Join(arguments_, " ", reports::ShellQuoted));
}

void RecordInput(const std::string& flag, const std::filesystem::path& path, reports::Run& run) {
  const std::filesystem::path read = ResultsFile(path);
  const reports::HashedFile file{read, Sha256(read)};
  std::vector<reports::HashedFile>& files = run.inputs[flag];
  std::erase_if(files, [&](const reports::HashedFile& known) { return known.path == file.path; });
  files.push_back(file);
}

}  // namespace opconform::harness
