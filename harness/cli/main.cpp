#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "harness/base/suggestions.h"
#include "harness/base/text.h"
#include "harness/campaign/folder.h"
#include "harness/cli/commands.h"
#include "harness/cli/output_folder.h"
#include "harness/cli/program_command.h"
#include "harness/cli/report_command.h"
#include "harness/formats/document.h"
#include "harness/formats/operator_file.h"
#include "harness/run/worker_main.h"
#include "reports/output.h"
#include "reports/text.h"
#include "reports/verdict.h"

namespace opconform::harness {
namespace {

constexpr int kCannotJudge = static_cast<int>(reports::Verdict::kIncomplete);

constexpr const char* kFooter = R"(Examples:
  opconform run --target ./libmyops.so --level quick
  opconform run --target cann --op celu --dtype FLOAT16 --accuracy cann
  opconform run --target ./libcust_opapi.so,/opt/cann/lib64/libascendcl.so --cases atk_aclnnCelu.json
  opconform run --target ./libmyops.so --op all --operators my-operators.json
  opconform run --kernel path/to/my_op --op sigmoid
  opconform run --kernel my_add.asc -- ARGUMENT...
  opconform replay opconform-results/findings/NAME.json --target ./libmyops.so
  opconform fuzz --target ./libmyops.so --time 8h --out overnight
  opconform bench --target ./libmyops.so --baseline last-bench
  opconform report tonight --baseline last-release --out changes

Exit status: 0 all that was asked for passes; 1 there are findings; 2 something asked for could not be judged.)";

template <typename Value>
CLI::Option* AddOptional(CLI::App& command, const char* name, std::optional<Value>& value, const char* help) {
  return command.add_option_function<std::string>(name, [&value](const std::string& text) { value = text; }, help);
}

// Leaves the choice in lower case.
CLI::Validator OneOf(const std::vector<std::string>& names) {
  const auto mistake = [names](std::string& text) -> std::string {
    text = LowerCase(text);
    if (Contains(names, text)) return "";
    return fmt::format("expected one of {}, found '{}'{}", Join(names, ", "), text, SuggestOneOf(text, names));
  };
  return {mistake, "{" + Join(names, ",") + "}"};
}

// For the first argument that was not expected: one of the commands, or of the flags of the command that was given.
std::string SuggestArgument(const CLI::App& app) {
  const std::vector<std::string> unexpected = app.remaining(/*recurse=*/true);
  if (unexpected.empty()) return "";
  if (app.get_subcommands().empty()) return SuggestOneOf(unexpected[0], app.get_subcommands({}), &CLI::App::get_name);
  // Its option groups are subcommands too.
  std::vector<const CLI::App*> groups = std::as_const(*app.get_subcommands()[0]).get_subcommands({});
  groups.push_back(app.get_subcommands()[0]);
  std::vector<std::string> flags;
  for (const CLI::App* group : groups) {
    for (const CLI::Option* option : group->get_options(&CLI::Option::nonpositional))
      flags.push_back(option->get_name());
  }
  return SuggestOneOf(unexpected[0].substr(0, unexpected[0].find('=')), flags);
}

void AddSocFlag(CLI::App& command, Request& request) {
  command
      .add_option("--soc", request.soc_name,
                  "Judge as this product (Ascend910B3, 310P, ...), whatever the library says")
      ->type_name("NAME");
}

CLI::Option* AddKernelFlag(CLI::App& command, RunOptions& options) {
  CLI::Option* kernel = AddOptional(command, "--kernel", options.kernel,
                                    "Build this Ascend C operator or program, and run it on a model of the core")
                            ->type_name("PATH");
  command
      .add_flag_callback(
          "--no-match", [&] { options.matches_name = false; }, "Do not look for its description by its name")
      ->needs(kernel);
  return kernel;
}

void AddTargetFlags(CLI::App& command, RunOptions& options) {
  Request& request = options.request;
  AddSocFlag(command, request);
  AddOptional(command, "--target", options.target,
              "host (default), npu-sim, npu, torch, cann, or paths of shared libraries between commas")
      ->type_name("T");

  command.add_option("--device", request.devices, "Devices to spread the workers over (default 0)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(0, 1023).description(""))
      ->type_name("N[,N]");
  command
      .add_option("--timeout", request.timeout,
                  "How long one small call should take; four times that is a hang (default 10, or 60 on hardware)")
      ->check(CLI::Range(0.001, 1e6).description(""))
      ->type_name("SECONDS");
}

void AddJudgingFlags(CLI::App& command, RunOptions& options) {
  Request& request = options.request;
  AddTargetFlags(command, options);
  AddKernelFlag(command, options)->excludes("--target");
  command
      .add_option("--accuracy", options.accuracy,
                  "The standard that sets the verdict: strict, opencl, cann, cann-mere, torch, or a file")
      ->type_name("STANDARD");
  command
      .add_option("--golden", options.golden_files,
                  "Take expected values from this golden file of the vendor's, or from FILE:FUNCTION; may be repeated")
      ->allow_extra_args(false)
      ->type_name("FILE");
  AddOptional(command, "--supports", options.supports,
              "The subset that the library declares; `opconform probe` prints one")
      ->type_name("FILE");
  command.add_flag("--pedantic", request.pedantic, "Fail a library that sides with the vendor's against a page");
  command.add_flag("--unsafe", request.unsafe, "Also send calls that can hang or corrupt a real device");
  AddOptional(command, "--waivers", options.waivers, "Findings to accept, with reasons")->type_name("FILE");
}

void AddSelectionFlags(CLI::App& command, RunOptions& options) {
  Request& request = options.request;
  command.add_option("--op", options.operators, "This operator, or all that the library exports; may be repeated")
      ->delimiter(',')
      ->type_name("NAME");
  command.add_option("--dtype", options.dtypes, "Only this input dtype; may be repeated")
      ->delimiter(',')
      ->type_name("NAME");
  command.add_option("--seed", request.seed, "Chooses the generated cases (default 1)")
      ->check(CLI::Validator(CLI::NonNegativeNumber).description(""))
      ->type_name("N");
}

void AddJobsFlag(CLI::App& command, Request& request) {
  command
      .add_option("--jobs", request.jobs,
                  "Worker processes (default: one for each usable core, or on hardware each device)")
      ->check(CLI::Range(1, 1024).description(""))
      ->type_name("N");
}

void AddMemoryFlag(CLI::App& command, RunOptions& options, const char* help) {
  command
      .add_option_function<int64_t>(
          "--max-case-mib",
          [&](int64_t mib) { options.request.max_case_bytes = mib << 20, options.memory_capped = true; }, help)
      ->check(CLI::Range(1, 1 << 24).description(""))
      ->type_name("N");
}

// Returns --level.
CLI::Option* AddCaseFlags(CLI::App& command, Request& request) {
  command.add_option("--filter", request.filters, "Only cases named like this, as in 'erfc/layout/*'; may be repeated")
      ->allow_extra_args(false)
      ->type_name("GLOB");
  command.add_option("--rule", request.rules, "Only cases that bear on this rule, or on 'layout.*'; may be repeated")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("ID");
  const auto set_level = [&](const std::string& level) {
    request.level = level == "quick" ? Level::kQuick : level == "standard" ? Level::kStandard : Level::kExhaustive;
  };
  return command.add_option_function<std::string>("--level", set_level, "quick, standard (default) or exhaustive")
      ->transform(OneOf({"quick", "standard", "exhaustive"}).description(""))
      ->type_name("LEVEL");
}

void AddBaselineFlags(CLI::App& command, BaselineOptions& baseline) {
  CLI::Option* folder =
      AddOptional(command, "--baseline", baseline.folder, "An earlier run; only regressions from it then fail")
          ->type_name("DIR");
  command.add_option("--threshold", baseline.slowdown_percent, "How much slower than there a call may be (default 15)")
      ->check(CLI::Range(0.0, 1e6).description(""))
      ->needs(folder)
      ->type_name("PERCENT");
}

void AddFlagsOfRunAndBench(CLI::App& command, RunOptions& options) {
  AddJudgingFlags(command, options);
  AddSelectionFlags(command, options);
  CLI::Option* level = AddCaseFlags(command, options.request);
  AddMemoryFlag(command, options, "Skip cases that need more memory than this (default 800)");
  command
      .add_option("--cases", options.case_files, "Run these (ours, ATK JSON or TTK CSV) in place of the built-in cases")
      ->type_name("FILE")
      ->excludes(level);
}

void AddRunFlags(CLI::App& command, RunOptions& options) {
  AddFlagsOfRunAndBench(command, options);
  AddJobsFlag(command, options.request);
  command.add_option("-D", options.definitions, "For a program: a variable of its CMakeLists.txt, or else a macro")
      ->allow_extra_args(false)
      ->type_name("NAME=VALUE");
  command.add_option("--shard", options.shard, "Run part I of N; `opconform report` merges the parts")
      ->type_name("I/N");
  AddOptional(command, "--out", options.out, "Where the report goes (default opconform-results)")->type_name("DIR");
}

void AddBenchFlags(CLI::App& command, RunOptions& options) {
  AddFlagsOfRunAndBench(command, options);
  command.add_option("--rounds", options.request.rounds, "In how many processes each call is timed (default 9)")
      ->check(CLI::Range(1, 1000).description(""))
      ->type_name("N");
  AddBaselineFlags(command, options.baseline);
  AddOptional(command, "--out", options.out, "Where the report goes (default opconform-bench)")->type_name("DIR");
}

void AddFuzzFlags(CLI::App& command, RunOptions& options) {
  AddJudgingFlags(command, options);
  AddSelectionFlags(command, options);
  AddJobsFlag(command, options.request);
  command.add_option("--time", options.time, "How long to fuzz: 90s, 10m (default), 8h")->type_name("LENGTH");
  command.add_flag("--fail-fast", options.fail_fast, "Stop at the first finding that counts");
  AddOptional(command, "--out", options.out,
              "Where the corpus and the report go; a campaign there is resumed (default opconform-campaign)")
      ->type_name("DIR");
}

// A program chooses its own calls. A flag that only tunes the choice of cases is noted, so that one command line serves
// operators and programs.
void RequireFitForProgram(const CLI::App& command, RunOptions& options) {
  if (command.get_name() != "run" && command.get_name() != "replay") {
    throw InputError(
        fmt::format("{} is a program, which makes its own calls; `run` takes it, but `{}` needs an operator",
                    options.kernel->string(), command.get_name()));
  }
  for (const CLI::Option* option : command.parse_order()) {
    const std::string name = option->get_name();
    if (Contains(std::array{"--level", "--seed", "--jobs", "--no-match"}, name)) {
      options.request.target.notes.push_back(name + " has no effect on a program.");
    } else if (!Contains(std::array{"cases", "--kernel", "-D", "--timeout", "--waivers", "--out", "--in-process"},
                         name)) {
      throw InputError(fmt::format("{} is a program, which makes and checks its own calls, so {} does not apply",
                                   options.kernel->string(), name));
    }
  }
}

int Main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == kWorkerCommand) return WorkerMain();

  CLI::App app("Judges whether an aclnn operator library does what its API pages say, and how accurately.",
               "opconform");
  app.footer(kFooter);
  app.set_version_flag("--version", "opconform " OPCONFORM_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(26);

  RunOptions options{.request = {KnownOperators()}, .invocation = Invocation(argc, argv)};
  CLI::App& run = *app.add_subcommand("run", "Judge a library and write a report");
  AddRunFlags(run, options);

  CLI::App& replay = *app.add_subcommand("replay", "Run the cases of findings again");
  replay
      .add_option("cases", options.case_files,
                  "Files from a report's findings folder, or its folder for all that failed")
      ->required()
      ->type_name("PATH");
  AddJudgingFlags(replay, options);
  AddMemoryFlag(replay, options, "Skip cases that need more memory than this (default: what is free)");
  AddOptional(replay, "--out", options.out, "Also write a report there")->type_name("DIR");
  AddOptional(replay, "--npy", options.npy, "Write the inputs and the expected and actual outputs there, for NumPy")
      ->type_name("DIR");
  replay
      .add_flag("--in-process", options.in_process,
                "Call the library from this process, for gdb, valgrind or a sanitizer")
      ->excludes("--out")
      ->excludes("--waivers");

  CLI::App& fuzz = *app.add_subcommand("fuzz", "Search a library for faults for a given time, and write a report");
  AddFuzzFlags(fuzz, options);

  CLI::App& bench = *app.add_subcommand("bench", "Time a library, check the timed results, and write a report");
  AddBenchFlags(bench, options);

  ReportOptions report_options;
  CLI::App& report =
      *app.add_subcommand("report", "Merge shards, set libraries side by side, or compare with a baseline");
  report.add_option("runs", report_options.inputs, "Folders that runs wrote")->required()->type_name("DIR");
  AddBaselineFlags(report, report_options.baseline);
  AddOptional(report, "--waivers", report_options.waivers,
              "Findings to accept, in place of those that the runs accepted")
      ->type_name("FILE");
  report.add_option("--out", report_options.out, "Where the report goes")->required()->type_name("DIR");

  WaiveOptions waive_options;
  CLI::App& waive = *app.add_subcommand("waive", "Print waivers for the findings of a run, pinned to what was seen");
  waive.add_option("run", waive_options.input, "A folder that a run wrote")->required()->type_name("DIR");
  waive.add_option("--reason", waive_options.reason, "Why they are accepted")->type_name("TEXT");
  waive.add_option("--expires", waive_options.expires, "The last day on which they hold")->type_name("YYYY-MM-DD");

  CLI::App& probe = *app.add_subcommand("probe", "Print a file for --supports, from the calls that a library accepts");
  AddTargetFlags(probe, options);
  probe.add_option("--op", options.operators, "This operator, or all; may be repeated")
      ->delimiter(',')
      ->type_name("NAME");

  std::string what;
  CLI::App& list =
      *app.add_subcommand("list", "Show the targets, the operators, the rules, the excuses or the built-in cases");
  list.add_option("what", what)->required()->transform(OneOf({"targets", "operators", "rules", "excuses", "cases"}));
  CLI::App& case_flags = *list.add_option_group("For cases");
  AddSocFlag(case_flags, options.request);
  AddKernelFlag(case_flags, options);
  AddSelectionFlags(case_flags, options);
  AddCaseFlags(case_flags, options.request);

  std::filesystem::path golden_dir;
  CLI::App& golden = *app.add_subcommand("golden", "Write the reference vectors from the oracle");
  golden.add_option("--out", golden_dir, "Where they go")->required()->type_name("DIR");

  for (CLI::App* command : {&run, &replay, &fuzz, &bench, &report, &probe, &list}) {
    command->add_option("--operators", options.operator_files, "Descriptions of your own operators; may be repeated")
        ->allow_extra_args(false)
        ->type_name("FILE");
  }

  const std::vector<std::string>& arguments = options.invocation.arguments();
  if (const auto dashes = std::ranges::find(arguments, "--"); dashes != arguments.end() && arguments[0] == "run") {
    options.program_arguments = {dashes + 1, arguments.end()};
    argc = static_cast<int>(dashes - arguments.begin()) + 1;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError& error) {
    throw InputError(error.what() + SuggestArgument(app));
  }
  const bool is_program = options.kernel && IsProgram(*options.kernel);
  if (is_program) RequireFitForProgram(*app.get_subcommands().at(0), options);
  if (!is_program && !(options.definitions.empty() && options.program_arguments.empty()))
    throw InputError("-D and the arguments after -- are for a program that --kernel names, with its own main");
  if (run) options.out = options.out.value_or("opconform-results");
  if (bench) options.out = options.out.value_or("opconform-bench");
  if (fuzz) options.out = options.out.value_or("opconform-campaign");
  std::vector<std::filesystem::path> inputs = options.case_files;
  if (options.baseline.folder) inputs.push_back(*options.baseline.folder);
  const bool superseded = options.out && SupersedeEarlierReport(*options.out, inputs, fuzz.parsed());

  if (is_program) return ProgramCommand(options);

  Catalogue& catalogue = options.request.catalogue;
  for (const std::filesystem::path& file : options.operator_files) {
    const JsonDocument document(file);
    ReadOperatorFile(document.root(), catalogue);
    if (!probe) AddReferences(document.root(), file, options.request.references);
  }
  if (run) return RunCommand(options);
  if (bench) {
    options.request.jobs = 1;
    options.request.purpose = Purpose::kBench;
    return RunCommand(options);
  }
  try {
    if (fuzz) return FuzzCommand(options);
  } catch (const CannotResume&) {
    // The folder holds another campaign, whose verdict stands.
    if (superseded) reports::SetSuperseded(*options.out, false);
    throw;
  }
  if (replay) return ReplayCommand(options);
  if (report) return RunReport(report_options, catalogue, options.invocation);
  if (waive) return WaiveCommand(waive_options);
  if (probe) return ProbeCommand(options);
  if (list) return ListCommand(what, options);
  if (golden) return GoldenCommand(catalogue, golden_dir);
  throw InputError("no command was given; try opconform --help");
}

}  // namespace
}  // namespace opconform::harness

int main(int argc, char** argv) {
  try {
    return opconform::harness::Main(argc, argv);
  } catch (const std::exception& error) {
    if (const auto* startup = dynamic_cast<const opconform::harness::StartupError*>(&error);
        startup != nullptr && !startup->log.empty())
      std::fprintf(stderr, "%s%s", opconform::reports::Printable(startup->log).c_str(),
                   startup->log.ends_with('\n') ? "" : "\n");
    std::fprintf(stderr, "opconform: %s\n", opconform::reports::OneLine(error.what(), 1000).c_str());
    return opconform::harness::kCannotJudge;
  }
}
