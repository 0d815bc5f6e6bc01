#include "harness/check/judgement.h"

#include "harness/base/excuse.h"

namespace opconform::harness {

reports::Evidence& Judgement::CountCall(reports::Aspect aspect) {
  reports::Evidence& evidence = EvidenceOf(aspect);
  const auto size = static_cast<uint64_t>(Size(*call_));
  evidence.AddCalls(1, size, size);
  return evidence;
}

void Judgement::CountValues(uint64_t elements, uint64_t binades) {
  EvidenceOf(reports::Aspect::kValues).binades |= binades;
  if (elements > 0) CountCall(reports::Aspect::kValues).elements += elements;
}

void Judgement::ExcuseValues(Excuse excuse, uint64_t elements) {
  if (elements == 0) return;
  reports::Excused& excused = EvidenceOf(reports::Aspect::kValues).excused[std::string(Info(excuse).id)];
  ++excused.calls;
  excused.elements += elements;
}

}  // namespace opconform::harness
