#include "reports/commands.h"

#include <fmt/core.h>

#include "reports/output.h"
#include "reports/text.h"

namespace opconform::reports {

std::string CommandLine(const std::string& directory, const std::map<std::string, std::string>& environment,
                        const std::string& command) {
  std::string line;
  for (const auto& [name, value] : environment) {
    // Anything else in a name would be run as a command.
    if (name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos)
      line += fmt::format("{}={} ", name, ShellQuoted(value));
  }
  return directory.empty() ? line + command : fmt::format("(cd {} && {}{})", ShellQuoted(directory), line, command);
}

std::string RepeatCommands(const Run& run) {
  std::string text = run.command;
  for (const std::string& command : run.report_commands) text += "\n" + command;
  return text;
}

std::string TargetFlag(const std::string& name, bool is_source) {
  return (is_source ? "--kernel " : "--target ") + ShellQuoted(name);
}

void SetReplayCommands(Results& results, const std::filesystem::path& folder, const std::string& program) {
  const Target& target = results.target;
  const std::string& directory = results.run.directory;
  const std::filesystem::path whole = absolute(folder / "findings").lexically_normal();
  const std::filesystem::path below = whole.lexically_relative(directory);
  const std::filesystem::path& files = below.empty() || *below.begin() == ".." ? whole : below;
  for (Finding& finding : results.findings) {
    const bool is_unsafe = finding.key.rule.starts_with("unsafe.") || results.run.unsafe;
    finding.replay = CommandLine(directory, target.environment,
                                 fmt::format("{} replay {} {}{}", ShellQuoted(program),
                                             ShellQuoted(files / (FindingStem(finding.key) + ".json")),
                                             TargetFlag(target.name, target.is_source), is_unsafe ? " --unsafe" : ""));
  }
}

}  // namespace opconform::reports
