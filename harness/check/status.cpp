#include "harness/check/status.h"

#include <algorithm>

#include "harness/check/evidence.h"
#include "harness/model/review.h"
#include "harness/model/rules.h"

namespace opconform::harness {
namespace {

bool Allows(const Rule* rule, int32_t status) {
  return status != kStatusSuccess &&
         (rule->kind == RuleKind::kOpen || rule->status == kAnyError || rule->status == status);
}

// The rule whose status the pages ask for.
const Rule& Deciding(const RuleList& found) {
  if (const Rule* refusal = RequiredRefusal(found)) return *refusal;
  const Rule* deciding = &rules::kValidCall;
  for (const Rule* rule : found) {
    if (rule->kind == RuleKind::kDisputed && deciding->status == kStatusSuccess) deciding = rule;
  }
  return *deciding;
}

}  // namespace

void CheckStatus(const RuleList& found, const Reply& reply, Judgement& judgement) {
  const Rule& rule = Deciding(found);
  const bool must_refuse = rule.status != kStatusSuccess;
  if (must_refuse) judgement.CountCall(reports::Aspect::kStatuses);
  if (reply.status == rule.status && rule.status != kAnyError) return;
  const auto allowing = std::ranges::find_if(found, [&](const Rule* other) { return Allows(other, reply.status); });
  if (allowing != found.end()) {
    if (!must_refuse) ++judgement.EvidenceOf(AspectOf(**allowing)).excused[std::string((*allowing)->id)].calls;
    return;
  }
  // Where the vendor's library refuses what a page allows, its code is as good as that of any other fault.
  const bool disputed_success = std::ranges::any_of(
      found, [](const Rule* other) { return other->kind == RuleKind::kDisputed && other->status == kStatusSuccess; });
  if (disputed_success && must_refuse && reply.status == kStatusInvalid) return;

  const char* symptom = symptoms::kWrongStatus;
  if (reply.status == kStatusSuccess) symptom = symptoms::kAccepted;
  if (rule.status == kStatusSuccess) symptom = symptoms::kRefused;
  const bool any_error = rule.status == kAnyError;
  const auto status = static_cast<double>(rule.status);
  Violation& violation =
      judgement.Violate(rule, symptom, any_error ? "any status but 0" : "status " + StatusText(rule.status),
                        Describe(reply), any_error ? Claim{"Failed", {}, 1, 1} : Claim{"Status", {}, status, status});
  violation.cause_unknown = &rule == &rules::kValidCall;
  if (rule.kind == RuleKind::kDisputed) violation.severity = reports::Severity::kDeviation;
}

}  // namespace opconform::harness
