// The build of an operator's folder, in its two halves.
#pragma once

#include "ops/npu/builder/compiler.h"
#include "ops/npu/builder/recipe.h"

namespace opconform::ops::builder {

struct Build {
  // Notes what it read, or that it failed.
  void Add(const Compilation& compilation) {
    dependencies.insert(compilation.dependencies.begin(), compilation.dependencies.end());
    if (!compilation.succeeded) failures.push_back(compilation);
  }

  const Compiler& compiler;
  const Folder& folder;
  Recipe recipe;
  fs::path out;
  Dependencies dependencies;
  std::vector<Compilation> failures;
};

// With the precompiled header.
Words HostFlags(const Compiler& compiler);
// Makes host_N.o from each source that the operator needs, and links them to the program `generate`. `keys` is the
// header that declares the kernel's template parameters, if there is one.
void BuildHost(Build& build, const fs::path& keys);

class KernelBuild {
 public:
  explicit KernelBuild(Build& build);

  // The header that declares the kernel's template parameters, or an empty path.
  fs::path KeysHeader() const;
  // Makes tuple_N.so for each tuple_N.cpp that the generator wrote, or else tuple_N_key_K.so for each tiling key.
  // Tuples that the kernel cannot tell apart are links to one.
  void CompileTuples();
  // For when the host code did not build, so that there are no tuples: finds what the kernel lacks too.
  void CheckWithoutHost();

 private:
  struct Tuple {
    std::string name;
    std::set<std::string> names;        // in the files that it reads
    std::map<std::string, Unit> units;  // by what follows the tuple's name in their libraries' names
  };

  Unit UnitOf(const std::string& tuple) const;
  Words ConstantKeys(const Unit& probe, const std::set<std::string>& names) const;
  Tuple PlanTuple(const std::string& name) const;

  Build& build_;
  Unit bare_;    // the source alone
  Paths files_;  // that it reads, but for ours and the system's
};

}  // namespace opconform::ops::builder
