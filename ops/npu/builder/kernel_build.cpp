// Compiles an operator's kernel, with all that the toolkit's build would put before it.
#include <utility>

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
    for (const std::string& name : Source::Of(file).Numbers())
      AddOnce(fields, fmt::format("OPCONFORM_FIELD({})", name));
  }
  return fmt::format(
      "template <typename Tiling> void opconform::ops::framework::AddFields(const Tiling& tiling) {{\n{}\n}}\n",
      Join(fields, "\n"));
}

// The definitions in a tuple's header that a kernel with these names can use. It may paste a macro's name together.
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

// A kernel's file may end with a host function that launches it with <<<>>>, which nothing here calls. Then this
// returns a copy in which that is a plain call.
fs::path WithoutLaunches(const fs::path& source, const fs::path& copy) {
  const std::string text = ReadFile(source);
  std::string blanked = text;
  std::string_view previous;
  for (const std::string_view token : Tokenize(text)) {
    const size_t first = token.data() - text.data();
    const size_t last = text.compare(first, 3, "<<<") == 0 ? text.find(">>>", first) : std::string::npos;
    if (std::exchange(previous, token) == "operator" || last == std::string::npos) continue;
    std::replace_if(&blanked[first], &blanked[last + 3], [](char c) { return c != '\n' && c != '\\'; }, ' ');
  }
  if (blanked == text) return source;
  WriteFile(copy, fmt::format("#line 1 {}\n{}", Literal(source.native()),
                              blanked.substr(text.starts_with(kBom) ? kBom.size() : 0)));
  return copy;
}

// A kernel may register a struct of its own under the name of the host's class, and then gets none from the toolkit.
bool RegistersOwnStruct(const Paths& files, const std::string& generated) {
  const auto found = Match(generated, "using OpconformTiling = ([A-Za-z_0-9]+);");
  const auto has = [&](const std::string& pattern) {
    return std::ranges::any_of(files, [&](const fs::path& file) { return Match(ReadFile(file), pattern).has_value(); });
  };
  return found && has("REGISTER_TILING_DEFAULT\\(" + found->back() + "\\)") &&
         has("struct " + found->back() + "\\s*\\{");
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
  // The toolkit reads it from the build for the device, so a kernel may leave it out on the CPU.
  Unit for_device = bare_;
  for_device.flags.emplace_back("-UASCENDC_CPU_DEBUG");
  Paths files = files_;
  Append(files, OwnFiles(build_, for_device));
  for (const fs::path& file : files) {
    if (file != bare_.source && !Source::Of(file).Calls("ASCENDC_TPL_ARGS_DECL").empty()) return fs::canonical(file);
  }
  return {};
}

// The compiler reads the tuple's header, then the kernel's own source, then the tuple's source.
Unit KernelBuild::UnitOf(const std::string& tuple) const {
  Unit unit{build_.out / (tuple + ".cpp"), bare_.include_folders,
            build_.compiler.WithPrecompiled(kEntryHeader, KernelFlags())};
  Append(unit.flags, MacrosOf(build_));
  Append(unit.flags, {"-DOPCONFORM_ENTRY=" + EntryOf(build_.recipe, files_), "-iquote", bare_.source.parent_path()});
  for (const fs::path& file : {build_.compiler.kit() / "include/ops/npu/framework/api/constant_key.h",
                               build_.out / (tuple + ".h"), build_.out / "tiling_structs.h", build_.out / "fields.h",
                               WithoutLaunches(bare_.source, build_.out / "kernel.cpp")})
    Append(unit.flags, {"-include", file});
  return unit;
}

// The toolkit compiles a kernel once for each key that it tests for. That is needed only if it takes the key as a
// constant.
Words KernelBuild::ConstantKeys(const Unit& probe, const std::set<std::string>& names) const {
  const auto takes_constant = [](const fs::path& file) {
    const Source source = Source::Of(file);
    return source.Mentions("TILING_KEY_VAR") || std::ranges::any_of(source.Calls("constexpr"), [](const auto& call) {
             return call.arguments[0].find("TILING_KEY_IS") != std::string::npos;
           });
  };
  if (!names.contains("TILING_KEY_IS") || std::ranges::none_of(files_, takes_constant)) return {};
  Words keys;
  for (const Source::Call& call : Source(build_.compiler.Preprocess(probe)).Calls("TILING_KEY_IS")) {
    const auto number = Match(call.arguments[0], "^[( ]*([0-9]+|0[xX][0-9a-fA-F]+)[uUlL) ]*$");
    if (!number) Fail("TILING_KEY_IS({}) must be given a number, or a macro for one", call.arguments[0]);
    AddOnce(keys, std::to_string(std::stoull(number->back(), nullptr, 0)));
  }
  return keys;
}

KernelBuild::Tuple KernelBuild::PlanTuple(const std::string& name) const {
  Unit probe = bare_;
  Append(probe.flags, {"-include", build_.out / (name + ".h")});
  const Paths files = OwnFiles(build_, probe);
  Tuple tuple{name, NamesIn(files)};
  const Source flags(Join(build_.compiler.user_flags(), " ") + " " + Join(build_.recipe.flags, " "));
  tuple.names.insert(flags.tokens().begin(), flags.tokens().end());
  Unit unit = UnitOf(name);
  Append(unit.flags, RelativeNames(files, build_.folder.path()));
  for (const std::string& key : ConstantKeys(probe, tuple.names))
    (tuple.units["_key_" + key] = unit).flags.push_back(fmt::format("-DTILING_KEY_VAR={}UL", key));
  if (tuple.units.empty()) tuple.units[""] = unit;
  return tuple;
}

void KernelBuild::CompileTuples() {
  const auto file = [&](const std::string& stem, const char* extension) { return build_.out / (stem + extension); };
  Paths with_structs = {build_.out / "tiling_structs.h"};
  if (RegistersOwnStruct(files_, ReadFile(with_structs[0]))) WriteFile(with_structs[0], "");
  Append(with_structs, files_);
  WriteFile(build_.out / "fields.h", FieldsSource(with_structs));

  std::vector<Tuple> distinct;
  std::vector<std::pair<std::string, Unit>> jobs;
  for (size_t number = 0; fs::exists(file(fmt::format("tuple_{}", number), ".cpp")); ++number) {
    const std::string name = fmt::format("tuple_{}", number);
    const auto same = std::ranges::find_if(distinct, [&](const Tuple& other) {
      return ReadFile(file(name, ".cpp")) == ReadFile(file(other.name, ".cpp")) &&
             VisibleMacros(file(name, ".h"), other.names) == VisibleMacros(file(other.name, ".h"), other.names);
    });
    if (same == distinct.end()) {
      for (const auto& [suffix, unit] : distinct.emplace_back(PlanTuple(name)).units)
        jobs.emplace_back(name + suffix, unit);
      continue;
    }
    for (const auto& [suffix, unit] : same->units)
      fs::create_symlink(same->name + suffix + ".so", file(name + suffix, ".so"));
  }

  const Words counting = CountingFlags(build_.compiler);
  std::vector<Compilation> compilations(jobs.size());
  InParallel(jobs.size(), [&](size_t i) {
    auto& [stem, unit] = jobs[i];
    Append(unit.flags, counting);
    unit.flags.emplace_back(kTraceFlag);
    Compilation& compilation = compilations[i] = build_.compiler.Compile(unit, file(stem, ".o"));
    if (compilation.succeeded)
      static_cast<Outcome&>(compilation) = build_.compiler.Link({file(stem, ".o")}, file(stem, ".so"), counting);
    fs::remove(file(stem, ".o"));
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
