#include "ops/npu/framework/trace.h"

namespace opconform::ops::framework {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local Trace* current_trace = nullptr;

}  // namespace

Trace::Trace(const void* origin, int64_t first_number)
    : origin_(reinterpret_cast<uintptr_t>(origin)), first_number_(first_number) {}

Trace::Recording::Recording(Trace& trace) { current_trace = &trace; }
Trace::Recording::~Recording() { current_trace = nullptr; }

[[gnu::noinline]] void Trace::AddNew(uintptr_t number) {
  taken_[number] = true;
  branches_.push_back(first_number_ + static_cast<int64_t>(number));
}

}  // namespace opconform::ops::framework

// The operator is linked with --wrap, since libFuzzer defines the plain name.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("default")]] void __wrap___sanitizer_cov_trace_pc() {
  using opconform::ops::framework::current_trace;
  if (current_trace != nullptr) current_trace->Add(__builtin_return_address(0));
}
