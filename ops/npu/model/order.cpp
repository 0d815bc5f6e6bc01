// Implements pipes.h and history.h.
#include <algorithm>

#include "ops/npu/model/history.h"
#include "ops/npu/model/pipes.h"
#include "ops/npu/model/violation.h"

namespace opconform::ops::model {
namespace {

using AscendC::HardEvent;

size_t IndexOf(HardEvent event) { return static_cast<size_t>(event); }
pipe_t Setter(HardEvent event) { return static_cast<pipe_t>(IndexOf(event) / kPipes); }
pipe_t Waiter(HardEvent event) { return static_cast<pipe_t>(IndexOf(event) % kPipes); }
std::string EventName(HardEvent event) { return fmt::format("{}_{}", NameOf(Setter(event)), NameOf(Waiter(event))); }

// The documentation asks for order in every case. But the vendor's own operators omit it where the timing all but
// ensures it: after the scalar unit, which issues the later instruction, and within the vector pipe, before a write or
// across a flag.
bool IsAHazard(const Moment& now, bool writes, pipe_t pipe, uint64_t tick, bool wrote) {
  if (now.Follows(pipe, tick) || (pipe == now.pipe && tick == now.tick)) return false;
  const bool is_likely = pipe == PIPE_S || (pipe == PIPE_V && now.pipe == PIPE_V && (writes || tick <= now.flagged));
  if (is_likely && !HasWarned(rule::kMissingSync))
    RaiseIrregularity(rule::kMissingSync, DescribeHazard(pipe, wrote, now.pipe, writes));
  return !is_likely;
}

void RequireWriteOver(const Moment& now, bool writes, pipe_t pipe, uint64_t tick) {
  if (IsAHazard(now, writes, pipe, tick, true))
    RaiseViolation(rule::kMissingSync, DescribeHazard(pipe, true, now.pipe, writes));
}

}  // namespace

void Advance(Clock& clock, const Clock& to) {
  for (int pipe = 0; pipe < kPipes; ++pipe) clock[pipe] = std::max(clock[pipe], to[pipe]);
}

const char* NameOf(pipe_t pipe) {
  static constexpr std::array kNames = {"S", "V", "MTE2", "MTE3", "ALL"};
  return kNames[pipe];
}

std::string Remedy(pipe_t earlier, pipe_t later) {
  if (earlier == later) return fmt::format("PipeBarrier<PIPE_{}>", NameOf(later));
  return fmt::format("the flag {}_{}", NameOf(earlier), NameOf(later));
}

std::string DescribeHazard(pipe_t earlier, bool wrote, pipe_t later, bool writes) {
  return fmt::format("{} {} Unified Buffer bytes that {} may still be {}; it needs {}", NameOf(later),
                     writes ? "writes" : "reads", NameOf(earlier), wrote ? "writing" : "reading",
                     Remedy(earlier, later));
}

// S hands out the work of all pipes, so whatever S has waited for is over for them too.
Clock Pipes::FinishedBefore(pipe_t pipe) const {
  Clock clock = awaited_[pipe];
  Advance(clock, awaited_[PIPE_S]);
  return clock;
}

Clock Pipes::FinishedAfter(pipe_t pipe) const {
  if (pipe == PIPE_ALL) return issued_;
  Clock clock = FinishedBefore(pipe);
  clock[pipe] = issued_[pipe];
  return clock;
}

void Pipes::Order(pipe_t earlier, pipe_t later) { Advance(awaited_[later], FinishedAfter(earlier)); }

Moment Pipes::Issue(pipe_t pipe) {
  Clock finished = FinishedBefore(pipe);
  if (auto_sync_ || pipe == PIPE_S) finished[PIPE_S] = issued_[PIPE_S];
  if (auto_sync_ && pipe == PIPE_V) finished[PIPE_V] = issued_[PIPE_V];
  if (auto_sync_ && pipe == PIPE_S) finished = issued_;
  return {pipe, ++issued_[pipe], finished, flagged_[pipe]};
}

void Pipes::Barrier(pipe_t pipe) {
  if (pipe > PIPE_ALL) Fail(rule::kUnsupported, "the model lacks the cube unit's pipes");
  if (pipe == PIPE_S) Irregular(rule::kArgument, "PIPE_S takes no barrier");
  if (pipe == PIPE_ALL) {
    for (const Event& event : events_) {
      if (std::ranges::any_of(event.flags, [](const auto& sets) { return sets.size() > 1; }))
        Fail(rule::kFlagPairing, "a flag is set twice without a wait, so the barrier never ends");
    }
    awaited_.fill(issued_);
  } else {
    awaited_[pipe][pipe] = issued_[pipe];
  }
}

std::vector<Clock>& Pipes::Flag(HardEvent event, int32_t id) {
  if (IndexOf(event) >= events_.size()) Fail(rule::kUnsupported, "the model lacks the cube unit's pipes");
  if (id < 0 || id >= kIds) Fail(rule::kResources, "event id {} is outside 0 to {}", id, kIds - 1);
  return events_[IndexOf(event)].flags[id];
}

void Pipes::Set(HardEvent event, int32_t id) {
  std::vector<Clock>& flag = Flag(event, id);
  // The documentation leaves a second set undefined. The vendor's own operators count on its waiting its turn.
  if (flag.size() > 1)
    Fail(rule::kFlagPairing, "flag {} of {} is set three times without a wait", id, EventName(event));
  if (!flag.empty()) Irregular(rule::kFlagPairing, "flag {} of {} is set twice without a wait", id, EventName(event));
  flag.push_back(FinishedAfter(Setter(event)));
  flagged_[Setter(event)] = issued_[Setter(event)];
}

void Pipes::Wait(HardEvent event, int32_t id) {
  std::vector<Clock>& flag = Flag(event, id);
  if (flag.empty())
    Fail(rule::kFlagPairing, "nothing has set flag {} of {}, so the wait never ends", id, EventName(event));
  Advance(awaited_[Waiter(event)], flag.front());
  flagged_[Waiter(event)] = issued_[Waiter(event)];
  flag.erase(flag.begin());
}

void Pipes::AutoSyncScalar(pipe_t pipe, uint64_t tick) {
  if (tick <= awaited_[PIPE_S][pipe]) return;
  Advance(awaited_[PIPE_S], awaited_[pipe]);
  awaited_[PIPE_S][pipe] = issued_[pipe];
}

int8_t Pipes::Peek(HardEvent event) const {
  for (int8_t id = 0; id < kIds; ++id) {
    if (!events_[IndexOf(event)].reserved[id]) return id;
  }
  Fail(rule::kResources, "all {} ids of {} are taken", kIds, EventName(event));
}

int8_t Pipes::Reserve(HardEvent event) {
  const int8_t id = Peek(event);
  events_[IndexOf(event)].reserved.set(id);
  return id;
}

void Pipes::Release(HardEvent event, int32_t id) {
  auto& reserved = events_[IndexOf(event)].reserved;
  if (id < 0 || id >= kIds || !reserved[id]) {
    return Irregular(rule::kFlagPairing, "id {} of {} is not reserved", id, EventName(event));
  }
  reserved.reset(id);
}

void Pipes::RequireNoFlagSet() const {
  for (size_t event = 0; event < events_.size(); ++event) {
    for (int id = 0; id < kIds; ++id) {
      if (events_[event].flags[id].empty()) continue;
      Fail(rule::kFlagPairing, "flag {} of {} is left set for the next kernel", id,
           EventName(static_cast<HardEvent>(event)));
    }
  }
}

std::ranges::subrange<LocalHistory::Runs::iterator> LocalHistory::Cover(Range range) {
  // Returns the part before the address.
  const auto split = [&](Runs::iterator run, int64_t address) {
    run->second.unread = false;
    return runs_.emplace_hint(run, address, run->second);
  };
  auto first = runs_.lower_bound(range.begin);
  if (first->first == range.begin) {
    ++first;
  } else if (range.begin > 0) {
    split(first, range.begin);
  }
  auto last = first;
  while (last->first < range.end) ++last;
  if (last->first == range.end) return {first, std::next(last)};
  const auto before = split(last, range.end);
  return {first == last ? before : first, last};
}

void LocalHistory::ForEachDoubted(Range range, Owner owner, const std::function<void(Range, bool)>& visit) const {
  for (auto run = runs_.upper_bound(range.begin); range.begin < range.end; range.begin = run++->first) {
    const Owner has = run->second.owner;
    const bool owned = has == owner || has == kAnyOwner || (owner == kAnyOwner && has != kNoOwner);
    if (!owned || !run->second.defined) visit({range.begin, std::min(range.end, run->first)}, owned);
  }
}

void LocalHistory::AccessInOrder(int64_t address, bool writes, Pipes& pipes) {
  Run& run = runs_.upper_bound(address)->second;
  pipes.AutoSyncScalar(run.writer, run.written);
  for (const pipe_t reader : {PIPE_V, PIPE_MTE3}) pipes.AutoSyncScalar(reader, writes ? run.read[reader] : 0);
  run.unread = false;
}

void LocalHistory::Read(Range range, const Moment& now) {
  for (auto& [end, run] : Cover(range)) {
    RequireWriteOver(now, false, run.writer, run.written);
    if (run.read[now.pipe] != now.tick) run.read_before = std::exchange(run.read[now.pipe], now.tick);
    run.unread = false;
  }
}

std::vector<LocalHistory::Reading> LocalHistory::Write(Range range, Owner owner, const Moment& now) {
  std::vector<Reading> readings;
  const auto [first, last] = Cover(range);
  for (auto at = first; at != last; range.begin = at++->first) {
    Run& run = at->second;
    // An instruction may overwrite its own source.
    if (run.read[now.pipe] == now.tick) run.read[now.pipe] = run.read_before;
    RequireWriteOver(now, true, run.writer, run.written);
    for (const pipe_t reader : {PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3}) {
      if (IsAHazard(now, true, reader, run.read[reader], false))
        readings.push_back({{range.begin, at->first}, reader, run.read[reader]});
    }
    if (run.unread && run.owner == owner && (run.writer != now.pipe || run.written != now.tick))
      Irregular(rule::kUnreadResult, "it overwrites a result of {} that nothing has read", NameOf(run.writer));
  }
  runs_.erase(first, std::prev(last))->second = {
      .owner = owner, .defined = true, .unread = true, .writer = now.pipe, .written = now.tick};
  // They may still be going on at the next write.
  for (const Reading& reading : readings) {
    for (auto& [end, run] : Cover(reading.range)) run.read[reading.pipe] = reading.tick;
  }
  return readings;
}

void LocalHistory::Doubt(Range range, Owner owner, bool forgets_result) {
  for (auto& [end, run] : Cover(range)) {
    run.owner = owner;
    run.defined = false;
    run.unread &= !forgets_result;
  }
}

}  // namespace opconform::ops::model
