// Compiles an operator's host code, and finds the rest of it by what the linker asks for.
#include <utility>

#include "ops/npu/builder/build.h"
#include "ops/npu/builder/host_sources.h"
#include "ops/npu/builder/missing.h"

namespace opconform::ops::builder {
namespace {

constexpr size_t kVirtualFunctions = 128;

// A hand-written API may broadcast the inputs, so that the kernel never has to.
bool ApiBroadcasts(const Folder& folder) {
  for (const char* part : {"op_api", "op_host/op_api"}) {
    for (const fs::path& file : FilesUnder(folder.path() / part)) {
      if (Match(file.extension(), "^.(cpp|h)$") &&
          std::ranges::count(Source::Of(file).Calls("BroadcastTo"), "BroadcastTo", &Source::Call::name) > 0)
        return true;
    }
  }
  return false;
}

std::string SettingsSource(const Build& build) {
  return fmt::format("static const bool kIsSet = opconform::ops::framework::SetBuildSettings({{{}, {}, {}, {}}});\n",
                     Literal(build.recipe.name), build.recipe.auto_sync, Literal(build.recipe.auto_sync_origin),
                     ApiBroadcasts(build.folder));
}

// Stands in for a function, or a class's table of them, that only code for another chip should reach. Empty for data.
std::string TrapFor(const std::string& symbol, const fs::path& file) {
  const std::string name = Demangled(symbol);
  const std::string body =
      fmt::format("{{ opconform::ops::framework::Unsupported({}); }}",
                  Literal(fmt::format("{}, from {}", name.substr(0, name.find('(')), file.filename().string())));
  if (symbol.starts_with("_ZT")) {
    return fmt::format("static void Trap{0}() {1}\nextern \"C\" {{ void (*{0}[])() = {{{2}}}; }}\n", symbol, body,
                       Join(Words(kVirtualFunctions, "Trap" + symbol), ", "));
  }
  return name.find('(') == std::string::npos ? "" : fmt::format("extern \"C\" void {}() {}\n", symbol, body);
}

class HostBuild {
 public:
  explicit HostBuild(Build& build)
      : build_(build), sources_(build.folder, build.recipe.name), flags_(HostFlags(build.compiler)) {}

  void Run(const fs::path& keys) {
    for (const Compilation& compilation : Compile(sources_.TakeRegistered())) build_.Add(compilation);
    for (const fs::path& file : sources_.CMakeFiles()) build_.dependencies.insert(file);
    Unit main{build_.compiler.kit() / "generator_main.cpp", build_.folder.HostIncludeFolders(), flags_};
    if (!keys.empty()) main.flags.push_back(fmt::format("-DOPCONFORM_KEYS=\"{}\"", keys.string()));
    build_.Add(build_.compiler.Compile(main, objects_.emplace_back(build_.out / "main.o")));
    AddGenerated(SettingsSource(build_));
    while (build_.failures.empty()) {
      const Outcome link = build_.compiler.Link(objects_, build_.out / "generate");
      if (link.succeeded) return;
      if (!Resolve(UndefinedSymbols(link.output))) build_.Add({link});
    }
  }

 private:
  fs::path NewObject() { return build_.out / fmt::format("host_{}.o", objects_made_++); }

  Unit UnitOf(const HostSource& source) const {
    Unit unit{source.file, source.folder->HostIncludeFolders(), flags_};
    for (const Folder& dependency : source.folder->Dependencies())
      Append(unit.include_folders, {dependency.path() / "op_host", dependency.path().parent_path()});
    unit.flags.emplace_back(kTraceFlag);
    for (const CMakeCommand& command : source.folder->commands()) {
      for (const std::string& word : command.arguments) {
        if (Match(command.name, "^(add|target)_(compile_)?definitions$") &&
            Match(word, "^(-D[A-Za-z_]|[A-Za-z_0-9]+=)"))
          unit.flags.push_back(word.starts_with("-D") ? word : "-D" + word);
      }
    }
    return unit;
  }

  // Another folder's source is compiled once for all the operators that use it.
  Compilation CompileShared(const Unit& unit, const fs::path& object) const {
    const CacheEntry entry(KeyOf({build_.compiler.key(), unit.source, Join(unit.flags, " "),
                                  Join({unit.include_folders.begin(), unit.include_folders.end()}, ":")}));
    if (entry.NeedsBuild()) {
      Compilation compilation = build_.compiler.Compile(unit, entry.folder() / "shared.o");
      if (!compilation.succeeded) return compilation;
      entry.Finish(compilation.dependencies);
    }
    fs::copy_file(entry.folder() / "shared.o", object);
    return {{.succeeded = true}, unit, entry.dependencies()};
  }

  std::vector<Compilation> Compile(const std::vector<const HostSource*>& sources) {
    Paths objects(sources.size());
    std::ranges::generate(objects, [&] { return NewObject(); });
    std::vector<Compilation> compilations(sources.size());
    InParallel(sources.size(), [&](size_t i) {
      const Unit unit = UnitOf(*sources[i]);
      compilations[i] = IsUnder(unit.source, build_.folder.path()) ? build_.compiler.Compile(unit, objects[i])
                                                                   : CompileShared(unit, objects[i]);
    });
    std::ranges::copy_if(objects, std::back_inserter(objects_), [](const fs::path& file) { return fs::exists(file); });
    return compilations;
  }

  void AddGenerated(const std::string& text) {
    const fs::path object = objects_.emplace_back(NewObject());
    const fs::path source = fs::path(object).replace_extension(".cpp");
    WriteFile(source, text);
    build_.Add(build_.compiler.Compile({source, {}, flags_}, object));
  }

  // Adds the sources that define the symbols. When there are no more, it adds traps for what is left, if that is in
  // sources that are for another chip or do not compile. False if it adds nothing.
  bool Resolve(const Words& symbols) {
    std::vector<const HostSource*> more;
    std::string traps;
    for (const std::string& symbol : symbols) {
      std::string trap;
      for (HostSource* source : sources_.Defining(Demangled(symbol))) {
        if (source->use == Use::kNever || Contains(unbuilt_, source)) {
          trap = TrapFor(symbol, source->file);
        } else if (!std::exchange(source->is_taken, true)) {
          more.push_back(source);
        }
      }
      traps += trap;
    }
    const std::vector<Compilation> compilations = Compile(more);
    for (size_t i = 0; i < more.size(); ++i) {
      build_.dependencies.insert(more[i]->file);
      if (compilations[i].succeeded || more[i]->use == Use::kAlways) {
        build_.Add(compilations[i]);
      } else {
        unbuilt_.push_back(more[i]);
      }
    }
    if (more.empty() && !traps.empty()) AddGenerated(traps);
    return !more.empty() || !traps.empty();
  }

  Build& build_;
  HostSources sources_;
  Words flags_;
  Paths objects_;
  size_t objects_made_ = 0;
  std::vector<const HostSource*> unbuilt_;
};

}  // namespace

// Lines are enough for a backtrace, and compile sooner than full debugging information.
Words HostFlags(const Compiler& compiler) { return compiler.WithPrecompiled("ops/npu/framework/api/host.h", {"-g1"}); }

void BuildHost(Build& build, const fs::path& keys) { HostBuild(build).Run(keys); }

}  // namespace opconform::ops::builder
