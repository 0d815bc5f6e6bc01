#include "ops/npu/framework/staging.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <ranges>
#include <regex>
#include <span>

#include "ops/npu/framework/definition.h"
#include "ops/npu/framework/prototype.h"

namespace opconform::ops::framework {
namespace {

using Content = model::DeviceMemory::Content;
using Role = model::DeviceMemory::Role;

constexpr size_t kAlignment = 512;
// Between two arguments, so that an overrun of one is not taken for an access to the next.
constexpr size_t kSpacing = 256 << 10;

size_t RoundUp(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }
size_t Padded(size_t bytes) { return RoundUp(bytes, 32) + 32; }

// Calls move(element, offset, bytes) for each stretch of the view that adjoins, with its offset when packed.
template <typename Move>
void ForEachStretch(const View& view, Move move) {
  const int64_t size = SizeOf(view.dtype);
  int rank = view.rank;
  int64_t length = 1;
  while (rank > 0 && (view.shape[rank - 1] == 1 || view.strides[rank - 1] == length)) length *= view.shape[--rank];
  for (int64_t first = 0; first < view.elements; first += length) {
    int64_t position = 0;
    for (int64_t axis = rank - 1, left = first / length; axis >= 0; left /= view.shape[axis--])
      position += left % view.shape[axis] * view.strides[axis];
    move(view.data + position * size, first * size, length * size);
  }
}

// In words of 64 bits: the offset of the addresses; each member's index and rank, and then its shape; the addresses.
std::vector<std::byte> DescriptionOfList(std::span<const gert::Tensor> members) {
  std::vector<uint64_t> words(1);
  for (uint64_t index = 0; index < members.size(); ++index) {
    const std::vector<int64_t> dims = members[index].shape.dims();
    words.push_back(index << 32 | dims.size());
    words.insert(words.end(), dims.begin(), dims.end());
  }
  words[0] = words.size() * sizeof(uint64_t);
  words.resize(words.size() + members.size());
  const auto bytes = std::as_bytes(std::span(words));
  return {bytes.begin(), bytes.end()};
}

bool IsWholeNumber(ge::DataType dtype) {
  const auto type = static_cast<aclDataType>(dtype);
  return type != ACL_FLOAT && type != ACL_DOUBLE && !IsHalf(type) && !IsComplex(type);
}

// Whether some parameter could pick the part of a tensor that is updated: an index, a mask, a length or an offset.
bool MayPickAPart(const Definition& definition) {
  for (size_t input = 0; input < definition.inputs.size(); ++input) {
    const bool may_be_index = !definition.IsState(input) || (definition.outputs.empty() && input > 0);
    if (may_be_index &&
        std::ranges::all_of(definition.tuples, [&](const DTypeTuple& tuple) { return IsWholeNumber(tuple[input]); }))
      return true;
  }
  return std::ranges::any_of(definition.attributes, [](const AttributeDef& attribute) {
    return attribute.kind == AttributeDef::Kind::kInt || attribute.kind == AttributeDef::Kind::kListInt;
  });
}

// Operators for inference update such an input in place, and often do not declare that. Hidden states are plain data.
bool IsNamedAsAState(const std::string& name) {
  static const std::regex kState("(?!.*[hH]idden)((.*_)?(state|cache)|.*[a-z](State|Cache))s?");
  return std::regex_match(name, kState);
}

bool MaySwitchOutputsOff(const Definition& definition) {
  return std::ranges::count(definition.inputs, ::ops::OPTIONAL, &TensorDef::option) > 0 ||
         std::ranges::count(definition.attributes, AttributeDef::Kind::kFloat, &AttributeDef::kind) <
             std::ssize(definition.attributes);
}

}  // namespace

std::vector<std::byte> Packed(const View& view) {
  std::vector<std::byte> bytes(view.elements * SizeOf(view.dtype));
  ForEachStretch(view,
                 [&](const std::byte* from, int64_t at, int64_t length) { std::memcpy(&bytes[at], from, length); });
  return bytes;
}

Staging::Staging(const Tiling& tiling, const Views& views, std::byte garbage) : garbage_(garbage) {
  const Definition& definition = TheDefinition();
  const gert::TilingContext& context = tiling.context;
  const size_t inputs = definition.inputs.size();
  std::vector<std::optional<size_t>> handed;
  for (size_t place = 0; place < views.size(); ++place) {
    const auto overwritten = place < inputs ? std::nullopt : definition.InputOverwrittenBy(place - inputs);
    handed.push_back(overwritten ? handed[*overwritten] : AddArgument(context, views, place));
  }
  if (const size_t count = std::ranges::count_if(definition.outputs, &TensorDef::has_computed_shape); count > 0)
    handed.emplace_back(Add({"the outputs' shapes", Role::kWorkspace, count * (1 + kMaxRank) * sizeof(uint64_t)}));

  // The toolkit keeps the start of the workspace for itself.
  constexpr size_t kReserved = platform_ascendc::PlatformAscendC::kSystemWorkspace;
  const size_t asked = std::reduce(std::begin(context.workspaces), std::end(context.workspaces));
  const std::string name = asked > kReserved
                               ? "the workspace"
                               : fmt::format(
                                     "the workspace (the tiling function asks for {} bytes, and the toolkit keeps the "
                                     "first 16 MiB)",
                                     asked);
  handed.emplace_back(Add({name, Role::kWorkspace, std::max(asked, kReserved) - kReserved}));
  handed.emplace_back(Add({.name = "the tiling data", .role = Role::kInput, .given = context.tiling.bytes}));
  Allocate();
  for (const auto& place : handed)
    arguments_.push_back(place ? reinterpret_cast<uint8_t*>(parts_[*place].address) : nullptr);
}

std::optional<size_t> Staging::AddArgument(const gert::TilingContext& context, const Views& views, size_t place) {
  const Definition& definition = TheDefinition();
  const TensorDef& def = definition.TensorAt(place);
  const size_t inputs = definition.inputs.size();
  const bool is_input = place < inputs;
  const auto [start, count] = is_input ? context.input_instances[place] : context.output_instances[place - inputs];
  const auto tensors = std::span(is_input ? context.inputs : context.outputs).subspan(start, count);
  // A caller may want the new state of an input in a tensor of its own.
  size_t result = place;
  for (size_t output = 0; output < definition.outputs.size(); ++output) {
    if (definition.InputOverwrittenBy(output) == place && !views[inputs + output].empty()) result = inputs + output;
  }

  std::vector<size_t> members;
  for (size_t member = 0; member < count; ++member) {
    Part part{def.option == ::ops::DYNAMIC ? fmt::format("{}[{}]", TensorName(def.name), member) : TensorName(def.name),
              Role::kInput, tensors[member].GetSize()};
    if (is_input) {
      part.given = views[place].empty() ? tensors[member].values : Packed(views[place][member]);
      part.given.resize(part.bytes);
      // Without a parameter that picks a part, only such a thing as a diagonal is updated alone.
      part.owed = MayPickAPart(definition) ? Owed::kNothing : Owed::kAllOrAtMostHalf;
    }
    if (!is_input || definition.IsState(place)) {
      part.role = Role::kOutput;
      part.result = &views[result].at(member);
      part.starts_at_zero = definition.TensorAt(result).starts_at_zero;
    }
    if (part.role == Role::kInput && IsNamedAsAState(def.name)) part.role = Role::kOutput;
    if (def.has_computed_shape) part.owed = Owed::kNothing;
    members.push_back(Add(std::move(part)));
  }
  if (def.option != ::ops::DYNAMIC) return members.empty() ? std::nullopt : std::optional(members[0]);
  return Add({.name = "the description of the list " + def.name,
              .role = Role::kInput,
              .given = DescriptionOfList(tensors),
              .members = members});
}

size_t Staging::Add(Part part) {
  part.bytes = std::max(part.bytes, part.given.size());
  parts_.push_back(std::move(part));
  return parts_.size() - 1;
}

void Staging::Allocate() {
  const auto room_for = [](const Part& part) { return RoundUp(Padded(part.bytes), kAlignment) + kSpacing; };
  size_t total = kAlignment + kSpacing;
  for (const Part& part : parts_) total += room_for(part);
  block_ = std::make_unique_for_overwrite<std::byte[]>(total);
  std::byte* next = block_.get() + kSpacing + (kAlignment - reinterpret_cast<uintptr_t>(block_.get()) % kAlignment);

  for (Part& part : parts_) {
    part.address = std::exchange(next, next + room_for(part));
    std::fill_n(part.address, Padded(part.bytes), garbage_);
    std::ranges::copy(part.given, part.address);
    std::byte* pointer = part.address + part.bytes - part.members.size() * sizeof(std::byte*);
    for (const size_t member : part.members) {
      std::memcpy(pointer, static_cast<const void*>(&parts_[member].address), sizeof(std::byte*));
      pointer += sizeof(std::byte*);
    }
    if (part.starts_at_zero) std::fill_n(part.address, part.bytes, std::byte{0});
    if (part.role != Role::kInput) {
      const Content at_first = part.given.empty() ? Content::kUnwritten : Content::kGiven;
      part.contents.assign(part.bytes, part.starts_at_zero ? Content::kDefined : at_first);
    }
    const bool is_nothing = part.role == Role::kWorkspace && part.bytes == 0;
    memory_.Add({reinterpret_cast<uint64_t>(part.address), is_nothing ? 0 : Padded(part.bytes), part.address, nullptr,
                 part.role, part.name, part.bytes, part.contents.data()});
  }
}

std::vector<size_t> Staging::results() const {
  std::vector<size_t> places;
  for (size_t place = 0; place < parts_.size(); ++place) {
    if (parts_[place].result != nullptr) places.push_back(place);
  }
  return places;
}

std::optional<std::string> Staging::FindWrittenInput() const {
  const auto found = std::ranges::find_if(parts_, [&](const Part& part) {
    return part.role == Role::kOutput && part.result == nullptr && !LooksUntouched(part);
  });
  return found == parts_.end() ? std::nullopt : std::optional(found->name);
}

bool Staging::LooksUnwritten(const Part& part, size_t byte) const {
  if (part.contents[byte] == Content::kGiven) return part.address[byte] == part.given[byte];
  return part.contents[byte] == Content::kUnwritten && part.address[byte] == garbage_;
}

bool Staging::LooksUntouched(const Part& part) const {
  return std::ranges::all_of(std::views::iota(size_t{0}, part.bytes),
                             [&](size_t byte) { return LooksUnwritten(part, byte); });
}

bool Staging::SeemsSwitchedOff(size_t place) const {
  const Part& part = parts_[place];
  const auto is_written = [&](const Part& other) {
    return other.result != nullptr && !other.name.ends_with(']') && !LooksUntouched(other);
  };
  return part.owed == Owed::kAll && part.bytes > 0 && MaySwitchOutputsOff(TheDefinition()) && LooksUntouched(part) &&
         std::ranges::any_of(parts_, is_written);
}

std::string Staging::DescribeUnwritten(size_t place, const Staging& other) const {
  const Part& part = parts_[place];
  if (part.owed == Owed::kNothing) return "";
  // A raw pointer may store the value that was there, so of a state only the stores that the model saw count as such.
  if (part.owed == Owed::kAllOrAtMostHalf &&
      2 * std::ranges::count(part.contents, Content::kGiven) >= std::ssize(part.contents))
    return "";
  const size_t size = SizeOf(part.result->dtype);
  const auto is_unwritten = [&](size_t byte) {
    return LooksUnwritten(part, byte) && other.LooksUnwritten(other.parts_[place], byte);
  };
  std::vector<size_t> elements;
  for (size_t first = 0; first < part.bytes; first += size) {
    const auto bytes = std::views::iota(first, first + size);
    if (part.given.empty() ? std::ranges::any_of(bytes, is_unwritten) : std::ranges::all_of(bytes, is_unwritten))
      elements.push_back(first / size);
  }
  if (elements.empty()) return "";
  return fmt::format("element {} of {} is never written (in all, {} of {})", elements[0], part.name, elements.size(),
                     part.result->elements);
}

bool Staging::HasSameResult(size_t place, const Staging& other) const {
  const Part& part = parts_[place];
  return std::ranges::all_of(std::views::iota(size_t{0}, part.bytes), [&](size_t byte) {
    return part.address[byte] == other.parts_[place].address[byte] ||
           (LooksUnwritten(part, byte) && other.LooksUnwritten(other.parts_[place], byte));
  });
}

bool Staging::HasIntactPadding(size_t place) const {
  const Part& part = parts_[place];
  return std::all_of(part.address + part.bytes, part.address + Padded(part.bytes),
                     [&](std::byte b) { return b == garbage_; });
}

void Staging::Unpack(size_t place) const {
  const Part& part = parts_[place];
  ForEachStretch(*part.result,
                 [&](std::byte* to, int64_t at, int64_t length) { std::memcpy(to, part.address + at, length); });
}

}  // namespace opconform::ops::framework
