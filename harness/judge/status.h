#pragma once

#include <string>
#include <string_view>

#include "harness/judge/judgement.h"
#include "harness/operators/operator.h"

namespace opconform::harness {

struct Reply {
  std::string function;
  int32_t status = kStatusSuccess;
  std::string message;  // the library's own
};

// Judges a status against the rules that bear on the call. Where several faults apply, any of their codes will do.
void JudgeStatus(const Clauses& clauses, const Reply& reply, Judgement& judgement);

}  // namespace opconform::harness
