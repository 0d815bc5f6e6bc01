#include "ops/npu/direct/checked_launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "ops/api/float_mode.h"
#include "ops/npu/model/core.h"
#include "ops/npu/model_platform.h"

namespace opconform::ops::direct {
namespace {

constexpr size_t kMostCopiedBytes = size_t{256} << 20;
constexpr uint8_t kOtherGarbage = 0x7e;

thread_local model::Core* running_core = nullptr;

struct SavedBlock {
  explicit SavedBlock(Block& of)
      : block(of), bytes(of.allocation->bytes, of.allocation->bytes + of.contents.size()), contents(of.contents) {}

  void Restore() const {
    std::ranges::copy(bytes, block.allocation->bytes);
    std::ranges::copy(contents, block.contents.begin());
  }

  // The first defined byte that has changed since, or null.
  const std::byte* FirstChange() const {
    for (size_t i = 0; i < bytes.size(); ++i) {
      if (contents[i] == Content::kDefined && bytes[i] != block.allocation->bytes[i])
        return block.allocation->bytes + i;
    }
    return nullptr;
  }

  Block& block;
  std::vector<std::byte> bytes;
  std::vector<Content> contents;
};

// Empty if the heap is too large.
std::vector<SavedBlock> Save(Heap& heap) {
  size_t total = 0;
  for (const auto& [address, block] : heap.blocks()) total += block.contents.size();
  std::vector<SavedBlock> saved;
  if (total > kMostCopiedBytes) return saved;
  for (auto& [address, block] : heap.blocks()) saved.emplace_back(block);
  return saved;
}

// Messages call each allocation after the first argument that points into it.
void NameBlocks(Heap& heap, const KernelCall& call, std::vector<Remark>& remarks) {
  for (auto& [address, block] : heap.blocks()) {
    std::string& name = block.allocation->name;
    if (std::isdigit(name.back()) != 0) name += " of an earlier launch";
  }
  for (size_t place = call.pointers.size(); place-- > 0;) {
    const void* pointer = call.pointers[place];
    if (const Block* block = heap.Holding(pointer)) {
      block->allocation->name =
          fmt::format("{}argument {}", pointer == block->allocation->bytes ? "" : "the allocation of ", place + 1);
    } else if (pointer != nullptr) {
      remarks.push_back({kWarning, model::rule::kGmBounds,
                         fmt::format("argument {} points to memory that is freed, or is the host's", place + 1)});
    }
  }
}

void RunOnCores(Heap& heap, const KernelCall& call, const model::Options& options, model::Warnings& warnings,
                void (*on_core)()) {
  struct Running {
    Running() { running_core = &model::Core::Current(); }
    ~Running() { running_core = nullptr; }
  };
  const auto core = [&] {
    if (on_core != nullptr) on_core();
    const Running running;
    call.body();
  };
  model::Launch("kernel", call.cores, heap.memory(), options, core, &warnings);
  for (auto& [address, block] : heap.blocks()) block.NoteRawStores();
}

}  // namespace

std::vector<Remark> CheckedLaunch(Heap& heap, const KernelCall& call, bool may_repeat, void (*on_core)()) {
  const DefaultFloatMode mode;
  model::Options options = ModelOptions(/*strict_by_default=*/false, call.auto_sync);
  std::vector<Remark> remarks;
  NameBlocks(heap, call, remarks);
  for (const auto& [address, block] : heap.blocks()) block.SetOpen(true);
  const std::vector<SavedBlock> before = may_repeat ? Save(heap) : std::vector<SavedBlock>();
  model::Warnings warnings;
  const std::optional<model::Diagnostic>& scalar = warnings.undefined_scalar;
  try {
    RunOnCores(heap, call, options, warnings, on_core);
    if (scalar && before.empty()) {
      remarks.push_back({kWarning, scalar->rule, Describe(*scalar) + "; a result may depend on that"});
    } else if (scalar) {
      const std::vector<SavedBlock> first = Save(heap);
      std::ranges::for_each(before, &SavedBlock::Restore);
      options.garbage = kOtherGarbage;
      model::Warnings repeated;
      RunOnCores(heap, call, options, repeated, on_core);
      if (const auto changed = std::ranges::find_if(first, &SavedBlock::FirstChange); changed != first.end()) {
        const std::string byte = changed->block.Describe(changed->FirstChange());
        remarks.push_back({kStop, scalar->rule, fmt::format("{}, and {} depends on that", Describe(*scalar), byte)});
      }
    }
  } catch (const model::Violation& violation) {
    remarks.push_back({kStop, violation.diagnostic().rule,
                       Describe(violation.diagnostic()) + (scalar ? "; before that, " + Describe(*scalar) : "")});
  }
  for (const model::Diagnostic& warning : warnings.irregular)
    remarks.push_back({kWarning, warning.rule, Describe(warning)});
  for (const auto& [address, store] : warnings.undefined_stores)
    heap.blocks().at(address).undefined_store = Describe(store);
  for (const auto& [address, block] : heap.blocks()) block.SetOpen(false);
  return remarks;
}

std::string PlaceInKernel() {
  if (running_core == nullptr) return "";
  const model::Site& site = running_core->site();
  return fmt::format("on core {}{}", running_core->index(),
                     site.file == nullptr ? "" : fmt::format(", after {} in {}:{}", site.call, site.file, site.line));
}

}  // namespace opconform::ops::direct
