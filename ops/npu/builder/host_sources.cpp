#include "ops/npu/builder/host_sources.h"

namespace opconform::ops::builder {

HostSources::HostSources(const Folder& folder, std::string name) : name_(std::move(name)) {
  AddFolder(folder);
  for (Folder& dependency : folder.Dependencies()) AddFolder(std::move(dependency));
  if (folder.repository().empty()) return;
  // The repository stands as the folder of its common sources, so that all operators compile them alike.
  const Folder& common = folders_.emplace_back(folder.repository() / "common");
  for (const fs::path& file : folder.CommonSources())
    sources_.push_back({file, &common, Use::kIfNeeded, Source::Of(file)});
}

void HostSources::AddFolder(Folder folder) {
  if (std::ranges::count(folders_, folder.path(), &Folder::path) > 0) return;
  const Folder& added = folders_.emplace_back(std::move(folder));
  for (const fs::path& file : added.Sources("op_host"))
    sources_.push_back({file, &added, added.UseOf(file), Source::Of(file)});
}

bool HostSources::Registers(const Source& text, std::string_view macro) const {
  return std::ranges::any_of(text.Calls(macro), [&](Source::Call& call) {
    std::erase(call.arguments[0], '"');
    return IsSameName(call.arguments[0], name_);
  });
}

const HostSource* HostSources::Require(std::string_view function) {
  HostSource* best = nullptr;
  const auto rank = [](const HostSource* source) { return std::pair(!source->is_taken, source->use); };
  for (HostSource& source : sources_) {
    const bool has_it = source.text.Mentions(function) && Registers(source.text, "IMPL_OP");
    const bool sets_it = source.is_taken && source.text.Mentions(fmt::format("Set{}", function));
    if ((has_it || sets_it) && (best == nullptr || rank(&source) < rank(best))) best = &source;
  }
  if (best == nullptr || best->use == Use::kNever) return nullptr;
  best->is_taken = true;
  return best;
}

std::vector<const HostSource*> HostSources::TakeRegistered() {
  const Folder& own = folders_[0];
  const auto take_all_of = [&](const Folder* folder) {
    for (HostSource& source : sources_) {
      const bool defines_another = !source.text.Calls("OP_ADD").empty() && !Registers(source.text, "");
      // The repositories choose their sources by name, and leave any other alone.
      const bool is_wanted = Match(source.file.lexically_relative(folder->path()), "tiling") ||
                             (folder == &own && (own.repository().empty() || Match(source.file.stem(), "_def|infer") ||
                                                 !source.text.Calls("OP_ADD").empty()));
      source.is_taken |= source.folder == folder && source.use == Use::kAlways && is_wanted && !defines_another;
    }
  };
  take_all_of(&own);
  for (const char* function : {"Tiling", "InferShape"}) {
    // A folder need not name the one that has its function, since all of a repository is one library.
    if (Require(function) != nullptr || own.repository().empty()) continue;
    for (const fs::path& sibling : EntriesOf(own.path().parent_path())) {
      for (const fs::path& file : FilesUnder(sibling / "op_host")) {
        const std::string text = file.extension() == ".cpp" ? ReadFile(file) : "";
        // Reading every source as tokens would take seconds.
        if (LowerCase(text).find(Squeezed(name_)) != std::string::npos && Registers(Source(text), "IMPL_OP"))
          AddFolder(Folder(sibling));
      }
    }
  }
  Require("InferShape");
  // Classes of tiling register themselves from files that nothing refers to.
  if (const HostSource* tiling = Require("Tiling")) take_all_of(tiling->folder);
  std::vector<const HostSource*> taken;
  for (HostSource& source : sources_) {
    source.is_taken |= source.use == Use::kAlways && Registers(source.text, "REGISTER_");
    if (source.is_taken) taken.push_back(&source);
  }
  return taken;
}

std::vector<HostSource*> HostSources::Defining(const std::string& symbol) {
  const std::string qualified = symbol.substr(0, symbol.find_first_of("(<["));
  const Words parts = Split(qualified.substr(qualified.rfind(' ') + 1), ':');
  std::vector<HostSource*> found;
  for (HostSource& source : sources_) {
    const std::set<std::string> names = source.text.OuterNames();
    // The function and its class, or else its namespace.
    if (std::all_of(parts.end() - std::min<ptrdiff_t>(2, std::ssize(parts)), parts.end(), [&](const std::string& part) {
          return names.contains(part.substr(part.starts_with('~') ? 1 : 0));
        }))
      found.push_back(&source);
  }
  return found;
}

Paths HostSources::CMakeFiles() const {
  Paths files;
  for (const Folder& folder : folders_) Append(files, folder.CMakeFiles());
  return files;
}

}  // namespace opconform::ops::builder
