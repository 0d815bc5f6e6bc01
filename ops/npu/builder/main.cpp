// usage: build-operator FOLDER [FUNCTION [KIND NAME]...]
//        build-operator --lines BUILT COUNTS
//        build-operator --program SOURCE [DEFINITION]...
//
// Builds an Ascend C operator for the model, and prints the folder in the cache that holds libcust_opapi.so and
// operator.json. With a FUNCTION and its parameters, the library exports that in place of the operator's own.
// In a folder with several operators, a file in op_kernel chooses one, in place of the FOLDER.
// --lines writes COUNTS/lines.json from the counts that runs of the library in BUILT left there, and prints its path.
// --program builds a file or a folder whose main launches with <<<>>>, and prints the folder that holds the program.
// CXX names the compiler, and CXXFLAGS adds to its flags. The status is 2 if the operator cannot be built.
#include <cstdio>
#include <cstdlib>

#include "ops/npu/builder/build.h"
#include "ops/npu/builder/line_counts.h"
#include "ops/npu/builder/missing.h"
#include "ops/npu/builder/program_build.h"
#include "ops/npu/builder/record.h"

namespace opconform::ops::builder {
namespace {

// Runs the operator's generator, which writes into `folder`.
void Generate(const fs::path& out, const Words& prototype, const fs::path& folder) {
  Words command = {out / "generate"};
  Append(command, prototype);
  const Outcome outcome = Run(command, folder);
  if (!outcome.succeeded) Fail("{}", Join(Split(outcome.output, '\n'), "\n"));
}

void BuildBothHalves(Build& build) {
  KernelBuild kernel(build);
  BuildHost(build, kernel.KeysHeader());
  if (build.failures.empty()) {
    Generate(build.out, {}, build.out);
    kernel.CompileTuples();
  } else {
    kernel.CheckWithoutHost();
  }
  if (!build.failures.empty()) FailToCompile("the operator", build.failures, build.compiler, build.out);
}

// Each prototype has a library of its own, and they share the kernels.
fs::path LibraryFor(const Words& prototype, const Compiler& compiler, const fs::path& out) {
  fs::path folder = out / KeyOf(prototype);
  if (fs::exists(folder / "libcust_opapi.so")) return folder;
  fs::create_directory(folder);
  Generate(out, prototype, folder);
  Paths objects = EntriesOf(out);
  std::erase_if(objects, [](const fs::path& file) { return !Match(file.filename(), "^host_[0-9]+\\.o$"); });
  Compilation api = compiler.Compile({folder / "api.cpp", {}, HostFlags(compiler)}, folder / "api.o");
  objects.push_back(folder / "api.o");
  if (api.succeeded) api = {compiler.Link(objects, folder / "draft.so")};
  if (!api.succeeded) FailToCompile("the operator", {api}, compiler, folder);
  fs::rename(folder / "draft.so", folder / "libcust_opapi.so");
  return folder;
}

fs::path BuildOperator(const fs::path& kit, const fs::path& given, const Words& prototype) {
  fs::path path = given;
  fs::path kernel;
  if (fs::is_regular_file(given)) {
    kernel = fs::canonical(given.parent_path() / ".") / given.filename();
    for (path = kernel; path.has_relative_path() && !fs::exists(path / "op_kernel");) path = path.parent_path();
    if (!path.has_relative_path()) path = given;
  }
  for (const char* part : {"op_kernel", "op_host"}) {
    if (!fs::is_directory(path / part))
      Fail("there is no {} in {}; an operator's folder holds op_kernel and op_host", part, path.string());
  }
  const Folder folder(fs::canonical(path));
  const Compiler compiler(kit);

  Words words = {compiler.key(), kernel};
  Append(words, folder.HostIncludeFolders());
  Paths files = folder.CMakeFiles();
  for (const char* part : {"op_kernel", "op_host", "op_api"}) files.push_back(folder.path() / part);
  Append(files, {OptionsFileOf(folder), kit.parent_path().parent_path() / "libopconform_framework.so"});
  const CacheEntry entry(KeyOf(words, files));
  if (entry.NeedsBuild()) {
    RemoveOldBuilds();
    Build build{compiler, folder, RecipeOf(folder, kernel), entry.folder()};
    fs::create_directory_symlink(folder.path(), entry.folder() / "source");
    BuildBothHalves(build);
    entry.Finish(build.dependencies);
  }
  Paths settings = folder.CMakeFiles();
  settings.push_back(OptionsFileOf(folder));
  WriteRecord(entry, compiler, settings);
  return LibraryFor(prototype, compiler, entry.folder());
}

}  // namespace
}  // namespace opconform::ops::builder

int main(int argc, char** argv) try {
  using namespace opconform::ops::builder;
  if (argc < 2) Fail("usage: build-operator FOLDER [FUNCTION [KIND NAME]...]");
  // The compiler's messages are read in English, with plain quotes.
  setenv("LC_ALL", "C", 1);
  const fs::path kit = fs::canonical("/proc/self/exe").parent_path();
  const Words words(argv + 1, argv + argc);
  const fs::path result = words[0] == "--lines" && words.size() == 3
                              ? WriteLines(Compiler(kit), fs::absolute(words[1]) / "..", fs::absolute(words[2]))
                          : words[0] == "--program" && words.size() > 1
                              ? BuildProgram(kit, fs::absolute(words[1]), {words.begin() + 2, words.end()})
                              : BuildOperator(kit, fs::absolute(words[0]), {words.begin() + 1, words.end()});
  fmt::print("{}\n", result.string());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
