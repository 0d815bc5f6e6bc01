// Every ground on which a case or an element may go unjudged, besides the open rules. What has none blocks a pass.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "reports/evidence.h"

namespace opconform::harness {

enum class Excuse : uint8_t {
  // Of cases.
  kNotSelected,
  kUnsafe,
  kNotTimed,
  kMemoryCap,
  kMachineMemory,
  kOptionalCall,
  kSecondThread,
  kNoGuardPages,

  // Of a source folder.
  kFramework,
  kDeclined,
  kOneShape,
  kApiBroadcasts,
  kOtherTuples,
  kFixedAttribute,
  kNoFormula,
  kOverBudget,

  // Of elements.
  kInvalidBool,
  kOutsideDomain,
  kOracleDoubt,
  kNoInteger,
  kComplexNotFinite,
  kEarlyOverflow,
  kSignallingNan,
  kCoarseNoise,
  kUnbounded,
  kUnspecifiedOutput,
  kTooManyTerms,
  kNotStored,
  // Of elements that were judged, but against a second answer.
  kOtherFormula,
  kRoundedOperand,
  kRoundedComparison,
  kLimitAtInfinity,
  kUnwrapped,
  kSaturated,
  kFlushed,
  kCallersMode,
  kWorkingPrecision,
};

struct ExcuseInfo {
  Excuse excuse;
  std::string_view id;     // users store it, so it never changes
  reports::Aspect aspect;  // under which it is counted
  bool makes_partial;      // see reports::Excuse
  std::string_view statement;
  std::string_view source;
};

std::span<const ExcuseInfo> AllExcuses();
const ExcuseInfo& Info(Excuse excuse);

}  // namespace opconform::harness
