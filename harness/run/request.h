// What the user asked to have judged.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/base/case.h"
#include "harness/base/support.h"
#include "harness/formats/import.h"
#include "harness/formats/reference_reader.h"
#include "harness/generate/suite.h"
#include "harness/run/targets.h"

namespace opconform::harness {

enum class Purpose { kRun, kReplay, kFuzz, kBench };

struct Request {
  Catalogue catalogue;
  PythonReferences references;
  Target target;
  std::vector<const Operator*> operators;  // as named; see OperatorsAskedFor
  bool every_operator = false;             // and all others that the library exports
  bool operator_is_implied = false;        // by a source folder, and so narrows nothing
  std::vector<DType> dtypes;               // of the input; empty means all
  std::vector<std::string> filters;        // patterns, one of which a case's name must match; empty means any name
  std::vector<std::string> rules;          // likewise for one of the rules that bear on it
  Level level = Level::kStandard;
  std::optional<std::vector<Case>> cases;  // in place of the built-in ones
  std::vector<SkippedCase> skipped;        // the rest of their files
  Purpose purpose = Purpose::kRun;
  int rounds = 9;        // in how many processes a bench times each case
  std::string accuracy;  // the name of a built-in standard, or the text of an accuracy file
  Support support;
  std::string soc_name;  // empty means ask the library
  std::vector<int> devices = {0};
  uint64_t seed = 1;
  int jobs = 0;        // 0 means one for each core, or on hardware for each device
  double timeout = 0;  // in seconds; 0 means the target's default
  int shard = 1;
  int shard_count = 1;
  int64_t max_case_bytes = int64_t{800} << 20;
  bool oversized = false;  // try the cases past that too, where memory allows
  bool pedantic = false;
  bool unsafe = false;

  bool NamesOperators() const { return !operators.empty() && !every_operator && !operator_is_implied; }

  reports::RunLevel LevelOfRun() const {
    using enum reports::RunLevel;
    constexpr reports::RunLevel kByPurpose[] = {kCases, kReplay, kFuzz, kBench};
    return purpose == Purpose::kRun && !cases ? static_cast<reports::RunLevel>(level)
                                              : kByPurpose[static_cast<int>(purpose)];
  }
};

}  // namespace opconform::harness
