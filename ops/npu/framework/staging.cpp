#include "ops/npu/framework/staging.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "ops/npu/framework/definition.h"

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

// The toolkit keeps the start of the workspace for itself. A tiling function that leaves no room for that gets it all.
size_t UsersWorkspace(const gert::TilingContext& context) {
  constexpr size_t kSystem = platform_ascendc::PlatformAscendC::kSystemWorkspace;
  const size_t asked = std::reduce(std::begin(context.workspaces), std::end(context.workspaces));
  return asked >= kSystem ? asked - kSystem : asked;
}

}  // namespace

Staging::Staging(const Tiling& tiling, const std::vector<std::optional<View>>& views, std::byte garbage)
    : garbage_(garbage) {
  const Definition& definition = TheDefinition();
  const gert::TilingContext& context = tiling.context;
  const size_t inputs = context.inputs.size();
  for (size_t place = 0; place < views.size(); ++place) {
    const gert::Tensor& tensor = place < inputs ? context.inputs[place] : context.outputs[place - inputs];
    parts_.push_back({definition.TensorAt(place).name, place < inputs ? Role::kInput : Role::kOutput,
                      tensor.dtype == ge::DT_UNDEFINED ? 0 : tensor.GetSize()});
  }
  parts_.push_back({"the workspace", Role::kWorkspace, UsersWorkspace(context)});
  parts_.push_back({"the tiling data", Role::kInput, context.tiling.bytes.size()});
  size_t total = kSpacing;
  for (Part& part : parts_)
    part.offset = std::exchange(total, RoundUp(total + Padded(part.bytes), kAlignment) + kSpacing);
  block_ = std::make_unique_for_overwrite<std::byte[]>(total + kAlignment);
  std::byte* base = block_.get() + (kAlignment - reinterpret_cast<uintptr_t>(block_.get()) % kAlignment);

  for (size_t place = 0; place < parts_.size(); ++place) {
    Part& part = parts_[place];
    const bool is_output = part.role == Role::kOutput;
    const auto overwritten = is_output ? definition.InputOverwrittenBy(place - inputs) : std::nullopt;
    const bool is_absent =
        is_output ? !views[place] : place < inputs && context.inputs[place].dtype == ge::DT_UNDEFINED;
    std::byte* bytes = overwritten ? Address(*overwritten) : base + part.offset;
    arguments_.push_back(is_absent ? nullptr : reinterpret_cast<uint8_t*>(bytes));
    const bool zeroed = is_output && definition.TensorAt(place).starts_at_zero;
    if (part.role != Role::kInput)
      part.contents.assign(part.bytes, zeroed || overwritten ? Content::kDefined : Content::kUnwritten);
    if (!overwritten) std::fill_n(bytes, Padded(part.bytes), garbage);
    if (zeroed) std::fill_n(bytes, part.bytes, std::byte{0});
    if (place < inputs && views[place]) {
      ForEachStretch(*views[place],
                     [&](const std::byte* from, int64_t at, int64_t length) { std::memcpy(bytes + at, from, length); });
    } else if (part.role == Role::kInput) {
      std::copy_n((place < inputs ? context.inputs[place].values : context.tiling.bytes).begin(), part.bytes, bytes);
    }
  }
  // From the last, so that an output takes the place of the input that it overwrites.
  for (size_t place = parts_.size(); place-- > 0;) {
    Part& part = parts_[place];
    if (arguments_[place] == nullptr) continue;
    memory_.Add({reinterpret_cast<uint64_t>(arguments_[place]), Padded(part.bytes), Address(place), nullptr, part.role,
                 part.name, part.bytes, part.contents.data()});
  }
}

bool Staging::LooksUnwritten(size_t place, size_t byte) const {
  return parts_[place].contents[byte] == Content::kUnwritten && Address(place)[byte] == garbage_;
}

bool Staging::HasIntactPadding(size_t place) const {
  const size_t bytes = parts_[place].bytes;
  return std::all_of(Address(place) + bytes, Address(place) + Padded(bytes),
                     [&](std::byte b) { return b == garbage_; });
}

void Staging::Unpack(size_t place, const View& view) const {
  ForEachStretch(view,
                 [&](std::byte* to, int64_t at, int64_t length) { std::memcpy(to, Address(place) + at, length); });
}

}  // namespace opconform::ops::framework
