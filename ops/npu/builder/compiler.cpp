#include "ops/npu/builder/compiler.h"

#include <array>
#include <cstdlib>

namespace opconform::ops::builder {
namespace {

// The vendor's compiler takes narrowing, and kernels read the same bytes as several types.
constexpr std::array kCommonFlags = {"-std=c++17",
                                     "-g",
                                     "-w",
                                     "-pipe",
                                     "-fPIC",
                                     "-fvisibility=hidden",
                                     "-fpermissive",
                                     "-Wno-narrowing",
                                     "-fno-strict-aliasing",
                                     "-fwrapv",
                                     "-ffp-contract=off",
                                     "-fsigned-char"};

Words WordsOfVariable(const char* name) {
  const char* value = std::getenv(name);
  return ShellWords(value != nullptr ? value : "");
}

Paths SearchFoldersIn(const std::string& verbose_output) {
  Paths folders;
  bool is_listed = false;
  for (const std::string& line : Split(verbose_output, '\n')) {
    if (is_listed && line[0] == ' ') folders.push_back(fs::absolute(line.substr(1)));
    is_listed = line.ends_with("search starts here:") || (is_listed && line[0] == ' ');
  }
  return folders;
}

}  // namespace

Compiler::Compiler(fs::path kit)
    : kit_(std::move(kit)), program_(WordsOfVariable("CXX")), user_flags_(WordsOfVariable("CXXFLAGS")) {
  if (program_.empty()) program_ = {"c++"};
  Words identity = Command({}, {});
  std::string verbose_output;
  try {
    verbose_output = Run(Command({}, {"-x", "c++", "-E", "-v", "/dev/null"})).output;
  } catch (const std::runtime_error&) {
    Fail("there is no C++ compiler {}; install one, or name it in CXX", program_[0]);
  }
  // A bad flag leaves these out, and is reported by the build.
  search_folders_ = SearchFoldersIn(verbose_output);
  Append(identity, search_folders_);
  if (const auto version = Match(verbose_output, "(gcc|clang) version [^\n]*")) {
    identity.push_back(version_ = version->front());
    is_clang_ = version->back() == "clang";
  }
  Paths files = {kit_ / "include", kit_ / "generator_main.cpp", kit_ / "build-operator"};
  for (const std::string& flag : user_flags_) {
    std::error_code error;
    const fs::path file = flag.substr(flag.starts_with('@') ? 1 : 0);
    if (fs::is_regular_file(file, error)) files.push_back(fs::absolute(file));
  }
  key_ = KeyOf(identity, files);
}

Words Compiler::Command(const Unit& unit, const Words& last) const {
  Words command = program_;
  Append(command, kCommonFlags);
  for (const fs::path& folder : unit.include_folders) command.push_back("-I" + folder.native());
  command.push_back("-I" + (kit_ / "include").native());
  Append(command, user_flags_);
  Append(command, unit.flags);
  if (!unit.source.empty()) command.push_back(unit.source);
  Append(command, last);
  return command;
}

std::string Compiler::Ask(const std::string& flag) const {
  const std::string answer = Run(Command({}, {flag})).output;
  return answer.substr(0, answer.find('\n'));
}

// Each file that was read, and each place in which a new file would be found before it.
Dependencies Compiler::DependenciesOf(const Unit& unit, const fs::path& rule) const {
  Paths folders = unit.include_folders;
  Append(folders, search_folders_);
  Dependencies dependencies;
  for (const fs::path& spelled : Prerequisites(ReadFile(rule))) {
    const fs::path file = fs::absolute(spelled);
    dependencies.insert(file);
    for (size_t i = 1; i < folders.size(); ++i) {
      if (!IsUnder(file, folders[i])) continue;
      const std::string name = file.native().substr((folders[i] / "").native().size());
      for (size_t earlier = 0; earlier < i; ++earlier) dependencies.insert(folders[earlier] / name);
    }
  }
  return dependencies;
}

Words Compiler::WithPrecompiled(const std::string& header, Words flags) const {
  const CacheEntry entry(KeyOf({key_, header, Join(flags, " ")}));
  const fs::path stub = entry.folder() / fs::path(header).filename();
  if (entry.NeedsBuild()) {
    WriteFile(stub, fmt::format("#include \"{}\"\n", header));
    Unit unit{stub, {}, flags};
    Append(unit.flags, {"-x", "c++-header"});
    const Compilation compilation = Compile(unit, stub.native() + ".gch");
    if (!compilation.succeeded) Fail("{}the compiler cannot build the model's headers", compilation.output);
    entry.Finish(compilation.dependencies);
  }
  Append(flags, {"-include", stub});
  return flags;
}

Compilation Compiler::Compile(const Unit& unit, const fs::path& object) const {
  const fs::path rule = object.native() + ".d";
  return {Run(Command(unit, {"-MD", "-MT", "x", "-MF", rule, "-c", "-o", object})), unit, DependenciesOf(unit, rule)};
}

Outcome Compiler::Link(const Paths& objects, const fs::path& output, const Words& flags) const {
  const fs::path libraries = kit_.parent_path().parent_path();
  Words last = flags;
  Append(last, objects);
  Append(last, {"-o", output, "-L" + libraries.native(), "-lopconform_framework", "-Xlinker", "-rpath", "-Xlinker",
                libraries, "-Wl,--no-demangle,--wrap=__sanitizer_cov_trace_pc"});
  if (output.extension() == ".so") {
    last.emplace_back("-shared");
    // A sanitizer's runtime is in the executable.
    if (!Match(Join(Command({}, {}), " "), " -fsanitize=")) last.emplace_back("-Wl,--no-undefined");
  }
  return Run(Command({}, last));
}

std::string Compiler::Check(const Unit& unit) const {
  Words command = Command(unit, {"-fsyntax-only", is_clang_ ? "-ferror-limit=0" : "-fmax-errors=0"});
  // With that, GCC writes a file of notes into the user's folder.
  std::erase(command, "--coverage");
  return Run(command).output;
}

Paths Compiler::Included(const Unit& unit, const fs::path& scratch_file) const {
  fs::remove(scratch_file);
  Run(Command(unit, {"-M", "-MG", "-MT", "x", "-MF", scratch_file}));
  return Prerequisites(ReadFile(scratch_file));
}

bool Compiler::IsOursOrSystems(const fs::path& header) const {
  return IsUnder(header, kit_) || Match(header, "^/usr/(include|lib)/|/include/c\\+\\+/|/lib/(gcc|clang)/");
}

Words KernelFlags() {
  return {"-fno-exceptions",      "-fno-builtin",         "-fasynchronous-unwind-tables",
          "-DASCENDC_TPL_KERNEL", "-D__CCE_AICORE__=220", "-D__NPU_ARCH__=2201",
          "-D__DAV_C220_VEC__",   "-D__DAV_VEC__",        "-DASCENDC_CPU_DEBUG=1"};
}

Words RelativeNames(const Paths& files, const fs::path& folder) {
  // The last flag that fits is used, and this order puts a folder after its parents.
  std::set<std::string> spellings;
  for (const fs::path& file : files) spellings.insert(file.parent_path() / "");
  Words flags;
  for (const std::string& spelling : spellings) {
    std::error_code error;
    const fs::path name = fs::relative(spelling, folder, error).lexically_normal();
    if (!error && !spelling.empty())
      flags.push_back(fmt::format("-fmacro-prefix-map={}={}", spelling, name == "." ? "" : (name / "").native()));
  }
  return flags;
}

Paths Prerequisites(std::string_view rule) {
  Words names(1);
  for (size_t i = std::min(rule.find(':'), rule.size()) + 1; i < rule.size(); ++i) {
    const std::string_view pair = rule.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      names.back() += rule[++i];
    } else if (rule[i] == ' ' || rule[i] == '\n' || pair == "\\\n") {
      names.emplace_back();
    } else {
      names.back() += rule[i];
    }
  }
  std::erase(names, "");
  return {names.begin(), names.end()};
}

}  // namespace opconform::ops::builder
