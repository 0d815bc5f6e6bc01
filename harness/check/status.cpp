#include "harness/check/status.h"

#include <algorithm>

#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/check/evidence.h"

namespace opconform::harness {
namespace {

bool AsksFor(const Rule& rule, int32_t error) { return rule.status == kAnyError || rule.status == error; }

// The rule that lets a call be refused with a status that no page asks for, if any does.
const Rule* ExcuseFor(const RuleList& found, int32_t status, bool must_refuse) {
  const auto excuse = std::ranges::find_if(found, [&](const Rule* rule) {
    // Where the vendor's library refuses what a page allows, its code is as good as that of any other fault.
    const bool sides_with_the_vendor =
        rule->kind == RuleKind::kDisputed && rule->status == kStatusSuccess && must_refuse && status == kStatusInvalid;
    return status != kStatusSuccess && (rule->kind == RuleKind::kOpen || sides_with_the_vendor);
  });
  return excuse == found.end() ? nullptr : *excuse;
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
  const bool is_as_asked =
      reply.status == kStatusSuccess
          ? !must_refuse
          : std::ranges::any_of(found, [&](const Rule* any) { return AsksFor(*any, reply.status); });
  const Rule* excuse = is_as_asked ? nullptr : ExcuseFor(found, reply.status, must_refuse);
  if (excuse != nullptr) {
    const reports::Aspect aspect = must_refuse ? reports::Aspect::kStatuses : AspectOf(*excuse);
    ++judgement.EvidenceOf(aspect).excused[std::string(excuse->id)].calls;
    return;
  }
  if (must_refuse) judgement.CountCall(reports::Aspect::kStatuses);
  if (is_as_asked) return;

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
