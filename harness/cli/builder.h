#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace opconform::harness {

// Runs the kit's builder with these arguments, and returns the path of what it has made. Throws InputError if `subject`
// cannot be built. With `is_trial`, the reason for that is not printed, and is the message of the error.
std::filesystem::path RunBuilder(const std::vector<std::string>& arguments, const std::string& subject,
                                 bool is_trial = false);

}  // namespace opconform::harness
