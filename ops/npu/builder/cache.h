// The folders in which builds are kept.
#pragma once

#include <set>

#include "ops/npu/builder/text.h"

namespace opconform::ops::builder {

// What a build was made from. A path with no file counts too: the build is stale once there is one.
using Dependencies = std::set<fs::path>;

std::string Sha256(std::string_view text);

// A name for these words, and for the paths and contents of the files that are, or are under, `paths`.
std::string KeyOf(const Words& words, const Paths& paths = {});

// opconform/operators, in XDG_CACHE_HOME or else in ~/.cache.
fs::path CacheFolder();
// Those that were not used for 30 days. Any other folder in the cache is not ours.
void RemoveOldBuilds();

// One build's folder, which is locked while this lives.
class CacheEntry {
 public:
  explicit CacheEntry(const std::string& key);
  CacheEntry(const CacheEntry&) = delete;
  ~CacheEntry();

  const fs::path& folder() const { return folder_; }
  // True if the build is unfinished or a dependency has changed. The folder is then emptied.
  bool NeedsBuild() const;
  // Marks the build as finished. Files in the cache are left out, since they follow from the others.
  void Finish(const Dependencies& dependencies) const;
  Dependencies dependencies() const;

 private:
  fs::path folder_;
  int lock_;
};

}  // namespace opconform::ops::builder
