#include "ops/npu/builder/recipe.h"

#include <nlohmann/json.hpp>

#include "ops/npu/builder/tokens.h"

namespace opconform::ops::builder {
namespace {

using Json = nlohmann::json;

// A value in the build files, with the name of its file.
struct Setting {
  std::string value;
  std::string file;
};

struct Settings {
  std::vector<Setting> options;
  std::optional<Setting> auto_sync;
  std::string mode;
};

bool NamesChip(const Words& chips) {
  return chips.empty() || std::ranges::any_of(chips, [](const std::string& chip) {
           return LowerCase(chip).find(kChip) != std::string::npos;
         });
}

// The repositories' functions are for the folder's operator, and the toolkit's name one or ALL.
bool Applies(const CMakeCommand& command, const std::string& name) {
  if (!NamesChip(command.After("COMPUTE_UNITS")) || !NamesChip(command.After("COMPUTE_UNIT"))) return false;
  if (command.name == "add_kernel_sources") return true;
  if (command.name == "npu_op_kernel_sources" && command.After("OP_TYPE").empty()) return true;
  return Match(command.name, "^(add_ops_compile_options|npu_op_kernel_(options|sources))$") &&
         std::ranges::any_of(command.arguments,
                             [&](const std::string& word) { return word == "ALL" || IsSameName(word, name); });
}

std::string OperatorIn(const Folder& folder, const fs::path& kernel) {
  Words types;
  for (const fs::path& source : folder.Sources("op_host")) {
    if (folder.UseOf(source) == Use::kNever) continue;
    for (const Source::Call& call : Source::Of(source).Calls("OP_ADD")) {
      if (call.name == "OP_ADD") AddOnce(types, call.arguments[0]);
    }
  }
  if (types.size() <= 1) return types.empty() ? folder.name() : types[0];
  Words wanted = {folder.name()};
  if (!kernel.empty()) Append(wanted = {kernel.stem()}, Source::Of(kernel).Entries());
  const auto found = std::ranges::find_first_of(types, wanted, IsSameName);
  if (found == types.end()) {
    Fail("{} holds the operators {}; give --kernel the file in op_kernel of the one to judge", folder.path().string(),
         Join(types, ", "));
  }
  return *found;
}

fs::path KernelOf(const Folder& folder, const std::string& name) {
  for (const CMakeCommand& command : folder.commands()) {
    if (!Applies(command, name)) continue;
    const fs::path base = folder.path() / "op_kernel" / Join(command.After("KERNEL_DIR"), "");
    fs::path file = base / (Join(command.After("KERNEL_SRC"), "") + Join(command.After("KERNEL_FILE"), ""));
    if (fs::is_regular_file(file.replace_extension(".cpp"))) return file.lexically_normal();
  }
  Paths sources = folder.Sources("op_kernel");
  std::erase_if(sources, [&](const fs::path& source) { return folder.UseOf(source) != Use::kAlways; });
  std::ranges::sort(sources, {},
                    [](const fs::path& source) { return std::pair(std::ranges::distance(source), source); });
  for (const std::string& wanted : {name, folder.name()}) {
    for (const fs::path& source : sources) {
      if (IsSameName(source.stem(), wanted)) return source;
    }
  }
  std::erase_if(sources, [](const fs::path& source) { return Source::Of(source).Entries().empty(); });
  if (sources.empty())
    Fail("no .cpp file in {} has a __global__ function for Atlas A2", (folder.path() / "op_kernel").string());
  const auto has_entry = std::ranges::find_if(sources, [&](const fs::path& source) {
    return std::ranges::any_of(Source::Of(source).Entries(),
                               [&](const auto& entry) { return IsSameName(entry, name); });
  });
  return has_entry != sources.end() ? *has_entry : sources[0];
}

Settings FromCMake(const Folder& folder, const std::string& name) {
  Settings settings;
  for (const CMakeCommand& command : folder.commands()) {
    if (!Applies(command, name)) continue;
    const std::string file = command.file.lexically_relative(folder.path());
    for (const std::string& option : command.After("OPTIONS")) settings.options.push_back({option, file});
    // The repositories ignore any other value, and go on to their table.
    if (LowerCase(Join(command.After("AUTO_SYNC"), "")) == "false") settings.auto_sync = {"AUTO_SYNC false", file};
    settings.mode += Join(command.After("IMPL_MODE"), "");
  }
  return settings;
}

// Fills in what the CMake files leave open. A value is for all chips, or an object with one for each.
void AddFromTable(const Folder& folder, const std::string& name, Settings& settings) {
  const fs::path path = OptionsFileOf(folder);
  if (!fs::exists(path)) return;
  const std::string file = path.lexically_relative(folder.repository());
  try {
    for (const Json& entry : Json::parse(ReadFile(path))) {
      if (!IsSameName(entry.value("name", ""), name) || !NamesChip(entry.value("compute_units", Words()))) continue;
      const auto value = [&](const char* key) {
        const Json all = entry.value(key, Json());
        return all.is_object() ? all.value(kChip, Json()) : all;
      };
      if (const Json flag = value("auto_sync"); !settings.auto_sync && !flag.is_null())
        settings.auto_sync = {flag.get<bool>() ? "auto_sync true" : "auto_sync false", file};
      if (const Json options = value("compile_options"); settings.options.empty()) {
        for (const Json& option : options) settings.options.push_back({option.get<std::string>(), file});
      }
      if (const Json mode = value("impl_mode"); settings.mode.empty() && mode.is_string()) mode.get_to(settings.mode);
    }
  } catch (const Json::exception& error) {
    Fail("{} cannot be read: {}", path.string(), error.what());
  }
}

}  // namespace

fs::path OptionsFileOf(const Folder& folder) {
  return (folder.repository().empty() ? folder.path() : folder.repository()) /
         "scripts/kernel/binary_config/ascendc_config.json";
}

Recipe RecipeOf(const Folder& folder, const fs::path& kernel) {
  Recipe recipe{OperatorIn(folder, kernel)};
  recipe.kernel = kernel.empty() ? KernelOf(folder, recipe.name) : kernel;
  Settings settings = FromCMake(folder, recipe.name);
  AddFromTable(folder, recipe.name, settings);
  if (settings.mode.starts_with("high_precision")) recipe.flags.emplace_back("-DHIGH_PRECISION=1");
  // The other options are for the vendor's compiler alone.
  for (const auto& [text, file] : settings.options) {
    for (const std::string& option : ShellWords(text)) {
      if (Match(option, "^--cce-auto-sync(=on|=off)?$")) settings.auto_sync = {option, file};
      if (Match(option, "^-[DU].")) recipe.flags.push_back(option);
      if (Match(option, "^-I."))
        recipe.flags.push_back("-I" + (folder.path() / "op_kernel" / option.substr(2)).native());
    }
  }
  if (settings.auto_sync) {
    recipe.auto_sync = !Match(settings.auto_sync->value, "(false|=off)$");
    recipe.auto_sync_origin = fmt::format("{} in {}", settings.auto_sync->value, settings.auto_sync->file);
  }
  return recipe;
}

}  // namespace opconform::ops::builder
