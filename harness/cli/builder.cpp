#include "harness/cli/builder.h"

#include <fmt/core.h>

#include <cstdio>

#include "harness/base/error.h"
#include "harness/base/text.h"
#include "harness/run/machine.h"
#include "harness/run/targets.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

// What the compiler takes for one source of an operator.
constexpr int64_t kCompilerBytes = int64_t{512} << 20;

}  // namespace

std::filesystem::path RunBuilder(const std::vector<std::string>& arguments, const std::string& subject, bool is_trial) {
  const std::filesystem::path builder = Environment::OfThisProcess().library_dir / "opconform/kernel/build-operator";
  if (!exists(builder))
    throw InputError(fmt::format("this build of opconform has no {}, which --kernel needs", builder.string()));
  const std::string command =
      fmt::format("OPCONFORM_BUILD_JOBS={} {} {}{}", UsableResources().Jobs(kCompilerBytes),
                  reports::ShellQuoted(builder), Join(arguments, " ", reports::ShellQuoted), is_trial ? " 2>&1" : "");
  FILE* output = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): quoted
  std::string text;
  for (int c = 0; output != nullptr && (c = std::fgetc(output)) != EOF;) text += static_cast<char>(c);
  if (text.ends_with('\n')) text.pop_back();
  const std::string last_line = text.substr(text.rfind('\n') + 1);
  if (output != nullptr && pclose(output) == 0 && !text.empty()) return is_trial ? last_line : text;
  throw InputError(is_trial ? last_line : subject + " cannot be built, so nothing was judged");
}

}  // namespace opconform::harness
