#include "harness/execute/call_memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/rules.h"

namespace opconform::harness {
namespace {

DeviceMemory Allocate(Device& device, int64_t size, const Protocol& protocol) {
  if (!protocol.HasGuardPage()) return {device, size};
  return DeviceMemory::BesideGuardPage(device, size, protocol.placement == Placement::kAfterGuardPage);
}

}  // namespace

CallMemory::CallMemory(Device& device, const Case& test_case, const Call& call, SharedBuffers& shared, bool zeroed)
    : call_(call), buffers_(call.arguments.size()) {
  std::optional<DeviceMemory> arena;  // what is left of it
  if (call.protocol.placement == Placement::kArena && !TensorsOf(call).empty()) arena.emplace(device, ArenaSize(call));
  for (const size_t position : call.prototype().tensors()) {
    const Tensor* tensor = call.TensorAt(position);
    if (tensor == nullptr) continue;
    std::shared_ptr<GuardedBuffer>& buffer = tensor->buffer ? shared[*tensor->buffer] : buffers_[position];
    if (!buffer) {
      Allocation allocation = AllocationOf(test_case, call, position);
      DeviceMemory memory = arena ? std::exchange(*arena, arena->From(allocation.size))
                                  : Allocate(device, allocation.size, call.protocol);
      buffer = std::make_shared<GuardedBuffer>(device, std::move(allocation), std::move(memory), zeroed);
    }
    buffers_[position] = buffer;
  }
}

void CallMemory::Reset(bool zeroed) {
  for (const size_t position : call_.prototype().tensors()) buffers_[position]->Reset(zeroed);
}

void CallMemory::ResetInputs(bool zeroed) {
  for (const size_t position : call_.prototype().inputs()) buffers_[position]->Reset(zeroed);
}

void CallMemory::ResetInputsInStream(aclrtStream stream) {
  for (const size_t position : call_.prototype().inputs()) buffers_[position]->ResetInStream(stream);
}

void CallMemory::RestoreOutputs() {
  for (const size_t position : call_.prototype().outputs()) buffers_[position]->UploadAgain();
}

std::vector<Bytes> CallMemory::ReadOutputs() {
  std::vector<Bytes> outputs;
  for (const size_t position : call_.prototype().outputs()) {
    const Tensor& view = *call_.TensorAt(position);
    const ElementReader reader = buffers_[position]->Current(view);
    const std::span elements = reader(0, Count(view.shape));
    outputs.emplace_back(elements.begin(), elements.end());
  }
  return outputs;
}

void CallMemory::BeginWrites() {
  for (const size_t position : call_.prototype().outputs()) buffers_[position]->BeginWrite(*call_.TensorAt(position));
}

void CallMemory::EndWrites() {
  for (const size_t position : call_.prototype().outputs()) buffers_[position]->EndWrite(*call_.TensorAt(position));
}

std::vector<size_t> CallMemory::DistinctBuffers() const {
  std::vector<size_t> positions;
  for (const size_t position : call_.prototype().tensors()) {
    if (!buffers_[position]) continue;
    const auto same = std::ranges::find(positions, buffers_[position], [&](size_t known) { return buffers_[known]; });
    if (same == positions.end()) {
      positions.push_back(position);
    } else if (call_.prototype().parameters()[position].IsWritten()) {
      *same = position;
    }
  }
  return positions;
}

bool CallMemory::Check(size_t position, const Rule& rule, const char* probe, Judgement& judgement) {
  const Parameter& parameter = call_.prototype().parameters()[position];
  const bool is_only = (parameter.IsRead() ? call_.prototype().inputs() : call_.prototype().outputs()).size() == 1;
  const std::string_view role = parameter.IsRead() ? "the input" : "the output";
  return CheckForStrayWrite(*buffers_[position], is_only ? role : parameter.name, rule, probe, judgement);
}

bool CallMemory::CheckUnchanged(const Rule& rule, const char* probe, Judgement& judgement) {
  bool unchanged = true;
  for (const size_t position : DistinctBuffers()) {
    if (!buffers_[position]->IsBeingWritten()) unchanged &= Check(position, rule, probe, judgement);
  }
  return unchanged;
}

void CallMemory::CheckOnlyOutputsChanged(Judgement& judgement) {
  for (const size_t position : DistinctBuffers()) {
    const bool written = buffers_[position]->IsBeingWritten();
    Check(position, written ? rules::kOutsideView : rules::kInputUnchanged, "StrayBytes", judgement);
  }
}

CallResult CallMemory::Result() {
  CallResult result{call_};
  for (const size_t position : call_.prototype().inputs())
    result.inputs.push_back(buffers_[position]->Original(*call_.TensorAt(position)));
  for (const size_t position : call_.prototype().outputs())
    result.outputs.push_back(buffers_[position]->Current(*call_.TensorAt(position)));
  return result;
}

bool CheckForStrayWrite(GuardedBuffer& buffer, std::string_view name, const Rule& rule, const char* probe,
                        Judgement& judgement) {
  judgement.Exercise(rule);
  const std::optional<StrayWrite> stray = buffer.FindStrayWrite();
  if (!stray) return true;
  const Allocation& allocation = buffer.allocation();
  judgement.Violate(rule, symptoms::kStrayWrite,
                    fmt::format("no write to {}{}", name, buffer.IsBeingWritten() ? " outside its view" : ""),
                    fmt::format("{} bytes changed, the first at byte {} of its storage of {} bytes", stray->bytes,
                                stray->first_byte, allocation.storage_end - allocation.storage_begin),
                    {probe});
  return false;
}

}  // namespace opconform::harness
