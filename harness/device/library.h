// An aclnn library, loaded from one or more shared objects.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnn/acl_meta.h"
#include "harness/base/catalogue.h"
#include "opconform/diagnostics.h"
#include "opconform/model.h"

namespace opconform::harness {

// A function of the library with the exact type that its header declares.
template <typename Function>
struct Symbol {
  const char* name;
  Function* address = nullptr;
  explicit operator bool() const { return address != nullptr; }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare
#define OPCONFORM_SYMBOL(function) \
  Symbol<decltype(::function)> function { #function }
// NOLINTEND(bugprone-macro-parentheses)

struct Runtime {
  // What the pages' samples use.
  OPCONFORM_SYMBOL(aclInit);
  OPCONFORM_SYMBOL(aclFinalize);
  OPCONFORM_SYMBOL(aclrtSetDevice);
  OPCONFORM_SYMBOL(aclrtResetDevice);
  OPCONFORM_SYMBOL(aclrtCreateStream);
  OPCONFORM_SYMBOL(aclrtDestroyStream);
  OPCONFORM_SYMBOL(aclrtSynchronizeStream);
  OPCONFORM_SYMBOL(aclrtMalloc);
  OPCONFORM_SYMBOL(aclrtFree);
  OPCONFORM_SYMBOL(aclrtMemcpy);
  OPCONFORM_SYMBOL(aclCreateTensor);
  OPCONFORM_SYMBOL(aclDestroyTensor);
  // Needed only by the operators that take such an argument.
  OPCONFORM_SYMBOL(aclCreateScalar);
  OPCONFORM_SYMBOL(aclDestroyScalar);
  OPCONFORM_SYMBOL(aclCreateIntArray);
  OPCONFORM_SYMBOL(aclDestroyIntArray);
  OPCONFORM_SYMBOL(aclCreateTensorList);
  OPCONFORM_SYMBOL(aclDestroyTensorList);
  // Optional.
  OPCONFORM_SYMBOL(aclrtGetSocName);
  OPCONFORM_SYMBOL(aclGetRecentErrMsg);
  Symbol<aclError(int* mode)> aclrtGetDeviceSatMode{"aclrtGetDeviceSatMode"};
  Symbol<aclError(int kind, size_t* free, size_t* total)> aclrtGetMemInfo{"aclrtGetMemInfo"};
  OPCONFORM_SYMBOL(aclrtMemcpyAsync);
  OPCONFORM_SYMBOL(aclrtCreateEvent);
  OPCONFORM_SYMBOL(aclrtDestroyEvent);
  OPCONFORM_SYMBOL(aclrtRecordEvent);
  OPCONFORM_SYMBOL(aclrtStreamWaitEvent);
  OPCONFORM_SYMBOL(aclrtSynchronizeEvent);
  OPCONFORM_SYMBOL(aclrtEventElapsedTime);
  OPCONFORM_SYMBOL(aclSetAclOpExecutorRepeatable);
  OPCONFORM_SYMBOL(aclDestroyAclOpExecutor);
  OPCONFORM_SYMBOL(aclSetInputTensorAddr);
  OPCONFORM_SYMBOL(aclSetOutputTensorAddr);
  OPCONFORM_SYMBOL(opconformTakeCounts);
  OPCONFORM_SYMBOL(opconformTakeDiagnostic);
};

#undef OPCONFORM_SYMBOL

struct LibrarySpec {
  std::vector<std::string> paths;  // where two define a symbol, the first wins
  // Its executors are not of the kind that the runtime's executor calls understand.
  bool foreign_executors = false;
  std::vector<std::string> optional_paths;  // those of the paths that are skipped if they cannot be loaded
};

// Stays loaded for the life of the process, as device runtimes expect.
class Library {
 public:
  // Throws InputError if a file cannot be loaded or a needed runtime call is missing.
  Library(const LibrarySpec& spec, const Catalogue& catalogue);

  const Runtime& runtime() const { return runtime_; }
  // Looks up both phases, unless it has already.
  void BindOperator(const Prototype& prototype);
  // The address of either phase of an operator, or null.
  void* Entry(const std::string& name) const;
  // The file that each symbol really came from.
  const std::map<std::string, std::string>& origins() const { return origins_; }

  // Why each optional file was skipped, by its path.
  const std::map<std::string, std::string>& skipped() const { return skipped_; }

 private:
  void Open(const LibrarySpec& spec);
  std::string FileOf(void* address);
  void* Find(const std::string& name);
  void* FindOperator(const std::string& name);
  void BindRuntime(bool foreign_executors);

  std::vector<std::pair<std::string, void*>> files_;  // their paths and handles
  std::map<std::string, std::string> skipped_;
  Runtime runtime_;
  std::map<std::string, void*> entries_;
  std::map<std::string, std::string> origins_;
  std::map<std::string, std::string> resolved_paths_;
  std::set<Parameter::Kind> needed_kinds_;
};

}  // namespace opconform::harness
