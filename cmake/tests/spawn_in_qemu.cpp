// Preloaded into the aarch64 command, so that its workers start under qemu too. Otherwise only the kernel's
// binfmt_misc could run them, and setting that up needs root.
#include <dlfcn.h>
#include <spawn.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <vector>

// qemu itself could not load this library.
[[gnu::constructor]] static void KeepFromChildren() { unsetenv("LD_PRELOAD"); }

extern "C" int posix_spawn(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                           const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
  std::string qemu = "/usr/bin/qemu-aarch64";
  std::string program = std::filesystem::is_symlink(path) ? std::filesystem::read_symlink(path).string() : path;
  std::vector<char*> command = {qemu.data(), program.data()};
  do {
    command.push_back(*++arguments);
  } while (*arguments != nullptr);
  const auto spawn = reinterpret_cast<decltype(&posix_spawn)>(dlsym(RTLD_NEXT, "posix_spawn"));
  return spawn(pid, qemu.c_str(), actions, attributes, command.data(), environment);
}
