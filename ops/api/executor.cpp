#include "ops/api/executor.h"

#include "ops/api/handle_table.h"
#include "ops/api/overlap.h"

namespace opconform::ops {
namespace {

auto& Executors() { return Immortal<HandleTable<aclOpExecutor*, Executor, ACLNN_ERR_PARAM_INVALID>>(); }

std::string& RecentError() {
  thread_local std::string message;
  return message;
}

int Record(const char* function, const char* message, int status) noexcept {
  try {
    RecentError() = fmt::format("{}: {}", function, message);
  } catch (...) {
    RecentError().clear();  // no memory even for the message
  }
  return status;
}

}  // namespace

int RecordCurrentException(const char* function) noexcept {
  const bool is_aclrt = std::string_view(function).starts_with("aclrt");
  const int internal = is_aclrt ? ACL_ERROR_INTERNAL_ERROR : ACLNN_ERR_INNER;
  try {
    throw;
  } catch (const Error& error) {
    return Record(function, error.what(), error.status());
  } catch (const std::exception& error) {
    return Record(function, error.what(), internal);
  } catch (...) {
    return Record(function, "unknown exception", internal);
  }
}

std::string TakeRecentError() { return std::exchange(RecentError(), {}); }

void Executor::Spend(aclOpExecutor* handle) const {
  if (!repeatable) Executors().Remove(handle, "executor");
}

aclOpExecutor* HandOut(std::shared_ptr<Executor> executor) { return Executors().Add(std::move(executor)); }

void CheckDistinctElements(const View& output, const char* name) {
  if (const Overlap overlap = OverlapsItself(output); overlap != Overlap::kNo) {
    const auto rank = static_cast<size_t>(output.rank);
    Refuse("{} has shape {} and strides {}, a view that {} itself; an output's elements must be distinct", name,
           ListText({output.shape.data(), rank}), ListText({output.strides.data(), rank}), Verb(overlap));
  }
}

void CheckHasAddress(const View& view, const char* name) {
  if (view.elements > 0 && view.data == nullptr) {
    throw Error(ACLNN_ERR_PARAM_NULLPTR, "{} is not empty, but its address is a null pointer", name);
  }
}

void Launch(std::string_view op, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
            aclrtStream stream) {
  const auto found = Executors().Get(NotNull(executor, "executor", ACLNN_ERR_PARAM_NULLPTR), "executor");
  if (found->op != op) Refuse("executor was made for {}; it cannot run {}", found->op, op);
  if (workspace == nullptr && workspace_size > 0) {
    throw Error(ACLNN_ERR_PARAM_NULLPTR, "workspace is a null pointer, but workspaceSize is {}", workspace_size);
  }
  if (workspace_size < found->workspace_size) {
    Refuse("workspaceSize is {}; the first phase asked for {}", workspace_size, found->workspace_size);
  }
  found->Launch(executor, workspace, stream);
}

void MakeRepeatable(aclOpExecutor* executor) { Executors().Get(executor, "executor")->repeatable = true; }

void DestroyExecutor(aclOpExecutor* executor) { Executors().Remove(executor, "executor"); }

bool ExecutorUses(aclOpExecutor* executor, const aclTensor* tensor) {
  return Executors().Get(executor, "executor")->Uses(tensor);
}

}  // namespace opconform::ops
