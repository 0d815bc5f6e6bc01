// What came of running one case.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/abi_names.h"
#include "harness/base/case.h"
#include "harness/base/data.h"
#include "reports/results.h"

namespace opconform::harness {

// Part of a finding's key, so they never change.
namespace symptoms {
inline constexpr const char* kCrash = "crash";
inline constexpr const char* kHang = "hang";
inline constexpr const char* kDeviceError = "device-error";
inline constexpr const char* kRefused = "refused";
inline constexpr const char* kAccepted = "accepted";
inline constexpr const char* kWrongStatus = "wrong-status";
inline constexpr const char* kNoExecutor = "no-executor";
inline constexpr const char* kStrayWrite = "stray-write";
inline constexpr const char* kWrongValue = "wrong-value";
inline constexpr const char* kGrossError = "gross-error";
inline constexpr const char* kDiffers = "differs";
inline constexpr const char* kImprobable = "improbable";
inline constexpr const char* kLeak = "leak";
inline constexpr const char* kModeChanged = "mode-changed";
inline constexpr const char* kKernelFault = "kernel-fault";
inline constexpr const char* kIrregular = "irregular";
inline constexpr std::array kAll = {kCrash,      kHang,        kDeviceError, kRefused,    kAccepted, kWrongStatus,
                                    kNoExecutor, kStrayWrite,  kWrongValue,  kGrossError, kDiffers,  kImprobable,
                                    kLeak,       kModeChanged, kKernelFault, kIrregular};
}  // namespace symptoms

// What a reproducer checks: that probe(step, arguments...) lies between two bounds, or is NaN if they are.
// The probes are defined in reproducer.mustache. Without one, it is enough that the program ends.
struct Claim {
  std::string probe;
  std::vector<int64_t> arguments;
  double low = 0;
  double high = 0;
  size_t output = 0;  // the one that a probe of values reads
};

struct Violation {
  std::string rule;
  std::string symptom;
  std::string expected;
  std::string actual;
  Claim claim;
  reports::Severity severity = reports::Severity::kFailure;
  // The cause may be anything about the call, so the rule is only a fallback: see RuleToFileUnder.
  bool cause_unknown = false;
  // Another value altogether, not an inaccurate one. Kept apart so that a known inaccuracy cannot hide a layout bug.
  bool far_off = false;
  bool may_refuse = false;  // an open rule bears on the call, so refusing it would be a fix too
  double ulps = 0;
  std::vector<Literal> inputs;  // of each input, the element that gave the wrong value; for the shrinker
  int step = 0;
  int action = 0;       // the one that showed it, by its place in the lowered case
  std::string summary;  // in plain words, where the two texts above are not
  std::string stack;    // of a crash

  // It says nothing of the library's accuracy, unless the shrinker finds that one element is enough.
  bool MayBeMisplaced() const { return symptom == symptoms::kWrongValue && cause_unknown; }
  bool IsInaccuracy() const { return ulps > 0 && !far_off; }
};

enum class Excuse : uint8_t;

// A part of a case that could not be judged.
struct Omission {
  std::string reason;
  std::optional<Excuse> excuse;    // without one, the run is incomplete
  std::vector<std::string> rules;  // those that it leaves partly run
};

// What a phase answered.
struct Reply {
  std::string function;
  int32_t status = 0;
  std::string message;  // the library's own
};

// "aclnnErfc returned 161002 (ACLNN_ERR_PARAM_INVALID): its message"
inline std::string Describe(const Reply& reply) {
  return reply.function + " returned " + StatusText(reply.status) + (reply.message.empty() ? "" : ": " + reply.message);
}

// An element with one of the largest errors in its call.
struct Peak {
  double ulps = 0;
  int step = 0;
  Literal input;  // the parts of each input in turn
};
inline constexpr size_t kPeaksOfACall = 64;

// One check of a step's result, element by element.
struct StepDetail {
  int step = 0;
  std::vector<Bytes> inputs;
  std::vector<Bytes> outputs;
  std::vector<bool> wrong;   // of the output below
  std::vector<double> ulps;  // likewise, if its errors are measured
  double limit_ulps = 0;     // if the standard is in ULP
  size_t output = 0;         // the first that has a wrong element, if any has
};

// The way that calls took through an operator that was built from source.
struct Path {
  std::optional<int64_t> tiling_key;  // of the last call that the tiling function accepted
  std::vector<int64_t> branches;      // of the host code and the kernel, by numbers that only tell them apart
};

struct Outcome {
  std::vector<Violation> violations;
  std::vector<Omission> omissions;
  reports::Measurements measurements;
  std::optional<Reply> refusal;       // of the last step that was planned, in either phase
  std::vector<Peak> peaks;            // only if the case is a search
  std::vector<OutputShape> inferred;  // the case was run with these in place of its own
  std::vector<StepDetail> details;    // only if the case wants them
  Path path;
  int64_t oracle_steps = 0;  // see oracle/work_budget.h
  bool out_of_memory = false;
  bool device_lost = false;  // the next case needs a new process
};

}  // namespace opconform::harness
