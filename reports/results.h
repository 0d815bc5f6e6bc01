// The results of judging one library. Every report is drawn from this alone.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "reports/measurements.h"

namespace opconform::reports {

struct HashedFile {
  std::string path;
  std::string sha256;
};

struct Target {
  std::string name;                                      // as given to --target
  std::string description;                               // says so if the target is a model and not hardware
  std::vector<HashedFile> files;                         // those asked for and those that entry points came from
  std::map<std::string, std::string> entry_points;       // symbol -> the file that dladdr names
  std::map<std::string, std::string> from_dependencies;  // entry point -> its file, where that was not asked for
  std::string overflow_mode;                             // as aclrtGetDeviceSatMode gives it; may be empty
  std::string soc_name;                                  // from --soc or the library; may be empty
  std::string product;                                   // whose dtype lists were applied: "Atlas A2"
  bool product_assumed = false;                          // the SoC was unknown
  std::string toolkit_version;                           // empty if none was found
  std::map<std::string, std::string> environment;        // the variables that change what the target does
  bool is_source = false;                                // `name` is a folder that was given to --kernel
  std::string sources_sha256;                            // of the files that it was built from, wherever they lie
  std::string compiler;                                  // that built it
};

// The part of the cases that a run was narrowed to. An empty list narrows nothing.
struct Scope {
  std::vector<std::string> operators;
  std::vector<std::string> dtypes;
  std::vector<std::string> filters;
  std::vector<std::string> rules;
};

// Where the cases of a run came from. The first three are the sets of built-in cases.
enum class RunLevel { kQuick, kStandard, kExhaustive, kFuzz, kBench, kCases, kReplay, kProgram };
using RunLevels = std::vector<RunLevel>;

struct Run {
  std::string tool_version;
  std::string started;  // ISO 8601, UTC
  double seconds = 0;
  double library_seconds = 0;  // the part of that spent in loading and calling the library; 0 if not measured
  std::string command;         // repeats the run from any folder, quoted for a shell; a line for each that was merged
  std::string directory;       // the working folder; empty if it was not recorded
  std::vector<std::string> report_commands;  // those that then merged these results, waived or compared them
  std::map<std::string, std::vector<HashedFile>> inputs;  // the user's files, by the flag that named them
  RunLevels levels;                                       // several if runs were merged
  uint64_t seed = 0;
  std::string accuracy;                         // the standard that sets the verdict
  std::string limits;                           // the text of its file, if it has one
  std::vector<std::string> standards;           // all that were measured, in the order to show them
  std::vector<std::string> operators;           // those asked for
  std::vector<std::string> dtypes;              // those asked for; empty means all
  std::vector<std::string> filters;             // the patterns of --filter
  std::vector<std::string> rules;               // and of --rule
  bool narrowed = false;                        // by any of those four
  std::vector<Scope> scopes;                    // of the runs that were merged, where those four cannot tell them apart
  std::map<std::string, std::string> declared;  // operator -> what --supports says of it, in words
  std::vector<std::string> ids;                 // of each run in these results, so that none is counted twice
  std::string machine;                          // on which calls were timed, if any were
  bool pedantic = false;
  bool unsafe = false;
  int shard_count = 1;
  std::vector<int> shards = {1};  // which of them these results hold, from 1
  bool interrupted = false;
  bool superseded = false;         // a later run into the same folder was begun, and wrote no report
  std::vector<std::string> notes;  // such as the fields of a case file that were ignored
};

struct Rule {
  std::string id;
  std::string kind;  // "required", "disputed" or "open"
  std::string statement;
  std::string source;
};

enum class Severity {
  kFailure,
  kDeviation,  // sides with the vendor's library against a page; a failure only in a pedantic run
  kWarning,    // the chosen standard lets it through: such as a gross error, or an irregular kernel
};

struct FindingKey {
  std::string rule;
  std::string op;
  std::string dtype;
  std::string symptom;
  auto operator<=>(const FindingKey&) const = default;
};

// The elements of an output, a mark for each.
struct ElementPicture {
  static constexpr char kRight = '.';
  static constexpr char kWrong = 'x';
  static constexpr char kUnwritten = '_';
  static constexpr char kMisplaced = '>';  // it holds another element's result

  std::string caption;  // "out [2, 3]"
  uint64_t columns = 0;
  std::string marks;
};

struct ErrorAt {
  double input = 0;
  double ulps = 0;
  bool fails = false;
};

// What is known of a failure beyond its one example. Any part may be empty.
struct Explanation {
  std::string summary;  // "6 of 7 elements are wrong"
  ElementPicture picture;
  std::vector<ErrorAt> errors;  // in and around the range of inputs that fail, in order
  double limit_ulps = 0;        // 0 if the standard is not in ULP
  std::string stack;            // of a crash: the address, and a frame to a line
};

struct Example {
  std::string call;
  std::string expected;
  std::string actual;
  auto operator<=>(const Example&) const = default;
};

// Another finding, of which an experiment has shown this one to be a symptom.
struct Cause {
  FindingKey key;
  std::string evidence;  // the experiment, in words
  auto operator<=>(const Cause&) const = default;
};

struct Finding {
  FindingKey key;
  Severity severity = Severity::kFailure;
  std::vector<std::string> dtypes;  // every input dtype in which it was seen; the key has that of the shrunk case
  uint64_t occurrences = 0;         // cases
  std::string call;                 // what was called, one line for each step
  std::string expected;
  std::string actual;
  std::string reproduction;  // "confirmed", "needs earlier calls", "intermittent" or "not retried"
  std::string log;           // the start and the end of what the library printed, and its error message
  std::string case_json;
  std::string reproducer;             // a C++ program
  std::optional<std::string> waiver;  // the reason, if it is waived
  std::string waiver_expires;         // the last day on which all its waivers hold; empty if there is none
  std::string waiver_limit;           // the largest errors that they cover, in words
  bool guessed = false;               // seen only on calls that the operator may never have been meant to get
  std::vector<std::string> related;   // wrong values of other sorts that were filed here, one to a line
  // By the dtypes in which it was seen, as in OperatorDtype. 0 where the symptom has no error in ULP.
  std::map<std::string, double> worst_ulps;
  bool far_off = false;  // some result was another value altogether
  Explanation explanation;
  std::string replay;  // the command
  std::optional<Cause> cause;
  std::map<std::string, Example> examples;  // by dtype, in those other than the key's
};

// One case from a user's file.
struct CaseResult {
  std::string name;
  std::string op;
  bool was_run = false;
  double seconds = 0;
  std::string reason;  // why it was not run, or only in part
  std::vector<FindingKey> findings;
};

// Something that was not judged.
struct Gap {
  std::string op;  // empty if it concerns no single operator
  std::string reason;
  uint64_t cases = 0;              // 0 if they were never counted, as for a missing operator
  std::string example;             // the name of one of them
  bool blocking = true;            // it was asked for and has no excuse
  bool in_part = false;            // the rest of each case was judged, so they also count as run
  std::vector<std::string> rules;  // those that it leaves partly run; sorted
  std::string excuse;              // its id, if the gap does not block
};

// How far a fuzz campaign had come at some moment.
struct Coverage {
  double seconds = 0;
  uint64_t runs = 0;
  uint64_t features = 0;  // of the cases and their outcomes
  uint64_t edges = 0;     // of the library's code; 0 unless it is instrumented
};

struct Campaign {
  uint64_t runs = 0;
  uint64_t kernel_runs = 0;  // those in which a result was computed
  uint64_t corpus = 0;       // inputs
  std::vector<Coverage> coverage;
};

struct Results {
  Target target;
  Run run;
  std::vector<Rule> rules;                // those of the run's operators, run or not
  Table table;                            // empty in results that were written without one
  std::map<std::string, Excuse> excuses;  // all that the run could use, by id
  Measurements measurements;
  std::vector<Finding> findings;
  std::vector<Gap> gaps;
  std::vector<std::string> unused_waivers;
  std::vector<std::string> waiver_notes;  // why a waiver that names a finding does not cover it
  std::vector<Campaign> campaigns;
  std::vector<CaseResult> cases;
};

// Results that cannot be read, merged or written. The message names the cause in one line.
struct ResultsError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Whether it is one of arithmetic, and not of where values come from or go.
inline bool IsOfAccuracy(const FindingKey& key) { return key.rule.starts_with("accuracy."); }

// Stands in a key for the rule, if the failure was not shrunk and its case has several features that may be to blame.
inline constexpr const char* kUnknownCause = "cause.unknown";

}  // namespace opconform::reports
