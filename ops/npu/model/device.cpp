#include "ops/npu/model/device.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <new>
#include <stdexcept>

#include "ops/npu/model/core.h"
#include "ops/npu/model/violation.h"

namespace opconform::ops::model {
namespace {

bool ParseNumber(std::string_view word, std::string_view prefix, int least, int most, int& value) {
  if (!word.starts_with(prefix)) return false;
  const char* end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data() + prefix.size(), end, value);
  return error == std::errc() && stop == end && least <= value && value <= most;
}

std::string MessageOf(std::string_view kernel, const Diagnostic& diagnostic) {
  const Site& site = diagnostic.site;
  return fmt::format("kernel {}, core {}, call {}: [{}] {}{}", kernel, diagnostic.core, site.call, diagnostic.rule,
                     diagnostic.detail, site.file == nullptr ? "" : fmt::format(" ({}:{})", site.file, site.line));
}

}  // namespace

std::string PlaceOf(const Site& site, const Site& beside) {
  if (site.file == nullptr) return "";
  const bool is_near = beside.file != nullptr && std::string_view(site.file) == beside.file;
  return is_near ? fmt::format(" in line {}", site.line) : fmt::format(" at {}:{}", site.file, site.line);
}

Violation::Violation(std::string_view kernel, Diagnostic diagnostic)
    : std::runtime_error(MessageOf(kernel, diagnostic)), diagnostic_(std::move(diagnostic)) {}

Options Options::Parse(std::string_view text, bool strict_by_default) {
  Options options{.strict = strict_by_default};
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(','));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (word == "fuse") {
      options.fuse = true;
    } else if (word == "auto-sync" || word == "no-auto-sync") {
      options.auto_sync = word == "auto-sync";
    } else if (word == "strict") {
      options.strict = true;
    } else if (word == "counts") {
      options.print_counts = true;
    } else if (!ParseNumber(word, "perturb=", 0, 1000, options.perturb_ulp) &&
               !ParseNumber(word, "cores=", 1, 48, options.cores)) {
      throw std::invalid_argument(fmt::format(
          "'{}' is none of perturb=0..1000, fuse, auto-sync, no-auto-sync, strict, cores=1..48, counts", word));
    }
  }
  return options;
}

std::string Summarize(const std::vector<Counts>& cores) {
  const auto describe = [&](int64_t Counts::* field) {
    int64_t sum = 0;
    int64_t most = 0;
    for (const Counts& core : cores) {
      sum += core.*field;
      most = std::max(most, core.*field);
    }
    return fmt::format("{} ({})", sum, most);
  };
  return fmt::format(
      "{} cores; in all (and most on one): vector instructions {}, repeats {}, copies {}, bursts {}, bytes in {}, "
      "bytes out {}",
      cores.size(), describe(&Counts::vector_instructions), describe(&Counts::vector_repeats),
      describe(&Counts::copy_instructions), describe(&Counts::copy_bursts), describe(&Counts::bytes_in),
      describe(&Counts::bytes_out));
}

void* DeviceMemory::Allocate(size_t size) {
  constexpr size_t kCapacity = size_t{64} << 30;  // That of an Atlas A2.
  constexpr int64_t kSpacing = 4096;
  std::unique_ptr<std::byte[]> bytes(size <= kCapacity ? new (std::nothrow) std::byte[size] : nullptr);
  if (!bytes) return nullptr;
  const std::lock_guard lock(mutex_);
  const uint64_t address = next_;
  next_ += RoundUp(static_cast<int64_t>(size), kSpacing) + kSpacing;
  allocations_.emplace(address, std::make_shared<Allocation>(Allocation{address, size, bytes.get(), std::move(bytes)}));
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr): it points at nothing, by design.
}

bool DeviceMemory::Free(void* address) {
  const std::lock_guard lock(mutex_);
  return allocations_.erase(reinterpret_cast<uint64_t>(address)) > 0;
}

void DeviceMemory::Add(Allocation allocation) {
  const std::lock_guard lock(mutex_);
  const uint64_t address = allocation.address;
  allocations_.emplace(address, std::make_shared<Allocation>(std::move(allocation)));
}

std::string DeviceMemory::Allocation::Describe(uint64_t at) const {
  if (role == Role::kAny) return fmt::format("global address {:#x}", at);
  return fmt::format("byte {} of {}", static_cast<int64_t>(at - address), name);
}

std::shared_ptr<DeviceMemory::Allocation> DeviceMemory::Nearest(uint64_t address) const {
  const std::lock_guard lock(mutex_);
  const auto nearest = std::ranges::min_element(allocations_, {}, [&](const auto& entry) {
    const uint64_t end = entry.first + entry.second->size;
    return address < entry.first ? entry.first - address : address - std::min(address, end);
  });
  return nearest == allocations_.end() ? nullptr : nearest->second;
}

std::shared_ptr<DeviceMemory::Allocation> DeviceMemory::Find(uint64_t address, uint64_t size) const {
  const std::lock_guard lock(mutex_);
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  const auto& allocation = std::prev(after)->second;
  return allocation->Holds(address, size) ? allocation : nullptr;
}

std::byte* DeviceMemory::Map(const void* address, size_t size) const {
  const auto number = reinterpret_cast<uint64_t>(address);
  const auto allocation = Find(number, size);
  return allocation ? allocation->bytes + (number - allocation->address) : nullptr;
}

std::vector<Counts> Launch(std::string_view name, int64_t cores, const DeviceMemory& memory, const Options& options,
                           const std::function<void()>& kernel, Warnings* warnings) {
  // A device runs further blocks as cores come free.
  constexpr int64_t kMostBlocks = 65535;
  if (cores < 1 || cores > (options.strict ? options.cores : kMostBlocks)) {
    throw Violation(
        name,
        {rule::kResources, fmt::format("it asks for {} cores of {}", cores, options.cores), cores - 1, {"launch"}});
  }
  Warnings ignored;
  Chip chip{name, memory, options, cores, warnings != nullptr ? *warnings : ignored, Scheduler(cores)};
  std::vector<Counts> counts(cores);
  bool& leaves_out = chip.warnings.left_cores_out;
  try {
    chip.scheduler.Run([&](int64_t index) {
      leaves_out |= chip.accesses > options.budget && index < cores / 2;
      if (leaves_out && index < cores - 1) return;
      Core core(chip, index);
      kernel();
      core.Finish();
      counts[index] = core.counts();
    });
  } catch (const Violation& violation) {
    // A core may have waited for one that was left out.
    if (!leaves_out || violation.diagnostic().rule != std::string_view(rule::kDeadlock)) throw;
    return counts;
  }
  for (GlobalHistory::Conflict& conflict : chip.history.FindConflicts()) {
    if (!conflict.harmless) throw Violation(name, std::move(conflict.diagnostic));
    chip.Warn(std::move(conflict.diagnostic));
  }
  for (const auto& allocation : chip.in_use) {
    std::optional<Diagnostic> undefined = chip.history.FindUndefinedOutput(*allocation);
    if (!undefined) continue;
    if (allocation->role == DeviceMemory::Role::kOutput) throw Violation(name, *std::move(undefined));
    chip.warnings.undefined_stores.emplace(allocation->address, *std::move(undefined));
  }
  if (options.print_counts) fmt::print(stderr, "{}: {}\n", name, Summarize(counts));
  return counts;
}

}  // namespace opconform::ops::model
