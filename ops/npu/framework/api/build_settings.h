// What the build tells the framework about the operator that it links.
#pragma once

#pragma GCC visibility push(default)
namespace opconform::ops::framework {

struct BuildSettings {
  const char* type = "";  // chooses among several operators
  bool auto_sync = true;
  const char* auto_sync_origin = "";  // empty for the default
  bool api_broadcasts = false;
};

bool SetBuildSettings(const BuildSettings& settings);
const BuildSettings& TheBuildSettings();

// Ends the call, because its host code has reached something that was not built or is not modelled.
[[noreturn]] void Unsupported(const char* what);

}  // namespace opconform::ops::framework
#pragma GCC visibility pop
