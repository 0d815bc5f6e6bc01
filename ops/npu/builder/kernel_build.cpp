// Compiles an operator's kernel, with all that the toolkit's build would put before it.
#include "ops/npu/builder/build.h"
#include "ops/npu/builder/line_counts.h"
#include "ops/npu/builder/tokens.h"

namespace opconform::ops::builder {
namespace {

constexpr const char* kEntryHeader = "ops/npu/framework/api/kernel_entry.h";

// The toolkit's build defines one of the two modes, and by default HIGH_PERFORMANCE.
Words MacrosOf(const Build& build) {
  Words flags = build.recipe.flags;
  const std::string user_flags = Join(build.compiler.user_flags(), " ");
  if (Match(user_flags, "HIGH_PERFORMANCE")) std::erase(flags, "-DHIGH_PRECISION=1");
  const std::string given = user_flags + Join(flags, " ");
  if (!Match(given, "HIGH_PRECISION|HIGH_PERFORMANCE")) flags.emplace_back("-DHIGH_PERFORMANCE=1");
  if (!Match(given, "DETERMINISTIC_MODE")) flags.emplace_back("-DDETERMINISTIC_MODE=0");
  return flags;
}

// Those of the unit's files that are the user's.
Paths OwnFiles(const Build& build, const Unit& unit) {
  Paths files = build.compiler.Included(unit, build.out / "included.d");
  std::erase_if(files, [&](const fs::path& file) {
    return !fs::exists(file) || build.compiler.IsOursOrSystems(file) ||
           IsUnder(fs::canonical(file), build.out.parent_path());
  });
  return files;
}

std::set<std::string> NamesIn(const Paths& files) {
  std::set<std::string> names;
  for (const fs::path& file : files) {
    const Source source = Source::Of(file);
    names.insert(source.tokens().begin(), source.tokens().end());
  }
  return names;
}

std::string EntryOf(const Recipe& recipe, const Paths& files) {
  Words entries = Source::Of(recipe.kernel).Entries();
  for (const fs::path& file : files) Append(entries, Source::Of(file).Entries());
  if (entries.empty()) Fail("{} has no __global__ function", recipe.kernel.string());
  const Words wanted = {recipe.name, recipe.kernel.stem()};
  const auto found = std::ranges::find_first_of(entries, wanted, IsSameName);
  return found != entries.end() ? *found : entries[0];
}

// Names anything that may be a field of the tiling data. The compiler sorts out those that are.
std::string FieldsSource(const Paths& files) {
  Words fields;
  for (const fs::path& file : files) {
    if (!Match(file.filename(), "tiling")) continue;
    for (const std::string& name : Source::Of(file).Numbers()) {
      if (const std::string field = fmt::format("OPCONFORM_FIELD({})", name); !Contains(fields, field))
        fields.push_back(field);
    }
  }
  return fmt::format(
      "template <typename Tiling> void opconform::ops::framework::AddFields(const Tiling& tiling) {{\n{}\n}}\n",
      Join(fields, "\n"));
}

// The definitions in a row's header that a kernel with these names can use. It may paste a macro's name together.
Words VisibleMacros(const fs::path& header, const std::set<std::string>& names) {
  Words lines = Split(ReadFile(header), '\n');
  std::erase_if(lines, [&](const std::string& line) {
    const Words words = Split(line, ' ');
    if (words.size() < 2 || words[0] != "#define") return false;
    for (size_t length = 1; length <= words[1].size(); ++length) {
      const std::string start = words[1].substr(0, length);
      if ((start.ends_with('_') || start == words[1]) && names.contains(start)) return false;
    }
    return true;
  });
  return lines;
}

// The tiling structs as the host's headers spell them, with arrays of one element.
std::string GuessedStructs(const Folder& folder) {
  std::string text;
  std::string first;
  for (const fs::path& file : FilesUnder(folder.path() / "op_host")) {
    if (folder.UseOf(file) == Use::kNever) continue;
    for (const auto& [macro, arguments] : Source::Of(file).Calls("")) {
      if (macro == "BEGIN_TILING_DATA_DEF") {
        text += fmt::format("{}struct {} {{\n", first.empty() ? "" : "};\n", arguments[0]);
        if (first.empty()) first = arguments[0];
      } else if (macro.starts_with("TILING_DATA_FIELD_DEF")) {
        text += fmt::format("{} {}{};\n", arguments[0], arguments.back(), macro.ends_with("_ARR") ? "[1]" : "");
      }
    }
  }
  return first.empty() ? "" : fmt::format("{}}};\nusing OpconformTiling = {};\n", text, first);
}

}  // namespace

KernelBuild::KernelBuild(Build& build)
    : build_(build), bare_{build.recipe.kernel, build.folder.KernelIncludeFolders(build.out / "tree"), KernelFlags()} {
  Append(bare_.flags, MacrosOf(build));
  files_ = OwnFiles(build, bare_);
}

fs::path KernelBuild::KeysHeader() const {
  for (const fs::path& file : files_) {
    if (file != bare_.source && !Source::Of(file).Calls("ASCENDC_TPL_ARGS_DECL").empty()) return fs::canonical(file);
  }
  return {};
}

// The compiler reads the row's header, then the kernel's own source, then the row's source.
Unit KernelBuild::UnitOf(const std::string& row) const {
  Unit unit{build_.out / (row + ".cpp"), bare_.include_folders,
            build_.compiler.WithPrecompiled(kEntryHeader, KernelFlags())};
  Append(unit.flags, MacrosOf(build_));
  unit.flags.push_back("-DOPCONFORM_ENTRY=" + EntryOf(build_.recipe, files_));
  for (const fs::path& file :
       {build_.out / (row + ".h"), build_.out / "tiling_structs.h", build_.out / "fields.h", bare_.source})
    Append(unit.flags, {"-include", file});
  return unit;
}

void KernelBuild::CompileRows() {
  struct Compiled {
    std::string row;
    Unit unit;
    std::set<std::string> names;  // in the files that it reads
  };
  const auto file = [&](const std::string& row, const char* extension) { return build_.out / (row + extension); };
  Paths with_structs = {build_.out / "tiling_structs.h"};
  Append(with_structs, files_);
  WriteFile(build_.out / "fields.h", FieldsSource(with_structs));

  std::vector<Compiled> distinct;
  for (size_t number = 0; fs::exists(file(fmt::format("row_{}", number), ".cpp")); ++number) {
    const std::string row = fmt::format("row_{}", number);
    const auto same = std::ranges::find_if(distinct, [&](const Compiled& other) {
      return ReadFile(file(row, ".cpp")) == ReadFile(file(other.row, ".cpp")) &&
             VisibleMacros(file(row, ".h"), other.names) == VisibleMacros(file(other.row, ".h"), other.names);
    });
    if (same != distinct.end()) {
      fs::create_symlink(same->row + ".so", file(row, ".so"));
      continue;
    }
    Unit probe = bare_;
    Append(probe.flags, {"-include", file(row, ".h")});
    const Paths files = OwnFiles(build_, probe);
    Compiled& compiled = distinct.emplace_back(Compiled{row, UnitOf(row), NamesIn(files)});
    const Source flags(Join(build_.compiler.user_flags(), " ") + " " + Join(build_.recipe.flags, " "));
    compiled.names.insert(flags.tokens().begin(), flags.tokens().end());
    Append(compiled.unit.flags, RelativeNames(files, build_.folder.path()));
  }
  std::vector<Compilation> compilations(distinct.size());
  const Words counting = CountingFlags(build_.compiler);
  InParallel(distinct.size(), [&](size_t i) {
    auto& [row, unit, names] = distinct[i];
    Append(unit.flags, counting);
    unit.flags.emplace_back(kTraceFlag);
    Compilation& compilation = compilations[i] = build_.compiler.Compile(unit, file(row, ".o"));
    if (compilation.succeeded)
      static_cast<Outcome&>(compilation) = build_.compiler.Link({file(row, ".o")}, file(row, ".so"), counting);
    fs::remove(file(row, ".o"));
  });
  for (const Compilation& compilation : compilations) build_.Add(compilation);
}

void KernelBuild::CheckWithoutHost() {
  std::string macros;
  for (const std::string& name : NamesIn(files_)) {
    if (const auto kind = Match(name, "^(DTYPE|ORIG_DTYPE|DT|FORMAT)_[A-Z0-9_]+$"))
      macros += fmt::format("#define {} {}\n", name, kind->back() == "DTYPE" ? "float" : "0");
  }
  WriteFile(build_.out / "guess.h", macros);
  WriteFile(build_.out / "guess.cpp", "");
  WriteFile(build_.out / "fields.h", "");
  WriteFile(build_.out / "tiling_structs.h", GuessedStructs(build_.folder));
  const Unit unit = UnitOf("guess");
  build_.Add({{false, build_.compiler.Check(unit)}, unit});
}

}  // namespace opconform::ops::builder
