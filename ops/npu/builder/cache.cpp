#include "ops/npu/builder/cache.h"

#include <fcntl.h>
#include <sha2.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>

namespace opconform::ops::builder {
namespace {

constexpr size_t kKeyLength = 24;
constexpr std::chrono::days kKeptFor(30);

std::string Hash(std::string_view text) { return Sha256(text).substr(0, kKeyLength); }

// For each, the hash of its contents, its path and a NUL.
std::string Checksums(const Dependencies& files) {
  std::string text;
  for (const fs::path& file : files) {
    std::error_code error;
    text += (fs::is_regular_file(file, error) ? Hash(ReadFile(file)) : std::string(kKeyLength, '-')) + file.native();
    text += '\0';
  }
  return text;
}

}  // namespace

std::string Sha256(std::string_view text) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digest{};
  return SHA256Data(reinterpret_cast<const uint8_t*>(text.data()), text.size(), digest.data());
}

std::string KeyOf(const Words& words, const Paths& paths) {
  Dependencies files(paths.begin(), paths.end());
  for (const fs::path& path : paths) std::ranges::copy(FilesUnder(path), std::inserter(files, files.end()));
  return Hash(Join(words, std::string(1, '\0')) + Checksums(files));
}

fs::path CacheFolder() {
  for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", "."), {"HOME", ".cache"}}) {
    const char* value = std::getenv(variable);
    std::error_code error;
    if (value != nullptr && *value != '\0')
      return (fs::weakly_canonical(fs::absolute(value), error) / below / "opconform/operators").lexically_normal();
  }
  Fail("there is no folder for the cache; set XDG_CACHE_HOME");
}

void RemoveOldBuilds() {
  for (const fs::path& build : EntriesOf(CacheFolder())) {
    const std::string name = build.filename();
    std::error_code error;
    if (name.size() == kKeyLength && name.find_first_not_of("0123456789abcdef") == std::string::npos &&
        !fs::is_symlink(build, error) && fs::exists(build / "lock", error) &&
        fs::last_write_time(build, error) < fs::file_time_type::clock::now() - kKeptFor)
      fs::remove_all(build, error);
  }
}

CacheEntry::CacheEntry(const std::string& key) : folder_(CacheFolder() / key) {
  std::error_code error;
  fs::create_directories(folder_, error);
  fs::last_write_time(folder_, fs::file_time_type::clock::now(), error);
  lock_ = open((folder_ / "lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0 || flock(lock_, LOCK_EX) != 0)
    Fail("the cache cannot be made; set XDG_CACHE_HOME to a folder that can be written");
}

CacheEntry::~CacheEntry() { close(lock_); }

bool CacheEntry::NeedsBuild() const {
  if (fs::exists(folder_ / "checksums") && ReadFile(folder_ / "checksums") == Checksums(dependencies())) return false;
  fs::remove(folder_ / "checksums");
  for (const fs::path& entry : EntriesOf(folder_)) {
    if (entry.filename() != "lock") fs::remove_all(entry);
  }
  return true;
}

void CacheEntry::Finish(const Dependencies& dependencies) const {
  const fs::path cache = folder_.parent_path();
  Dependencies outside;
  for (const fs::path& file : dependencies) {
    // A link in the cache may lead out of it.
    std::error_code error;
    const fs::path path = IsUnder(file, cache) ? fs::weakly_canonical(file, error) : file;
    if (!error && !IsUnder(path, cache)) outside.insert(path);
  }
  WriteFile(folder_ / "checksums.new", Checksums(outside));
  fs::rename(folder_ / "checksums.new", folder_ / "checksums");
}

Dependencies CacheEntry::dependencies() const {
  Dependencies files;
  for (const std::string& line : Split(ReadFile(folder_ / "checksums"), '\0'))
    files.insert(line.substr(std::min(kKeyLength, line.size())));
  return files;
}

}  // namespace opconform::ops::builder
