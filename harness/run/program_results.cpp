#include "harness/run/program_results.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "harness/base/kernel_rules.h"
#include "harness/base/outcome.h"
#include "harness/base/text.h"
#include "harness/run/table.h"

namespace opconform::harness {
namespace {

// A file that the program made later was no input. The system's files are for the libraries that it uses.
bool IsMissingInput(const ProgramEvent& event) {
  const auto holds_it = [&](const char* folder) { return event.subject.starts_with(folder); };
  std::error_code ignored;
  return event.kind == "missing" && !std::filesystem::exists(event.subject, ignored) &&
         std::ranges::none_of(std::array{"/dev/", "/etc/", "/proc/", "/sys/", "/usr/"}, holds_it);
}

class ProgramJudge {
 public:
  ProgramJudge(const std::string& name, const ProgramRun& run)
      : name_(name), run_(run), results_{.run = {.levels = {reports::RunLevel::kProgram}, .operators = {name}}} {}

  reports::Results Judge(Seconds limit) {
    // Whatever follows a missing input may be due to that.
    const auto missing = std::ranges::find_if(run_.events, IsMissingInput);
    std::for_each(run_.events.begin(), missing, [&](const ProgramEvent& event) { Take(event); });
    if (missing != run_.events.end()) {
      AddGap(
          fmt::format("the program looked for {}, which is not there; run opconform in the folder where you run the "
                      "program, once its data is made",
                      missing->subject));
    } else if (!SubjectsOf("stop").empty()) {
      if (results_.gaps.empty()) AddGap("the program was stopped at that fault, so nothing after it was run");
    } else {
      JudgeEnd(limit);
    }
    if (run_.launches == 0 && results_.gaps.empty()) AddGap("the program launched no kernel");
    if (const auto written = SubjectsOf("wrote"); !written.empty())
      results_.run.notes.push_back("The program wrote " + Join(written, ", ") + ".");
    AddEvidence(missing == run_.events.end());
    return results_;
  }

 private:
  std::vector<std::string> SubjectsOf(std::string_view kind) const {
    std::vector<std::string> subjects;
    for (const ProgramEvent& event : run_.events) {
      if (event.kind == kind) subjects.push_back(event.subject);
    }
    return subjects;
  }

  void AddGap(const std::string& reason) { results_.gaps.push_back({.op = name_, .reason = reason}); }

  void AddFinding(const Rule& rule, const char* symptom, const std::string& launch, const std::string& actual) {
    const bool is_warning = std::string_view(symptom) == symptoms::kIrregular;
    results_.findings.push_back({.key = {std::string(rule.id), name_, "", symptom},
                                 .severity = is_warning ? reports::Severity::kWarning : reports::Severity::kFailure,
                                 .call = launch,
                                 .expected = std::string(rule.statement),
                                 .actual = actual,
                                 .log = run_.log});
  }

  void Take(const ProgramEvent& event) {
    if (event.kind == "unsupported") AddGap(event.detail);
    if (event.kind != "fault" && event.kind != "warning") return;
    const Rule* rule = rules::FindKernelRule("kernel." + event.subject);
    AddFinding(rule != nullptr ? *rule : rules::kProgramSucceeds,
               event.kind == "fault" ? symptoms::kKernelFault : symptoms::kIrregular, event.launch, event.detail);
  }

  void JudgeEnd(Seconds limit) {
    const bool in_launch = run_.launches > run_.finished_launches;
    const auto fail = [&](const char* symptom, const std::string& how) {
      const std::string place = Join(SubjectsOf("place"), " ");
      AddFinding(rules::kProgramSucceeds, symptom, in_launch ? run_.last_launch : "",
                 fmt::format("{} {}", how,
                             !place.empty() ? place
                             : in_launch    ? "in a kernel"
                                            : "in host code"));
      AddGap("the program did not come to its end");
    };
    const int signal = WIFSIGNALED(run_.status) ? WTERMSIG(run_.status) : 0;
    if (run_.end == ProgramRun::End::kInterrupted) {
      results_.run.interrupted = true;
    } else if (run_.end == ProgramRun::End::kTooLong) {
      AddGap("the program was still launching kernels when its time was up; --timeout gives it more");
    } else if (run_.end == ProgramRun::End::kHung) {
      fail(symptoms::kHang, fmt::format("it made no progress for {:.3g} s", limit.count()));
    } else if (Contains(std::array{SIGKILL, SIGTERM, SIGINT, SIGHUP}, signal)) {
      AddGap("the program was killed from outside, perhaps for lack of memory");
    } else if (signal != 0) {
      fail(symptoms::kCrash, fmt::format("it died of signal {} ({})", signal, strsignal(signal)));
    } else if (WEXITSTATUS(run_.status) != 0) {
      AddFinding(rules::kProgramSucceeds, symptoms::kWrongStatus, "",
                 fmt::format("it exited with status {}", WEXITSTATUS(run_.status)));
    }
  }

  // The whole run is one case, and each launch a call.
  void AddEvidence(bool had_its_inputs) {
    const reports::Cell cell{.op = name_, .aspect = reports::Aspect::kMemory};
    results_.table[cell] = {.asked = true};
    reports::Measurements& measurements = results_.measurements;
    if (had_its_inputs && run_.launches > 0) {
      measurements.cases = 1;
      measurements.calls[{name_, ""}] = measurements.evidence[cell].calls = run_.launches;
    }
    const auto add = [&](const Rule& rule) {
      results_.rules.push_back(RecordOf(rule));
      if (measurements.cases > 0) measurements.rule_cases[std::string(rule.id)][name_] = 1;
    };
    add(rules::kProgramSucceeds);
    for (const Rule& rule : rules::kKernel) {
      // These need an operator's definition.
      if (!Contains(std::array{"kernel.input-write", "kernel.tiling", "kernel.inferred-shape"}, rule.id)) add(rule);
    }
  }

  const std::string& name_;
  const ProgramRun& run_;
  reports::Results results_;
};

}  // namespace

reports::Results ProgramResults(const std::string& name, const ProgramRun& run, Seconds limit) {
  return ProgramJudge(name, run).Judge(limit);
}

}  // namespace opconform::harness
