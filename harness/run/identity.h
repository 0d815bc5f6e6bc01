// What a report says of a target's files and settings.
#pragma once

#include <map>
#include <string>

namespace opconform::harness {

// Empty if the file cannot be read.
std::string Sha256(const std::string& path);

// The variables of the environment that change what a target does.
std::map<std::string, std::string> AscendSettings();

}  // namespace opconform::harness
