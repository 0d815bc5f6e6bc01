#include "harness/run/crash_record.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <csignal>
#include <cstring>
#include <span>
#include <string_view>

namespace opconform::harness {
namespace {

CrashRecord* installed = nullptr;
backtrace_state* symbols = nullptr;

void IgnoreError(void* /*data*/, const char* /*message*/, int /*number*/) {}

void CopyText(std::span<char> to, const char* text) {
  to[std::string_view(text == nullptr ? "" : text).copy(to.data(), to.size() - 1)] = '\0';
}

std::string TextIn(std::span<const char> text) { return {text.begin(), std::ranges::find(text, '\0')}; }

// Stops at the harness's own frames, which say nothing about the library.
int AddFrame(void* /*data*/, uintptr_t pc, const char* file, int line, const char* function) {
  Dl_info own{};
  Dl_info module{};
  dladdr(reinterpret_cast<void*>(&AddFrame), &own);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address of code
  if (dladdr(reinterpret_cast<void*>(pc), &module) == 0 || module.dli_fbase == own.dli_fbase) return 1;
  CrashRecord::Frame& frame = installed->frames.at(installed->depth);
  CopyText(frame.function, function);
  CopyText(frame.file, file != nullptr ? file : module.dli_fname);
  frame.line = line;
  const auto take_name = [](void* data, uintptr_t, const char* name, uintptr_t, uintptr_t) {
    CopyText(static_cast<CrashRecord::Frame*>(data)->function, name);
  };
  if (function == nullptr) backtrace_syminfo(symbols, pc, take_name, IgnoreError, &frame);
  return ++installed->depth == installed->frames.size() ? 1 : 0;
}

// libbacktrace takes its memory from mmap, so it works even if the heap is corrupt.
void OnFault(int signal, siginfo_t* info, void* /*context*/) {
  constexpr int kFramesOfTheHandler = 2;
  constexpr unsigned kSecondsToUnwind = 10;
  if (__atomic_exchange_n(&installed->signal, signal, __ATOMIC_SEQ_CST) == 0) {
    alarm(kSecondsToUnwind);
    installed->has_address = info->si_code > 0 && (signal == SIGSEGV || signal == SIGBUS);
    installed->address = reinterpret_cast<uintptr_t>(info->si_addr);
    if (installed->wants_stack) backtrace_full(symbols, kFramesOfTheHandler, AddFrame, IgnoreError, nullptr);
  } else {
    sleep(kSecondsToUnwind);  // Another thread is writing the record, and will end the process.
  }
  std::signal(signal, SIG_DFL);
  raise(signal);
}

}  // namespace

void CrashRecord::Install() {
  installed = this;
  symbols = backtrace_create_state(nullptr, 1, IgnoreError, nullptr);
  // So that an overflow of the stack is recorded too.
  static std::array<char, 256 << 10> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    struct sigaction action{};
    sigaction(fault, nullptr, &action);
    if (action.sa_handler != SIG_DFL) return;
    action.sa_sigaction = OnFault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigfillset(&action.sa_mask);
    sigdelset(&action.sa_mask, SIGALRM);
    sigaltstack(&stack, nullptr);
    sigaction(fault, &action, nullptr);
  }
}

std::string CrashRecord::Text() const {
  constexpr uintptr_t kFirstPage = 4096;
  std::string text;
  if (has_address)
    text =
        fmt::format("the faulting address is {:#x}{}\n", address, address < kFirstPage ? ", so a pointer is null" : "");
  for (size_t i = 0; i < std::min(depth, frames.size()); ++i) {
    const std::string function = TextIn(frames.at(i).function);
    const int line = frames.at(i).line;
    text += fmt::format("#{} {} {} {}{}\n", i,
                        function.empty()             ? "??"
                        : function.starts_with("_Z") ? boost::core::demangle(function.c_str())
                                                     : function,
                        line > 0 ? "at" : "in", TextIn(frames.at(i).file), line > 0 ? fmt::format(":{}", line) : "");
  }
  return text;
}

}  // namespace opconform::harness
