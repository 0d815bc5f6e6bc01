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

void Advance(Clock& clock, const Clock& to) {
  for (int pipe = 0; pipe < kPipes; ++pipe) clock[pipe] = std::max(clock[pipe], to[pipe]);
}

void RequireOrder(const Moment& now, const char* verb, pipe_t pipe, uint64_t tick, const char* past_verb) {
  if (now.Follows(pipe, tick)) return;
  Fail(rule::kMissingSync, "{} {} Unified Buffer bytes that {} may still be {}; it needs {}", NameOf(now.pipe), verb,
       NameOf(pipe), past_verb, Remedy(pipe, now.pipe));
}

}  // namespace

const char* NameOf(pipe_t pipe) {
  static constexpr std::array kNames = {"S", "V", "MTE2", "MTE3", "ALL"};
  return kNames[pipe];
}

std::string Remedy(pipe_t earlier, pipe_t later) {
  if (earlier == later) return fmt::format("PipeBarrier<PIPE_{}>", NameOf(later));
  return fmt::format("the flag {}_{}", NameOf(earlier), NameOf(later));
}

// S hands out the work of all pipes, so whatever S has waited for is over for them too.
Clock Pipes::FinishedBefore(pipe_t pipe) const {
  Clock clock = awaited_[pipe];
  Advance(clock, awaited_[PIPE_S]);
  return clock;
}

Moment Pipes::Issue(pipe_t pipe) {
  Clock finished = FinishedBefore(pipe);
  if (auto_sync_ || pipe == PIPE_S) finished[PIPE_S] = issued_[PIPE_S];
  if (auto_sync_ && pipe == PIPE_V) finished[PIPE_V] = issued_[PIPE_V];
  if (auto_sync_ && pipe == PIPE_S) finished = issued_;
  return {pipe, ++issued_[pipe], finished};
}

void Pipes::Barrier(pipe_t pipe) {
  if (pipe == PIPE_S) Irregular(rule::kArgument, "PIPE_S takes no barrier");
  if (pipe == PIPE_ALL) {
    awaited_.fill(issued_);
  } else {
    awaited_[pipe][pipe] = issued_[pipe];
  }
}

std::optional<Clock>& Pipes::Flag(HardEvent event, int32_t id) {
  if (id < 0 || id >= kIds) Fail(rule::kResources, "event id {} is outside 0 to {}", id, kIds - 1);
  return events_[IndexOf(event)].flags[id];
}

void Pipes::Set(HardEvent event, int32_t id) {
  std::optional<Clock>& flag = Flag(event, id);
  if (flag) Fail(rule::kFlagPairing, "flag {} of {} is set twice without a wait", id, EventName(event));
  const pipe_t setter = Setter(event);
  flag = FinishedBefore(setter);
  (*flag)[setter] = issued_[setter];
}

void Pipes::Wait(HardEvent event, int32_t id) {
  std::optional<Clock>& flag = Flag(event, id);
  if (!flag) Fail(rule::kFlagPairing, "nothing has set flag {} of {}, so the wait never ends", id, EventName(event));
  Advance(awaited_[Waiter(event)], *flag);
  flag.reset();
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
      if (!events_[event].flags[id]) continue;
      Fail(rule::kFlagPairing, "flag {} of {} is left set for the next kernel", id,
           EventName(static_cast<HardEvent>(event)));
    }
  }
}

size_t BufferHistory::Split(int64_t offset) {
  const auto run = std::ranges::upper_bound(runs_, offset, {}, &Run::end);
  const size_t index = run - runs_.begin();
  if (offset == (index == 0 ? 0 : runs_[index - 1].end)) return index;
  run->unread = false;
  runs_.insert(run, Run(*run))->end = offset;
  return index + 1;
}

void BufferHistory::ForEachDoubted(int64_t begin, int64_t end,
                                   const std::function<void(int64_t, int64_t)>& visit) const {
  for (auto run = std::ranges::upper_bound(runs_, begin, {}, &Run::end); begin < end; begin = run++->end) {
    if (!run->defined) visit(begin, std::min(end, run->end));
  }
}

void BufferHistory::AccessInOrder(int64_t offset, bool writes, Pipes& pipes) {
  Run& run = *std::ranges::upper_bound(runs_, offset, {}, &Run::end);
  pipes.AutoSyncScalar(run.writer, run.written);
  for (const pipe_t reader : {PIPE_V, PIPE_MTE3}) pipes.AutoSyncScalar(reader, writes ? run.read[reader] : 0);
  run.unread = false;
}

void BufferHistory::Read(int64_t begin, int64_t end, const Moment& now) {
  const size_t first = Split(begin);
  const size_t last = Split(end);
  for (size_t i = first; i < last; ++i) {
    Run& run = runs_[i];
    RequireOrder(now, "reads", run.writer, run.written, "writing");
    if (run.read[now.pipe] != now.tick) run.read_before = std::exchange(run.read[now.pipe], now.tick);
    run.unread = false;
  }
}

void BufferHistory::Write(int64_t begin, int64_t end, const Moment& now) {
  const size_t first = Split(begin);
  const size_t last = Split(end);
  for (size_t i = first; i < last; ++i) {
    Run& run = runs_[i];
    // An instruction may overwrite its own source.
    if (run.read[now.pipe] == now.tick) run.read[now.pipe] = run.read_before;
    RequireOrder(now, "writes", run.writer, run.written, "writing");
    for (const pipe_t reader : {PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3}) {
      RequireOrder(now, "writes", reader, run.read[reader], "reading");
    }
    if (run.unread)
      Irregular(rule::kUnreadResult, "it overwrites a result of {} that nothing has read", NameOf(run.writer));
  }
  runs_[first] = {.end = end, .defined = true, .unread = true, .writer = now.pipe, .written = now.tick};
  runs_.erase(runs_.begin() + static_cast<ptrdiff_t>(first + 1), runs_.begin() + static_cast<ptrdiff_t>(last));
}

void BufferHistory::Doubt(int64_t begin, int64_t end, bool forgets_result) {
  const size_t first = Split(begin);
  const size_t last = Split(end);
  for (size_t i = first; i < last; ++i) {
    runs_[i].defined = false;
    runs_[i].unread &= !forgets_result;
  }
}

}  // namespace opconform::ops::model
