// A core's life, and its registers.
#include "ops/npu/model/core.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

namespace opconform::ops::model {
namespace {

using AscendC::HardEvent;

thread_local Core* current = nullptr;

}  // namespace

thread_local int64_t block_idx = 0;
thread_local int64_t block_num = 0;

void RaiseViolation(const char* rule, std::string detail) {
  throw Violation(Core::Current().chip().kernel, Core::Current().Diagnose(rule, std::move(detail)));
}

void RaiseIrregularity(const char* rule, std::string detail) {
  Core::Current().chip().Warn(Core::Current().Diagnose(rule, std::move(detail)));
}

bool HasWarned(const char* rule) { return Core::Current().chip().warnings.Has(rule); }

void Chip::Warn(Diagnostic diagnostic) {
  if (options.strict) throw Violation(kernel, std::move(diagnostic));
  if (!warnings.Has(diagnostic.rule)) warnings.irregular.push_back(std::move(diagnostic));
}

const char* NameOf(Lane lane) {
  static constexpr std::array kNames = {"int8_t",   "uint8_t", "int16_t",  "uint16_t", "int32_t",
                                        "uint32_t", "int64_t", "uint64_t", "half",     "bfloat16_t",
                                        "float",    "int4b_t", "this type"};
  return kNames[static_cast<size_t>(lane)];
}

void RequireLane(const Local& tensor, std::initializer_list<Lane> supported) {
  if (tensor.buffer < 0) Fail(rule::kNoBuffer, "the tensor has no buffer");
  if (std::ranges::count(supported, tensor.lane) == 0) Fail(rule::kDtype, "it does not take {}", NameOf(tensor.lane));
}

void RequireMovable(const Local& tensor) {
  using enum Lane;
  RequireLane(tensor, {kInt16, kUint16, kHalf, kBfloat16, kInt32, kUint32, kFloat});
}

void RequireRange(const char* field, int64_t value, int64_t least, int64_t most) {
  if (value < least || value > most) Fail(rule::kArgument, "{} is {}, outside {} to {}", field, value, least, most);
}

Core::Core(Chip& chip, int64_t index) : chip_(chip), index_(index), pipes_(chip.options.auto_sync) {
  current = this;
  block_idx = index;
  block_num = chip.cores;
}

Core::~Core() { current = nullptr; }

Core::OneInstruction::OneInstruction(const char* call, int64_t repeats)
    : core_(IssueVector(call, repeats, kRepeatBytes)),
      was_in_instruction_(std::exchange(core_.in_instruction_, true)) {}

bool Core::IsRunning() { return current != nullptr; }

Core& Core::Current() {
  if (current == nullptr) throw Violation("none", {rule::kResources, "an Ascend C call is made outside a launch"});
  return *current;
}

Core& Core::Enter(const char* call) {
  Core& core = Current();
  core.site_.call = call;
  return core;
}

Core& Core::Issue(const char* call, pipe_t pipe) {
  Core& core = Enter(call);
  if (!core.overwrites_.empty()) core.SettleOverwrites();
  if (!core.unclaimed_.empty()) core.TrustRawPointers();
  core.now_ = core.pipes_.Issue(pipe);
  return core;
}

Core& Core::IssueVector(const char* call, int64_t count, int64_t lane_bytes) {
  Core& core = Enter(call);
  if (count < 0) Fail(rule::kArgument, "the count is {}", count);
  if (core.in_instruction_) return core;
  Issue(call, PIPE_V);
  ++core.counts_.vector_instructions;
  core.counts_.vector_repeats += CeilDiv(count * lane_bytes, kRepeatBytes);
  return core;
}

Diagnostic Core::Diagnose(const char* rule, std::string detail) const {
  if (site_.is_earlier) detail += " (the call comes after this line, through a pointer or an operator)";
  return {rule, std::move(detail), index_, site_};
}

void Core::Finish() {
  SettleOverwrites();
  site_ = {"return", site_.file, site_.line};
  if (closing_violation_) std::rethrow_exception(closing_violation_);
  pipes_.RequireNoFlagSet();
  for (auto& [id, signal] : chip_.signals.by_id) {
    if (signal.posts[index_] > signal.waits[index_])
      Irregular(rule::kFlagPairing, "the cores' flag {} is left set", id);
  }
  if (registers_.atomic != Op::kCopy) Irregular(rule::kArgument, "atomic copies are left on for the next kernel");
}

Here Mark(const char* file, int line) {
  if (current != nullptr) current->site() = {current->site().call, file, line};
  return {};
}

Here MarkIndirect() {
  if (current != nullptr) current->site().is_earlier = true;
  return {};
}

int64_t CoreIndex() { return Core::Enter("GetBlockIdx").index(); }
int64_t CoreCount() { return Core::Enter("GetBlockNum").chip().cores; }

int64_t Cycle() {
  const Clock issued = Core::Issue("GetSystemCycle", PIPE_S).pipes().FinishedAfter(PIPE_ALL);
  return static_cast<int64_t>(issued[PIPE_S] + issued[PIPE_V] + issued[PIPE_MTE2] + issued[PIPE_MTE3]);
}

void ResetRegisters() {
  Registers& registers = Core::Enter("InitSocState").registers();
  registers.ResetMask();
  registers.atomic = Op::kCopy;
  registers.are_reset = true;
}

void SetSaturation(bool saturates) { Core::Enter("SetSaturationFlag").registers().saturates = saturates; }
bool Saturation() { return Core::Enter("GetSaturationFlag").registers().saturates; }

void Require(bool holds, const char* call, const char* otherwise) {
  if (holds) return;
  Core::Enter(call);
  Fail(rule::kArgument, "{}", otherwise);
}

void Refuse(const char* call, const char* what_the_model_lacks) {
  Core::Enter(call);
  Fail(rule::kUnsupported, "the model lacks {}", what_the_model_lacks);
}

void Trap(const char* reason) {
  Core::Enter("Trap");
  Fail(rule::kTrap, "{}", reason);
}

uint64_t Load(const Local& at) {
  if (at.lane == Lane::kInt4) Refuse("GetValue", "access to a single int4b_t");
  return Core::Issue("GetValue", PIPE_S).LoadScalar(at);
}

void Store(const Local& at, uint64_t bits) {
  if (at.lane == Lane::kInt4) Refuse("SetValue", "access to a single int4b_t");
  if (at.lane_bytes == sizeof(void*)) Core::Current().Claim(bits);
  Core::Issue("SetValue", PIPE_S).StoreScalar(at, bits);
}

void* Expose(const Local& tensor) { return Core::Enter("GetPhyAddr").Expose(tensor); }

bool Peek(const Local& at, void* to, int32_t bytes) {
  const std::byte* from = Core::Enter("DumpTensor").Peek(at, bytes);
  if (from != nullptr) std::copy_n(from, bytes, static_cast<std::byte*>(to));
  return from != nullptr;
}

bool Save(const Local& tensor, const char* path) {
  const int64_t bytes = tensor.end - tensor.begin;
  const auto* from = reinterpret_cast<const char*>(Core::Enter("ToFile").Peek(tensor, bytes));
  return from != nullptr && std::ofstream(path, std::ios::binary).write(from, bytes).flush().good();
}

void Barrier(pipe_t pipe) { Core::Enter("PipeBarrier").pipes().Barrier(pipe); }
void Set(HardEvent event, int32_t id) { Core::Enter("SetFlag").pipes().Set(event, id); }
void Wait(HardEvent event, int32_t id) { Core::Enter("WaitFlag").pipes().Wait(event, id); }
int8_t PeekEvent(HardEvent event) { return Core::Enter("FetchEventID").pipes().Peek(event); }
int8_t ReserveEvent(HardEvent event) { return Core::Enter("AllocEventID").pipes().Reserve(event); }
void ReleaseEvent(HardEvent event, int32_t id) { Core::Enter("ReleaseEventID").pipes().Release(event, id); }

}  // namespace opconform::ops::model
