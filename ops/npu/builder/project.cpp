#include "ops/npu/builder/project.h"

#include <map>

#include "ops/npu/builder/process.h"
#include "ops/npu/builder/tokens.h"

namespace opconform::ops::builder {
namespace {

// By target, and then by property, as read-project.cmake gives them.
using CMakeTargets = std::map<std::string, std::map<std::string, Words>>;

bool IsProgramSource(const fs::path& file) { return Match(file.extension(), "^\\.(asc|cc|cpp|cxx)$").has_value(); }

// Leaves out hidden folders, builds and reports.
void AddFilesOf(const fs::path& folder, Project& project) {
  for (const fs::path& entry : EntriesOf(folder)) {
    if (IsProgramSource(entry)) project.sources.push_back(entry);
    if (Match(entry.extension(), "^\\.h")) AddOnce(project.include_folders, folder);
    if (fs::is_directory(fs::symlink_status(entry)) && !entry.filename().native().starts_with('.') &&
        !fs::exists(entry / "CMakeCache.txt") && !fs::exists(entry / "results.json"))
      AddFilesOf(entry, project);
  }
}

// One source may include another.
void EraseIncluded(Paths& sources) {
  Words names;
  for (const fs::path& source : sources) {
    const Words tokens = Source::Of(source).tokens();
    for (size_t i = 1; i < tokens.size(); ++i) {
      if (tokens[i - 1] == "include") names.push_back(fs::path(tokens[i].substr(1, tokens[i].size() - 2)).filename());
    }
  }
  std::erase_if(sources, [&](const fs::path& source) { return Contains(names, source.filename().native()); });
}

CMakeTargets RunCMake(const fs::path& folder, const Words& definitions, const fs::path& kit, const fs::path& scratch) {
  Words command = {"cmake", "-DOPCONFORM_OUT=" + scratch.native(), "-DCMAKE_ASC_ARCHITECTURES=dav-2201"};
  for (const std::string& definition : definitions) command.push_back("-D" + definition);
  Append(command, {"-P", kit / "read-project.cmake"});
  if (const Outcome outcome = Run(command, folder); !outcome.succeeded) {
    Fail("{}\ncmake cannot run {}; -D sets its variables", outcome.output.substr(0, outcome.output.find("Call Stack")),
         (folder / "CMakeLists.txt").string());
  }
  CMakeTargets targets;
  for (const std::string& line : Split(ReadFile(scratch / "targets.txt"), '\n')) {
    if (const Words fields = Split(line, '\t'); fields.size() == 3) targets[fields[0]][fields[1]].push_back(fields[2]);
  }
  return targets;
}

// The executable with the libraries that it links, all with the same options.
Project ProjectOf(const std::string& executable, CMakeTargets targets) {
  Project project;
  Words names = {"*", executable};
  for (size_t i = 0; i < names.size(); ++i) {
    auto& properties = targets[names[i]];
    for (const std::string& library : properties["link"]) AddOnce(names, library);
    std::ranges::copy_if(properties["source"], std::back_inserter(project.sources), IsProgramSource);
    Append(project.include_folders, properties["include"]);
    for (const std::string& macro : properties["define"])
      project.options.push_back(macro.starts_with("-D") ? macro : "-D" + macro);
    // Quotes belong to the macro's value.
    for (const std::string& option : properties["option"])
      Append(project.options, Match(option, "^-D[^ ]*\"")
                                  ? Words{option}
                                  : Split(option.substr(option.starts_with("SHELL:") ? 6 : 0), ' '));
    for (const std::string& expression : properties["ignored"])
      project.notes.push_back(fmt::format("The generator expression {} in CMakeLists.txt was left out.", expression));
  }
  return project;
}

// Those of the executables that are made with the file; or, given a folder, all.
std::map<std::string, Project> ProgramsIn(const CMakeTargets& targets, const fs::path& given) {
  std::map<std::string, Project> programs;
  for (const auto& [name, properties] : targets) {
    if (!properties.contains("kind")) continue;
    const Project project = ProjectOf(name, targets);
    if (fs::is_directory(given) || Contains(project.sources, given)) programs[name] = project;
  }
  return programs;
}

}  // namespace

Project ReadProject(const fs::path& given, const Words& definitions, const fs::path& kit, const fs::path& scratch) {
  const bool is_folder = fs::is_directory(given);
  const fs::path folder = is_folder ? given : given.parent_path();
  const std::string cmake_text = ReadFile(folder / "CMakeLists.txt");
  // A project of ordinary C++, such as one that only has opconform judge the file, does not describe it.
  if (Match(cmake_text, is_folder ? "add_executable|add_subdirectory" : "[( ]ASC[ )]")) {
    const auto programs = ProgramsIn(RunCMake(folder, definitions, kit, scratch), given);
    if (programs.size() > 1) {
      Fail("CMakeLists.txt makes both {} and {}; name a source file that only one has", programs.begin()->first,
           programs.rbegin()->first);
    }
    if (programs.size() == 1) {
      Project project = programs.begin()->second;
      project.folder = folder;
      return project;
    }
  }
  Project project{folder, is_folder ? Paths() : Paths{given}};
  if (is_folder) AddFilesOf(folder, project);
  EraseIncluded(project.sources);
  for (const std::string& definition : definitions) project.options.push_back("-D" + definition);
  return project;
}

}  // namespace opconform::ops::builder
