// A started library, treated as a real device: its pointers are only ever handed back to it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "harness/base/action.h"
#include "harness/base/error.h"
#include "harness/device/activity.h"
#include "harness/device/float_control.h"
#include "harness/device/library.h"
#include "harness/device/task_thread.h"

namespace opconform::harness {

// A runtime call failed that should not have. The device cannot be trusted afterwards.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct OutOfDeviceMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The device exists but would not start. Another process may be holding it, or have only just left it.
struct DeviceUnavailable : InputError {
  using InputError::InputError;
};

bool IsOutOfMemory(int status);

class Device {
 public:
  // Throws InputError if the library cannot be loaded or started.
  Device(const LibrarySpec& spec, const Catalogue& catalogue, int device_id, Activity& activity);
  Device(const Device&) = delete;

  // Not the destructor's job: after a device error the process just exits. Says which call failed, if one did.
  std::string Shutdown();

  const Library& library() const { return *library_; }
  // For an operator that was not in the catalogue at the start.
  void Bind(const Prototype& prototype) { library_->BindOperator(prototype); }
  const Runtime& runtime() const { return library_->runtime(); }
  Activity& activity() { return activity_; }

  // Every call into the library goes through here.
  template <typename Body>
  auto Enter(std::string_view name, Body body) {
    const CallScope scope(*this, name);
    return body();
  }

  template <typename Function, typename... Arguments>
  auto Invoke(const Symbol<Function>& symbol, Arguments... arguments) {
    return Enter(symbol.name, [&] { return symbol.address(arguments...); });
  }

  // Invokes a call that has no reason to fail. Throws OutOfDeviceMemory or DeviceError if it does.
  template <typename Function, typename... Arguments>
  void Require(const Symbol<Function>& symbol, Arguments... arguments) {
    if (const int status = Invoke(symbol, arguments...); status != 0) Fail(symbol.name, status);
  }

  // Invokes a call that frees something, where nothing can be thrown. TakeReleaseError gives the first that failed.
  template <typename Function, typename... Arguments>
  void Release(const Symbol<Function>& symbol, Arguments... arguments) {
    const int status = Invoke(symbol, arguments...);
    if (status != 0 && caller().release_error.empty()) caller().release_error = DescribeFailure(symbol.name, status);
  }
  std::string TakeReleaseError() { return TakeFirst(&Caller::release_error); }

  // The mode in which this thread makes its calls from now on.
  void SetFloatMode(FloatMode mode) { caller().mode = mode; }
  // Which call first changed its caller's mode, and how; empty if none did. A change at start-up is given every time.
  std::string TakeModeChange();

  // A launcher never runs phase 1, so it has none of the state that a library keeps for each thread that does.
  enum class Role { kLauncher, kCaller };
  // Starts a thread for each role if need be. Why they cannot use the device; empty if they can.
  const std::string& OtherThreadProblem();
  // That must have been asked first. One of them at a time may call the library beside this one, but create no stream.
  std::future<void> OnOtherThread(Role role, std::function<void()> work) {
    return other_threads_->at(static_cast<size_t>(role)).Start(std::move(work));
  }

  // Streams go by their numbers in actions. Each is created when it is first asked for.
  aclrtStream StreamOf(int stream);
  void Sync(int stream) { Require(runtime().aclrtSynchronizeStream, StreamOf(stream)); }
  // Waits for every stream that there is, whatever it answers. Buffers must not be freed under work that is queued.
  void Drain();
  // Destroys a stream that has been synchronised, and makes another.
  void RenewStream(int stream);
  bool HasDefaultStream() { return Invoke(runtime().aclrtSynchronizeStream, nullptr) == ACL_SUCCESS; }
  // Whether events work at all. A port may export the calls only to say that it has none.
  bool HasEvents();
  std::string SocName();
  // Empty if the library does not say.
  std::string OverflowMode();
  std::string RecentError();

 private:
  // What belongs to the main thread, or to the other one that is at work.
  struct Caller {
    FloatMode mode = FloatMode::kDefault;
    std::string mode_change;
    std::string release_error;
  };

  // Gives the library the caller's floating-point mode, and the oracle the default one again afterwards.
  class CallScope {
   public:
    CallScope(Device& device, std::string_view name);
    CallScope(const CallScope&) = delete;
    ~CallScope();

   private:
    Device& device_;
    std::string_view name_;
    FloatControl given_;
  };

  Caller& caller();
  std::string TakeFirst(std::string Caller::* note);

  std::string DescribeFailure(std::string_view function, int status);
  [[noreturn]] void Fail(std::string_view function, int status);

  Activity& activity_;
  std::array<Caller, 2> callers_;
  // What start-up leaves stays in force, as it would in a user's process.
  FloatControl usual_control_ = FloatControl::Of(FloatMode::kDefault);
  bool started_ = false;
  std::string startup_mode_change_;
  std::unique_ptr<Library> library_;
  int device_id_;
  std::array<aclrtStream, kScriptStreams> streams_{};
  std::optional<bool> has_events_;
  std::string other_thread_problem_;
  std::optional<std::array<TaskThread, 2>> other_threads_;
};

}  // namespace opconform::harness
