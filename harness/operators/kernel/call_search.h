// Finds calls that a source folder's operator accepts, by trying some. docs/kernels.md describes what comes of them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "harness/operators/kernel/defined.h"

namespace opconform::harness {

struct Trial {
  // The best last. A call that is "faulty" breaks a rule that no argument excuses.
  enum class Result { kDeclined, kWentWrong, kFaulty, kClean };

  Result result = Result::kDeclined;
  std::string complaint;
  std::vector<int64_t> branches;  // that it took in the operator's code
  std::vector<Bytes> outputs;
  int64_t cost = 1;  // in calls that are declined

  bool IsAccepted() const { return result > Result::kDeclined; }
  bool FitsKernel() const { return result >= Result::kFaulty; }
};

// Plans the call, and launches it if asked to. Gives its outputs the shapes that the operator infers.
using TryCall = std::function<Trial(Call& call, bool launches)>;

// What the folder itself says. The calls are of the operator that is searched, in any dtypes.
struct FolderHints {
  std::map<std::string, std::vector<Call>> valid;  // by file
  std::vector<Call> others;                        // such as those of an API that is not quite the kernel's
  std::vector<std::string> words;                  // that a text might be
};

struct SearchResult {
  std::vector<CallPattern> patterns;  // only given ones if plain calls will do, or no guess was accepted
  std::vector<std::string> files;     // that the given ones come from
  std::string dropped;  // a call that was accepted, went wrong and was taken for invalid, with what went wrong
};

// `op` is made from the definition, which has no patterns yet.
SearchResult SearchForCalls(const Operator& op, const KernelDefinition& definition, const FolderHints& hints,
                            const TryCall& try_call);

}  // namespace opconform::harness
