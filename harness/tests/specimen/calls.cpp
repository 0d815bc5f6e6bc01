// The operators' entry points and the life of an executor.

#include <array>
#include <csignal>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "harness/tests/specimen/conditions.h"

struct aclOpExecutor {
  opconform::specimen::Call call;
  const aclTensor* self;
  const aclTensor* out;
  const void* attribute;  // The scalar or array handle, if the operator has one.
  bool repeatable = false;
  bool declines_to_repeat = false;
  int launches = 0;
  aclrtStream first_stream = nullptr;
  const double* alpha_slot = nullptr;
};

namespace opconform::specimen {
namespace {

// An executor's handle is its address here.
std::map<const aclOpExecutor*, std::unique_ptr<aclOpExecutor>> executors;

// What the faults with a memory remember.
std::optional<Call> previous_call;
bool previous_call_refused = false;
std::map<std::pair<std::vector<int64_t>, std::vector<int64_t>>, std::vector<int64_t>> padding_by_shapes;
std::map<std::vector<int64_t>, size_t> slot_by_shape;
std::optional<std::vector<int64_t>> previous_log2_shape;
int calls_planned = 0;
uint64_t last_launched_seed = 0;
const void* pending_output = nullptr;
int pending_launches = 0;

// Reuses its oldest slot, whether or not that is still needed.
template <typename Value>
const Value* PutInRing(Value value) {
  static std::array<Value, 32> slots;
  static size_t next = 0;
  return &(slots.at(next++ % slots.size()) = value);
}

Call Begin(Operator op, const aclTensor* self, const aclTensor* out, bool inplace = false) {
  Call call{.op = op, .inplace = inplace};
  if (self != nullptr) call.self = *self;
  if (out != nullptr) call.out = *out;
  for (const Fault* fault : Chosen().faults) {
    call.faults[fault - kFaults] = fault->op == op && (fault->dtype == kAnyDtype || fault->dtype == call.self.dtype);
  }
  return call;
}

void ConsultFaultyCaches(Call& call) {
  if (call.Has("pad-cache-misses-padding")) {
    call.padding = padding_by_shapes.try_emplace({call.self.shape, call.out.shape}, call.padding).first->second;
  }
  if (previous_call && previous_call->self.shape == call.self.shape && previous_call->out.shape == call.out.shape) {
    if (call.Has("celu-cache-misses-alpha")) call.alpha = previous_call->alpha;
    if (call.Has("celu-cache-misses-sign") && call.inplace && call.alpha == -previous_call->alpha)
      call.alpha = -call.alpha;
    if (call.Has("normal-cache-misses-std")) call.std = previous_call->std;
    if (call.Has("erfc-cache-misses-strides") && previous_call->self.span() <= call.self.storage - call.self.offset) {
      call.self.strides = previous_call->self.strides;
    }
  }
  if (call.Has("log2-evicted-plan-still-found")) {
    // A plan's slot is reused after 1,024 others, but its key stays in the index.
    const size_t age = slot_by_shape.try_emplace(call.self.shape, slot_by_shape.size()).first->second;
    call.idle |= slot_by_shape.size() - age > 1024;
  }
  previous_call = call;
}

// The cache is shared, so it also sees the calls of operators that have no fault.
void ConsultSharedCache(Call& call) {
  const Operator asked = call.op;
  if (call.Has("erfc-cache-misses-operator") && previous_log2_shape == call.self.shape) call.op = kLog2;
  previous_log2_shape = asked == kLog2 ? std::optional(call.self.shape) : std::nullopt;
}

void ClearFirstOutput(const Tensor& out) {
  if (out.count() > 0) Scribble(out.data, out.offset * out.item_size(), (out.offset + 1) * out.item_size());
}

// Takes the address of a copy of the input as it is now. The copy is never freed.
void* Snapshot(const Tensor& tensor) {
  const int64_t bytes = tensor.storage * tensor.item_size();
  void* copy = nullptr;
  aclrtMalloc(&copy, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(copy, bytes, tensor.data, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE);
  return copy;
}

// The faults, and the contrary choices, that turn on where a call's tensors lie.
bool RefusesPlacement(const Call& call) {
  const auto [start, size] = AllocationAround(call.out.data);
  const auto* end = static_cast<const std::byte*>(call.out.data) + call.out.storage * call.out.item_size();
  if (Chosen().contrary) return reinterpret_cast<uintptr_t>(call.out.data) % 64 != 0 || !call.out.had_strides;
  return (call.Has("celu-empty-tensor-needs-an-address") && call.self.data == nullptr) ||
         (call.Has("erfc-range-check-off-by-one") && end >= static_cast<const std::byte*>(start) + size) ||
         (call.Has("pad-one-allocation-means-overlap") && call.self.data != call.out.data &&
          AllocationAround(call.self.data).first == start) ||
         (call.Has("pad-refuses-span-past-31-bits") && call.self.span() * call.self.item_size() > INT32_MAX);
}

aclnnStatus MakePlan(aclOpExecutor& plan, uint64_t* workspace_size, aclOpExecutor** executor) {
  Call& call = plan.call;
  if (workspace_size == nullptr || executor == nullptr) {
    return Chosen().contrary ? ACLNN_ERR_INNER_NULLPTR : ACLNN_ERR_PARAM_NULLPTR;
  }
  if (plan.self == nullptr || plan.out == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
  if (call.Has("celu-reads-in-phase-1") && call.self.count() == 1 && !call.inplace) {
    call.self.data = Snapshot(call.self);  // A scalar is folded into the plan.
  }

  BeforePlan(call);
  const auto lock = Enter();
  const aclnnStatus status = Check(call);
  if (status != ACLNN_SUCCESS && call.Has("erfc-refusal-clears-output")) ClearFirstOutput(call.out);
  const bool follows_refusal = std::exchange(previous_call_refused, status != ACLNN_SUCCESS);
  if (status != ACLNN_SUCCESS) return status;
  if (const aclnnStatus refusal = OnPlan(call)) return refusal;
  plan.declines_to_repeat = DeclinesToRepeat(call);
  if (call.Has("log2-refusal-fails-next-call") && follows_refusal) return ACLNN_ERR_INNER;
  if (call.Has("pad-one-storage-refused") && call.self.data == call.out.data) return ACLNN_ERR_PARAM_INVALID;
  if (RefusesPlacement(call)) return ACLNN_ERR_PARAM_INVALID;
  if (call.Has("log2-table-of-1024-executors") && executors.size() >= 1024) return ACLNN_ERR_INNER_CREATE_EXECUTOR;
  if (call.Has("erfc-null-strides-crash") && !call.self.had_strides) std::raise(SIGSEGV);
  if (call.Has("erfc-pool-runs-dry") && ++calls_planned > 32) return ACLNN_ERR_INNER_CREATE_EXECUTOR;
  if (call.Has("pad-clears-output-in-phase-1")) ClearFirstOutput(call.out);
  if (call.Has("pad-empty-batch-divides-by-0") && call.self.count() == 0) std::raise(SIGFPE);
  if (call.faults.any()) ConsultFaultyCaches(call);
  ConsultSharedCache(call);
  plan.alpha_slot = PutInRing(call.alpha);

  *workspace_size = WorkspaceSize(call);
  auto owned = std::make_unique<aclOpExecutor>(std::move(plan));
  *executor = owned.get();
  executors.emplace(*executor, std::move(owned));
  return ACLNN_SUCCESS;
}

aclnnStatus Plan(aclOpExecutor plan, uint64_t* workspace_size, aclOpExecutor** executor) {
  const DefaultMode mode;
  const aclnnStatus status = MakePlan(plan, workspace_size, executor);
  if (status != ACLNN_SUCCESS) AfterRefusal(plan.call);
  return status;
}

double ReadAlpha(const Call& call, const aclScalar& alpha) {
  const DefaultMode mode;
  if (call.Has("celu-int8-alpha-unsigned") && alpha.dtype == ACL_INT8) return Load(ACL_UINT8, alpha.bytes).re;
  if (call.Has("celu-bf16-alpha-read-as-half") && alpha.dtype == ACL_BF16) return Load(ACL_FLOAT16, alpha.bytes).re;
  // Through double, a 64-bit integer would be rounded twice on its way to FLOAT.
  if (alpha.dtype == ACL_INT64) return static_cast<float>(Read<int64_t>(alpha.bytes));
  if (alpha.dtype == ACL_UINT64) return static_cast<float>(Read<uint64_t>(alpha.bytes));
  return Load(alpha.dtype, alpha.bytes).re;
}

aclnnStatus PlanCelu(const aclTensor* self, const aclScalar* alpha, aclTensor* out, bool inplace,
                     uint64_t* workspace_size, aclOpExecutor** executor) {
  Call call = Begin(kCelu, self, out, inplace);
  if (alpha == nullptr) {
    if (call.Has("celu-null-alpha-crashes") && inplace) std::raise(SIGSEGV);
    // A call with several faults may be refused for any of them.
    const bool other_fault = self != nullptr && out != nullptr && self->shape != out->shape;
    return Chosen().contrary && other_fault ? ACLNN_ERR_PARAM_INVALID : ACLNN_ERR_PARAM_NULLPTR;
  }
  call.alpha_dtype = alpha->dtype;
  call.alpha = ReadAlpha(call, *alpha);
  const aclnnStatus status = Plan({call, self, out, alpha}, workspace_size, executor);
  if (call.Has("celu-plan-flattens-handle") && status == ACLNN_SUCCESS && out->IsDense()) {
    out->shape = {out->count()};
    out->strides = {1};
  }
  return status;
}

aclnnStatus PlanUnary(Operator op, const aclTensor* self, const aclTensor* out, bool inplace, uint64_t* workspace_size,
                      aclOpExecutor** executor) {
  return Plan({Begin(op, self, out, inplace), self, out, nullptr}, workspace_size, executor);
}

aclnnStatus Submit(aclOpExecutor& executor, Call call, void* workspace, uint64_t workspace_size, aclrtStream stream) {
  if (workspace == nullptr && workspace_size != 0) return ACLNN_ERR_PARAM_NULLPTR;
  if (Forbidden(workspace_size < WorkspaceSize(call), "a short workspace")) return ACLNN_ERR_PARAM_INVALID;
  Forbidden(!IsLiveHandle(executor.self) || !IsLiveHandle(executor.out) ||
                (executor.attribute != nullptr && !IsLiveHandle(executor.attribute)),
            "destroying an argument before phase 2");

  if (const aclnnStatus refusal = OnLaunch(call)) return refusal;
  if (executor.launches++ > 0 && call.Has("log2-repeat-does-nothing")) return ACLNN_SUCCESS;
  if (call.Has("normal-repeat-moves-on")) call.offset += uint64_t{4} * (executor.launches - 1);
  if (call.Has("celu-executors-share-alpha")) call.alpha = previous_call->alpha;
  if (call.Has("celu-plans-in-a-ring")) call.alpha = *executor.alpha_slot;
  if (executor.launches == 1) executor.first_stream = stream;
  if (call.Has("log2-repeat-keeps-stream")) stream = executor.first_stream;
  if (call.Has("pad-launches-on-oldest-stream")) stream = OldestStream();
  const bool reads_pending_output = pending_output == call.self.data;
  if (call.Has("log2-chained-input-taken-as-dense") && reads_pending_output)
    call.self.strides = call.self.DenseStrides();
  if (call.Has("pad-queue-drops-past-4096") && pending_launches >= 4096) return ACLNN_SUCCESS;
  if (call.Has("celu-jumps-the-queue") || (call.Has("celu-chained-call-runs-at-once") && reads_pending_output)) {
    Launch(call, workspace);
    return ACLNN_SUCCESS;
  }
  last_launched_seed = call.seed;
  pending_output = call.out.data;
  ++pending_launches;
  const auto work = [call, workspace, seed_slot = PutInRing(call.seed)]() mutable {
    pending_output = nullptr;
    --pending_launches;
    if (call.Has("normal-launches-in-a-ring")) call.seed = *seed_slot;
    if (call.Has("normal-launches-share-seed")) call.seed = last_launched_seed;
    Launch(call, workspace);
  };
  const aclError queued = Enqueue(stream, work, call.Has("erfc-overtakes-a-wait"));
  return queued == ACL_SUCCESS ? ACLNN_SUCCESS : ACLNN_ERR_RUNTIME_ERROR;
}

bool IsUsable(const aclOpExecutor* executor) {
  return executor != nullptr && !Forbidden(!executors.contains(executor), "using a spent executor");
}

aclnnStatus Run(void* workspace, uint64_t workspace_size, aclOpExecutor* executor, aclrtStream stream) {
  auto lock = Enter();
  if (!IsUsable(executor)) return executor == nullptr ? ACLNN_ERR_PARAM_NULLPTR : ACLNN_ERR_PARAM_INVALID;
  Call call = executor->call;
  lock.unlock();
  BeforeLaunch(call);
  lock.lock();
  const aclnnStatus status = Submit(*executor, call, workspace, workspace_size, stream);
  if (!executor->repeatable || status == ACLNN_ERR_PARAM_NULLPTR) executors.erase(executor);
  lock.unlock();
  AfterLaunch(call);
  return status;
}

}  // namespace
}  // namespace opconform::specimen

using namespace opconform::specimen;

aclnnStatus aclnnCeluGetWorkspaceSize(const aclTensor* self, const aclScalar* alpha, aclTensor* out, uint64_t* size,
                                      aclOpExecutor** executor) {
  return PlanCelu(self, alpha, out, false, size, executor);
}

aclnnStatus aclnnInplaceCeluGetWorkspaceSize(aclTensor* self, const aclScalar* alpha, uint64_t* size,
                                             aclOpExecutor** executor) {
  return PlanCelu(self, alpha, self, true, size, executor);
}

aclnnStatus aclnnLog2GetWorkspaceSize(const aclTensor* self, const aclTensor* out, uint64_t* size,
                                      aclOpExecutor** executor) {
  return PlanUnary(kLog2, self, out, false, size, executor);
}

aclnnStatus aclnnInplaceLog2GetWorkspaceSize(const aclTensor* self, uint64_t* size, aclOpExecutor** executor) {
  return PlanUnary(kLog2, self, self, true, size, executor);
}

aclnnStatus aclnnErfcGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* size, aclOpExecutor** executor) {
  return PlanUnary(kErfc, self, out, false, size, executor);
}

aclnnStatus aclnnInplaceErfcGetWorkspaceSize(const aclTensor* self, uint64_t* size, aclOpExecutor** executor) {
  return PlanUnary(kErfc, self, self, true, size, executor);
}

aclnnStatus aclnnReflectionPad1dGetWorkspaceSize(const aclTensor* self, const aclIntArray* padding, aclTensor* out,
                                                 uint64_t* size, aclOpExecutor** executor) {
  Call call = Begin(kPad, self, out);
  if (padding == nullptr) {
    return call.Has("pad-null-padding-is-invalid") ? ACLNN_ERR_PARAM_INVALID : ACLNN_ERR_PARAM_NULLPTR;
  }
  call.padding = padding->values;
  if (call.Has("pad-keeps-callers-array")) std::copy_n(padding->source, call.padding.size(), call.padding.begin());
  return Plan({call, self, out, padding}, size, executor);
}

aclnnStatus aclnnNormalTensorFloatGetWorkspaceSize(const aclTensor* mean, float std, int64_t seed, int64_t offset,
                                                   aclTensor* out, uint64_t* size, aclOpExecutor** executor) {
  Call call = Begin(kNormal, mean, out);
  if (call.Has("normal-null-output-is-invalid") && out == nullptr) return ACLNN_ERR_PARAM_INVALID;
  // The two wrong prototypes do what they would on x86-64: the offset is taken for `out`, and the float's bits for
  // the low half of a double.
  if (call.Has("normal-offset-not-declared")) return offset == 0 ? ACLNN_ERR_PARAM_NULLPTR : std::raise(SIGSEGV);
  if (call.Has("normal-std-declared-double")) {
    std = static_cast<float>(std::bit_cast<double>(uint64_t{std::bit_cast<uint32_t>(std)}));
  }
  call.std = std;
  call.seed = seed;
  call.offset = offset;
  return Plan({call, mean, out, nullptr}, size, executor);
}

// As in the vendor's library, the eight second phases are one routine.
#define SPECIMEN_PHASE_2(name)                                                                    \
  aclnnStatus name(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) { \
    return Run(workspace, size, executor, stream);                                                \
  }
SPECIMEN_PHASE_2(aclnnCelu)
SPECIMEN_PHASE_2(aclnnInplaceCelu)
SPECIMEN_PHASE_2(aclnnLog2)
SPECIMEN_PHASE_2(aclnnInplaceLog2)
SPECIMEN_PHASE_2(aclnnErfc)
SPECIMEN_PHASE_2(aclnnInplaceErfc)
SPECIMEN_PHASE_2(aclnnReflectionPad1d)
SPECIMEN_PHASE_2(aclnnNormalTensorFloat)

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  const auto lock = Enter();
  if (!IsUsable(executor)) return ACLNN_ERR_INNER_NULLPTR;
  if (Chosen().contrary && (executor->call.inplace || executor->call.op == kPad)) return ACLNN_ERR_INNER;
  if (executor->declines_to_repeat) return ACLNN_ERR_INNER;
  executor->repeatable = true;
  return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  const auto lock = Enter();
  if (!IsUsable(executor)) return ACLNN_ERR_INNER_NULLPTR;
  executors.erase(executor);
  return ACLNN_SUCCESS;
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, const size_t /*index*/, aclTensor* tensor, void* address) {
  const auto lock = Enter();
  if (!IsUsable(executor) || tensor == nullptr) return ACLNN_ERR_INNER_NULLPTR;
  tensor->data = address;
  if (tensor == executor->self && !executor->call.Has("erfc-repeat-keeps-address")) executor->call.self.data = address;
  if (tensor == executor->out) executor->call.out.data = address;
  return ACLNN_SUCCESS;
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, const size_t index, aclTensor* tensor, void* address) {
  return aclSetTensorAddr(executor, index, tensor, address);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, const size_t index, aclTensor* tensor, void* address) {
  return aclSetTensorAddr(executor, index, tensor, address);
}
