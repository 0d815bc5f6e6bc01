#pragma once

#include <string>
#include <vector>

#include "opconform/diagnostics.h"

namespace opconform::ops::framework {

// The rules that the framework enforces beside the model's.
inline constexpr char kUnwrittenOutput[] = "unwritten-output";
inline constexpr char kTilingRule[] = "tiling";
inline constexpr char kInferredShape[] = "inferred-shape";

struct Diagnostic {
  opconformDiagnosticKind kind;
  std::string rule;
  std::string message;
  size_t output = 0;
  std::vector<int64_t> numbers;
  uint64_t tiling_key = 0;
  uint32_t cores = 0;
};

// For opconformTakeDiagnostic. Only the latest few are kept, since an ordinary program takes none.
void Post(Diagnostic diagnostic);

}  // namespace opconform::ops::framework
