#include "harness/target/device.h"

#include <fmt/core.h>

namespace opconform::harness {

Device::Visit::Visit(Device& device, std::string_view name) : device_(device) {
  device_.activity_.Enter(name);
  std::fesetenv(&device_.library_environment_);
}

Device::Visit::~Visit() {
  std::fegetenv(&device_.library_environment_);
  std::fesetenv(FE_DFL_ENV);
  device_.activity_.Leave();
}

Device::Device(const LibrarySpec& spec, int device_id, Activity& activity)
    : activity_(activity), device_id_(device_id) {
  std::fegetenv(&library_environment_);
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

void Device::RenewStream(Stream stream) {
  Require(runtime().aclrtDestroyStream, StreamOf(stream));
  streams_.at(static_cast<size_t>(stream)) = nullptr;
  StreamOf(stream);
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
