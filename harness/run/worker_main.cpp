#include "harness/run/worker_main.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <system_error>

#include "harness/base/error.h"
#include "harness/execute/execute.h"
#include "harness/formats/document.h"
#include "harness/formats/operator_file.h"
#include "harness/operators/built_in.h"
#include "harness/operators/python/channel.h"
#include "harness/run/wire.h"

namespace opconform::harness {
namespace {

void PrepareWorkerProcess() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(kWorkerSocket, F_SETFD, FD_CLOEXEC);
  fcntl(kWorkerPython, F_SETFD, FD_CLOEXEC);
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  // Handing each case's buffers back to the kernel would cost a page fault for every 4 KiB of the next.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

void AddOperators(const std::string& descriptions, Catalogue& catalogue) {
  ReadOperatorList(JsonDocument(descriptions, "the operators").root(), Origin::kOperatorFile, catalogue);
}

std::string AskParentsPython(const std::string& request) {
  Send(kWorkerPython, request);
  return Receive<std::string>(kWorkerPython).value_or("-cannot be reached");
}

}  // namespace

void* MapSharedState(int descriptor) {
  void* memory = mmap(nullptr, sizeof(SharedState), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) throw InputError("cannot start a worker: mmap: " + std::generic_category().message(errno));
  return memory;
}

int RunWorker(const WorkerJob& job) {
  const auto settings = Receive<WorkerSettings>(kWorkerSocket);
  if (!settings) throw InputError("the worker command is for opconform's own use");
  PrepareWorkerProcess();
  auto& [activity, recent_inputs, crash] = *static_cast<SharedState*>(MapSharedState(kWorkerState));
  crash.Install();
  ThePythonChannel() = {settings->python_operators, AskParentsPython};
  Catalogue catalogue = BuiltInOperators();
  AddOperators(settings->operators, catalogue);
  const Criteria criteria{
      .product = settings->product,
      .standards = settings->accuracy_file ? Standards(*settings->accuracy_file) : Standards(settings->standard),
      .support = settings->support,
      .hardware = settings->hardware,
      .matched_by_name = settings->matched_by_name};
  std::optional<Device> device;
  try {
    device.emplace(settings->library, catalogue, settings->device, activity);
  } catch (const InputError& error) {
    Send(kWorkerSocket, StartupReply{error.what(), dynamic_cast<const DeviceUnavailable*>(&error) != nullptr});
    return 0;
  }
  Send(kWorkerSocket, StartupReply{.soc_name = device->SocName(),
                                   .overflow_mode = device->OverflowMode(),
                                   .origins = device->library().origins(),
                                   .skipped = device->library().skipped()});
  // Whatever the library throws must end the process as it would end a user's.
  [&]() noexcept {  // NOLINT(bugprone-exception-escape)
    job(catalogue, *device, criteria, recent_inputs);
    Send(kWorkerSocket, ShutdownReply{device->Shutdown()});
  }();
  activity.Enter("exit");
  return 0;
}

int WorkerMain() {
  return RunWorker([](Catalogue& catalogue, Device& device, Criteria criteria, RecentInputs& /*recent_inputs*/) {
    while (auto packed = Receive<PackedCase>(kWorkerSocket)) {
      if (!packed->descriptions.empty()) AddOperators(packed->descriptions, catalogue);
      const Case test_case = std::move(*packed).Unpack(catalogue);
      for (const Call& call : test_case.steps) device.Bind(call.prototype());
      const Outcome outcome = Execute(device, test_case, criteria);
      if (std::ranges::none_of(outcome.violations, &Violation::MayBeMisplaced)) criteria.Remember(outcome.measurements);
      Send(kWorkerSocket, outcome);
    }
  });
}

}  // namespace opconform::harness
