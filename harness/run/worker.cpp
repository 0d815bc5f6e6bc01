#include "harness/run/worker.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "harness/base/error.h"
#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/check/leak.h"
#include "harness/formats/operator_file.h"
#include "harness/operators/python/channel.h"
#include "harness/run/call_clock.h"

namespace opconform::harness {
namespace {

constexpr int kPollMilliseconds = 50;

// The time limit is the library's. But a worker whose memory the library has corrupted may never finish its judging.
constexpr Seconds kLeastForACase{120};
constexpr int kLimitsForACase = 10;

}  // namespace

Worker::Worker(const std::string& executable, const WorkerSettings& settings, Seconds limit, LibraryTime* library_time)
    : product_(settings.product), library_time_(library_time), shared_(memfd_create("activity", MFD_CLOEXEC)) {
  Checked(fcntl(output_.read_end.get(), F_SETFL, O_NONBLOCK), "fcntl");
  Checked(ftruncate(shared_.get(), sizeof(SharedState)), "ftruncate");
  state_.reset(new (MapSharedState(shared_.get())) SharedState);
  Spawn(executable, !settings.python_operators.empty());
  Tell(settings);
  const auto startup = Listen<StartupReply>(limit);
  if (startup && startup->error.empty()) {
    startup_ = *startup;
    return;
  }
  const Ending ending = End(!answered_, limit);
  const std::string log = Log() + state_->crash.Text();
  if (interrupted) throw InputError("interrupted");
  if (startup && startup->may_start_later) throw DeviceUnavailable(startup->error);
  if (startup) throw InputError(startup->error);
  throw StartupError("the library could not be started: " + ending.how, log);
}

Worker::~Worker() { Kill(); }

void Worker::Unmap::operator()(SharedState* state) const { munmap(state, sizeof(SharedState)); }

void Worker::Spawn(const std::string& executable, bool uses_python) {
  const Descriptor far_end(OpenSocketPair(socket_));
  std::vector<std::pair<int, int>> descriptors = {{output_.write_end.get(), STDOUT_FILENO},
                                                  {output_.write_end.get(), STDERR_FILENO},
                                                  {far_end.get(), kWorkerSocket},
                                                  {shared_.get(), kWorkerState}};
  std::optional<Descriptor> far_python_end;
  if (uses_python)
    descriptors.emplace_back(far_python_end.emplace(OpenSocketPair(python_socket_)).get(), kWorkerPython);
  Checked(child_.Spawn(executable.c_str(), {"opconform", kWorkerCommand}, descriptors), "posix_spawn");
}

// As much as a pipe holds, so that a library that never stops printing cannot keep this from returning.
void Worker::ReadOutput() {
  std::array<char, 1 << 16> text;
  const ssize_t size = read(output_.read_end.get(), text.data(), text.size());
  if (size > 0) log_.Append({text.data(), static_cast<size_t>(size)});
}

// Returns how long that took.
Activity::Clock::duration Worker::PassOnToPython() {
  const auto start = Activity::Clock::now();
  if (const auto request = Receive<std::string>(python_socket_->get())) {
    Send(python_socket_->get(), ThePythonChannel().ask(*request));
  } else {
    python_socket_.reset();
  }
  return Activity::Clock::now() - start;
}

// True also when the worker has died, which the read that follows then shows.
bool Worker::AwaitMessage(Seconds limit) {
  auto start = Activity::Clock::now();
  std::array<pollfd, 3> waiting = {{{socket_->get(), POLLIN}, {output_.read_end.get(), POLLIN}}};
  CallClock call(child_.pid(), state_->activity);
  while (!interrupted && call.Read() < limit &&
         Activity::Clock::now() - start < kLeastForACase + kLimitsForACase * limit) {
    waiting[2] = {python_socket_ ? python_socket_->get() : -1, POLLIN};
    poll(waiting.data(), waiting.size(), kPollMilliseconds);
    if (waiting[1].revents != 0) ReadOutput();
    if (waiting[2].revents != 0) start += PassOnToPython();
    if (waiting[0].revents != 0) return true;
    // A process that the library forked may hold the socket open after the worker is gone.
    if (child_.HasExited()) shutdown(socket_->get(), SHUT_RD);
  }
  return false;
}

int Worker::Kill() {
  if (!alive()) return 0;
  // The time of a call that crashed is mostly our own, for recording the stack.
  CountTime(state_->crash.signal == 0 ? state_->activity.TimeInLibrary() : Seconds());
  return child_.Kill();
}

void Worker::CountTime(Seconds unfinished) {
  const Seconds total = state_->activity.TimeOfFinishedCalls() + unfinished;
  if (library_time_ != nullptr) library_time_->Add(total - std::exchange(counted_, total));
}

Worker::Ending Worker::End(bool timed_out, Seconds limit) {
  const std::string where =
      fmt::format("{} {}", state_->activity.InLibrary() ? "in" : "after", state_->activity.Function());
  // A process that is already dying keeps its own status, whatever it is sent.
  for (int waits = 0; !timed_out && waits < 1000 && !child_.HasExited(); ++waits) ReadOutput(), usleep(1000);
  const bool exited = child_.HasExited();
  const int status = Kill();
  // The handler may have run out of time, or met a fault of its own, so the signal that it recorded comes first.
  const int recorded = state_->crash.signal;
  if (timed_out && recorded == 0)
    return {symptoms::kHang, fmt::format("it was still {} after {:.3g} s", where, limit.count())};
  if (!exited && recorded == 0) return {symptoms::kCrash, fmt::format("the worker's memory was corrupt {}", where)};
  if (WIFEXITED(status))
    return {symptoms::kCrash, fmt::format("the process exited with status {} {}", WEXITSTATUS(status), where)};
  const int signal = recorded != 0 ? recorded : WTERMSIG(status);
  return {symptoms::kCrash,
          fmt::format("the process died of signal {} ({}) {}", signal,
                      sigdescr_np(signal) == nullptr ? "real-time" : sigdescr_np(signal), where),
          std::ranges::count(std::array{SIGKILL, SIGTERM, SIGINT, SIGHUP}, signal) > 0};
}

Outcome Worker::Run(const Case& test_case, Seconds limit, bool wants_stack) {
  ClearLog();
  state_->crash.wants_stack = wants_stack;
  state_->activity.BeginCase();
  std::vector<std::string> names;
  std::vector<const Operator*> unknown;
  for (const Call& call : test_case.steps) {
    names.push_back(call.op->name());
    if (described_.insert(call.op).second) unknown.push_back(call.op);
  }
  Tell(PackedCase::Reference{test_case, names, unknown.empty() ? "" : OperatorListText(unknown)});
  std::optional<Outcome> outcome = Listen<Outcome>(limit);
  if (!outcome) return LostOutcome(test_case, limit);
  if (outcome->device_lost) Kill();
  return *std::move(outcome);
}

// A wild write may have changed the numbers.
Case Worker::WithCallsMade(Case test_case) const {
  const auto [step, calls] = state_->activity.longer_loop();
  if (step < 0 || step >= std::ssize(test_case.steps) || calls > LeakDetector::kDecidingCalls) return test_case;
  int64_t& times = test_case.steps[step].protocol.times;
  if (times > 1) times = std::max<int64_t>(times, calls);
  return test_case;
}

int Worker::StepOf(const Case& test_case) const {
  return std::clamp(state_->activity.step(), 0, static_cast<int>(test_case.steps.size()) - 1);
}

Outcome Worker::LostOutcome(const Case& test_case, Seconds limit) {
  const bool out_of_time_overall = !answered_ && state_->activity.TimeInLibrary() < limit;
  const Ending ending = End(!answered_, limit);
  if (interrupted) return {};
  if (out_of_time_overall) return {.omissions = {{"judging took too long, though no call into the library did"}}};
  if (ending.killed_from_outside)
    return {.omissions = {{"the worker was killed from outside, perhaps for lack of memory"}}, .out_of_memory = true};
  reports::Measurements measurements{.cases = 1};
  const Call& call = test_case.steps[StepOf(test_case)];
  if (Review(call, product_).empty() && call.protocol.misuse == Misuse::kNone)
    measurements.rule_cases[std::string(rules::kValidCall.id)][call.op->name()] = 1;
  return {.violations = {{.rule = std::string(rules::kValidCall.id),
                          .symptom = ending.symptom,
                          .expected = "every call returns",
                          .actual = ending.how,
                          .cause_unknown = true,
                          .step = StepOf(test_case),
                          .stack = state_->crash.Text()}},
          .measurements = measurements};
}

std::string Worker::Log() {
  ReadOutput();
  return log_.Text();
}

// The library may have closed the socket, so the process itself is waited for too.
std::string Worker::Stop(Seconds limit) {
  if (!alive()) return "";
  shutdown(socket_->get(), SHUT_WR);
  const std::optional<ShutdownReply> reply = Listen<ShutdownReply>(limit);
  CallClock call(child_.pid(), state_->activity);
  const auto start = Activity::Clock::now();
  while (answered_ && !interrupted && !child_.HasExited() && call.Read() < limit &&
         Activity::Clock::now() - start < kLimitsForACase * limit)
    ReadOutput(), usleep(200);
  siginfo_t child{};
  waitid(P_PID, child_.pid(), &child, WEXITED | WNOHANG | WNOWAIT);
  const Ending ending = End(child.si_pid == 0, limit);
  if (interrupted) return "";
  if (reply && !reply->error.empty()) return reply->error;
  return child.si_code == CLD_EXITED && child.si_status == 0 ? "" : ending.how;
}

}  // namespace opconform::harness
