// What a report says of a target's files and settings.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "reports/results.h"

namespace opconform::harness {

// Empty if the file cannot be read, or is a pipe, which can be read only once.
std::string Sha256(const std::string& path);

// The variables of the environment that change what a target does or, if it is source, how it is built.
std::map<std::string, std::string> TargetVariables(bool is_source);

// Takes over what the builder has noted in that folder: the hash of the sources, and the compiler.
void IdentifySources(const std::filesystem::path& build, reports::Target& target);

}  // namespace opconform::harness
