// Initialisation, the one device, its contexts, streams and events.
#include "ops/runtime/runtime.h"

#include <pthread.h>

#include <optional>
#include <utility>

#include "acl/acl.h"
#include "aclnn/aclnn_base.h"
#include "aclnn/opdev/op_errno.h"
#include "ops/api/dtype.h"
#include "ops/api/handle_table.h"
#include "ops/runtime/device.h"
#include "ops/runtime/stream.h"

namespace opconform::ops {
namespace {

using Clock = std::chrono::steady_clock;

// Work of this many elements takes much longer than waking a thread does.
constexpr int64_t kLargeWork = 1 << 20;

struct Context {
  aclrtStream default_stream;
};

// A point in a stream. The time is written in stream order, and may be read once the ticket has been waited for.
struct Mark {
  Stream* stream;  // its tickets keep rising when it is reused
  Stream::Ticket ticket;
  std::shared_ptr<Clock::time_point> time;
};

class Event {
 public:
  // It wakes no thread, which would take longer than a small kernel that is being timed.
  void Record(Stream& stream) {
    const std::lock_guard lock(mutex_);
    const std::optional<Stream::Ticket> reached = stream.TicketIfIdle();
    const auto time = std::make_shared<Clock::time_point>(Clock::now());
    mark_ =
        Mark{&stream, reached ? *reached : stream.Enqueue([time] { *time = Clock::now(); }, /*start_now=*/false), time};
  }

  std::optional<Mark> Latest() const {
    const std::lock_guard lock(mutex_);
    return mark_;
  }

 private:
  mutable std::mutex mutex_;
  std::optional<Mark> mark_;
};

// The context that aclrtSetDevice makes, and aclrtResetDevice destroys with its last user.
struct PrimaryContext {
  std::mutex mutex;
  int users = 0;
  std::atomic<aclrtContext> handle = nullptr;
};

// Streams that have been destroyed, and await reuse.
struct SpareStreams {
  std::mutex mutex;
  std::vector<std::shared_ptr<Stream>> streams;
};

struct ChosenContext {
  aclrtContext handle;
  aclrtStream default_stream;
};

std::atomic<bool> initialized = false;
thread_local ChosenContext chosen_context{};

auto& Contexts() { return Immortal<HandleTable<aclrtContext, Context, ACL_ERROR_RT_CONTEXT_NULL>>(); }
auto& Streams() { return Immortal<HandleTable<aclrtStream, Stream, ACL_ERROR_RT_STREAM_CONTEXT>>(); }
auto& Events() { return Immortal<HandleTable<aclrtEvent, Event, ACL_ERROR_RT_PARAM_INVALID>>(); }

template <typename T>
T* Required(T* pointer, const char* name) {
  return NotNull(pointer, name, ACL_ERROR_INVALID_PARAM);
}

void CheckDevice(int32_t device) {
  if (device != 0) throw Error(ACL_ERROR_RT_INVALID_DEVICEID, "deviceId is {}; the only device is 0", device);
}

// A thread that has chosen no context shares the primary one.
aclrtContext CurrentContext() {
  if (Contexts().Has(chosen_context.handle)) return chosen_context.handle;
  if (aclrtContext primary = Immortal<PrimaryContext>().handle) return primary;
  throw Error(ACL_ERROR_RT_CONTEXT_NULL, "there is no current context; call aclrtSetDevice first");
}

aclrtStream DefaultStreamOf(aclrtContext context) { return Contexts().Copy(context, "context").default_stream; }

void Choose(aclrtContext context) { chosen_context = {context, DefaultStreamOf(context)}; }

aclrtStream CreateStream() {
  auto& spare = Immortal<SpareStreams>();
  const std::lock_guard lock(spare.mutex);
  if (spare.streams.empty()) spare.streams.push_back(std::make_shared<Stream>());
  aclrtStream handle = Streams().Add(spare.streams.back());
  spare.streams.back()->Open(handle);
  spare.streams.pop_back();
  return handle;
}

void DestroyStream(aclrtStream handle) {
  const std::shared_ptr<Stream> stream = Streams().Remove(handle, "stream");
  stream->Close();
  auto& spare = Immortal<SpareStreams>();
  const std::lock_guard lock(spare.mutex);
  spare.streams.push_back(stream);
}

// Queued work is finished first, so that no stream's thread holds a lock that the child would need.
void RegisterForkHandlers() {
  static thread_local std::vector<std::shared_ptr<Stream>> locked;
  pthread_atfork(
      [] {
        DrainAllStreams();
        locked = Streams().All();
        for (const auto& stream : locked) stream->LockForFork();
      },
      [] {
        for (const auto& stream : std::exchange(locked, {})) stream->UnlockInParent();
      },
      [] {
        for (const auto& stream : std::exchange(locked, {})) stream->ResetInChild();
      });
}

aclrtContext CreateContext() {
  static std::once_flag once;
  std::call_once(once, RegisterForkHandlers);
  device::Open();
  return Contexts().Add(std::make_shared<Context>(Context{CreateStream()}));
}

void DestroyContext(aclrtContext context) { DestroyStream(Contexts().Remove(context, "context")->default_stream); }

std::optional<Mark> LatestMark(aclrtEvent event, const char* name) {
  return Events().Get(Required(event, name), name)->Latest();
}

Clock::time_point TimeOf(aclrtEvent event, const char* name) {
  const std::optional<Mark> mark = LatestMark(event, name);
  if (!mark) throw Error(ACL_ERROR_RT_PARAM_INVALID, "{} has never been recorded", name);
  mark->stream->WaitFor(mark->ticket);
  return *mark->time;
}

void Synchronize(aclrtStream handle, int32_t timeout) {
  if (timeout < -1) throw Error(ACL_ERROR_RT_PARAM_INVALID, "timeout is {}; it must be at least -1", timeout);
  Stream& stream = FindStream(handle);
  if (timeout == -1) return stream.DrainAndThrowFault();
  if (!stream.DrainWithin(std::chrono::milliseconds(timeout)))
    throw Error(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "stream is still busy after {} ms", timeout);
  stream.ThrowFault();
}

}  // namespace

void RequireContext() { CurrentContext(); }

// A thread mostly keeps to one stream, and looking it up would take a tenth of a small call.
Stream& FindStream(aclrtStream handle) {
  thread_local Stream* recent = nullptr;
  aclrtStream wanted = handle != nullptr ? handle : chosen_context.default_stream;
  if (recent == nullptr || wanted == nullptr || recent->handle() != wanted)
    recent = Streams().Get(handle != nullptr ? handle : DefaultStreamOf(CurrentContext()), "stream").get();
  return *recent;
}

void DrainAllStreams() {
  for (const auto& stream : Streams().All()) stream->Drain();
}

void Enqueue(aclrtStream stream, int64_t elements, std::function<void()> work) {
  try {
    FindStream(stream).Enqueue(std::move(work), /*start_now=*/elements >= kLargeWork);
  } catch (const Error& error) {
    throw Error(ACLNN_ERR_RUNTIME_ERROR, "{}", error.what());  // the caller is an aclnn function
  }
}

}  // namespace opconform::ops

using namespace opconform::ops;

extern "C" {

aclError aclInit(const char* /*config_path*/) {
  return Guarded(__func__, [] {
    if (initialized.exchange(true)) throw Error(ACL_ERROR_REPEAT_INITIALIZE, "the runtime is already initialised");
  });
}

aclError aclFinalize() {
  return Guarded(__func__, [] {
    if (!initialized.exchange(false)) throw Error(ACL_ERROR_REPEAT_FINALIZE, "the runtime is not initialised");
    DrainAllStreams();
  });
}

// The operators keep no state of their own to set up.
aclnnStatus aclnnInit(const char* /*config_path*/) { return 0; }
aclnnStatus aclnnFinalize() { return 0; }

const char* aclGetRecentErrMsg() {
  thread_local std::string message;
  message = TakeRecentError();
  return message.empty() ? nullptr : message.c_str();
}

const char* aclrtGetSocName() { return device::SocName(); }

size_t aclDataTypeSize(aclDataType dtype) { return SizeOf(dtype); }

aclError aclrtSetDevice(int32_t device) {
  return Guarded(__func__, [&] {
    CheckDevice(device);
    auto& primary = Immortal<PrimaryContext>();
    const std::lock_guard lock(primary.mutex);
    if (primary.users == 0) primary.handle = CreateContext();
    ++primary.users;
    Choose(primary.handle);
  });
}

aclError aclrtResetDevice(int32_t device) {
  return Guarded(__func__, [&] {
    CheckDevice(device);
    auto& primary = Immortal<PrimaryContext>();
    const std::lock_guard lock(primary.mutex);
    if (primary.users == 0) return;
    if (--primary.users == 0) DestroyContext(primary.handle.exchange(nullptr));
  });
}

aclError aclrtGetDevice(int32_t* device) {
  return Guarded(__func__, [&] {
    Required(device, "deviceId");
    RequireContext();
    *device = 0;
  });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return Guarded(__func__, [&] { *Required(count, "count") = 1; });
}

aclError aclrtSynchronizeDevice() {
  return Guarded(__func__, [] {
    RequireContext();
    DrainAllStreams();
    for (const auto& stream : Streams().All()) stream->ThrowFault();
  });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  return Guarded(__func__, [&] {
    Required(context, "context");
    CheckDevice(device);
    *context = CreateContext();
    Choose(*context);
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return Guarded(__func__, [&] {
    if (Required(context, "context") == Immortal<PrimaryContext>().handle) {
      throw Error(ACL_ERROR_RT_PARAM_INVALID, "context was made by aclrtSetDevice; release it with aclrtResetDevice");
    }
    DestroyContext(context);
  });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return Guarded(__func__, [&] { Choose(Required(context, "context")); });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return Guarded(__func__, [&] {
    Required(context, "context");
    *context = CurrentContext();
  });
}

aclError aclrtCreateStream(aclrtStream* stream) {
  return Guarded(__func__, [&] {
    Required(stream, "stream");
    RequireContext();
    *stream = CreateStream();
  });
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return Guarded(__func__, [&] { DestroyStream(Required(stream, "stream")); });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return Guarded(__func__, [&] { Synchronize(stream, -1); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
  return Guarded(__func__, [&] { Synchronize(stream, timeout); });
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  return Guarded(__func__, [&] {
    Required(event, "event");
    RequireContext();
    *event = Events().Add(std::make_shared<Event>());
  });
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return Guarded(__func__, [&] { Events().Remove(Required(event, "event"), "event"); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return Guarded(__func__, [&] { Events().Get(Required(event, "event"), "event")->Record(FindStream(stream)); });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return Guarded(__func__, [&] {
    if (const std::optional<Mark> mark = LatestMark(event, "event")) mark->stream->WaitFor(mark->ticket);
  });
}

// A wait is for work that is already queued, so waits can form no cycle.
aclError aclrtStreamWaitEvent(aclrtStream handle, aclrtEvent event) {
  return Guarded(__func__, [&] {
    Stream& stream = FindStream(handle);
    if (const std::optional<Mark> mark = LatestMark(event, "event")) {
      stream.Enqueue([other = mark->stream, ticket = mark->ticket] { other->WaitFor(ticket); }, /*start_now=*/false);
    }
  });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent start, aclrtEvent end) {
  return Guarded(__func__, [&] {
    Required(ms, "ms");
    *ms = std::chrono::duration<float, std::milli>(TimeOf(end, "endEvent") - TimeOf(start, "startEvent")).count();
  });
}

}  // extern "C"
