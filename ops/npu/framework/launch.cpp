#include "ops/npu/framework/launch.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <mutex>
#include <set>

#include "acl/acl.h"
#include "ops/api/error.h"
#include "ops/npu/framework/api/build_settings.h"
#include "ops/npu/framework/api/kernel_entry.h"
#include "ops/npu/framework/definition.h"
#include "ops/npu/framework/diagnostics.h"
#include "ops/npu/framework/staging.h"
#include "ops/npu/framework/trace.h"
#include "ops/npu/model_platform.h"

namespace opconform::ops::framework {
namespace {

// NaN or -1, and then a huge number.
constexpr std::byte kFirstGarbage{0xff};
constexpr std::byte kSecondGarbage{0x7e};

// What the kernel can ask of the framework. A launch's cores may have threads, so launches take turns.
struct CurrentLaunch {
  uint64_t key = 0;
  uint8_t* workspace = nullptr;
  bool wants_fields = false;
  std::string tiling;  // in words
  void* library = nullptr;
};
std::mutex launch_mutex;
CurrentLaunch current;
std::set<int64_t> declared_keys;

void PostWithTiling(opconformDiagnosticKind kind, const char* rule, const std::string& what) {
  Post({kind, rule, fmt::format("{}; {}", what, current.tiling)});
}

[[noreturn]] void Fault(const std::string& rule, const std::string& what) {
  const std::string message = fmt::format("{}; {}", what, current.tiling);
  Post({rule == model::rule::kUnsupported ? OPCONFORM_UNSUPPORTED : OPCONFORM_FAULT, rule,
        rule == model::rule::kUnsupported ? what : message});
  throw Error(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "[{}] {}", rule, message);
}

// Each tuple is a library of its own, since its inline functions differ from those of the others. So is each key,
// if the kernel takes it as a constant.
void* LibraryOf(size_t tuple) {
  Dl_info host{};
  dladdr(reinterpret_cast<void*>(TheDefinition().functions.tiling), &host);
  auto path = std::filesystem::path(host.dli_fname).replace_filename(fmt::format("../tuple_{}.so", tuple));
  if (!exists(path)) path.replace_filename(fmt::format("tuple_{}_key_{}.so", tuple, current.key));
  if (!exists(path)) Fault(kTilingRule, "no TILING_KEY_IS in the kernel has this key");
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) Fault(model::rule::kUnsupported, dlerror());
  return library;
}

template <typename Function>
Function* Find(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

bool IsUndeclared(uint64_t key) { return !declared_keys.empty() && !declared_keys.contains(static_cast<int64_t>(key)); }

// The counts of lines are saved after each launch, since the next may crash.
void PostCoverage(const Tiling& tiling, const Trace& trace) {
  Post({.kind = OPCONFORM_TILING_KEYS, .numbers = {declared_keys.begin(), declared_keys.end()}});
  Post({.kind = OPCONFORM_LAUNCHED,
        .numbers = trace.branches(),
        .tiling_key = tiling.context.key,
        .cores = tiling.context.cores});
  auto* save = Find<void()>(current.library, "OpconformSaveLineCounts");
  if (save != nullptr && std::getenv("GCOV_PREFIX") != nullptr) save();
}

std::vector<model::Counts> RunOnce(const Tiling& tiling, KernelEntry kernel, const Staging& staging, std::byte garbage,
                                   model::Warnings& warnings) {
  model::Options options = ModelOptions(false, TheBuildSettings().auto_sync);
  options.garbage = static_cast<uint8_t>(garbage);
  if (const char* budget = std::getenv(OPCONFORM_LAUNCH_BUDGET)) options.budget = std::strtoll(budget, nullptr, 10);
  current.workspace = staging.workspace();
  Trace trace(reinterpret_cast<void*>(kernel), static_cast<int64_t>(tiling.tuple + 1) << 32);
  const auto post_observations = [&] {
    if (garbage != kFirstGarbage) return;
    PostCoverage(tiling, trace);
    for (const model::Diagnostic& warning : warnings.irregular) {
      // An output may be a view in the middle of a storage, which the vendor's API hands over without a copy.
      const auto kind = std::string_view(warning.rule) == model::rule::kGmPadding ? OPCONFORM_FAULT : OPCONFORM_WARNING;
      PostWithTiling(kind, warning.rule, Describe(warning));
    }
  };
  try {
    auto counts = model::Launch(
        tiling.context.type, tiling.context.cores, staging.memory(), options,
        [&] { trace.During([&] { kernel(staging.arguments()); }); }, &warnings);
    post_observations();
    if (!warnings.left_cores_out) return counts;
    Post({.kind = OPCONFORM_OVER_BUDGET});
    throw Error(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "the launch is over its budget");
  } catch (const model::Violation& violation) {
    post_observations();
    const auto& earlier = warnings.undefined_scalar;
    Fault(violation.diagnostic().rule,
          Describe(violation.diagnostic()) + (earlier ? "; before that, " + Describe(*earlier) : ""));
  }
}

}  // namespace

uint64_t CurrentTilingKey() { return current.key; }
bool DeclareTilingKey(uint64_t key) {
  declared_keys.insert(static_cast<int64_t>(key));
  return true;
}
uint8_t* CurrentWorkspace() { return current.workspace; }
bool WantsTilingFields() { return std::exchange(current.wants_fields, false); }

void AddTilingField(const char* name, const long double* values, size_t count) {
  std::vector<std::string> texts(count);
  std::ranges::transform(values, values + count, texts.begin(), [](long double value) {
    return value == std::trunc(value) ? fmt::format("{:.19g}", value) : fmt::format("{:.7g}", value);
  });
  current.tiling += fmt::format(fmt::runtime(count == 1 ? ", {}={}" : ", {}=[{}]"), name, fmt::join(texts, " "));
}

// So that a finding of a wrong value, or of a crash, has it too.
void EndTilingFields() { fmt::print(stderr, "{}: {}\n", TheDefinition().type, current.tiling); }

void RunKernel(const Tiling& tiling, const Views& views) {
  const std::scoped_lock lock(launch_mutex);
  const gert::TilingContext& context = tiling.context;
  current = {context.key, nullptr, true, fmt::format("tiling key {}, block dim {}", context.key, context.cores)};
  if (!tiling.logged_error.empty())
    current.tiling = fmt::format("the tiling function logs an error ({}) and returns success; {}", tiling.logged_error,
                                 current.tiling);
  current.library = LibraryOf(tiling.tuple);
  const KernelEntry kernel = Find<KernelEntry()>(current.library, "OpconformKernelFor")();
  if (kernel == nullptr) Fault(kTilingRule, "ASCENDC_TPL_SEL has no kernel for this key and these dtypes");
  if (context.cores == 0) Fault(kTilingRule, "the tiling function sets no cores");

  const Staging staging(tiling, views, kFirstGarbage);
  model::Warnings warnings;
  AddCounts(RunOnce(tiling, kernel, staging, kFirstGarbage, warnings));
  const std::vector<size_t> outputs = staging.results();
  for (const size_t place : outputs) {
    if (warnings.Has(model::rule::kGmPadding) || staging.HasIntactPadding(place)) continue;
    PostWithTiling(OPCONFORM_FAULT, model::rule::kGmPadding,
                   "a raw pointer writes past the end of " + staging.NameAt(place));
  }

  if (const std::optional<std::string> name = staging.FindWrittenInput()) {
    PostWithTiling(OPCONFORM_WARNING, model::rule::kInputWrite,
                   fmt::format("it updates {}, which the definition does not list as an output too", *name));
  }

  bool doubtful = warnings.undefined_scalar.has_value();
  for (const size_t place : outputs) {
    if (!staging.SeemsSwitchedOff(place)) {
      doubtful |= !staging.DescribeUnwritten(place, staging).empty();
      continue;
    }
    PostWithTiling(OPCONFORM_WARNING, kUnwrittenOutput,
                   "none of " + staging.NameAt(place) +
                       " is written, which is right only if an attribute or an absent tensor switches it off");
  }

  // Other garbage shows whether an undefined scalar matters, and whether a raw pointer stored what looks like garbage.
  if (doubtful) {
    const Staging again(tiling, views, kSecondGarbage);
    model::Warnings repeated;
    RunOnce(tiling, kernel, again, kSecondGarbage, repeated);
    for (const size_t place : outputs) {
      if (staging.SeemsSwitchedOff(place)) continue;
      if (const std::string unwritten = staging.DescribeUnwritten(place, again); !unwritten.empty())
        Fault(kUnwrittenOutput, unwritten + (IsUndeclared(context.key) ? "; no TILING_KEY_IS has this key" : ""));
      if (warnings.undefined_scalar && !staging.HasSameResult(place, again))
        Fault(model::rule::kUndefinedRead,
              fmt::format("{}, and {} depends on that", Describe(*warnings.undefined_scalar), staging.NameAt(place)));
    }
  }
  for (const size_t place : outputs) staging.Unpack(place);
}

}  // namespace opconform::ops::framework
