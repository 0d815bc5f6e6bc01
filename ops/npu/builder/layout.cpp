#include "ops/npu/builder/layout.h"

namespace opconform::ops::builder {
namespace {

// As in experimental/CATEGORY/NAME.
constexpr int kMaxDepth = 3;
constexpr const char* kOtherChip =
    "arch(20|3[015-9]|[4-9][0-9])|regbase|(^|_|ascend)(310[pb]?|950|910_95|simt)(_|$)|_apt$";

bool IsFolder(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

bool HoldsSharedCode(const fs::path& folder) {
  return IsFolder(folder / "common/inc") || IsFolder(folder / "common/include") ||
         IsFolder(folder / "scripts/kernel/binary_config");
}

bool IsSource(const fs::path& file) { return file.extension() == ".cpp" || file.extension() == ".cc"; }

// A level at a time, so that the nearer of two is found first.
void AddOperators(const Paths& level, int depth, std::map<std::string, fs::path>& operators) {
  Paths next;
  for (const fs::path& parent : level) {
    for (const fs::path& folder : EntriesOf(parent)) {
      if (IsFolder(folder / "op_kernel") || IsFolder(folder / "op_host")) {
        operators.emplace(folder.filename(), folder);
      } else if (depth > 1 && !Match(folder.filename(), "^(\\..*|build(_out)?|third_party|tests|examples|scripts)$")) {
        next.push_back(folder);
      }
    }
  }
  if (!next.empty()) AddOperators(next, depth - 1, operators);
}

}  // namespace

Folder::Folder(fs::path path) : path_(std::move(path)) {
  fs::path parent = path_;
  for (int depth = 0; depth < kMaxDepth; ++depth) {
    parent = parent.parent_path();
    if (HoldsSharedCode(parent)) shared_parents_.push_back(repository_ = parent);
  }
  const std::string root = repository_.empty() ? path_ : repository_;
  CMakeVariables inherited = {{"ASCEND_COMPUTE_UNIT", kChip}, {"BUILD_OPEN_PROJECT", "ON"}};
  for (const char* name :
       {"CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR", "OPS_NN_DIR", "OPS_MATH_DIR", "OPS_CV_DIR", "OPS_TRANSFORMER_DIR"})
    inherited[name] = root;
  for (const fs::path& file : CMakeFiles()) {
    CMakeVariables own = inherited;
    Append(commands_, ReadCMake(ReadFile(file), file, file.parent_path() == path_ ? inherited : own));
  }
  for (const CMakeCommand& command : commands_) {
    const Words chips = command.After("COMPUTE_UNIT");
    const Words subfolders = command.After("TILING_DIR");
    if (chips.size() != subfolders.size() || !Contains(chips, kChip)) continue;
    for (const std::string& subfolder : subfolders) is_for_a2_[subfolder] = false;
    is_for_a2_[subfolders[std::ranges::find(chips, kChip) - chips.begin()]] = true;
  }
}

Paths Folder::CMakeFiles() const {
  return {path_ / "CMakeLists.txt", path_ / "op_host/CMakeLists.txt", path_ / "op_kernel/CMakeLists.txt"};
}

Paths Folder::Sources(std::string_view part) const {
  Paths sources = FilesUnder(path_ / part);
  std::erase_if(sources, [&](const fs::path& file) {
    return !IsSource(file) || Match(file.lexically_relative(path_), "/op_api/|/aclnn_|_aicpu|fallback");
  });
  return sources;
}

Use Folder::UseOf(const fs::path& source) const {
  for (const fs::path& subfolder : source.parent_path().lexically_relative(path_)) {
    const auto known = is_for_a2_.find(subfolder);
    if (known != is_for_a2_.end() ? !known->second : Match(subfolder, kOtherChip).has_value()) return Use::kNever;
  }
  return Match(source.stem(), kOtherChip) && !Match(name(), kOtherChip) ? Use::kIfNeeded : Use::kAlways;
}

Paths Folder::Shared(std::initializer_list<const char*> paths) const {
  Paths folders;
  for (const fs::path& parent : shared_parents_) {
    for (const char* path : paths) {
      if (IsFolder(parent / path)) folders.push_back(parent / path);
    }
  }
  return folders;
}

Paths Folder::CommonSources() const {
  Paths sources;
  for (const fs::path& folder : Shared({"common/src", "common/stub/op_tiling", "utils/src"}))
    std::ranges::copy_if(FilesUnder(folder), std::back_inserter(sources), IsSource);
  return sources;
}

Paths Folder::HostIncludeFolders() const {
  Paths folders = {path_ / "op_host", path_ / "op_kernel", path_.parent_path()};
  for (const CMakeCommand& command : commands_) {
    if (!command.name.ends_with("include_directories")) continue;
    for (const std::string& argument : command.arguments) {
      // A path into the toolkit has lost its variable, and starts at the root.
      const fs::path folder = (command.file.parent_path() / argument).lexically_normal();
      if (IsUnder(folder, repository_.empty() ? path_.parent_path() : repository_) && IsFolder(folder))
        folders.push_back(folder);
    }
  }
  Append(folders, shared_parents_);
  Append(folders, Shared({"common/inc", "common/inc/op_host", "common/include", "common/stub/op_tiling", "utils/inc"}));
  return folders;
}

Paths Folder::KernelIncludeFolders(const fs::path& tree) const {
  // An #include that starts with "../" finds the links from the first of these, one with "../../" from the second.
  Paths folders = {path_ / "op_kernel", tree / "_", tree / "_/_", tree / "_/_/_", tree / "common"};
  fs::create_directories(tree / "_/_/_");
  std::error_code taken;
  for (const fs::path& folder : Shared({"common/inc/op_kernel"})) fs::create_symlink(folder, tree / "inc", taken);
  for (const auto& [neighbour, folder] : Neighbours())
    fs::create_symlink(folder / "op_kernel", tree / neighbour, taken);
  Append(folders, Shared({"common/include/kernel", "common/include/op_kernel", "utils/inc/kernel"}));
  Append(folders, HostIncludeFolders());
  return folders;
}

std::map<std::string, fs::path> Folder::Neighbours() const {
  std::map<std::string, fs::path> operators;
  AddOperators({path_.parent_path()}, 1, operators);
  int depth = 1;
  for (fs::path parent = path_.parent_path(); !repository_.empty() && parent != repository_;) {
    parent = parent.parent_path();
    AddOperators({parent}, ++depth, operators);
  }
  return operators;
}

std::vector<Folder> Folder::Dependencies() const {
  std::map<std::string, fs::path> neighbours;
  std::vector<Folder> folders = {*this};
  for (size_t i = 0; i < folders.size(); ++i) {
    Words names;
    for (const CMakeCommand& command : folders[i].commands_) {
      Append(names, command.After("DEPENDENCIES"));
      if (command.name == "set") Append(names, command.After(folders[i].name() + "_depends"));
    }
    if (neighbours.empty() && !names.empty()) neighbours = Neighbours();
    for (const std::string& name : names) {
      const auto found = neighbours.find(fs::path(name).filename());
      if (found != neighbours.end() && std::ranges::count(folders, found->second, &Folder::path) == 0)
        folders.emplace_back(found->second);
    }
  }
  folders.erase(folders.begin());
  return folders;
}

}  // namespace opconform::ops::builder
