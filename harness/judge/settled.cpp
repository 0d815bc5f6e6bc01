#include "harness/judge/settled.h"

#include <cstring>

#include "harness/cases/view.h"

namespace opconform::harness {

// A short literal repeats with its period, and a narrow dtype soon runs out of values.
SettledResults::SettledResults(const Call& call)
    : input_type_(Info(call.self->dtype)), output_type_(Info(call.Result()->dtype)) {
  constexpr int64_t kNarrowValues = int64_t{1} << 16;
  const int64_t count = Count(call.self->shape);
  const auto* literal = std::get_if<Literal>(&call.self->data);
  by_position_ = literal != nullptr && count > 2 * std::ssize(literal->parts) && !MayOverlapItself(*call.self);
  if (by_position_) {
    slots_.resize(literal->parts.size());
  } else if (input_type_.Size() <= 2 && count > 2 * kNarrowValues) {
    slots_.resize(kNarrowValues);
  }
}

void SettledResults::Add(int64_t index, std::span<const std::byte> input, std::span<const std::byte> output,
                         double ulps) {
  Slot& slot = slots_[by_position_ ? index % slots_.size() : LoadPart(input_type_, input, 0)];
  std::memcpy(slot.input.data(), input.data(), input_type_.Size());
  std::memcpy(slot.output.data(), output.data(), output_type_.Size());
  slot.ulps = ulps;
}

SettledResults::Run SettledResults::Leading(int64_t index, std::span<const std::byte> input,
                                            std::span<const std::byte> output) const {
  return WithElementSize(input_type_, [&](auto input_size) {
    return WithElementSize(output_type_, [&](auto output_size) {
      Run run;
      for (size_t position = index % slots_.size(); run.count * input_size < std::ssize(input); ++run.count) {
        const Slot& slot = slots_[by_position_ ? position : LoadPart(input_type_, input, run.count)];
        if (slot.ulps < 0 || std::memcmp(slot.input.data(), &input[run.count * input_size], input_size) != 0 ||
            std::memcmp(slot.output.data(), &output[run.count * output_size], output_size) != 0)
          break;
        run.ulp_sum += slot.ulps;
        if (++position == slots_.size()) position = 0;
      }
      return run;
    });
  });
}

}  // namespace opconform::harness
