// Follows a case's script on the device, and judges each result as soon as the model says that it must be there.
#pragma once

#include <array>
#include <map>

#include "harness/cases/script.h"
#include "harness/judge/step.h"

namespace opconform::harness {

class ScriptRun {
 public:
  ScriptRun(Device& device, const Case& test_case, Judgement& judgement)
      : device_(device), case_(test_case), judgement_(judgement) {}

  void Run();

 private:
  bool CanTake(const Move& move);
  void TakeOnStep(const Action& action);
  void TakeOnRuntime(const Action& action);

  Device& device_;
  const Case& case_;
  Judgement& judgement_;
  std::map<int, Step> steps_;
  std::array<aclrtEvent, kScriptEvents> events_{};
};

}  // namespace opconform::harness
