// A started library, treated as a real device: its pointers are only ever handed back to it.
#pragma once

#include <array>
#include <cfenv>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "harness/cases/case.h"
#include "harness/target/activity.h"
#include "harness/target/library.h"

namespace opconform::harness {

// A runtime call failed that should not have. The device cannot be trusted afterwards.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct OutOfDeviceMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Device {
 public:
  // Throws InputError if the library cannot be loaded or started.
  Device(const LibrarySpec& spec, int device_id, Activity& activity);
  Device(const Device&) = delete;

  // Not the destructor's job: after a device error the process just exits.
  void Shutdown();

  const Library& library() const { return *library_; }
  const Runtime& runtime() const { return library_->runtime(); }
  Activity& activity() { return activity_; }

  // Every call into the library goes through here.
  template <typename Body>
  auto Enter(std::string_view name, Body body) {
    const Visit visit(*this, name);
    return body();
  }

  template <typename Prototype, typename... Arguments>
  auto Invoke(const Symbol<Prototype>& symbol, Arguments... arguments) {
    return Enter(symbol.name, [&] { return symbol.address(arguments...); });
  }

  // Invokes a call that has no reason to fail.
  template <typename Prototype, typename... Arguments>
  void Require(const Symbol<Prototype>& symbol, Arguments... arguments) {
    if (const int status = Invoke(symbol, arguments...); status != 0) Fail(symbol.name, status);
  }

  // Creates the stream when it is first asked for.
  aclrtStream StreamOf(Stream stream);
  void Sync(Stream stream) { Require(runtime().aclrtSynchronizeStream, StreamOf(stream)); }
  // Destroys a stream that has been synchronised, and makes another.
  // Waits for every stream, whatever it answers. Buffers must not be freed under work that is still queued.
  void Drain();
  void RenewStream(Stream stream);
  // Whether events work at all. A port may export the calls only to say that it has none.
  bool HasEvents();
  std::string SocName();
  std::string RecentError();

 private:
  // The library and the oracle each keep their own floating-point mode: a library that turns on flush-to-zero
  // must not bend the judge.
  class Visit {
   public:
    Visit(Device& device, std::string_view name);
    Visit(const Visit&) = delete;
    ~Visit();

   private:
    Device& device_;
  };

  [[noreturn]] void Fail(std::string_view function, int status);

  Activity& activity_;
  femode_t library_mode_{};
  std::unique_ptr<Library> library_;
  int device_id_;
  std::array<aclrtStream, 2> streams_{};
  std::optional<bool> has_events_;
};

class DeviceMemory {
 public:
  DeviceMemory(Device& device, int64_t size);
  DeviceMemory(const DeviceMemory&) = delete;
  ~DeviceMemory();

  void* At(int64_t offset) const { return static_cast<std::byte*>(base_) + offset; }
  void Write(int64_t offset, std::span<const std::byte> bytes);
  void Read(int64_t offset, std::span<std::byte> bytes) const;

 private:
  Device& device_;
  void* base_ = nullptr;
};

}  // namespace opconform::harness
