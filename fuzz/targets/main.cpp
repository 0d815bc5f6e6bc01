#include <cstdio>
#include <map>

#include "fuzz/corpus.h"
#include "fuzz/targets/targets.h"
#include "harness/base/text.h"
#include "harness/operators/built_in.h"

namespace opconform::fuzz {
namespace {

using harness::Fuzzer;
using harness::InputError;

constexpr const char* kUsage =
    "usage: opconform-fuzz-self NAME [--target=T] (--replay=FOLDER | [libFuzzer's flags] [FOLDER or FILE]...)";

struct FuzzTarget {
  std::function<Test(const harness::Target&)> make;
  bool takes_text = false;
};

harness::Target Resolve(const std::string& name) { return ResolveTarget(name, harness::Environment::OfThisProcess()); }

FuzzTarget Named(const std::string& name, const harness::Catalogue& catalogue) {
  const std::map<std::string, FuzzTarget> targets = {
      {"calls", {[&](const auto& target) { return JudgedCases(catalogue, Fuzzer::kCalls, target); }}},
      {"sequences", {[&](const auto& target) { return JudgedCases(catalogue, Fuzzer::kSequences, target); }}},
      {"bindings", {[&](const auto& target) { return JudgedCases(catalogue, Fuzzer::kBindings, target); }}},
      {"differential", {[&](const auto& host) { return HostAgainstModel(catalogue, host, Resolve("npu-sim")); }}},
      {"runtime", {RuntimeCalls}},
      {"views", {SharedViews}},
      {"cases", {[&](const auto&) { return CaseFiles(catalogue, "cases.json"); }, true}},
      {"atk", {[&](const auto&) { return CaseFiles(catalogue, "atk.json"); }, true}},
      {"ttk", {[&](const auto&) { return CaseFiles(catalogue, "ttk.csv"); }, true}},
      {"waivers", {[&](const auto&) { return WaiverFiles(catalogue); }, true}},
      {"supports", {[&](const auto&) { return SupportFiles(catalogue); }, true}},
      {"accuracy", {[&](const auto&) { return AccuracyFiles(catalogue); }, true}},
      {"operators", {[&](const auto&) { return OperatorFiles(catalogue); }, true}},
      {"results", {[](const auto&) { return ResultFiles(); }, true}},
  };
  if (targets.contains(name)) return targets.at(name);
  throw InputError(fmt::format("{}\nNAME is one of {}", kUsage,
                               harness::Join(targets, ", ", [](const auto& target) { return target.first; })));
}

// libFuzzer passes over the flags with two dashes.
std::string Flag(const std::vector<std::string>& arguments, std::string_view prefix, const std::string& otherwise) {
  const auto found = std::ranges::find_if(arguments, [&](const std::string& word) { return word.starts_with(prefix); });
  return found == arguments.end() ? otherwise : found->substr(prefix.size());
}

// A decoded case may lie past the limits, but each file in a parser's corpus was put there because it can be read.
void Replay(const Test& test, const std::string& folder, bool all_must_run) {
  const std::vector<harness::Input> inputs = ReadCorpus(folder);
  const auto used = std::ranges::count_if(inputs, test);
  fmt::print("{} of {} inputs were run\n", used, inputs.size());
  if (2 * used <= std::ssize(inputs) || (all_must_run && used < std::ssize(inputs)))
    throw InputError(fmt::format("too much of {} was refused", folder));
}

void Main(std::vector<std::string> arguments) {
  // libFuzzer would take the bare name for a folder.
  if (arguments.size() > 1 && !arguments[1].starts_with('-')) arguments[1].insert(0, "--name=");
  const harness::Catalogue catalogue = harness::BuiltInOperators();
  const FuzzTarget target = Named(Flag(arguments, "--name=", ""), catalogue);
  const Test test = target.make(Resolve(Flag(arguments, "--target=", "host")));
  if (const std::string folder = Flag(arguments, "--replay=", ""); !folder.empty())
    return Replay(test, folder, target.takes_text);
#ifdef OPCONFORM_HAS_LIBFUZZER
  arguments.insert(arguments.begin() + 1,
                   fmt::format("-max_len={}", target.takes_text ? 8192 : harness::kLongestInput));
  // A refused file may still reach new code in the parser, and is then worth keeping.
  const Test keep_all = [&](std::span<const uint8_t> input) { return test(input), true; };
  RunLibFuzzer(std::move(arguments), target.takes_text ? keep_all : test,
               target.takes_text ? MutateBytes : MutateChoices);
#else
  throw InputError("this build has no libFuzzer, so it can only --replay");
#endif
}

}  // namespace
}  // namespace opconform::fuzz

int main(int argc, char** argv) {
  try {
    opconform::fuzz::Main({argv, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "opconform-fuzz-self: %s\n", error.what());
    return 2;
  }
}
