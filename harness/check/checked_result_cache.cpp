#include "harness/check/checked_result_cache.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "harness/base/tensor.h"

namespace opconform::harness {

namespace {

constexpr int64_t kMostSlots = int64_t{1} << 17;

// Of its elements in row-major order; 0 if they need not repeat within that many.
int64_t PeriodOf(const Tensor& input, int64_t count) {
  if (Count(input.shape) == 1) return 1;
  const auto* literal = std::get_if<Literal>(&input.data);
  return literal != nullptr && count > 2 * std::ssize(literal->parts) ? std::ssize(literal->parts) : 0;
}

}  // namespace

// A short literal repeats with its period, a broadcast or overlapping one in some other order, and a narrow dtype soon
// runs out of values.
CheckedResultCache::CheckedResultCache(const Call& call, int record_size, Tally tally)
    : record_size_(record_size), output_type_(Info(call.Output()->dtype)), tally_(std::move(tally)) {
  const int64_t count = Count(call.Output()->shape);
  int64_t period = 1;
  bool is_in_order = true;
  for (const Tensor* input : InputsOf(call)) {
    period = std::min(std::lcm(period, PeriodOf(*input, count)), count);
    is_in_order &= (Count(input->shape) == count || Count(input->shape) == 1) && !MayOverlapItself(*input);
  }
  const bool repeats = period > 0 && 2 * period < count;
  if (repeats && is_in_order && period <= kMostSlots) {
    period_ = period;
  } else if (repeats || (record_size <= 2 && count > int64_t{2} << (8 * record_size))) {
    table_.assign(2 * std::min<size_t>(std::bit_ceil<size_t>(count), kMostSlots), -1);
  }
}

int32_t& CheckedResultCache::EntryOf(const std::byte* input, auto size) {
  uint64_t hash = 0;
  for (int64_t done = 0; done < size; done += 8) {
    uint64_t word = 0;
    std::memcpy(&word, input + done, std::min<int64_t>(8, size - done));
    hash = (std::rotl(hash, 32) ^ word ^ word >> 32) * 0x9e3779b97f4a7c15;
  }
  for (size_t i = hash >> (64 - std::countr_zero(table_.size()));; i = (i + 1) & (table_.size() - 1)) {
    if (table_[i] < 0 || std::memcmp(&inputs_[table_[i] * size], input, size) == 0) return table_[i];
  }
}

void CheckedResultCache::Add(int64_t index, std::span<const std::byte> input, std::span<const std::byte> output,
                             Result result) {
  int64_t slot = period_ > 0 ? index % period_ : 0;
  if (period_ == 0) {
    int32_t& entry = EntryOf(input.data(), int64_t{record_size_});
    if (entry < 0 && std::ssize(slots_) < kMostSlots) entry = static_cast<int32_t>(slots_.size());
    slot = entry;
  }
  // Slots are filled in order, so that none is empty.
  if (slot < 0 || slot > std::ssize(slots_)) return;
  if (slot == std::ssize(slots_)) {
    slots_.emplace_back();
    inputs_.resize(slots_.size() * record_size_);
    outputs_.resize(slots_.size() * output_type_.Size());
  }
  SpreadRuns();
  TallyRepeats(slots_[slot]);
  slots_[slot] = std::move(result);
  std::memcpy(&inputs_[slot * record_size_], input.data(), record_size_);
  std::memcpy(&outputs_[slot * output_type_.Size()], output.data(), output_type_.Size());
}

// Stops at the first run with any difference.
int64_t CheckedResultCache::TakeRuns(int64_t index, std::span<const std::byte> input,
                                     std::span<const std::byte> output) {
  const int64_t count = std::ssize(input) / record_size_;
  int64_t taken = 0;
  for (int64_t position = index % period_; taken < count; position = 0) {
    const int64_t run = std::min(period_ - position, count - taken);
    const auto is_same = [&](const Bytes& known, std::span<const std::byte> given, int64_t size) {
      return std::memcmp(&known[position * size], &given[taken * size], run * size) == 0;
    };
    if (!is_same(outputs_, output, output_type_.Size()) || !is_same(inputs_, input, record_size_)) break;
    run_edges_.resize(period_ + 1);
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
  constexpr int64_t kShortestPeriodForRuns = 64;
  const bool has_runs = period_ >= kShortestPeriodForRuns && std::ssize(slots_) == period_;
  const int64_t in_runs = has_runs ? TakeRuns(index, input, output) : 0;
  const auto take = [&](auto input_size) {
    return WithElementSize(output_type_, [&](auto output_size) {
      int64_t count = in_runs;
      for (int64_t position = period_ > 0 ? (index + count) % period_ : 0; count * input_size < std::ssize(input);
           ++count) {
        const std::byte* record = &input[count * input_size];
        const int64_t slot = period_ > 0 ? position : EntryOf(record, input_size);
        if (slot < 0 || slot >= std::ssize(slots_) ||
            std::memcmp(&inputs_[slot * input_size], record, input_size) != 0 ||
            std::memcmp(&outputs_[slot * output_size], &output[count * output_size], output_size) != 0)
          break;
        ++slots_[slot].repeats;
        if (++position == period_) position = 0;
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
  if (slot.repeats == 0) return;
  tally_(slot);
  slot.repeats = 0;
}

}  // namespace opconform::harness
