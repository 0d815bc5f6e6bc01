// Chooses the host sources of one operator, from a repository that would put all of its host code in one library.
#pragma once

#include <deque>

#include "ops/npu/builder/layout.h"
#include "ops/npu/builder/tokens.h"

namespace opconform::ops::builder {

struct HostSource {
  fs::path file;
  const Folder* folder;  // whose include folders it uses
  Use use;
  Source text;
  bool is_taken = false;
};

class HostSources {
 public:
  HostSources(const Folder& folder, std::string name);

  // The folder's own for Atlas A2, and those elsewhere that register functions for the operator.
  std::vector<const HostSource*> TakeRegistered();
  // Those that seem to define a symbol, such as `ns::Class::Function(int)` or `vtable for Class`.
  std::vector<HostSource*> Defining(const std::string& symbol);
  // The CMake files of other folders that the choice rests on.
  Paths CMakeFiles() const;

 private:
  void AddFolder(Folder folder);
  bool Registers(const Source& text, std::string_view macro) const;
  // Takes the first source that registers the function, unless one is taken already. Returns that, or null.
  const HostSource* Require(std::string_view function);

  std::string name_;
  std::deque<Folder> folders_;  // The operator's own is the first.
  std::deque<HostSource> sources_;
};

}  // namespace opconform::ops::builder
