// The part of the first screen that says what was judged, and how to do it again.
#include <fmt/core.h>

#include "reports/commands.h"
#include "reports/html/view.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

Views Facts(const Results& results) {
  const Target& target = results.target;
  const Run& run = results.run;
  std::string product = target.product;
  if (!target.soc_name.empty()) product += fmt::format(" (SoC {})", target.soc_name);
  if (target.product_assumed) product += ", assumed because the product is unknown";
  if (!target.overflow_mode.empty()) product += fmt::format("; overflow mode: {}", target.overflow_mode);
  std::string settings;
  for (const auto& [name, value] : target.environment) settings += fmt::format("{}={}\n", name, value);

  Views facts;
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) facts.push_back(Object({{"name", name}, {"value", value}}));
  };
  add("Product", product);
  add("Compiler", target.compiler);
  add("Toolkit", target.toolkit_version.empty() ? "none found" : target.toolkit_version);
  add("Environment", settings.empty() ? "none set" : settings);
  add("Level", fmt::format("{}, seed {}{}{}", LevelsText(run.levels), run.seed, run.pedantic ? ", pedantic" : "",
                           run.unsafe ? ", unsafe calls included" : ""));
  add("Accuracy", run.accuracy);
  const std::string share =
      run.library_seconds > 0 ? fmt::format(", of which {} in the library", DurationText(run.library_seconds)) : "";
  add("Started", fmt::format("{}, took {}{}", run.started, DurationText(run.seconds), share));
  add("Judged by", "opconform " + run.tool_version);
  return facts;
}

}  // namespace

View RecordOf(const Results& results) {
  const Target& target = results.target;
  Views files;
  const auto add = [&](const std::string& role, const std::vector<HashedFile>& more) {
    for (const HashedFile& file : more)
      files.push_back(Object({{"role", role}, {"path", file.path}, {"sha256", file.sha256}}));
  };
  if (target.sources_sha256.empty()) {
    add("Library", target.files);
  } else {
    add("Sources", {{target.name, target.sources_sha256}});
  }
  for (const auto& [flag, its_files] : results.run.inputs) add(flag, its_files);
  return Object({{"files", files}, {"facts", Facts(results)}, {"command", RepeatCommands(results.run)}});
}

}  // namespace opconform::reports
