#include "ops/npu/builder/program_build.h"

#include "ops/npu/builder/launches.h"
#include "ops/npu/builder/missing.h"
#include "ops/npu/builder/project.h"
#include "ops/npu/builder/record.h"

namespace opconform::ops::builder {
namespace {

class ProgramBuild {
 public:
  ProgramBuild(const Compiler& compiler, const Project& project, fs::path out)
      : compiler_(compiler), project_(project), out_(std::move(out)) {
    // The other options are for the vendor's compiler alone.
    for (const std::string& option : project.options) {
      if (Match(option, "^-([DUI].|std=)")) flags_.push_back(option);
      if (option.starts_with("--cce-auto-sync") && !option.starts_with("--cce-auto-sync-log")) auto_sync_ = option;
      if (const auto chip = Match(option, "^--npu-arch=(.+)"); chip && chip->back() != "dav-2201")
        Fail("the program is built for {}, and the model is of dav-2201, the core of Atlas A2 and A3", chip->back());
      // These make the toolkit change what a kernel's last arguments mean.
      if (Match(option, "^-DHAVE_(WORKSPACE|TILING)$")) Fail("the model does not support {}", option);
    }
  }

  Dependencies Make() const {
    Paths objects(project_.sources.size() + 1);
    std::vector<Compilation> compilations(objects.size());
    InParallel(objects.size(), [&](size_t i) {
      objects[i] = out_ / fmt::format("{}.o", i);
      compilations[i] = i < project_.sources.size()
                            ? Compile(project_.sources[i], objects[i])
                            : compiler_.Compile({compiler_.kit() / "program_start.cpp", {}, {}}, objects[i]);
    });
    Dependencies dependencies;
    for (const Compilation& each : compilations)
      dependencies.insert(each.dependencies.begin(), each.dependencies.end());
    std::erase_if(compilations, [](const Compilation& each) { return each.succeeded; });
    if (!compilations.empty()) FailToCompile("the program", compilations, compiler_, out_);
    Link(objects);

    Words notes = project_.notes;
    notes.push_back(fmt::format("The program is built with auto-sync {}, by {}.", HasAutoSync() ? "on" : "off",
                                auto_sync_.empty() ? "the toolkit's default" : auto_sync_ + " in CMakeLists.txt"));
    WriteFile(out_ / "notes.txt", Join(notes, "\n"));
    return dependencies;
  }

 private:
  bool HasAutoSync() const { return !Match(auto_sync_, "=(off|false)$"); }

  // Host and device code are compiled together, as for the device. So ASCENDC_CPU_DEBUG is not defined: under that,
  // many programs leave out their launches.
  Words FlagsFor(const fs::path& source) const {
    if (source.extension() != ".asc" && !Match(ReadFile(source), "__global__|__aicore__|<<<"))
      return {"-include", "ops/npu/direct/api/program.h"};
    Words flags = KernelFlags();
    std::erase_if(flags, [](const std::string& flag) { return Match(flag, "no-exceptions|^-DASCENDC_").has_value(); });
    return compiler_.WithPrecompiled("ops/npu/direct/api/asc.h", flags);
  }

  Compilation Compile(const fs::path& source, const fs::path& object) const {
    Unit unit{source, project_.include_folders, FlagsFor(source)};
    Append(unit.flags, flags_);
    Append(unit.flags, {"-fmacro-prefix-map=" + (project_.folder / "").native() + "=", "-x", "c++"});
    const fs::path expanded = fs::path(object).replace_extension(".ii");
    Unit preprocessing = unit;
    Append(preprocessing.flags, {"-E", "-fpch-preprocess"});
    Compilation compilation = compiler_.Compile(preprocessing, expanded);
    compilation.unit = unit;
    if (!compilation.succeeded) return compilation;
    WriteFile(expanded, RewriteLaunches(ReadFile(expanded), HasAutoSync()));
    unit.source = expanded;
    unit.flags.back() = "c++-cpp-output";
    return {compiler_.Compile(unit, object), unit, compilation.dependencies};
  }

  // The model's library comes before the framework's, which then gives only the calls for tiling.
  void Link(Paths objects) const {
    objects.emplace_back("-lopconform_model");
    const Outcome outcome = compiler_.Link(objects, out_ / "program");
    if (outcome.succeeded) return;
    if (Contains(UndefinedSymbols(outcome.output), "main"))
      Fail("it has no main; a kernel is judged in a program that launches it, or in its operator's folder");
    if (Match(outcome.output, "multiple definition of .main'")) Fail("it has several of main; name one source file");
    FailToCompile("the program", {{outcome, {}, {}}}, compiler_, out_);
  }

  const Compiler& compiler_;
  const Project& project_;
  fs::path out_;
  Words flags_;
  std::string auto_sync_;  // the option, if there is one
};

}  // namespace

fs::path BuildProgram(const fs::path& kit, const fs::path& given, const Words& definitions) {
  const fs::path source =
      fs::is_directory(given) ? fs::canonical(given) : fs::canonical(given.parent_path()) / given.filename();
  const Compiler compiler(kit);
  const CacheEntry scratch(KeyOf({source, Join(definitions, "\n")}));
  const Project project = ReadProject(source, definitions, kit, scratch.folder());
  Words words = {compiler.key(), scratch.folder()};
  Append(words, project.sources);
  Append(words, project.include_folders);
  Append(words, project.options);
  const CacheEntry entry(KeyOf(words, {scratch.folder(), kit / "program_start.cpp"}));
  if (entry.NeedsBuild()) {
    RemoveOldBuilds();
    entry.Finish(ProgramBuild(compiler, project, entry.folder()).Make());
  }
  WriteRecord(entry, compiler, {project.folder / "CMakeLists.txt"});
  return entry.folder();
}

}  // namespace opconform::ops::builder
