// Users' files as text and as JSON, however they were saved. Every error is an InputError that names the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "harness/cases/case_json.h"
#include "harness/import/field.h"
#include "reports/results.h"

namespace opconform::harness {

inline constexpr size_t kMaxFileBytes = size_t{64} << 20;

std::string ReadBytes(const std::filesystem::path& path);

// From UTF-8, UTF-16 or GBK to UTF-8, without a byte order mark and with \n ending every line.
std::string DecodeText(std::string_view bytes, const std::string& name);

// Takes comments too. A key that occurs twice in one object is an error.
Node ParseJson(std::string_view text, const std::string& name);

Json ToJson(const Node& node);

Json ReadJsonFile(const std::filesystem::path& path);

reports::Results ReadResults(const std::filesystem::path& path);

}  // namespace opconform::harness
