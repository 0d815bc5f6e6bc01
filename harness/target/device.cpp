#include "harness/target/device.h"

#include <fmt/core.h>

namespace opconform::harness {

Device::Visit::Visit(Device& device, std::string_view name) : device_(device) {
  device_.activity_.Enter(name);
  fesetmode(&device_.library_mode_);
  // A flag that the oracle raised must not spring a trap that the library has set.
  if (fegetexcept() > 0) std::feclearexcept(FE_ALL_EXCEPT);
}

Device::Visit::~Visit() {
  fegetmode(&device_.library_mode_);
  fesetmode(FE_DFL_MODE);
  device_.activity_.Leave();
}

Device::Device(const LibrarySpec& spec, int device_id, Activity& activity)
    : activity_(activity), device_id_(device_id) {
  fegetmode(&library_mode_);
  library_ = Enter("dlopen", [&] { return std::make_unique<Library>(spec); });
  try {
    const int status = Invoke(runtime().aclInit, nullptr);
    if (status != ACL_SUCCESS && status != ACL_ERROR_REPEAT_INITIALIZE) Fail(runtime().aclInit.name, status);
    Require(runtime().aclrtSetDevice, device_id);
    StreamOf(Stream::kFirst);
  } catch (const DeviceError& error) {
    throw InputError(fmt::format("cannot start device {}: {}", device_id, error.what()));
  }
}

void Device::Shutdown() {
  for (aclrtStream stream : streams_) {
    if (stream != nullptr) Invoke(runtime().aclrtDestroyStream, stream);
  }
  Invoke(runtime().aclrtResetDevice, device_id_);
  Invoke(runtime().aclFinalize);
}

aclrtStream Device::StreamOf(Stream stream) {
  if (stream == Stream::kDefault) return nullptr;
  aclrtStream& handle = streams_.at(static_cast<size_t>(stream));
  if (handle == nullptr) Require(runtime().aclrtCreateStream, &handle);
  return handle;
}

void Device::Drain() {
  for (const Stream stream : {Stream::kFirst, Stream::kSecond, Stream::kDefault})
    Invoke(runtime().aclrtSynchronizeStream, StreamOf(stream));
}

void Device::RenewStream(Stream stream) {
  Require(runtime().aclrtDestroyStream, StreamOf(stream));
  streams_.at(static_cast<size_t>(stream)) = nullptr;
  StreamOf(stream);
}

bool Device::HasEvents() {
  if (has_events_) return *has_events_;
  const Runtime& r = runtime();
  aclrtEvent event = nullptr;
  has_events_ = r.aclrtCreateEvent && r.aclrtRecordEvent && r.aclrtStreamWaitEvent && r.aclrtSynchronizeEvent &&
                r.aclrtDestroyEvent && Invoke(r.aclrtCreateEvent, &event) == ACL_SUCCESS &&
                Invoke(r.aclrtRecordEvent, event, StreamOf(Stream::kFirst)) == ACL_SUCCESS &&
                Invoke(r.aclrtStreamWaitEvent, StreamOf(Stream::kSecond), event) == ACL_SUCCESS &&
                Invoke(r.aclrtSynchronizeEvent, event) == ACL_SUCCESS;
  for (const Stream stream : {Stream::kFirst, Stream::kSecond}) Sync(stream);
  if (*has_events_) Require(r.aclrtDestroyEvent, event);
  return *has_events_;
}

std::string Device::SocName() {
  const char* name = runtime().aclrtGetSocName ? Invoke(runtime().aclrtGetSocName) : nullptr;
  return name == nullptr ? "" : name;
}

std::string Device::RecentError() {
  const char* message = runtime().aclGetRecentErrMsg ? Invoke(runtime().aclGetRecentErrMsg) : nullptr;
  return message == nullptr ? "" : message;
}

void Device::Fail(std::string_view function, int status) {
  const std::string message = RecentError();
  throw DeviceError(fmt::format("{} returned {}{}{}", function, status, message.empty() ? "" : ": ", message));
}

DeviceMemory::DeviceMemory(Device& device, int64_t size) : device_(device) {
  const int status = device.Invoke(device.runtime().aclrtMalloc, &base_, size, ACL_MEM_MALLOC_HUGE_FIRST);
  if (status != ACL_SUCCESS) throw OutOfDeviceMemory(fmt::format("aclrtMalloc returned {}", status));
}

DeviceMemory::~DeviceMemory() { device_.Invoke(device_.runtime().aclrtFree, base_); }

void DeviceMemory::Write(int64_t offset, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  device_.Require(device_.runtime().aclrtMemcpy, At(offset), bytes.size(), bytes.data(), bytes.size(),
                  ACL_MEMCPY_HOST_TO_DEVICE);
}

void DeviceMemory::Read(int64_t offset, std::span<std::byte> bytes) const {
  if (bytes.empty()) return;
  device_.Require(device_.runtime().aclrtMemcpy, bytes.data(), bytes.size(), At(offset), bytes.size(),
                  ACL_MEMCPY_DEVICE_TO_HOST);
}

}  // namespace opconform::harness
