// The user's C++ compiler, set up to build against the kit. It runs in the user's folder, so that relative paths in
// CXX, CXXFLAGS and CPATH keep their meaning. All other paths must be absolute.
#pragma once

#include "ops/npu/builder/cache.h"
#include "ops/npu/builder/process.h"

namespace opconform::ops::builder {

// A source file, and how to read it.
struct Unit {
  fs::path source;
  Paths include_folders;  // These come before the kit's headers.
  Words flags;
};

struct Compilation : Outcome {
  Unit unit;
  Dependencies dependencies;
};

class Compiler {
 public:
  // Reads CXX and CXXFLAGS.
  explicit Compiler(fs::path kit);

  const fs::path& kit() const { return kit_; }
  const Words& user_flags() const { return user_flags_; }
  bool is_clang() const { return is_clang_; }
  // "gcc version 12.2.0 (Debian 12.2.0-14)"
  const std::string& version() const { return version_; }
  // What it prints for a flag such as -dumpversion.
  std::string Ask(const std::string& flag) const;
  // Differs if the compiler, its flags or the kit does.
  const std::string& key() const { return key_; }

  // The flags, and then those that include a header of the kit. It is precompiled once for all builds, since our
  // headers take most of a build's time.
  Words WithPrecompiled(const std::string& header, Words flags) const;

  Compilation Compile(const Unit& unit, const fs::path& object) const;
  // To a program or, if the name ends in .so, a library. Either links the framework. The messages have mangled names.
  Outcome Link(const Paths& objects, const fs::path& output, const Words& flags = {}) const;
  // The messages of a compilation that makes nothing.
  std::string Check(const Unit& unit) const;
  std::string Preprocess(const Unit& unit) const { return Run(Command(unit, {"-E", "-P"})).output; }
  // The files that the unit reads, as the compiler spells them. One that is not found has the name in its #include.
  Paths Included(const Unit& unit, const fs::path& scratch_file) const;
  bool IsOursOrSystems(const fs::path& header) const;

 private:
  Words Command(const Unit& unit, const Words& last) const;
  Dependencies DependenciesOf(const Unit& unit, const fs::path& rule) const;

  fs::path kit_;
  Words program_;
  Words user_flags_;
  Paths search_folders_;  // for headers, after a unit's own
  std::string key_;
  std::string version_ = "unknown";
  bool is_clang_ = false;
};

// Makes code report the branches that it takes to the framework.
inline constexpr const char* kTraceFlag = "-fsanitize-coverage=trace-pc";

// The flags of device code: the macros of the vendor's compiler for the Atlas A2 vector core.
Words KernelFlags();

// Flags by which findings name the files relative to `folder`, however the compiler found them.
Words RelativeNames(const Paths& files, const fs::path& folder);

// The files after the colon in a rule for make.
Paths Prerequisites(std::string_view rule);

}  // namespace opconform::ops::builder
