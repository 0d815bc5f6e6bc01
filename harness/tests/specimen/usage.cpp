// The faults that one call on one thread cannot show. Shared variables are atomic, so a race is in the logic alone.

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <list>
#include <map>
#include <random>

#include "harness/tests/specimen/specimen.h"

namespace opconform::specimen {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

thread_local bool thread_has_planned = false;
std::atomic<int64_t> launches = 0;

void FlushToZero() {
  femode_t mode;
  fegetmode(&mode);
#ifdef __x86_64__
  mode.__mxcsr |= 0x8040;
#else
  mode |= 1 << 24;
#endif
  fesetmode(&mode);
}

// As linking with -ffast-math does.
[[gnu::constructor]] void OnLoad() {
  const char* name = std::getenv("OPCONFORM_SPECIMEN");
  if (name != nullptr &&
      std::string_view(name).find(FaultName("loading-sets-flush-to-zero").fault->name) != std::string_view::npos)
    FlushToZero();
}

template <typename Value>
void Keep(Value value) {
  static std::list<Value> kept;
  const auto lock = Enter();
  kept.push_back(std::move(value));
}

// That many loads lie between the write and the read.
int64_t ThroughAGlobal(int64_t value, int loads) {
  static std::atomic<int64_t> global;
  global.store(value, kRelaxed);
  for (int i = 0; i < loads; ++i) global.load(kRelaxed);
  return global.load(kRelaxed);
}

// Says that it is ready before it is. Filling it takes a few microseconds, once in a process.
bool TableIsFilled() {
  static std::atomic<bool> ready = false;
  static std::array<std::atomic<double>, 256> table;
  if (!ready.exchange(true)) {
    for (size_t i = 0; i < table.size(); ++i) table[i].store(std::log2(static_cast<double>(i + 2)), kRelaxed);
  }
  return table.back().load(kRelaxed) != 0;
}

// The race is lost in one process out of twenty, and only by its first large call.
bool LosesTheRaceWithSetUp() {
  static std::atomic<bool> is_set_up = false;
  return !is_set_up.exchange(true) && OneTimeIn(20);
}

void InsertWithoutALock() {
  static std::atomic<int> inserting = 0;
  if (++inserting > 1) std::abort();
  delete new std::map<int, int>{{1, 1}};
  --inserting;
}

}  // namespace

bool OneTimeIn(unsigned times) {
  // Seeded once, since opening a random device is slow in a virtual machine.
  thread_local std::mt19937 engine(std::random_device{}());
  return engine() % times == 0;
}

void BeforePlan(Call& call) {
  thread_has_planned = true;
  if (call.faults.none()) return;
  if (call.Has("erfc-plans-share-a-variable")) call.idle = ThroughAGlobal(call.self.count(), 1000) != call.self.count();
  if (call.Has("log2-table-ready-too-early")) call.idle = !TableIsFilled();
  if (call.Has("erfc-first-large-call-races-with-set-up") && call.self.count() >= 1 << 20)
    call.idle = LosesTheRaceWithSetUp();
  if (call.Has("pad-cache-has-no-lock")) InsertWithoutALock();
  if (call.Has("erfc-leaks-its-tiling")) Keep(std::array<std::byte, 400>());
}

void AfterRefusal(const Call& call) {
  if (call.Has("log2-refusal-leaks-executor")) Keep(call);
}

void BeforeLaunch(Call& call) {
  const volatile float tiny = 0x1p-140F;
  call.callers_rounding = std::fegetround();
  call.caller_flushes = call.faults.any() && tiny * 2 == 0;
  if (call.faults.none()) return;
  const int64_t number = ++launches;
  if (call.Has("pad-plan-is-thread-local") && !thread_has_planned) std::raise(SIGSEGV);
  if (call.Has("celu-alpha-is-thread-local") && !thread_has_planned) call.alpha = 1;
  if (call.Has("normal-launches-share-a-variable")) call.seed = ThroughAGlobal(static_cast<int64_t>(call.seed), 16);
  if (call.Has("erfc-ring-of-slots-wraps") && number == 12000) std::abort();
  if (call.Has("celu-launch-number-in-16-bits")) call.idle |= number % 0x10000 == 0;
}

void AfterLaunch(const Call& call) {
  void* scratch = nullptr;
  if (call.Has("celu-keeps-spent-executors")) Keep(call);
  if (call.Has("pad-leaks-device-memory")) aclrtMalloc(&scratch, 64 << 10, ACL_MEM_MALLOC_HUGE_FIRST);
  if (call.Has("normal-strided-leaks-a-mapping") && !call.out.IsDense())
    scratch = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (call.Has("celu-leaves-flush-to-zero") && call.self.count() > 64) FlushToZero();
  if (call.Has("log2-resets-rounding-mode")) std::fesetround(FE_TONEAREST);
}

}  // namespace opconform::specimen
