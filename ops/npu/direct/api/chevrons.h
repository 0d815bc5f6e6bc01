// What a launch with <<<>>> is rewritten to. ops/npu/builder/launches.h gives the form.
#pragma once

#include <type_traits>

#include "ops/npu/direct/api/kernel_call.h"

namespace opconform::ops::direct {

struct LaunchSite {
  const char* kernel;
  const char* file;
  int line;
  bool auto_sync;
};

#pragma GCC visibility push(default)
// Queues the call on the stream.
void Submit(const LaunchSite& site, void* stream, KernelCall call);
#pragma GCC visibility pop

// What stands between the chevrons. The second is a reserved pointer or a number, and changes no result.
struct Configuration {
  template <typename Reserved = int>
  explicit Configuration(int64_t its_cores, Reserved /*reserved*/ = 0, void* its_stream = nullptr)
      : cores(its_cores), stream(its_stream) {}

  int64_t cores;
  void* stream;
};

// Takes the kernel's arguments. If its parameters are known, the arguments are converted to them at once, as in a call.
template <typename Call, typename... Parameters>
struct Launcher {
  void operator()(Parameters... arguments) { Start(arguments...); }
  // For a template whose parameters are deduced, an overloaded name, or default arguments.
  template <typename... Arguments, std::enable_if_t<sizeof...(Arguments) != sizeof...(Parameters), int> = 0>
  void operator()(Arguments... arguments) {
    Start(arguments...);
  }

  template <typename... Arguments>
  void Start(const Arguments&... arguments) {
    Submit(site, configuration.stream, Bind(configuration.cores, site.auto_sync, call, arguments...));
  }

  Call call;
  LaunchSite site;
  Configuration configuration;
};

// Never defined. `call` makes the overload resolution depend on a template, so that a failure is no error.
template <typename Call, typename... Parameters>
Launcher<Call, Parameters...> LauncherFor(Call call, void (*kernel)(Parameters...));

template <typename Probe, typename Call>
auto Chevrons(const LaunchSite& site, Probe probe, Call call, const Configuration& configuration) {
  if constexpr (std::is_invocable_v<Probe, Call>) {
    return decltype(probe(call)){call, site, configuration};
  } else {
    return Launcher<Call>{call, site, configuration};
  }
}

}  // namespace opconform::ops::direct
