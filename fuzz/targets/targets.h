// The fuzz targets for opconform's own libraries and parsers. Each aborts at the first fault, as libFuzzer expects.
#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <source_location>
#include <string_view>

#include "fuzz/libfuzzer.h"
#include "harness/generate/decoder.h"
#include "harness/run/targets.h"

namespace opconform::fuzz {

inline void Require(bool holds, std::string_view what, std::source_location where = std::source_location::current()) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: expected {}\n", where.file_name(), where.line(), what);
  std::abort();
}

// These run cases through the harness's judges.
Test JudgedCases(harness::Fuzzer fuzzer, const harness::Target& target);
Test HostAgainstModel(const harness::Target& host, const harness::Target& model);

// These hold a library to what docs/host.md promises, of calls that no case can express.
Test RuntimeCalls(const harness::Target& target);
Test SharedViews(const harness::Target& target);

// The format of a case file is told from its contents, so the three differ only in their corpus and the file's name.
Test CaseFiles(const char* name);
Test WaiverFiles();
Test AccuracyFiles();
Test ResultFiles();

}  // namespace opconform::fuzz
