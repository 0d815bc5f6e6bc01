// The device that a program sees when it launches its own kernels.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

#include "ops/api/error.h"
#include "ops/api/immortal.h"
#include "ops/npu/direct/api/chevrons.h"
#include "ops/npu/direct/api/events.h"
#include "ops/npu/direct/checked_launch.h"
#include "ops/npu/framework/api/build_settings.h"
#include "ops/npu/model_platform.h"
#include "ops/runtime/device.h"
#include "ops/runtime/runtime.h"
#include "ops/runtime/stream.h"

namespace opconform::ops::direct {
namespace {

struct Program {
  std::mutex mutex;  // launches and transfers take turns
  Heap heap;
  std::set<std::string> launched;  // the places in the source that have run
  int queued = 0;                  // launches
};

void Report(const Remark& remark) {
  const char* event = remark.rule == model::rule::kUnsupported                 ? "unsupported"
                      : remark.kind == kWarning && !ModelOptions(false).strict ? "warning"
                                                                               : "fault";
  if (!Tell(event, remark.rule.c_str(), remark.message.c_str()))
    fmt::print(stderr, "{} [kernel.{}] {}\n", event, remark.rule, remark.message);
}

// Whatever came next would rest on the faulty launch.
[[noreturn]] void Stop() {
  Tell("stop");
  std::fflush(nullptr);
  _exit(EXIT_FAILURE);
}

// So that a long launch does not pass for a hang.
void TellProgress() {
  using Clock = std::chrono::steady_clock;
  static Clock::time_point last;
  if (Clock::now() - last < std::chrono::milliseconds(10)) return;
  last = Clock::now();
  Tell("progress");
}

void RunLaunch(const std::string& place, const KernelCall& call) {
  auto& program = Immortal<Program>();
  const std::scoped_lock lock(program.mutex);
  --program.queued;
  Tell("launch", fmt::format("{}<<<{}>>>", place, call.cores).c_str());
  const std::vector<Remark> remarks =
      CheckedLaunch(program.heap, call, /*may_repeat=*/program.launched.insert(place).second, TellProgress);
  std::ranges::for_each(remarks, Report);
  if (std::ranges::count(remarks, kStop, &Remark::kind) > 0) Stop();
  Tell("done");
}

// Programs often copy back more than a kernel has to write, such as the rest of a block of 32 bytes. So this is a fault
// only if no byte has a value, or if a kernel has stored garbage in the very first.
void CheckCopyToHost(Block& block, const Transfer& transfer) {
  const std::span contents = block.ContentsAt(transfer.from, transfer.count);
  const auto defined = static_cast<size_t>(std::ranges::count(contents, Content::kDefined));
  for (const Content lack : {Content::kUndefined, Content::kUnwritten}) {
    const auto first = std::ranges::find(contents, lack);
    if (first == contents.end()) continue;
    const bool is_unwritten = lack == Content::kUnwritten;
    const std::string extent = fmt::format("(in all, {} of {})", std::ranges::count(contents, lack), contents.size());
    const std::string byte = block.Describe(static_cast<const std::byte*>(transfer.from) + (first - contents.begin()));
    const bool is_fault = defined == 0 || (!is_unwritten && first == contents.begin());
    Report({is_fault ? kFault : kWarning, is_unwritten ? kUnwrittenOutput : model::rule::kUndefinedRead,
            is_unwritten ? fmt::format("{} is copied to the host, but never written {}", byte, extent)
                         : fmt::format("{}, and is copied to the host {}", block.undefined_store, extent)});
  }
}

// The bytes that the transfer would read now.
std::vector<std::byte> Peek(const Block& block, const Transfer& transfer) {
  const auto* from = static_cast<const std::byte*>(transfer.from);
  block.SetOpen(true);
  std::vector<std::byte> bytes(from, from + transfer.count);
  block.SetOpen(false);
  return bytes;
}

// A blocking copy waits for no stream. Running the queued launches first shows whether it races with one.
void CheckWait(Program& program, const Transfer& transfer, std::unique_lock<std::mutex>& lock) {
  const Block* block = program.heap.Holding(transfer.from);
  if (block == nullptr || transfer.is_queued || program.queued == 0) return;
  const std::vector<std::byte> early = Peek(*block, transfer);
  lock.unlock();
  DrainAllStreams();
  lock.lock();
  const std::vector<std::byte> late = Peek(*block, transfer);
  if (early == late) return;
  const auto offset = std::ranges::mismatch(early, late).in1 - early.begin();
  Report({kFault, model::rule::kMissingSync,
          fmt::format("aclrtMemcpy reads {} while the work that writes it is still queued; it needs "
                      "aclrtSynchronizeStream first",
                      block->Describe(static_cast<const std::byte*>(transfer.from) + offset))});
}

void RunTransfer(const Transfer& transfer) {
  auto& program = Immortal<Program>();
  std::unique_lock lock(program.mutex);
  CheckWait(program, transfer, lock);
  Block* to = program.heap.Holding(transfer.to);
  Block* from = program.heap.Holding(transfer.from);
  const auto set_open = [&](bool open) {
    if (to != nullptr) to->SetOpen(open);
    if (from != nullptr) from->SetOpen(open);
  };
  set_open(true);
  transfer.Run();
  set_open(false);
  if (to == nullptr) return from != nullptr ? CheckCopyToHost(*from, transfer) : void();
  const std::span target = to->ContentsAt(transfer.to, transfer.count);
  std::vector<Content> copied(target.size(), Content::kDefined);
  if (from != nullptr) {
    std::ranges::copy(from->ContentsAt(transfer.from, target.size()), copied.begin());
    // They no longer hold the garbage of their own place, and would pass for raw stores.
    std::ranges::replace(copied, Content::kUnwritten, Content::kUndefined);
    if (to->undefined_store.empty() && std::ranges::count(copied, Content::kUndefined) > 0)
      to->undefined_store = from->undefined_store.empty() ? "memory that nothing has written is copied on the device"
                                                          : from->undefined_store;
  }
  std::ranges::copy(copied, target.begin());
}

// The process is ending, so this takes the risk of calls that are not safe in a handler.
void ExplainSignal(int signal, siginfo_t* info, void* /*context*/) {
  const std::string place = PlaceInKernel();
  const Block* block = signal == SIGSEGV && info->si_code > 0 ? Immortal<Program>().heap.Near(info->si_addr) : nullptr;
  if (block != nullptr && !place.empty()) {
    Report({kStop, model::rule::kGmBounds,
            fmt::format("a raw pointer {}: it reaches {}, which has {} bytes", place, block->Describe(info->si_addr),
                        block->contents.size())});
    Stop();
  }
  Tell("place", block != nullptr ? "as host code used a pointer to device memory" : place.c_str());
  raise(signal);
}

}  // namespace

bool Tell(const char* event, const char* subject, const char* detail) {
  const char* descriptor = std::getenv("OPCONFORM_EVENTS");
  if (descriptor == nullptr) return false;
  std::string line = fmt::format("{}\t{}\t{}", event, subject, detail);
  std::ranges::replace(line, '\n', ' ');
  line += '\n';
  return write(static_cast<int>(std::strtol(descriptor, nullptr, 10)), line.data(), line.size()) > 0;
}

void StartProgram() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::atexit(DrainAllStreams);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;  // a sanitizer's
    action.sa_sigaction = ExplainSignal;
    action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
    sigaction(signal, &action, nullptr);
  }
  try {
    ModelOptions();
  } catch (const Error& error) {
    if (!Tell("unsupported", "", error.what())) fmt::print(stderr, "{}\n", error.what());
    Stop();
  }
}

void Submit(const LaunchSite& site, void* stream, KernelCall call) {
  const std::string place = fmt::format("{}:{}: {}", site.file, site.line, site.kernel);
  auto& program = Immortal<Program>();
  try {
    const std::scoped_lock lock(program.mutex);
    Enqueue(stream, 0, [place, call = std::move(call)] { RunLaunch(place, call); });
    ++program.queued;
  } catch (const Error& error) {
    Report({kStop, model::rule::kArgument, fmt::format("{} cannot be launched: {}", place, error.what())});
    Stop();
  }
}

}  // namespace opconform::ops::direct

// A program takes the host's tiling calls from the framework's library, but this comes before that one's own.
void opconform::ops::framework::Unsupported(const char* what) {
  direct::Report({direct::kStop, model::rule::kUnsupported,
                  fmt::format("the host code calls {}, which the model cannot run", what)});
  direct::Stop();
}

namespace opconform::ops::device {

void Open() {
  static std::once_flag once;
  std::call_once(once, [] {
    DeferQueuedWork();
    HandleTransfersWith(direct::RunTransfer);
  });
}

void* Allocate(size_t size, size_t slack) {
  auto& program = Immortal<direct::Program>();
  const std::scoped_lock lock(program.mutex);
  return program.heap.Allocate(size, slack, direct::Role::kLasting);
}

void Free(void* address, size_t /*size*/) {
  auto& program = Immortal<direct::Program>();
  const std::scoped_lock lock(program.mutex);
  program.heap.Free(address);
}

void* HostAddress(const void* address, size_t /*size*/) { return const_cast<void*>(address); }

}  // namespace opconform::ops::device
