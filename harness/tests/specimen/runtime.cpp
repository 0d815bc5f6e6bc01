// The device: memory, streams and handles. Queued work runs only when something waits for it.

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "harness/tests/specimen/conditions.h"
#include "harness/tests/specimen/described_faults.h"
#include "harness/tests/specimen/tensors/faults.h"

namespace opconform::specimen {
namespace {

constexpr aclError kNotSupported = 207000;
constexpr uintptr_t kAlignment = 64;
// Added to a contrary device's addresses, this puts them where no host has memory.
constexpr uintptr_t kDeviceTag = uintptr_t{1} << 54;

struct Allocation {
  std::unique_ptr<void, decltype(&std::free)> block;
  std::byte* host;
  int64_t size;  // With its slack.
  int64_t asked;
};

struct Stream {
  std::deque<std::function<void()>> queue;
  bool ends_in_wait = false;
};

struct Event {
  Stream* stream = nullptr;
  bool reached = false;
  int waiting = 0;
};

struct Device {
  std::mutex mutex;
  pid_t process = 0;  // The one that called aclInit.
  aclError lasting_error = ACL_SUCCESS;
  std::map<uintptr_t, Allocation> allocations;
  std::list<Stream> streams;
  Stream default_stream;
  std::set<const void*> handles;
};

Device device;
thread_local bool thread_has_device = false;
thread_local int32_t thread_device = 0;

Behaviour BehaviourNamed(std::string_view name) {
  if (name.empty()) return {};
  if (name == "contrary") return {.contrary = true, .rounds_early = true};
  if (name == "early-rounding") return {.rounds_early = true};
  if (name == "two-devices") return {.devices = 2};
  if (name == "plain-port") return {.plain_port = true};
  if (name == "evicted") return {.evicted = true};
  if (name == "glibc") return {.glibc = true};
  const std::string_view first = name.substr(0, name.find('+'));
  Behaviour behaviour = BehaviourNamed(name.substr(std::min(first.size() + 1, name.size())));
  if (const Fault* const fault = std::ranges::find(kFaults, first, &Fault::name); fault != std::end(kFaults)) {
    behaviour.faults.push_back(fault);
  } else if (std::ranges::count(kDescribedFaults, first, &DescribedFault::name) > 0 ||
             std::ranges::count(kTensorFaults, first, &TensorFault::name) > 0) {
    behaviour.described_faults.push_back(first);
  } else if (std::ranges::count(kConditions, first) > 0) {
    behaviour.condition = first;
  } else {
    std::fprintf(stderr, "specimen: OPCONFORM_SPECIMEN=%s names no behaviour\n", std::string(name).c_str());
    std::abort();
  }
  return behaviour;
}

// The allocation that holds an address, and how far into it the address lies.
std::pair<Allocation*, int64_t> Locate(const void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  auto found = device.allocations.upper_bound(address);
  if (found == device.allocations.begin()) return {};
  --found;
  if (address - found->first >= static_cast<uintptr_t>(found->second.size)) return {};
  return {&found->second, static_cast<int64_t>(address - found->first)};
}

Stream* FindStream(aclrtStream handle) {
  if (handle == nullptr) return &device.default_stream;
  const auto found = std::ranges::find(device.streams, handle, [](Stream& stream) -> void* { return &stream; });
  return Forbidden(found == device.streams.end(), "an unknown stream") ? nullptr : &*found;
}

bool LacksContext() {
  return Chosen().contrary && (Forbidden(device.process != getpid(), "a call before aclInit, or after a fork") ||
                               Forbidden(!thread_has_device, "a call from a thread that has set no device"));
}

void RunUntil(const bool& reached, Stream* stream) {
  while (!reached && !stream->queue.empty()) {
    const std::function<void()> work = std::move(stream->queue.front());
    stream->queue.pop_front();
    work();
  }
}

aclError Drain(aclrtStream handle, const bool& reached = false) {
  Stream* const stream = FindStream(handle);
  if (stream == nullptr) return ACL_ERROR_RT_STREAM_CONTEXT;
  try {
    RunUntil(reached, stream);
  } catch (const DeviceError& error) {
    stream->queue.clear();
    if (error.lasting) device.lasting_error = error.code;
    return error.code;
  }
  return device.lasting_error;
}

aclError Copy(void* to, size_t capacity, const void* from, size_t count, aclrtMemcpyKind kind) {
  if (count == 0) return ACL_SUCCESS;
  if (Forbidden(to == nullptr || from == nullptr, "a copy with a null pointer")) return ACL_ERROR_INVALID_PARAM;
  if (Forbidden(count > capacity, "a copy larger than its destination")) return ACL_ERROR_RT_PARAM_INVALID;
  const auto bytes = static_cast<int64_t>(count);
  try {
    if (kind == ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_DEVICE_TO_DEVICE) to = Map(to, bytes);
    if (kind == ACL_MEMCPY_DEVICE_TO_HOST || kind == ACL_MEMCPY_DEVICE_TO_DEVICE) from = Map(from, bytes);
  } catch (const DeviceError&) {
    return ACL_ERROR_RT_PARAM_INVALID;
  }
  std::memmove(to, from, count);
  return ACL_SUCCESS;
}

template <typename Handle>
Handle* Create(Handle contents) {
  const auto lock = Enter();
  auto* const handle = new Handle(std::move(contents));
  device.handles.insert(handle);
  return handle;
}

template <typename Handle>
aclnnStatus Destroy(const Handle* handle) {
  const auto lock = Enter();
  if (handle == nullptr) return ACLNN_SUCCESS;
  if (Forbidden(device.handles.erase(handle) == 0, "a handle destroyed twice")) return ACLNN_ERR_PARAM_INVALID;
  delete handle;
  return ACLNN_SUCCESS;
}

}  // namespace

const Behaviour& Chosen() {
  static const char* const name = std::getenv("OPCONFORM_SPECIMEN");
  static const Behaviour behaviour = BehaviourNamed(name == nullptr ? "" : name);
  return behaviour;
}

std::unique_lock<std::mutex> Enter() { return std::unique_lock(device.mutex); }

bool Forbidden(bool broken, std::string_view what) {
  if (!broken || !Chosen().contrary) return broken;
  std::fprintf(stderr, "specimen: a real device forbids %.*s\n", static_cast<int>(what.size()), what.data());
  std::abort();
}

bool IsLiveHandle(const void* handle) { return device.handles.contains(handle); }

std::byte* Map(const void* address, int64_t bytes) {
  if (bytes == 0 && address == nullptr) return nullptr;
  const auto [allocation, start] = Locate(address);
  if (Forbidden(allocation == nullptr || start + bytes > allocation->size, "access outside an allocation")) {
    throw DeviceError{};
  }
  return allocation->host + start;
}

std::pair<const void*, int64_t> AllocationAround(const void* address) {
  const auto [allocation, start] = Locate(address);
  if (allocation == nullptr) return {};
  return {static_cast<const std::byte*>(address) - start, allocation->asked};
}

void Scribble(const void* address, int64_t begin, int64_t end, int value) {
  const auto [allocation, start] = Locate(address);
  if (allocation == nullptr) return;
  begin = std::max<int64_t>(start + begin, 0);
  end = std::min(start + end, allocation->size);
  if (begin < end) std::memset(allocation->host + begin, value, end - begin);
}

aclError Enqueue(aclrtStream handle, std::function<void()> work, bool overtakes_wait) {
  Stream* const stream = FindStream(handle);
  if (LacksContext() || stream == nullptr) return ACL_ERROR_RT_STREAM_CONTEXT;
  if (Chosen().devices > 1) std::ofstream("device-" + std::to_string(thread_device));
  const bool overtakes = std::exchange(stream->ends_in_wait, false) && overtakes_wait && !stream->queue.empty();
  stream->queue.insert(stream->queue.end() - (overtakes ? 1 : 0), std::move(work));
  return ACL_SUCCESS;
}

aclrtStream OldestStream() { return device.streams.empty() ? nullptr : &device.streams.front(); }

}  // namespace opconform::specimen

using namespace opconform::specimen;

aclError aclInit(const char* /*configPath*/) {
  const auto lock = Enter();
  Chosen();
  return std::exchange(device.process, getpid()) == 0 ? ACL_SUCCESS : ACL_ERROR_REPEAT_INITIALIZE;
}

aclError aclFinalize() {
  const auto lock = Enter();
  return std::exchange(device.process, 0) == 0 ? ACL_ERROR_REPEAT_FINALIZE : OnFinalize();
}

aclError aclrtSetDevice(int32_t id) {
  if (id < 0 || id >= Chosen().devices) return ACL_ERROR_RT_INVALID_DEVICEID;
  if (Chosen().evicted && std::remove("busy") == 0) return ACL_ERROR_INTERNAL_ERROR;
  thread_has_device = true;
  thread_device = id;
  static std::atomic<bool> is_set = false;
  return is_set.exchange(true) ? ACL_SUCCESS : OnSetDevice();
}

aclError aclrtResetDevice(int32_t id) { return id == thread_device ? OnResetDevice() : ACL_ERROR_RT_INVALID_DEVICEID; }

const char* aclrtGetSocName() { return Chosen().contrary ? nullptr : "Ascend910B4"; }

aclError aclrtCreateStream(aclrtStream* stream) {
  const auto lock = Enter();
  if (LacksContext() || stream == nullptr) return ACL_ERROR_INVALID_PARAM;
  if (Under("small-device") && !device.streams.empty()) return ACL_ERROR_RT_MEMORY_ALLOCATION;
  *stream = &device.streams.emplace_back();
  return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream handle) {
  const auto lock = Enter();
  const Stream* const stream = FindStream(handle);
  if (stream == nullptr) return ACL_ERROR_RT_STREAM_CONTEXT;
  Forbidden(!stream->queue.empty(), "destroying a stream that has work queued");
  device.streams.remove_if([stream](const Stream& other) { return &other == stream; });
  return ACL_SUCCESS;
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  const auto lock = Enter();
  if (Chosen().evicted && std::rename("evict", "busy") == 0) std::raise(SIGTERM);
  return LacksContext() ? ACL_ERROR_RT_CONTEXT_NULL : Drain(stream);
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  if (Chosen().plain_port) return kNotSupported;
  *event = Create(Event{});
  return ACL_SUCCESS;
}

aclError aclrtDestroyEvent(aclrtEvent handle) {
  const auto* const event = static_cast<Event*>(handle);
  if (Forbidden(!event->reached || event->waiting > 0, "destroying an event in use")) return ACL_ERROR_RT_PARAM_INVALID;
  return Destroy(event);
}

aclError aclrtRecordEvent(aclrtEvent handle, aclrtStream stream) {
  const auto lock = Enter();
  auto* const event = static_cast<Event*>(handle);
  Forbidden(event->stream != nullptr, "recording an event again without a reset");
  *event = {FindStream(stream)};
  return Enqueue(stream, [event] { event->reached = true; });
}

aclError aclrtSynchronizeEvent(aclrtEvent handle) {
  const auto lock = Enter();
  const auto* const event = static_cast<Event*>(handle);
  return Drain(event->stream, event->reached);
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent handle) {
  const auto lock = Enter();
  auto* const event = static_cast<Event*>(handle);
  ++event->waiting;
  const aclError queued = Enqueue(stream, [event] {
    RunUntil(event->reached, event->stream);
    --event->waiting;
  });
  if (queued == ACL_SUCCESS) FindStream(stream)->ends_in_wait = true;
  return queued;
}

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy /*policy*/) {
  const auto lock = Enter();
  if (LacksContext() || Forbidden(pointer == nullptr || size == 0, "allocating nothing")) {
    return ACL_ERROR_INVALID_PARAM;
  }
  if (const aclError error = OnMalloc()) return error;
  if (size > size_t{1} << 36) return ACL_ERROR_RT_MEMORY_ALLOCATION;
  // Fresh memory happens to be zero, which hides a kernel that counts on it unless the caller poisons it.
  const int64_t padded = WithSlack(static_cast<int64_t>(size));
  Allocation allocation{{std::calloc(padded + kAlignment, 1), std::free}, nullptr, padded, static_cast<int64_t>(size)};
  auto* const block = static_cast<std::byte*>(allocation.block.get());
  if (block == nullptr) return ACL_ERROR_RT_MEMORY_ALLOCATION;
  allocation.host = block + (kAlignment - reinterpret_cast<uintptr_t>(block) % kAlignment);
  if (Chosen().contrary) std::memset(allocation.host, 0x6b, std::min<int64_t>(padded, 64 << 20));
  const uintptr_t address = reinterpret_cast<uintptr_t>(allocation.host) + (Chosen().contrary ? kDeviceTag : 0);
  device.allocations.emplace(address, std::move(allocation));
  *pointer = std::bit_cast<void*>(address);
  return ACL_SUCCESS;
}

aclError aclrtFree(void* pointer) {
  const auto lock = Enter();
  const bool unknown = device.allocations.erase(reinterpret_cast<uintptr_t>(pointer)) == 0;
  if (Under("free-fails")) return kDriverError;
  return Forbidden(unknown, "freeing what is not allocated") ? ACL_ERROR_INVALID_PARAM : ACL_SUCCESS;
}

// As on a device, this does not wait for any stream.
aclError aclrtMemcpy(void* to, size_t capacity, const void* from, size_t count, aclrtMemcpyKind kind) {
  const auto lock = Enter();
  return LacksContext() ? ACL_ERROR_RT_CONTEXT_NULL : Copy(to, capacity, from, count, kind);
}

aclError aclrtMemcpyAsync(void* to, size_t capacity, const void* from, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  const auto lock = Enter();
  const aclError queued = Enqueue(stream, [=] {
    if (const aclError code = Copy(to, capacity, from, count, kind)) throw DeviceError{code};
  });
  // All host memory here is pageable, and a copy with such memory returns only when it has finished.
  return queued != ACL_SUCCESS || kind == ACL_MEMCPY_DEVICE_TO_DEVICE ? queued : Drain(stream);
}

aclTensor* aclCreateTensor(const int64_t* dims, uint64_t rank, aclDataType dtype, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storage_dims, uint64_t storage_rank,
                           void* data) {
  if ((dims == nullptr && rank != 0) || (storage_dims == nullptr && storage_rank != 0)) return nullptr;
  Tensor tensor{.shape = {dims, dims + rank}, .offset = offset, .dtype = dtype, .format = format, .data = data};
  tensor.strides = strides == nullptr ? tensor.DenseStrides() : std::vector(strides, strides + rank);
  tensor.had_strides = strides != nullptr;
  tensor.storage_shape = {storage_dims, storage_dims + storage_rank};
  tensor.storage = Tensor{.shape = tensor.storage_shape}.count();
  return Create(std::move(tensor));
}

aclScalar* aclCreateScalar(void* value, aclDataType dtype) {
  if (value == nullptr) return nullptr;
  aclScalar scalar{dtype, {}};
  std::memcpy(scalar.bytes, value, SizeOf(dtype));
  return Create(scalar);
}

aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t size) {
  return Create(values == nullptr ? aclIntArray{} : aclIntArray{{values, values + size}, values});
}

aclTensorList* aclCreateTensorList(const aclTensor* const* members, uint64_t size) {
  return Create(members == nullptr ? aclTensorList{} : aclTensorList{{members, members + size}});
}

aclnnStatus aclDestroyTensorList(const aclTensorList* list) {
  if (list == nullptr) return ACLNN_SUCCESS;
  for (const aclTensor* member : list->members) Destroy(member);
  return Destroy(list);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return Destroy(tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return Destroy(scalar); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return Destroy(array); }
