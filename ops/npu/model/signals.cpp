// The calls by which cores wait for each other. Those that poll global memory are checked, but store nothing in it.
#include <cstring>

#include "ops/npu/model/core.h"

namespace opconform::ops::model {
namespace {

constexpr int32_t kSyncAllFlag = 14;
constexpr int32_t kCoreFlags = 16;

// Returns how many cores have posted to this round.
int64_t Post(Core& core, Signal& signal, pipe_t pipe) {
  const int64_t blocks = core.chip().cores;
  if (blocks > core.options().cores)
    Fail(rule::kDeadlock, "{} blocks wait for each other on {} cores", blocks, core.options().cores);
  const size_t number = signal.posts[core.index()]++;
  if (number == signal.rounds.size()) signal.rounds.push_back({0, Seen(blocks)});
  Signal::Round& round = signal.rounds[number];
  Join(round.seen, core.RenewSeen());
  Advance(round.seen[core.index()], core.pipes().FinishedAfter(pipe));
  return ++round.posts;
}

// Takes the next round that `waiter` has not had.
void AwaitRound(Core& core, Signal& signal, int64_t waiter, int64_t posts) {
  const size_t number = signal.waits[waiter]++;
  if (!core.chip().scheduler.WaitUntil(
          [&] { return number < signal.rounds.size() && signal.rounds[number].posts >= posts; })) {
    Fail(rule::kDeadlock, "it waits for {} {}, and the signal never comes", posts, posts == 1 ? "core" : "cores");
  }
  const Seen& seen = signal.rounds[number].seen;
  Join(core.RenewSeen(), seen);
  core.pipes().Learn(seen[core.index()]);
}

Core& EnterHardwareSync(const char* call) {
  Core& core = Core::Enter(call);
  if (core.registers().kernel_type == KERNEL_TYPE_AIV_ONLY)
    Irregular(rule::kDeadlock, "the cores signal each other only in a kernel of the type KERNEL_TYPE_MIX_AIV_1_0");
  return core;
}

// Each flag takes a block of global memory.
Core& EnterPolling(const char* call, const Global& flags, int64_t blocks, const Local& scratch,
                   int64_t scratch_blocks) {
  Core& core = Core::Enter(call);
  core.RequireGlobal(flags.begin, blocks * kBlockBytes, "polls");
  core.pipes().Barrier(PIPE_ALL);
  core.RequireScratch(scratch, scratch_blocks * kBlockBytes);
  core.UseAsScratch(scratch, scratch_blocks * kBlockBytes);
  return core;
}

void RequireCleared(Core& core, uint64_t flag) {
  const auto allocation = core.chip().memory.Find(flag, sizeof(int32_t));
  const uint64_t offset = flag - allocation->address;
  const bool defined = allocation->contents == nullptr ||
                       (offset < allocation->used && allocation->contents[offset] >= DeviceMemory::Content::kDefined);
  int32_t value = 0;
  std::memcpy(&value, allocation->bytes + offset, sizeof(value));
  if (!defined || value != 0) Fail(rule::kDeadlock, "its flag at {} has not been set to 0", allocation->Describe(flag));
}

}  // namespace

void Join(Seen& seen, const Seen& other) {
  seen.resize(std::max(seen.size(), other.size()));
  for (size_t core = 0; core < other.size(); ++core) Advance(seen[core], other[core]);
}

bool SetKernelType(KernelMetaType type) {
  if (!Core::IsRunning()) return false;
  if (HasCubeUnit(type)) Refuse("KERNEL_TASK_TYPE", "the cube unit");
  Core::Current().registers().kernel_type = type;
  return true;
}

void WaitForCores(bool vector_only) {
  Core& core = EnterHardwareSync("SyncAll");
  if (!vector_only) Fail(rule::kDeadlock, "with isAIVOnly false it waits for the cube units, and this kernel has none");
  core.pipes().Barrier(PIPE_ALL);
  Signal& signal = core.chip().signals.by_id[kSyncAllFlag];
  Post(core, signal, PIPE_ALL);
  AwaitRound(core, signal, core.index(), core.chip().cores);
}

void SetCoreFlag(int32_t mode, pipe_t pipe, int32_t id) {
  Core& core = EnterHardwareSync("CrossCoreSetFlag");
  if (mode != 0) Refuse("CrossCoreSetFlag", "the modes that need a cube unit");
  if (pipe == PIPE_S || pipe >= PIPE_ALL) Fail(rule::kArgument, "its pipe must be V, MTE2 or MTE3");
  if (id >= kCoreFlags) Irregular(rule::kArgument, "flag {} is cut to its low four bits", id);
  Signal& signal = core.chip().signals.by_id[id % kCoreFlags];
  Post(core, signal, pipe);
  if (signal.posts[core.index()] >= signal.waits[core.index()] + kCoreFlags)
    Fail(rule::kFlagPairing, "flag {} is set {} times without a wait, and its counter overflows", id, kCoreFlags);
}

void WaitCoreFlag(int32_t id) {
  Core& core = EnterHardwareSync("CrossCoreWaitFlag");
  AwaitRound(core, core.chip().signals.by_id[id % kCoreFlags], core.index(), core.chip().cores);
}

void PollCores(const Global& flags, const Local& scratch, int64_t cores) {
  const int64_t blocks = Core::Enter("SyncAll").chip().cores;
  if (cores > blocks) Fail(rule::kDeadlock, "it waits for {} cores of {}", cores, blocks);
  if (cores <= 0) cores = blocks;
  Core& core = EnterPolling("SyncAll", flags, cores, scratch, cores);
  Signal& signal = core.chip().signals.by_address[flags.begin];
  // Any core may be the one that clears the flags, so they are checked when the last arrives.
  if (core.index() < cores && Post(core, signal, PIPE_ALL) == cores) {
    for (int64_t i = 0; i < cores; ++i) RequireCleared(core, flags.begin + i * kBlockBytes);
  }
  AwaitRound(core, signal, core.index(), cores);
}

void SignalCore(bool waits, const Global& flags, const Local& scratch, int64_t sender, int64_t event) {
  const char* call = waits ? "IBWait" : "IBSet";
  const int64_t blocks = Core::Enter(call).chip().cores;
  if (sender < 0 || sender >= blocks || event < 0)
    Fail(rule::kArgument, "it names core {} of {}, and event {}", sender, blocks, event);
  const int64_t number = event * blocks + sender;
  Core& core = EnterPolling(call, flags, number + 1, scratch, 1);
  const uint64_t flag = flags.begin + number * kBlockBytes;
  Signal& signal = core.chip().signals.by_address[flag];
  // Whichever core waits clears the flag.
  if (waits) return AwaitRound(core, signal, sender, 1);
  RequireCleared(core, flag);
  Post(core, signal, PIPE_ALL);
}

// The turn goes round the cores, starting with the first.
void TakeTurns(Turn step, const Global& flags, const Local& scratch) {
  constexpr std::array kCalls = {"InitDetermineComputeWorkspace", "WaitPreBlock", "NotifyNextBlock"};
  const int64_t blocks = Core::Current().chip().cores;
  Core& core = EnterPolling(kCalls[static_cast<size_t>(step)], flags, blocks, scratch, blocks + 1);
  Signals& signals = core.chip().signals;
  const bool is_first = signals.prepared.emplace(flags.begin, core.index()).second;
  if (is_first && step != Turn::kPrepare) Fail(rule::kDeadlock, "{} has not been called", kCalls[0]);
  const auto turn_of = [&](int64_t index) -> Signal& {
    return signals.by_address[flags.begin + index % blocks * kBlockBytes];
  };
  if (is_first && core.index() == blocks - 1) ++turn_of(0).posts[core.index()];
  if (is_first && core.index() == 0) turn_of(0).rounds.push_back({1, Seen(blocks)});
  if (step == Turn::kWait) AwaitRound(core, turn_of(core.index()), core.index(), 1);
  if (step == Turn::kPass) Post(core, turn_of(core.index() + 1), PIPE_ALL);
}

}  // namespace opconform::ops::model
