#include <memory>

#include "fuzz/budget.h"
#include "fuzz/targets/targets.h"
#include "harness/base/describe.h"
#include "harness/base/rules.h"
#include "harness/base/text.h"
#include "harness/execute/execute.h"
#include "harness/formats/accuracy_file.h"
#include "harness/formats/case_file.h"

namespace opconform::fuzz {
namespace {

using namespace harness;

constexpr Product kProduct = Product::kAtlasA2;

[[noreturn]] void Fail(const Case& test_case, const std::string& why) {
  fmt::print(stderr, "{}\n{}\n{}", Describe(test_case), why, CaseFileText({test_case}));
  std::abort();
}

// A library that may deviate in nothing, and must take every case but one that needs guard pages.
class JudgedLibrary {
 public:
  JudgedLibrary(const Catalogue& catalogue, const Target& target)
      : name_(target.name),
        device_(target.library, catalogue, 0, activity_),
        criteria_{kProduct, StandardsOf(target.default_accuracy, catalogue), {}, kSignificance} {}
  JudgedLibrary(const JudgedLibrary&) = delete;
  ~JudgedLibrary() { device_.Shutdown(); }

  Outcome Judge(const Case& test_case) {
    Outcome outcome = Execute(device_, test_case, criteria_);
    for (const Violation& violation : outcome.violations)
      Fail(test_case,
           fmt::format("{} [{}]: expected {}; got {}", name_, violation.rule, violation.expected, violation.actual));
    for (const Omission& omission : outcome.omissions) {
      if (!Contains(omission.rules, std::string(rules::kReadsInside.id))) Fail(test_case, omission.reason);
    }
    return outcome;
  }

 private:
  std::string name_;
  Activity activity_;
  Device device_;
  Criteria criteria_;
};

Test OverCases(const Catalogue& catalogue, Fuzzer fuzzer, std::function<void(Case&)> check) {
  return [fuzzer, check = std::move(check),
          decoder = Decoder(catalogue, Selection::Everything(catalogue.operators()), kProduct),
          budget = Budget()](std::span<const uint8_t> input) mutable {
    std::optional<Case> test_case = decoder.Decode(fuzzer, input);
    // libFuzzer takes an allocation of gigabytes for a fault, so wide spans are left to the campaigns.
    if (!test_case || WideSpanBytes(*test_case) > 0 || (mutating && !budget.Admits(*test_case))) return false;
    check(*test_case);
    return true;
  };
}

}  // namespace

Test JudgedCases(const Catalogue& catalogue, Fuzzer fuzzer, const Target& target) {
  return OverCases(catalogue, fuzzer, [library = std::make_shared<JudgedLibrary>(catalogue, target)](Case& test_case) {
    library->Judge(test_case);
  });
}

// Each is held to the oracle, which bounds how far their values differ. What no oracle settles must agree outright: the
// calls that they accept, and the noise that they draw.
Test HostAgainstModel(const Catalogue& catalogue, const Target& host, const Target& model) {
  return OverCases(
      catalogue, Fuzzer::kCalls,
      [a = std::make_shared<JudgedLibrary>(catalogue, host),
       b = std::make_shared<JudgedLibrary>(catalogue, model)](Case& test_case) {
        // Whether a workspace can be short or null depends on who asked for one.
        // The model's memory can have no guard pages.
        for (Call& call : test_case.steps) {
          call.protocol.misuse = {};
          if (call.protocol.HasGuardPage()) call.protocol.placement = {};
        }
        const reports::Measurements ours = a->Judge(test_case).measurements;
        const reports::Measurements theirs = b->Judge(test_case).measurements;
        if (ours.calls != theirs.calls) Fail(test_case, "one library computed what the other refused");
        for (const auto& [what, tally] : ours.information) {
          const auto other = theirs.information.find(what);
          if (other != theirs.information.end() && tally.total - tally.hits != other->second.total - other->second.hits)
            Fail(test_case, "the libraries differ in: " + what);
        }
      });
}

}  // namespace opconform::fuzz
