#include "harness/base/excuse.h"

#include <algorithm>

namespace opconform::harness {
namespace {

using enum Excuse;
using enum reports::Aspect;

constexpr bool kPartial = true;
constexpr bool kWhole = false;
constexpr std::string_view kRequest = "The command line";
constexpr std::string_view kFolder = "The operator's source folder; docs/kernels.md";

// clang-format off
constexpr ExcuseInfo kExcuses[] = {
    {kNotSelected, "cases.not-selected", kValues, kPartial,
     "A case in a file is disabled, or is of an operator that --op leaves out.", kRequest},
    {kUnsafe, "cases.unsafe", kMemory, kWhole,
     "A call that can hang or corrupt a real device is sent only with --unsafe. No page says what it does.", kRequest},
    {kNotTimed, "cases.not-timed", kValues, kPartial,
     "Only a case of one plain and valid call can be timed.", kRequest},
    {kMemoryCap, "cases.memory-cap", kShapes, kPartial,
     "A built-in case needs more memory than --max-case-mib allows.", kRequest},
    {kMachineMemory, "cases.machine-memory", kShapes, kPartial,
     "A built-in case needs more memory than is free.", "The machine and the device"},
    {kOptionalCall, "runtime.optional-call", kProtocol, kWhole,
     "A library may lack events, async copies and a default stream, and may decline to repeat an executor.",
     "The vendor's runtime and executor documentation"},
    {kSecondThread, "runtime.one-thread", kProtocol, kPartial,
     "The runtime lets no second thread use the device.", "The library's runtime"},
    {kNoGuardPages, "runtime.no-guard-pages", kMemory, kWhole,
     "A stray read can be trapped only where device memory is the host's.", "The library's runtime"},

    {kFramework, "folder.framework", kStatuses, kWhole,
     "The toolkit's generated code checks the arguments and packs strided views, so a source folder answers for neither.",
     "The vendor's documentation of custom operators"},
    {kDeclined, "folder.declined", kShapes, kPartial,
     "Without --op, nothing says which calls an operator's shape inference and tiling function must accept.", kFolder},
    {kOneShape, "folder.one-shape", kShapes, kPartial,
     "The description broadcasts its inputs and the folder's shape inference does not, so they have one shape.", kFolder},
    {kApiBroadcasts, "folder.api-broadcasts", kShapes, kPartial,
     "The folder's op_api, which is not built, calls BroadcastTo. So the kernel gets inputs of one shape.", kFolder},
    {kOtherTuples, "folder.other-dtypes", kValues, kPartial,
     "The folder defines tuples of dtypes or formats that the model, or the description of --op, does not have.", kFolder},
    {kFixedAttribute, "folder.fixed-attribute", kValues, kWhole,
     "The folder lacks an attribute of the description, which is therefore held at its default.", kFolder},
    {kNoFormula, "folder.no-formula", kValues, kPartial,
     "No description says what the operator computes for this call.", kFolder},
    {kOverBudget, "folder.over-budget", kShapes, kPartial,
     "A launch takes too long on the model for this level, so only its first and last cores are run.", kRequest},

    {kInvalidBool, "values.invalid-bool", kValues, kWhole,
     "A BOOL input holds a byte other than 0 and 1, left there by an earlier call.", "No page says what that means"},
    {kOutsideDomain, "values.outside-domain", kValues, kWhole,
     "An input is outside the domain on which the page promises accuracy.", "The description's domain"},
    {kOracleDoubt, "values.oracle-doubt", kValues, kWhole,
     "The true value is known to a few ULP, but not well enough to tell on which side of the limit the result is.",
     "The oracle's highest precision"},
    {kNoInteger, "values.no-integer", kValues, kWhole,
     "An integer result has no value, as after a division by zero, or is a floating value that its dtype cannot hold.",
     "ISO C leaves it undefined, and no page says more"},
    {kComplexNotFinite, "values.complex-not-finite", kValues, kWhole,
     "A complex input or result is not finite, and C Annex G does not give the answer.", "ISO C, Annex G"},
    {kEarlyOverflow, "values.early-overflow", kValues, kWhole,
     "A term or a partial product overflows, and may take the result with it.", "No page gives the order of operations"},
    {kSignallingNan, "values.signalling-nan", kValues, kWhole,
     "pow and hypot may give NaN for a signalling NaN where a quiet one gives a number.", "IEEE 754, 6.2 and 9.2.1"},
    {kCoarseNoise, "values.coarse-noise", kValues, kWhole,
     "The noise is lost to rounding or overflow, so samples are judged one by one, without statistics.", "docs/rules.md"},
    {kUnbounded, "values.unbounded", kValues, kWhole,
     "A term is infinite, a step overflows or is invalid, or a maximum meets NaN, so correct methods differ.",
     "docs/tensor-operators.md"},
    {kUnspecifiedOutput, "values.unspecified-output", kValues, kWhole,
     "The page does not say what this output holds.", "The description's formulas"},
    {kTooManyTerms, "values.too-many-terms", kValues, kPartial,
     "The call's sums have over 2^27 terms, so evenly spaced elements were judged.", "docs/tensor-operators.md"},
    {kNotStored, "values.not-stored", kValues, kPartial,
     "The output is large, so its case file holds the expected values of only a part.", "docs/python.md"},
    {kOtherFormula, "values.other-formula", kValues, kWhole,
     "The result was judged by another reading of the page than the first.", "The description's formulas"},
    {kRoundedOperand, "values.rounded-operand", kValues, kWhole,
     "The result was judged for an input or attribute that was first rounded to FLOAT or to the computation's dtype.",
     "The vendor's rules of type promotion"},
    {kRoundedComparison, "values.rounded-comparison", kValues, kWhole,
     "The result was judged for the outcome that a comparison has once its operands are rounded.", "IEEE 754"},
    {kLimitAtInfinity, "values.limit-at-infinity", kValues, kWhole,
     "The formula gives NaN at an infinite input, and the result was judged against its limit.", "No page speaks of it"},
    {kUnwrapped, "values.unwrapped", kValues, kWhole,
     "An integer overflows the computation's dtype, and a wider output has its true value.", "The page's formula"},
    {kSaturated, "values.saturated", kValues, kWhole,
     "The result was judged for a chip that gives the largest finite value for an infinity, and 0 for NaN.",
     "The vendor's documentation of the 910, 310P and 310B"},
    {kFlushed, "values.flushed", kValues, kWhole,
     "The result was judged with a subnormal input, attribute or result flushed to zero.", "The chosen standard"},
    {kCallersMode, "values.callers-mode", kValues, kWhole,
     "The result was judged for the rounding direction of the calling thread.", "IEEE 754"},
    {kWorkingPrecision, "values.working-precision", kValues, kWhole,
     "The result was judged after allowing for steps in FLOAT or DOUBLE, any order of summation, and ties.",
     "No page gives the order of operations"},
};
// clang-format on

}  // namespace

std::span<const ExcuseInfo> AllExcuses() { return kExcuses; }

const ExcuseInfo& Info(Excuse excuse) { return *std::ranges::find(kExcuses, excuse, &ExcuseInfo::excuse); }

}  // namespace opconform::harness
