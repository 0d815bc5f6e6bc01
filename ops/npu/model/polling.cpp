// Loads from global memory. A kernel may make its own signal of them: one core stores a flag, and another loads it,
// past its cache or by a copy, until it changes.
#include "ops/npu/model/core.h"

namespace opconform::ops::model {
namespace {

// Loads of one address with no work between them.
constexpr int64_t kLoadsOfAPoll = 16;
constexpr int64_t kLoadsOfADeadlock = 4096;

// `loads` counts those of this address.
void YieldIfSpinning(Core& core, int64_t loads) {
  if (loads == kLoadsOfADeadlock) Fail(rule::kDeadlock, "it polls global memory that no other core changes");
  if (loads < kLoadsOfAPoll) return;
  core.chip().history.AddPoll(core.site());
  core.chip().scheduler.Yield();
}

// The core now follows the store that it is about to see, and all that came before that.
void FollowStore(Core& core, uint64_t address, bool is_poll) {
  const GlobalHistory::Access* store = core.chip().history.StoreTo(address);
  if (store == nullptr || store->core == core.index() || (!is_poll && store->moment.pipe != PIPE_S)) return;
  Seen before = *store->seen;
  before.resize(core.chip().cores);
  before[store->core] = store->moment.finished;
  before[store->core][store->moment.pipe] = store->moment.tick;
  Join(core.RenewSeen(), before);
}

}  // namespace

uint64_t Load(const Global& at, int32_t bytes, bool cached) {
  Core& core = Core::Issue(cached ? "GetValue" : "ReadGmByPassDCache", PIPE_S);
  Spin& spin = core.chip().signals.spins[core.index()];
  const std::optional<uint64_t> invalidated = std::exchange(spin.invalidated, std::nullopt);
  if (!cached || invalidated == 0U || invalidated == at.begin / kCacheLine) {
    const int64_t work =
        core.counts().vector_instructions + core.counts().copy_instructions + core.chip().history.stores();
    if (std::exchange(spin.work, work) != work) spin.loads.clear();
    YieldIfSpinning(core, ++spin.loads[at.begin]);
    const bool is_poll = core.chip().history.IsPoll(core.site());
    if (is_poll || !cached) FollowStore(core, at.begin, is_poll);
  }
  return core.ToScalar(core.ReadGlobal(at, {bytes}), bytes);
}

void Core::NoteCopyIn(const Global& tensor, const Rows& rows) {
  Spin& spin = chip_.signals.spins[index_];
  const std::pair state(tensor.begin, chip_.history.stores());
  spin.copies = std::exchange(spin.copied, state) == state ? spin.copies + 1 : 1;
  if (spin.copies > 1 && chip_.memory.Find(tensor.begin, 0)->role != DeviceMemory::Role::kInput)
    YieldIfSpinning(*this, spin.copies);
  if (!chip_.history.IsPoll(site_)) return;
  for (int64_t row = 0; row < rows.count; ++row) {
    for (int64_t at = 0; at < rows.length; at += kBlockBytes)
      FollowStore(*this, tensor.begin + row * rows.pitch + at, true);
  }
}

void CleanCache(const Global* line) {
  Core& core = Core::Enter("DataCacheCleanAndInvalid");
  core.chip().history.Clean(core.index(), line != nullptr ? std::optional(line->begin) : std::nullopt);
  core.chip().signals.spins[core.index()].invalidated = line != nullptr ? line->begin / kCacheLine : 0;
}

}  // namespace opconform::ops::model
