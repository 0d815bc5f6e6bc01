// Runs a program that was built from source, and listens to what the model inside it says.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/device/activity.h"

namespace opconform::harness {

struct ProgramEvent {
  std::string kind;  // "fault", "warning", "unsupported", "stop", "place", "missing" or "wrote"
  std::string subject;
  std::string detail;
  std::string launch;  // the latest before it
};

struct ProgramRun {
  enum class End : uint8_t { kByItself, kHung, kTooLong, kInterrupted };

  End end = End::kByItself;
  int status = 0;  // as from wait
  uint64_t launches = 0;
  uint64_t finished_launches = 0;
  std::string last_launch;
  std::vector<ProgramEvent> events;  // the first of each kind and subject
  std::string log;
};

// In the working folder, with no input. It hangs if `limit` passes with no launch or core starting.
ProgramRun RunProgram(const std::filesystem::path& executable, const std::vector<std::string>& arguments,
                      Seconds limit);

}  // namespace opconform::harness
