#include "ops/npu/model/global_history.h"

#include <algorithm>
#include <set>
#include <span>

namespace opconform::ops::model {
namespace {

using Access = GlobalHistory::Access;

// One burst of a logged access.
struct Burst {
  uint64_t begin;
  uint64_t end;
  const Access* access;
};

bool IsScalar(const Access& access) { return access.moment.pipe == PIPE_S; }

// Returns the bursts that could conflict, by address. Padding cannot, nor an allocation that nobody writes.
std::vector<Burst> ContestedBursts(const std::vector<Access>& log) {
  std::set<const DeviceMemory::Allocation*> written;
  for (const Access& access : log) {
    if (access.writes) written.insert(access.allocation);
  }
  std::vector<Burst> bursts;
  for (const Access& access : log) {
    if (!written.contains(access.allocation)) continue;
    const uint64_t limit = access.allocation->address + access.allocation->used;
    for (uint64_t i = 0, at = access.address; i < access.bursts && at < limit; ++i, at += access.pitch)
      bursts.push_back({at, std::min(at + access.length, limit), &access});
  }
  std::ranges::sort(bursts, {}, [](const Burst& burst) { return std::pair(burst.begin, burst.access); });
  return bursts;
}

// Both touch the bytes from `address` to `end`. `second` is number `place` in the log, and comes after `first` there.
std::optional<GlobalHistory::Conflict> ConflictOf(const Access& first, const Access& second, size_t place,
                                                  uint64_t address, uint64_t end, bool wants_harmless) {
  const bool one_core = first.core == second.core;
  const bool cached = first.cached && first.cleaned > place && !(one_core && IsScalar(second));
  const bool ordered = one_core ? second.moment.Follows(first.moment.pipe, first.moment.tick)
                                : first.core < std::ssize(*second.seen) &&
                                      first.moment.tick <= (*second.seen)[first.core][first.moment.pipe];
  if ((ordered && !cached) || (first.atomic && second.atomic)) return std::nullopt;
  const bool changes = second.changed_begin < end && address < second.changed_end;
  const bool same_values = first.writes && second.writes && !changes && (!cached || IsScalar(second));
  // The scalar unit has its value before it issues the next instruction.
  const bool harmless = same_values || (one_core && IsScalar(first) && !first.writes);
  if (harmless && !wants_harmless) return std::nullopt;

  std::string detail =
      fmt::format("it {} {}, which {} on core {} {}", second.writes ? "writes" : "reads",
                  first.allocation->Describe(address), first.site.call, first.core, first.writes ? "writes" : "reads");
  detail += PlaceOf(first.site, second.site);
  if (same_values) {
    detail += " with the same values";
  } else if (cached) {
    detail += "; the scalar cache is not coherent, and writes back whole lines of 64 bytes";
  } else if (one_core) {
    detail += "; it needs " + Remedy(first.moment.pipe, second.moment.pipe);
  }
  return {{{one_core ? rule::kMissingSync : rule::kCoreRace, detail, second.core, second.site}, harmless}};
}

}  // namespace

// A scalar loop becomes one entry.
void GlobalHistory::Record(Access access) {
  stores_ += access.writes ? 1 : 0;
  if (access.cached) {
    access.address -= access.address % kCacheLine;
    access.length = kCacheLine;
  }
  if (IsScalar(access) && !log_.empty()) {
    Access& last = log_.back();
    const auto kind = [](const Access& of) {
      return std::tuple(of.moment.pipe, of.core, of.seen, of.writes, of.cached, of.cleaned, of.allocation,
                        of.site.line);
    };
    if (kind(last) == kind(access) && access.address - last.address <= last.length) {
      last.length = std::max(last.length, access.address + access.length - last.address);
      last.NoteChange(access.changed_begin, access.changed_end);
      return;
    }
  }
  if (access.cached) dirty_.push_back(log_.size());
  log_.push_back(access);
}

void GlobalHistory::Clean(int64_t core, std::optional<uint64_t> address) {
  std::erase_if(dirty_, [&](size_t index) {
    Access& store = log_[index];
    if (store.core != core || (address && *address - store.address >= store.length)) return false;
    store.cleaned = log_.size();
    return true;
  });
}

const Access* GlobalHistory::StoreTo(uint64_t address) const {
  const auto store = std::find_if(log_.rbegin(), log_.rend(), [&](const Access& access) {
    const uint64_t offset = address - access.address;
    const uint64_t burst = access.bursts > 1 ? std::min(offset / access.pitch, access.bursts - 1) : 0;
    return access.writes && offset - burst * access.pitch < access.length;
  });
  return store == log_.rend() ? nullptr : &*store;
}

// Sweeps over the addresses, holding the bursts that cover the current one.
std::vector<GlobalHistory::Conflict> GlobalHistory::FindConflicts() const {
  std::vector<Conflict> conflicts;
  std::vector<Burst> reads;
  std::vector<Burst> writes;
  for (const Burst& burst : ContestedBursts(log_)) {
    for (std::vector<Burst>* open : {&writes, &reads}) {
      if (open == &reads && !burst.access->writes) continue;
      std::erase_if(*open, [&](const Burst& other) { return other.end <= burst.begin; });
      for (const Burst& other : *open) {
        const auto [first, second] = std::minmax(other.access, burst.access);
        if (first == second) continue;
        if (first->core != second->core && !first->writes && IsPoll(first->site)) continue;
        auto conflict = ConflictOf(*first, *second, second - log_.data(), burst.begin, std::min(burst.end, other.end),
                                   conflicts.empty());
        if (conflict && !conflicts.emplace_back(*std::move(conflict)).harmless) return conflicts;
      }
    }
    (burst.access->writes ? writes : reads).push_back(burst);
  }
  return conflicts;
}

std::optional<Diagnostic> GlobalHistory::FindUndefinedOutput(const DeviceMemory::Allocation& allocation) const {
  using enum DeviceMemory::Role;
  if (allocation.role != kOutput && allocation.role != kLasting) return std::nullopt;
  const std::span contents(allocation.contents, allocation.used);
  const auto found = std::ranges::find(contents, DeviceMemory::Content::kUndefined);
  if (found == contents.end()) return std::nullopt;
  const uint64_t address = allocation.address + (found - contents.begin());
  const Access* store = StoreTo(address);
  if (store == nullptr) return std::nullopt;  // an earlier launch stored it
  return {{rule::kUndefinedRead,
           fmt::format(fmt::runtime(store->atomic ? "it combines {} with what that held before, which nothing has set"
                                                  : "what it stores in {} comes from memory that nothing has written"),
                       allocation.Describe(address)),
           store->core, store->site}};
}

}  // namespace opconform::ops::model
