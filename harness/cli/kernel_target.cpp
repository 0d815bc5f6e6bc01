#include "harness/cli/kernel_target.h"

#include <fmt/core.h>

#include "harness/base/excuse.h"
#include "harness/base/text.h"
#include "harness/cli/builder.h"
#include "harness/cli/golden_files.h"
#include "harness/cli/kernel_calls.h"
#include "harness/formats/document.h"
#include "harness/formats/json.h"
#include "harness/formats/kernel_definition.h"
#include "harness/formats/operator_file.h"
#include "harness/generate/case_source.h"
#include "harness/operators/kernel/name_match.h"
#include "reports/commands.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

// Of a sample call, among which one should have the optional tensors and the axes that a folder needs.
constexpr uint64_t kVariants = 16;
constexpr int64_t kSlownessOfTheModel = 8;

// --kernel may also name one of the files under a folder's op_kernel.
fs::path FolderOf(const fs::path& kernel) {
  if (!is_regular_file(kernel)) return kernel;
  fs::path folder = absolute(kernel);
  while (folder.has_relative_path() && !exists(folder / "op_kernel")) folder = folder.parent_path();
  return folder;
}

// As an operator file has it.
std::string KindOf(const Parameter& parameter) {
  constexpr std::array kKinds = {"tensor", "out", "inout", "scalar", "array"};
  if (parameter.role == Parameter::Role::kDType) return "dtype";
  const std::string prefix = parameter.is_list                               ? "list "
                             : parameter.IsTensor() && parameter.is_optional ? "optional "
                                                                             : "";
  if (parameter.IsPointer()) return prefix + kKinds[static_cast<size_t>(parameter.kind)];
  return LowerCase(Name(parameter.dtype)) +
         (Info(parameter.dtype).kind == NumberKind::kReal || parameter.dtype == DType::kBool ? "" : "_t");
}

// Returns the folder that holds the library and its description. With `as`, the library has that one's prototype.
// With `is_trial`, the reason for a failure is not printed, and is the message of the error.
fs::path Build(const fs::path& folder, const Operator* as, bool is_trial = false) {
  std::vector<std::string> words = {absolute(folder)};
  if (as != nullptr) {
    words.push_back(as->prototype().name());
    for (const Parameter& parameter : as->signature().parameters)
      words.insert(words.end(), {KindOf(parameter), parameter.name});
  }
  return RunBuilder(words, "the operator in " + folder.string(), is_trial);
}

KernelDefinition DefinitionIn(const fs::path& built) {
  return ReadKernelDefinition(JsonDocument(built / "operator.json").root().Get("operators").Items().at(0));
}

// By the name of its operator, and then by its own.
std::vector<const Operator*> NamesakesOf(const fs::path& folder, const KernelDefinition& own,
                                         const Catalogue& catalogue) {
  std::vector<const Operator*> found = Namesakes(own.signature.name, catalogue);
  std::ranges::copy(Namesakes(fs::canonical(folder).filename().string(), catalogue), std::back_inserter(found));
  return found;
}

// The operator that --op or --operators names for the folder, if there is one.
const Operator* NamedOperator(const RunOptions& options) {
  const Request& request = options.request;
  const fs::path& folder = *options.kernel;
  std::vector<const Operator*> named = request.operators;
  if (named.empty()) named = request.catalogue.From(Origin::kOperatorFile);
  if (request.operators.empty() && named.size() > 1) {
    const auto namesakes = NamesakesOf(folder, DefinitionIn(Build(folder, nullptr)), request.catalogue);
    if (const auto found = std::ranges::find_first_of(namesakes, named); found != namesakes.end()) named = {*found};
  }
  if (named.size() > 1 || request.every_operator)
    throw InputError("--kernel builds one operator; name the one that it computes with --op");
  return named.empty() || named[0]->signature().infers_outputs ? nullptr : named[0];
}

bool MayHoldLastLength(const Operator& op, size_t position) {
  constexpr int64_t kLength = 24;  // too large for an axis
  const DType dtype = op.contract().InputDTypes(Product::kAtlasA2).at(0);
  for (uint64_t variant = 0; variant < kVariants; ++variant) {
    if (Sample(op, dtype, {2, kLength}, variant).arguments[position] == Argument(IntArray{kLength})) return true;
  }
  return false;
}

// Narrows the target's calls to those that the folder's parameters can express.
void NarrowParameters(const Operator& op, const KernelDefinition& definition, Target& target) {
  const std::vector<Parameter>& parameters = op.prototype().parameters();
  for (size_t position = 0; position < parameters.size(); ++position) {
    const Parameter& parameter = parameters[position];
    const auto narrow = [&](Prototype::Positions& positions, std::string_view calls, std::string_view reason) {
      positions.push_back(position);
      target.omissions.push_back({fmt::format("calls whose {} {}, since the folder {}", parameter.name, calls, reason),
                                  Excuse::kFixedAttribute});
    };
    KernelScope& scope = *target.kernel;
    if (Contains(definition.required, parameter.name)) narrow(scope.required, "is null", "needs it");
    if (Contains(definition.single, parameter.name)) narrow(scope.single, "is not one number", "takes no list");
    if (!Contains(definition.unused, parameter.name)) continue;
    constexpr std::string_view kLacksIt = "has no such attribute";
    if (parameter.IsTensor()) {
      narrow(scope.absent, "is not null", "has no such tensor");
    } else if (parameter.role == Parameter::Role::kDType) {
      narrow(scope.absent, "is not the output's", kLacksIt);
    } else if (parameter.default_value) {
      narrow(scope.absent, fmt::format("is not {}", *parameter.default_value), kLacksIt);
    } else if (MayHoldLastLength(op, position)) {
      narrow(scope.absent, "is not the length of the last axis", kLacksIt);
    } else {
      throw InputError(fmt::format("{} takes {}, which has no default, and the folder has no attribute left for it",
                                   op.name(), parameter.name));
    }
  }
}

bool HasTuple(const Operator& op, KernelScope scope, const DTypeTuple& tuple) {
  scope.tuples = {tuple};
  if (!Contains(op.contract().InputDTypes(Product::kAtlasA2), tuple[0])) return false;
  for (uint64_t variant = 0; variant < kVariants; ++variant) {
    for (Call& call : scope.InEachTuple(Sample(op, tuple[0], {2, 3}, variant))) {
      scope.FixArguments(call);
      if (scope.Covers(call)) return true;
    }
  }
  return false;
}

void EraseOtherTuples(const Operator& op, Target& target) {
  const KernelScope scope = *target.kernel;
  std::vector<std::string> others;
  std::erase_if(target.kernel->tuples, [&](const DTypeTuple& tuple) {
    if (HasTuple(op, scope, tuple)) return false;
    others.push_back(Join(tuple, " ", [](DType dtype) { return Name(dtype); }));
    return true;
  });
  if (others.empty()) return;
  target.omissions.push_back(
      {fmt::format("tuples of dtypes that {} does not have; a run {} has them: {}", op.name(),
                   op.signature().names_axes ? "with --no-match and no description" : "without --op",
                   Join(others, "; ")),
       Excuse::kOtherTuples});
}

std::string NoteOnAutoSync(const fs::path& built) {
  const JsonDocument document(built / "operator.json");
  const std::string origin = document.root().Get("auto_sync_origin").Text();
  const std::string own = fmt::format("{}, by {}", document.root().Get("auto_sync").Bool() ? "on" : "off",
                                      origin.empty() ? "the toolkit's default" : origin);
  const char* variable = std::getenv(reports::kModelSwitches);
  const std::string switches = variable != nullptr ? variable : "";
  const size_t last = switches.rfind("auto-sync");
  if (last == std::string::npos) return fmt::format("Auto-sync was {}.", own);
  return fmt::format("Auto-sync was {}, by {}. The folder builds with it {}.",
                     switches.substr(0, last).ends_with("no-") ? "off" : "on", reports::kModelSwitches, own);
}

// The folder's library under the prototype of `as`, or else under its own.
Target TargetOf(const fs::path& folder, const Operator* as, bool is_trial = false) {
  const fs::path built = Build(folder, as, is_trial);
  const KernelDefinition definition = DefinitionIn(built);
  Target target{.name = folder.string(),
                .description = "Ascend C source on a software model of the core, not on hardware",
                .library = {.paths = {built / "libcust_opapi.so"}},
                .default_accuracy = "cann",
                .kernel = KernelScope{definition.tuples, definition.signature.broadcasts},
                .notes = {"The kernel ran on a software model of the Atlas A2 vector core, not on hardware.",
                          NoteOnAutoSync(built)},
                .is_model = true,
                .slowness = kSlownessOfTheModel};
  if (as != nullptr) {
    NarrowParameters(*as, definition, target);
    EraseOtherTuples(*as, target);
  }
  if (definition.has_other_tuples)
    target.omissions.push_back(
        {"tuples in a format other than ND, or with dtypes of under a byte", Excuse::kOtherTuples});
  if (definition.api_broadcasts) {
    target.omissions.push_back(
        {"inputs of different shapes, which the folder's op_api broadcasts", Excuse::kApiBroadcasts});
  } else if (as != nullptr && as->signature().broadcasts && !definition.signature.broadcasts) {
    target.omissions.push_back({R"(inputs of different shapes, since the folder's shape inference does not broadcast; )"
                                R"("broadcasts": false in --supports declares that)",
                                Excuse::kOneShape});
  }
  return target;
}

void UseDescription(const Operator& op, RunOptions& options) {
  options.request.target = TargetOf(*options.kernel, &op);
  options.request.target.notes.push_back(fmt::format("Values are judged as those of {}.", op.name()));
}

std::string NoteOnMatch(const Operator& op) {
  return fmt::format(
      "Values are judged as those of {}, which was matched by name. --op names another description, and --no-match "
      "none.",
      op.name());
}

// A description with axes chooses the shapes, so the folder takes its prototype. Returns why it cannot, if so.
std::optional<std::string> TryAxes(const Operator& op, RunOptions& options) try {
  Target target = TargetOf(*options.kernel, &op, true);
  if (target.kernel->tuples.empty()) return "they have no tuple of dtypes in common";
  target.kernel->matched_by_name = true;
  target.notes.push_back(NoteOnMatch(op));
  options.request.target = std::move(target);
  return std::nullopt;
} catch (const InputError& error) {
  return error.what();
}

// The definition, with the element-wise description by which its values are judged.
KernelDefinition WithFormula(const KernelDefinition& definition, const Operator& op) {
  const std::string& description = op.signature().description;
  return WithMember(definition, "computes", description.empty() ? Quoted(op.name()) : description);
}

// For a folder that no flag says anything about.
const Operator& UseDefinition(RunOptions& options) {
  Request& request = options.request;
  const fs::path& folder = *options.kernel;
  request.target = TargetOf(folder, nullptr);
  KernelDefinition definition = DefinitionIn(fs::path(request.target.library.paths[0]).parent_path());
  // One of the five is never described again, so a folder of that name is judged as it.
  if (const Operator* known = request.catalogue.Find(definition.signature.api);
      Contains(request.catalogue.From(Origin::kCore), known)) {
    UseDescription(*known, options);
    return *known;
  }

  std::string note = "Values were not judged, since no formula was given: --op names one.";
  for (const Operator* op :
       options.matches_name ? NamesakesOf(folder, definition, request.catalogue) : std::vector<const Operator*>()) {
    if (op->signature().names_axes) {
      const std::optional<std::string> problem = TryAxes(*op, options);
      if (!problem) return *op;
      note = fmt::format(
          "Values were not judged. The folder has the name of {}, but {}. --operators adds your own description.",
          op->name(), *problem);
    } else if (!op->signature().infers_outputs && NameMatch::Of(definition, *op)) {
      definition = WithFormula(definition, *op);
      note = NoteOnMatch(*op);
      break;
    }
  }
  request.target.kernel->broadcasts |= !options.case_files.empty();
  request.target.notes.push_back(note);
  if (options.case_files.empty()) definition = WithCallsFound(definition, FolderOf(folder), request);
  request.catalogue.Add(MakeDefined(definition), Origin::kSourceFolder);
  return request.catalogue.Named(definition.signature.name);
}

}  // namespace

void UseKernel(RunOptions& options) {
  Request& request = options.request;
  const Catalogue carried = request.catalogue;
  const Operator* named = NamedOperator(options);
  if (named != nullptr) UseDescription(*named, options);
  const Operator& op = named != nullptr ? *named : UseDefinition(options);
  request.operator_is_implied |= request.operators.empty();
  request.operators = {&op};
  if (!op.contract().ResultRules().empty()) {
    request.target.notes.emplace_back(
        "The vendor states no accuracy for Exp, Ln, Div, Sqrt or the library functions, so the errors are the "
        "model's.");
  }
  if (options.golden_files.empty()) UseFoldersGolden(FolderOf(*options.kernel), carried, options);
}

}  // namespace opconform::harness
