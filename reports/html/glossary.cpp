// What the report's words and signs mean.
#include <map>

#include "reports/html/view.h"

namespace opconform::reports {
namespace {

// In the order of RunLevel.
constexpr std::string_view kLevelMeanings[] = {
    "The smallest of three sets of built-in cases. It tries every rule that applies, and takes seconds.",
    "The usual set of built-in cases: those of quick, dense sweeps, large shapes and a search for the worst error.",
    "The largest set of built-in cases. It also tries every FLOAT input, and tensors of over 2^31 elements.",
    "A fuzzer made the cases, for a given time.",
    "The cases are calls that were timed, and their results were checked too.",
    "The cases came from the user's files.",
    "The cases of earlier findings were run again.",
    "A program was built from its source, and only the launches that it makes itself were run.",
};

const std::map<std::string_view, std::string_view> kStandards = {
    {"strict", "Within 1 ULP for real results. A good library for the CPU meets it."},
    {"opencl", "The limits in ULP of the OpenCL specification: a few ULP, by function."},
    {"cann", "The vendor's standard: an absolute and a relative tolerance, which a small share of elements may miss."},
    {"cann-mere", "The vendor's limits on the mean and the largest relative error."},
    {"torch", "The default tolerances of PyTorch's assert_close."},
};

}  // namespace

Views GlossaryOf(const Results& results) {
  Views terms;
  const auto add = [&](const std::string& term, std::string_view meaning) {
    terms.push_back(Object({{"term", term}, {"meaning", meaning}}));
  };
  add("Case", "One call of an operator, or a few, with all their arguments.");
  add("Rule", "One statement that the calls must satisfy, most often from the operator's API page.");
  add("Finding",
      "A rule that was broken. All cases that break it in one way make one finding, which shows the smallest.");
  add("Symptom",
      "A finding that an experiment has traced to the same cause as another. It is shown beneath that one, and the two "
      "count as one. Each is waived on its own.");
  add("Shrunk", "Cut down for as long as it still fails, so that whatever is left in the call matters.");
  add("Failure", "A finding that counts against the library. It is red.");
  add("Amber, noted",
      "A finding that does not count (a deviation, a warning or one that is waived), or something that was not fully "
      "judged.");
  add("From another operator",
      "A call was spoilt by that operator's fault. The failure counts once, against that one.");
  add("Deviation",
      "The library departs from an API page just as the vendor's own library does. It counts only with --pedantic.");
  add("Warning",
      "Worth a look, but allowed: a gross error that the standard lets through, or a kernel that is irregular but may "
      "work.");
  add("Guessed",
      "A fault on a call whose arguments opconform had to guess. It may be no defect, so the run is incomplete.");
  add("Cell",
      "One operator, form, dtype and aspect. It is judged, excused by a rule, or not judged. A run is whole only if "
      "none is of the last kind.");
  add("Waived", "The user has accepted the finding, with a reason.");
  add("Dot", "Nothing of that kind was run.");
  add("Phase, executor",
      "Phase 1 checks a call and returns its plan, the executor. Phase 2 launches that. A library may let the caller "
      "make an executor repeatable, to launch it again, but it need not.");
  add("View, storage, buffer",
      "A tensor is a view: a shape, strides and an offset into a piece of memory, its storage. Tensors in one numbered "
      "buffer share their storage.");
  add("ULP",
      "Unit in the last place: the distance between two neighbouring values of the output's dtype. An error of up to "
      "0.5 ULP is "
      "correct rounding, and inf means a wrong NaN or infinity.");
  for (const RunLevel level : results.run.levels)
    add("Level " + std::string(Name(level)), kLevelMeanings[static_cast<int>(level)]);
  for (const std::string& standard : results.run.standards) {
    const std::string meaning(kStandards.contains(standard) ? kStandards.at(standard)
                                                            : "The limits in an accuracy file.");
    add("Standard " + standard, meaning + (standard == results.run.accuracy ? " It sets this run's verdict." : ""));
  }
  return terms;
}

}  // namespace opconform::reports
