#include "ops/npu/framework/diagnostics.h"

#include <deque>
#include <mutex>

#include "ops/api/immortal.h"

namespace opconform::ops::framework {
namespace {

constexpr size_t kKept = 256;

struct Queue {
  std::mutex mutex;
  std::deque<Diagnostic> diagnostics;
};

}  // namespace

void Post(Diagnostic diagnostic) {
  auto& [mutex, diagnostics] = Immortal<Queue>();
  const std::scoped_lock lock(mutex);
  if (diagnostics.size() == kKept) diagnostics.pop_front();
  diagnostics.push_back(std::move(diagnostic));
}

}  // namespace opconform::ops::framework

int opconformTakeDiagnostic(opconformDiagnostic* diagnostic) {
  using namespace opconform::ops;
  thread_local framework::Diagnostic taken;
  auto& [mutex, diagnostics] = Immortal<framework::Queue>();
  const std::scoped_lock lock(mutex);
  if (diagnostics.empty()) return 0;
  taken = std::move(diagnostics.front());
  diagnostics.pop_front();
  *diagnostic = {taken.kind,           taken.rule.c_str(),   taken.message.c_str(), taken.output,
                 taken.numbers.data(), taken.numbers.size(), taken.tiling_key,      taken.cores};
  return 1;
}
