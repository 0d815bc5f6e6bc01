#include "harness/device/device.h"

#include <fmt/core.h>

#include "harness/base/outcome.h"

namespace opconform::harness {
namespace {

thread_local int thread_number = 0;

}  // namespace

bool IsOutOfMemory(int status) {
  constexpr int kDeviceOutOfMemory = 207018;
  return status == ACL_ERROR_RT_MEMORY_ALLOCATION || status == ACL_ERROR_BAD_ALLOC || status == kDeviceOutOfMemory;
}

Device::CallScope::CallScope(Device& device, std::string_view name)
    : device_(device),
      name_(name),
      given_(device.caller().mode == FloatMode::kDefault ? device.usual_control_
                                                         : FloatControl::Of(device.caller().mode)) {
  device_.activity_.Enter(name, thread_number);
  given_.Install();
}

Device::CallScope::~CallScope() {
  const FloatControl left = FloatControl::Current();
  if (const FloatControl ours = FloatControl::Of(FloatMode::kDefault); left != ours) ours.Install();
  device_.activity_.Leave(thread_number);
  if (left == given_) return;
  if (!device_.started_) device_.usual_control_ = left;
  std::string& change = device_.caller().mode_change;
  if (change.empty()) change = fmt::format("{} changed {}", name_, DescribeChange(given_, left));
}

Device::Device(const LibrarySpec& spec, const Catalogue& catalogue, int device_id, Activity& activity)
    : activity_(activity), device_id_(device_id) {
  library_ = Enter("dlopen", [&] { return std::make_unique<Library>(spec, catalogue); });
  const auto require_started = [&](const char* function, int status) {
    if (status == ACL_SUCCESS || status == ACL_ERROR_REPEAT_INITIALIZE) return;
    const std::string message = fmt::format("cannot start device {}: {}", device_id, DescribeFailure(function, status));
    if (status == ACL_ERROR_RT_INVALID_DEVICEID) throw InputError(message);
    throw DeviceUnavailable(message);
  };
  require_started(runtime().aclInit.name, Invoke(runtime().aclInit, nullptr));
  require_started(runtime().aclrtSetDevice.name, Invoke(runtime().aclrtSetDevice, device_id));
  require_started(runtime().aclrtCreateStream.name, Invoke(runtime().aclrtCreateStream, streams_.data()));
  startup_mode_change_ = TakeModeChange();
  started_ = true;
}

Device::Caller& Device::caller() { return callers_.at(thread_number); }

std::string Device::TakeFirst(std::string Caller::* note) {
  std::string first;
  for (Caller& each : callers_) {
    std::string own = std::exchange(each.*note, "");
    if (first.empty()) first = std::move(own);
  }
  return first;
}

std::string Device::TakeModeChange() {
  const std::string change = TakeFirst(&Caller::mode_change);
  return startup_mode_change_.empty() ? change : startup_mode_change_;
}

// Like the threads of torch_npu and llama.cpp, each sets the device once and never resets it.
const std::string& Device::OtherThreadProblem() {
  if (other_threads_) return other_thread_problem_;
  const auto set_device = [this] {
    thread_number = 1;
    if (const int status = Invoke(runtime().aclrtSetDevice, device_id_); status != ACL_SUCCESS)
      other_thread_problem_ = DescribeFailure(runtime().aclrtSetDevice.name, status);
  };
  for (TaskThread& thread : other_threads_.emplace()) thread.Start(set_device).get();
  return other_thread_problem_;
}

std::string Device::Shutdown() {
  Enter("the exit of a thread", [this] { other_threads_.reset(); });
  for (aclrtStream stream : streams_) {
    if (stream != nullptr) Release(runtime().aclrtDestroyStream, stream);
  }
  Release(runtime().aclrtResetDevice, device_id_);
  Release(runtime().aclFinalize);
  return TakeReleaseError();
}

aclrtStream Device::StreamOf(int stream) {
  if (stream == kDefaultStream) return nullptr;
  aclrtStream& handle = streams_.at(stream);
  if (handle == nullptr) Require(runtime().aclrtCreateStream, &handle);
  return handle;
}

void Device::Drain() {
  for (aclrtStream stream : streams_) {
    if (stream != nullptr) Invoke(runtime().aclrtSynchronizeStream, stream);
  }
  Invoke(runtime().aclrtSynchronizeStream, nullptr);
}

void Device::RenewStream(int stream) {
  Require(runtime().aclrtDestroyStream, StreamOf(stream));
  streams_.at(stream) = nullptr;
  StreamOf(stream);
}

bool Device::HasEvents() {
  if (has_events_) return *has_events_;
  const Runtime& r = runtime();
  aclrtEvent event = nullptr;
  has_events_ = r.aclrtCreateEvent && r.aclrtRecordEvent && r.aclrtStreamWaitEvent && r.aclrtSynchronizeEvent &&
                r.aclrtDestroyEvent && Invoke(r.aclrtCreateEvent, &event) == ACL_SUCCESS &&
                Invoke(r.aclrtRecordEvent, event, StreamOf(0)) == ACL_SUCCESS &&
                Invoke(r.aclrtStreamWaitEvent, StreamOf(1), event) == ACL_SUCCESS &&
                Invoke(r.aclrtSynchronizeEvent, event) == ACL_SUCCESS;
  for (int stream = 0; stream < kScriptStreams; ++stream) Sync(stream);
  if (*has_events_) Require(r.aclrtDestroyEvent, event);
  return *has_events_;
}

std::string Device::SocName() {
  const char* name = runtime().aclrtGetSocName ? Invoke(runtime().aclrtGetSocName) : nullptr;
  return name == nullptr ? "" : name;
}

std::string Device::OverflowMode() {
  int mode = -1;
  if (!runtime().aclrtGetDeviceSatMode || Invoke(runtime().aclrtGetDeviceSatMode, &mode) != ACL_SUCCESS) return "";
  return mode == 0 ? "saturation" : mode == 1 ? "infinity and NaN" : "undefined";
}

std::string Device::RecentError() {
  const char* message = runtime().aclGetRecentErrMsg ? Invoke(runtime().aclGetRecentErrMsg) : nullptr;
  return message == nullptr ? "" : message;
}

std::string Device::DescribeFailure(std::string_view function, int status) {
  return Describe(Reply{std::string(function), status, RecentError()});
}

void Device::Fail(std::string_view function, int status) {
  if (IsOutOfMemory(status)) throw OutOfDeviceMemory(DescribeFailure(function, status));
  throw DeviceError(DescribeFailure(function, status));
}

}  // namespace opconform::harness
