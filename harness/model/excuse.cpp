#include "harness/model/excuse.h"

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
     "A built-in case of several gigabytes needs more memory than is free.", "The machine and the device"},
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
    {kOtherRows, "folder.other-dtypes", kValues, kPartial,
     "The folder defines rows of dtypes or formats that the model, or the description of --op, does not have.", kFolder},
    {kFixedAttribute, "folder.fixed-attribute", kValues, kWhole,
     "The folder lacks an attribute of the description, which is therefore held at its default.", kFolder},
    {kNoFormula, "folder.no-formula", kValues, kPartial,
     "No description says what the operator computes for this call.", kFolder},

    {kInvalidBool, "values.invalid-bool", kValues, kWhole,
     "A BOOL input holds a byte other than 0 and 1, left there by an earlier call.", "No page says what that means"},
};
// clang-format on

}  // namespace

std::span<const ExcuseInfo> AllExcuses() { return kExcuses; }

const ExcuseInfo& Info(Excuse excuse) { return *std::ranges::find(kExcuses, excuse, &ExcuseInfo::excuse); }

}  // namespace opconform::harness
