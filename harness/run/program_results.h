// From what happened in a program to its findings, and to the evidence for a pass.
#pragma once

#include <string>

#include "harness/run/program_process.h"
#include "reports/results.h"

namespace opconform::harness {

// The program takes the place of an operator, under `name`. The target is left for the caller to fill in.
reports::Results ProgramResults(const std::string& name, const ProgramRun& run, Seconds limit);

}  // namespace opconform::harness
