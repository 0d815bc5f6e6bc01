#include "harness/check/checked_result_cache.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "harness/base/tensor.h"

namespace opconform::harness {

namespace {

size_t BitsOf(const std::byte* record, size_t size) {
  uint16_t bits = 0;
  std::memcpy(&bits, record, std::min(size, sizeof bits));
  return bits;
}

}  // namespace

// A short literal repeats with its period, and a narrow dtype soon runs out of values.
CheckedResultCache::CheckedResultCache(const Call& call, int record_size, Tally tally)
    : record_size_(record_size), output_type_(Info(call.Output()->dtype)), tally_(std::move(tally)) {
  constexpr int64_t kNarrowValues = int64_t{1} << 16;
  const int64_t count = Count(call.Output()->shape);
  by_position_ = std::ranges::all_of(InputsOf(call), [&](const Tensor* input) {
    const auto* literal = std::get_if<Literal>(&input->data);
    return literal != nullptr && count > 2 * std::ssize(literal->parts) && !MayOverlapItself(*input);
  });
  if (by_position_) {
    slots_.resize(std::get<Literal>(call.Input()->data).parts.size());
    empty_slots_ = std::ssize(slots_);
    inputs_.resize(slots_.size() * record_size_);
    outputs_.resize(slots_.size() * output_type_.Size());
  } else if (record_size <= 2 && count > 2 * kNarrowValues) {
    slots_.resize(kNarrowValues);
  }
}

void CheckedResultCache::Add(int64_t index, std::span<const std::byte> input, std::span<const std::byte> output,
                             std::optional<double> rounding_error) {
  const size_t position = by_position_ ? index % slots_.size() : BitsOf(input.data(), record_size_);
  Result& slot = slots_[position];
  if (by_position_) {
    SpreadRuns();
    empty_slots_ -= slot.repeats < 0 ? 1 : 0;
    std::memcpy(&inputs_[position * record_size_], input.data(), record_size_);
    std::memcpy(&outputs_[position * output_type_.Size()], output.data(), output_type_.Size());
  }
  TallyRepeats(slot);
  slot.rounding_error = rounding_error;
  slot.repeats = 0;
  std::memcpy(slot.input.data(), input.data(), record_size_);
  std::memcpy(slot.output.data(), output.data(), output_type_.Size());
}

// Stops at the first run with any difference.
int64_t CheckedResultCache::TakeRuns(int64_t index, std::span<const std::byte> input,
                                     std::span<const std::byte> output) {
  const int64_t period = std::ssize(slots_);
  const int64_t count = std::ssize(input) / record_size_;
  int64_t taken = 0;
  for (int64_t position = index % period; taken < count; position = 0) {
    const int64_t run = std::min(period - position, count - taken);
    const auto is_same = [&](const Bytes& known, std::span<const std::byte> given, int64_t size) {
      return std::memcmp(&known[position * size], &given[taken * size], run * size) == 0;
    };
    if (!is_same(outputs_, output, output_type_.Size()) || !is_same(inputs_, input, record_size_)) break;
    run_edges_.resize(period + 1);
    ++run_edges_[position];
    --run_edges_[position + run];
    taken += run;
  }
  return taken;
}

void CheckedResultCache::SpreadRuns() {
  int64_t runs = 0;
  for (size_t i = 0; i + 1 < run_edges_.size(); ++i) slots_[i].repeats += runs += run_edges_[i];
  run_edges_.clear();
}

int64_t CheckedResultCache::TakeRepeats(int64_t index, std::span<const std::byte> input,
                                        std::span<const std::byte> output) {
  constexpr size_t kShortestPeriodForRuns = 64;
  const bool has_runs = by_position_ && empty_slots_ == 0 && slots_.size() >= kShortestPeriodForRuns;
  const int64_t in_runs = has_runs ? TakeRuns(index, input, output) : 0;
  const auto take = [&](auto input_size) {
    return WithElementSize(output_type_, [&](auto output_size) {
      const size_t period = slots_.size();
      int64_t count = in_runs;
      for (size_t position = (index + count) % period; count * input_size < std::ssize(input); ++count) {
        Result& slot = slots_[by_position_ ? position : BitsOf(&input[count * input_size], input_size)];
        if (slot.repeats < 0 || std::memcmp(slot.input.data(), &input[count * input_size], input_size) != 0 ||
            std::memcmp(slot.output.data(), &output[count * output_size], output_size) != 0)
          break;
        ++slot.repeats;
        if (++position == period) position = 0;
      }
      return count;
    });
  };
  const bool is_usual = std::has_single_bit(static_cast<unsigned>(record_size_)) && record_size_ <= 16;
  return is_usual ? WithSize(record_size_, take) : take(int64_t{record_size_});
}

void CheckedResultCache::TallyAll() {
  SpreadRuns();
  for (Result& slot : slots_) TallyRepeats(slot);
}

void CheckedResultCache::TallyRepeats(Result& slot) {
  if (slot.repeats <= 0) return;
  tally_(slot);
  slot.repeats = 0;
}

}  // namespace opconform::harness
