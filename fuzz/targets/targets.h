// The fuzz targets for opconform's own libraries and parsers. Each aborts at the first fault, as libFuzzer expects.
#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <source_location>
#include <string_view>

#include "fuzz/libfuzzer.h"
#include "harness/base/error.h"
#include "harness/generate/decoder.h"
#include "harness/run/targets.h"

namespace opconform::fuzz {

inline void Require(bool holds, std::string_view what, std::source_location where = std::source_location::current()) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: expected {}\n", where.file_name(), where.line(), what);
  std::abort();
}

// These run cases through the harness's checks. The catalogue must outlive a test that is given one.
Test JudgedCases(const harness::Catalogue& catalogue, harness::Fuzzer fuzzer, const harness::Target& target);
Test HostAgainstModel(const harness::Catalogue& catalogue, const harness::Target& host, const harness::Target& model);

// These hold a library to what docs/host.md promises, of calls that no case can express.
Test RuntimeCalls(const harness::Target& target);
Test SharedViews(const harness::Target& target);

// These give false for a file that is refused. The format of a case file is told from its contents, so those three
// differ only in their corpus and the file's name.
Test CaseFiles(const harness::Catalogue& catalogue, const char* name);
Test WaiverFiles(const harness::Catalogue& catalogue);
Test SupportFiles(const harness::Catalogue& catalogue);
Test AccuracyFiles(const harness::Catalogue& catalogue);
Test OperatorFiles(const harness::Catalogue& catalogue);
Test ResultFiles();

}  // namespace opconform::fuzz
