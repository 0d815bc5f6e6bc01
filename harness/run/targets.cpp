#include "harness/run/targets.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "harness/base/error.h"
#include "harness/base/suggestions.h"
#include "harness/base/text.h"
#include "npu_accuracy.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::string Trimmed(const std::string& text) {
  constexpr const char* kSpace = " \t\r";
  const size_t first = text.find_first_not_of(kSpace);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

std::vector<std::string> Split(const std::string& text, char separator) {
  std::vector<std::string> items;
  std::istringstream stream(text);
  for (std::string item; std::getline(stream, item, separator);) {
    if (!Trimmed(item).empty()) items.push_back(Trimmed(item));
  }
  return items;
}

// From a file of key=value lines.
std::string Setting(const fs::path& file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    const size_t equals = line.find('=');
    if (equals != std::string::npos && LowerCase(Trimmed(line.substr(0, equals))) == key)
      return Trimmed(line.substr(equals + 1));
  }
  return "";
}

std::optional<fs::path> ToolkitRoot(const Environment& environment) {
  // A variable that is set decides, even if it is wrong: judging some other toolkit would be worse.
  for (const char* name : {"ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_CUSTOM_PATH"}) {
    if (std::string value = environment.variable(name); !value.empty()) return value;
  }
  for (const fs::path& root : environment.toolkit_roots) {
    if (Exists(root / "lib64")) return root;
  }
  return std::nullopt;
}

// In the order in which the vendor's frameworks search: custom packages, then the split libraries or the single one.
LibrarySpec ToolkitLibraries(const fs::path& root, const Environment& environment) {
  LibrarySpec spec;
  std::vector<std::string>& paths = spec.paths;
  const auto add = [&](const fs::path& path) {
    if (Exists(path)) paths.push_back(fs::absolute(path));
    return Exists(path);
  };
  const fs::path custom = "op_api/lib/libcust_opapi.so";
  for (const std::string& dir : Split(environment.variable("ASCEND_CUSTOM_OPP_PATH"), ':')) add(dir / custom);
  const std::string opp = environment.variable("ASCEND_OPP_PATH");
  const fs::path vendors = (opp.empty() ? root / "opp" : fs::path(opp)) / "vendors";
  for (const std::string& name : Split(Setting(vendors / "config.ini", "load_priority"), ','))
    add(vendors / name / custom);

  const fs::path lib = root / "lib64";
  // One that cannot be loaded may hold none of the operators that are asked for.
  for (const char* domain : {"math", "nn", "cv", "transformer", "oam", "legacy"}) {
    if (add(lib / fmt::format("libopapi_{}.so", domain))) spec.optional_paths.push_back(paths.back());
  }
  // The vendor forbids loading it beside the split libraries.
  if (spec.optional_paths.empty()) add(lib / "libopapi.so");
  const bool has_operators = !paths.empty();
  add(lib / "libnnopbase.so");
  const bool has_new_runtime = add(lib / "libacl_rt.so");
  const bool has_runtime = add(lib / "libascendcl.so") || has_new_runtime;
  if (!has_operators || !has_runtime) {
    throw InputError(fmt::format("the CANN toolkit at {} has no {} in lib64", root.string(),
                                 has_operators ? "libascendcl.so" : "libopapi*.so"));
  }
  return spec;
}

Target Cann(const Environment& environment) {
  const auto root = ToolkitRoot(environment);
  if (!root) throw InputError("no CANN toolkit was found; source its set_env.sh or set ASCEND_HOME_PATH");
  return {.name = "cann",
          .description = "The installed CANN toolkit's operators",
          .library = ToolkitLibraries(*root, environment),
          .hardware = true};
}

Target BuiltIn(Target target, const char* file, const char* if_missing, const Environment& environment) {
  const fs::path path = environment.library_dir / file;
  if (!Exists(path)) throw InputError(fmt::format("the target {} was not built: {}", target.name, if_missing));
  target.library.paths = {path};
  target.survives_misuse = !target.hardware;
  return target;
}

Target ByPath(const std::string& text) {
  Target target{.name = text, .description = "A library given by its path", .hardware = Exists("/dev/davinci_manager")};
  for (const std::string& path : Split(text, ',')) {
    if (!Exists(path)) {
      throw InputError(fmt::format("there is no library at {}{}; --target takes paths, or one of {}", path,
                                   path == text ? SuggestOneOf(text, BuiltInTargets()) : "",
                                   Join(BuiltInTargets(), ", ")));
    }
    // dlopen would search for a bare name elsewhere.
    target.library.paths.push_back(fs::absolute(path).lexically_normal());
    target.library.foreign_executors |= fs::path(path).filename() == "libopconform_npu.so";
  }
  if (target.library.paths.empty()) throw InputError("--target is empty");
  return target;
}

}  // namespace

Environment Environment::OfThisProcess() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value == nullptr ? "" : value);
  };
  const fs::path home = variable("HOME");
  return {variable,
          {"/usr/local/Ascend/cann", "/usr/local/Ascend/ascend-toolkit/latest", home / "Ascend/cann",
           home / "Ascend/ascend-toolkit/latest"},
          fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib"};
}

const std::vector<std::string>& BuiltInTargets() {
  static const std::vector<std::string> kNames = {"host", "npu-sim", "npu", "torch", "cann"};
  return kNames;
}

Target ResolveTarget(const std::string& text, const Environment& environment) {
  const std::string npu_limits(npu_accuracy::kEmbeddedFiles[0].content);
  if (text == "host") {
    return BuiltIn({text, "opconform's operators on the CPU", {}, "strict"}, "libopconform_host.so",
                   "its library is missing", environment);
  }
  if (text == "npu-sim") {
    return BuiltIn({.name = text,
                    .description = "opconform's Ascend C kernels on a software model of the core, not on hardware",
                    .default_accuracy = npu_limits,
                    .is_model = true},
                   "libopconform_npu_sim.so", "its library is missing", environment);
  }
  if (text == "npu") {
    return BuiltIn(
        {text, "opconform's Ascend C kernels on the vendor's runtime", {.foreign_executors = true}, npu_limits, true},
        "libopconform_npu.so", "it needs a CANN toolkit at build time", environment);
  }
  if (text == "torch") {
    return BuiltIn({text, "PyTorch's CPU kernels behind the aclnn interface"}, "libopconform_torch.so",
                   "it needs libtorch at build time", environment);
  }
  return text == "cann" ? Cann(environment) : ByPath(text);
}

std::string ToolkitVersion(const Environment& environment) {
  const auto root = ToolkitRoot(environment);
  if (!root) return "";
  for (const char* file : {"x86_64-linux/ascend_toolkit_install.info", "aarch64-linux/ascend_toolkit_install.info",
                           "opp/version.info", "compiler/version.info"}) {
    if (std::string version = Setting(*root / file, "version"); !version.empty()) return version;
  }
  return "";
}

}  // namespace opconform::harness
