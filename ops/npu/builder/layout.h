// An operator's folder, as a part of the repository or msopgen project that holds it.
#pragma once

#include <map>

#include "ops/npu/builder/cmake_reader.h"

namespace opconform::ops::builder {

// The name that the vendor's build files have for Atlas A2.
inline constexpr const char* kChip = "ascend910b";

// How a source file stands to the build for Atlas A2.
enum class Use {
  kAlways,
  kIfNeeded,  // Its repository compiles it, but by its name it is for another chip.
  kNever,     // It is in another chip's subfolder.
};

class Folder {
 public:
  explicit Folder(fs::path path);

  const fs::path& path() const { return path_; }
  std::string name() const { return path_.filename(); }
  // Empty if the folder is in none.
  const fs::path& repository() const { return repository_; }
  Paths CMakeFiles() const;
  // What those would run in a build for Atlas A2.
  const std::vector<CMakeCommand>& commands() const { return commands_; }

  // The sources under op_host or op_kernel, but for the hand-written API and the code for other processors.
  Paths Sources(std::string_view part) const;
  Use UseOf(const fs::path& source) const;
  // The host code that all of the repository shares.
  Paths CommonSources() const;

  Paths HostIncludeFolders() const;
  // The repositories copy each op_kernel to TREE/NAME, so that "../NAME/x.h" is another operator's header. This makes
  // such a tree of links, and returns the folders in which a kernel looks for headers.
  Paths KernelIncludeFolders(const fs::path& tree) const;

  // The operators' folders around this one, by name. Of two with one name, the nearer is taken.
  std::map<std::string, fs::path> Neighbours() const;
  // The folders that DEPENDENCIES names, and those that theirs do.
  std::vector<Folder> Dependencies() const;

 private:
  // Those of these paths that exist below the parents that hold shared code.
  Paths Shared(std::initializer_list<const char*> paths) const;

  fs::path path_;
  fs::path repository_;
  Paths shared_parents_;  // the nearest first
  std::vector<CMakeCommand> commands_;
  std::map<std::string, bool> is_for_a2_ = {{"arch22", true}, {"arch32", true}};  // by a subfolder's name
};

}  // namespace opconform::ops::builder
