#include "harness/run/post.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <system_error>

#include "harness/judge/execute.h"
#include "harness/run/wire.h"

namespace opconform::harness {
namespace {

void PrepareWorkerProcess() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(kWorkerSocket, F_SETFD, FD_CLOEXEC);
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  // Handing each case's buffers back to the kernel would cost a page fault for every 4 KiB of the next.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

}  // namespace

void* MapBoard(int descriptor) {
  void* memory = mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) throw InputError("cannot start a worker: mmap: " + std::generic_category().message(errno));
  return memory;
}

int Serve(const std::function<void(Device& device, const Criteria& criteria, Trail& trail)>& duty) {
  const auto settings = Receive<WorkerSettings>(kWorkerSocket);
  if (!settings) throw InputError("the worker command is for opconform's own use");
  PrepareWorkerProcess();
  auto& [activity, trail] = *static_cast<Board*>(MapBoard(kWorkerActivity));
  const Criteria criteria{settings->product, StandardsOf(settings->accuracy)};
  std::optional<Device> device;
  try {
    device.emplace(settings->library, settings->device, activity);
  } catch (const InputError& error) {
    Send(kWorkerSocket, Greeting{.error = error.what()});
    return 0;
  }
  Send(kWorkerSocket, Greeting{.soc_name = device->SocName(), .origins = device->library().origins()});
  // Whatever the library throws must end the process as it would end a user's.
  [&]() noexcept {  // NOLINT(bugprone-exception-escape)
    duty(*device, criteria, trail);
    device->Shutdown();
  }();
  activity.Enter("exit");
  return 0;
}

int WorkerMain() {
  return Serve([](Device& device, const Criteria& criteria, Trail& /*trail*/) {
    while (const auto test_case = Receive<Case>(kWorkerSocket))
      Send(kWorkerSocket, Execute(device, *test_case, criteria));
  });
}

}  // namespace opconform::harness
