// Values from a Python function, or as a case has stored them.
#pragma once

#include <functional>
#include <optional>

#include "harness/check/reference.h"

namespace opconform::harness {

// For Signature::reference_bytes: some 25 arrays of doubles in Python, and the messages.
inline constexpr int kPythonBytes = 256;

// What the rest of the operator's description says. The functions may be empty.
struct PythonDetails {
  OpenClLimits opencl;
  std::function<Reference::Terms(const Call& call, size_t output, Product product)> terms;
  std::function<std::string(const CallResult& result, size_t output, int64_t index)> describe_inputs;
};

// It runs no code unless ThePythonChannel has the operator.
std::shared_ptr<const ResultChecker> MakePythonChecker(PythonDetails details);

// With the inputs that golden files make for its valid calls. Nothing if none does. Throws InputError.
std::optional<Case> WithGoldenInputs(const Case& test_case, Product product);

// Runs the golden file's functions on a valid call. Throws InputError if one fails.
void TryReference(const Call& call, Product product);

bool UsesPython(const Case& test_case);

// The case as it can be replayed without Python. `details` are those of a run of it, and may be empty.
// Throws InputError.
Case WithStoredValues(const Case& test_case, const Violation& violation, std::span<const StepDetail> details,
                      Product product);

}  // namespace opconform::harness
