#include <cstdio>
#include <map>

#include "fuzz/corpus.h"
#include "fuzz/targets/targets.h"
#include "harness/cases/text.h"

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

harness::Target Resolve(const std::string& name) { return ResolveTarget(name, harness::Surroundings::OfThisProcess()); }

FuzzTarget Named(const std::string& name) {
  const std::map<std::string, FuzzTarget> targets = {
      {"calls", {std::bind_front(JudgedCases, Fuzzer::kCalls)}},
      {"sequences", {std::bind_front(JudgedCases, Fuzzer::kSequences)}},
      {"differential", {[](const auto& host) { return HostAgainstModel(host, Resolve("npu-sim")); }}},
      {"runtime", {RuntimeCalls}},
      {"views", {SharedViews}},
      {"cases", {[](const auto&) { return CaseFiles("cases.json"); }, true}},
      {"atk", {[](const auto&) { return CaseFiles("atk.json"); }, true}},
      {"ttk", {[](const auto&) { return CaseFiles("ttk.csv"); }, true}},
      {"waivers", {[](const auto&) { return WaiverFiles(); }, true}},
      {"accuracy", {[](const auto&) { return AccuracyFiles(); }, true}},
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

void Replay(const Test& test, const std::string& folder) {
  const std::vector<harness::Input> inputs = ReadCorpus(folder);
  const auto used = std::ranges::count_if(inputs, test);
  fmt::print("{} of {} inputs were run\n", used, inputs.size());
  Require(2 * used > std::ssize(inputs), "most of the corpus to be of use");
}

void Main(std::vector<std::string> arguments) {
  // libFuzzer would take the bare name for a folder.
  if (arguments.size() > 1 && !arguments[1].starts_with('-')) arguments[1].insert(0, "--name=");
  const FuzzTarget target = Named(Flag(arguments, "--name=", ""));
  const Test test = target.make(Resolve(Flag(arguments, "--target=", "host")));
  if (const std::string folder = Flag(arguments, "--replay=", ""); !folder.empty()) return Replay(test, folder);
#ifdef OPCONFORM_HAS_LIBFUZZER
  arguments.insert(arguments.begin() + 1,
                   fmt::format("-max_len={}", target.takes_text ? 8192 : harness::kLongestInput));
  RunLibFuzzer(std::move(arguments), test, target.takes_text ? MutateBytes : MutateGenes);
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
