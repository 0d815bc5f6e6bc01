// Known findings that the user has decided to accept.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "reports/results.h"

namespace opconform::harness {

// An empty list narrows nothing. The names are those that results use.
struct Waiver {
  std::string rule;
  std::vector<std::string> operators;
  std::vector<std::string> dtypes;
  std::vector<std::string> products;
  std::string reason;
};

// Throws InputError with the file, line and field; an unknown rule, operator, dtype or product is an error.
std::vector<Waiver> LoadWaivers(const std::filesystem::path& path);

// The same for the bytes of a file called `name`.
std::vector<Waiver> ParseWaivers(std::string_view bytes, const std::string& name);

// Waives each finding all of whose dtypes are covered, and lists the waivers that match nothing.
void ApplyWaivers(const std::vector<Waiver>& waivers, reports::Results& results);

}  // namespace opconform::harness
