// Sorting. It works on records of 8 bytes: a score at the start, and an index in the upper half.
#include <numeric>

#include "ops/npu/model/api/sorting.h"
#include "ops/npu/model/computation.h"

namespace opconform::ops::model {
namespace {

constexpr int64_t kRecordBytes = 8;
constexpr int64_t kRecordsInRepeat = 32;

// The score in the first word of a record.
Number ScoreIn(Number word, Lane lane) {
  return {ValueOf(lane, static_cast<uint64_t>(word.value)),
          lane == Lane::kHalf ? word.undefined & 0xffff : word.undefined};
}

// NaN comes first.
bool Outranks(double a, double b) { return !std::isnan(b) && (std::isnan(a) || a > b); }

// The columns of each row from its greatest score down, with equal ones in their order. One undefined score leaves the
// whole row's order undefined.
Matrix Ranking(const Matrix& scores) {
  const Matrix spoiled = RowSums(scores);
  std::vector<int64_t> order(scores.columns());
  return {scores.rows(), scores.columns(), [&](int64_t i, int64_t j) {
            if (j == 0) {
              std::iota(order.begin(), order.end(), 0);
              std::ranges::sort(order, [&](int64_t a, int64_t b) {
                return a < b ? !Outranks(scores(i, b).value, scores(i, a).value)
                             : Outranks(scores(i, a).value, scores(i, b).value);
              });
            }
            return Depending({static_cast<double>(order[j])}, spoiled[i]);
          }};
}

Matrix InOrder(const Matrix& values, const Matrix& ranking) {
  return {ranking.rows(), ranking.columns(), [&](int64_t i, int64_t j) {
            return Depending(values(i, static_cast<int64_t>(ranking(i, j).value)), ranking(i, j));
          }};
}

Matrix SortedRecords(Computation& call, const Local& scores, const Local& indices, Grid groups) {
  RequireReal(scores);
  const Matrix ranking = Ranking(call.Read(scores, groups));
  const std::array words = {InOrder(call.Read(AsUnsigned(scores), groups), ranking),
                            InOrder(call.Read(indices, groups), ranking)};
  return {ranking.size(), 2, [&](int64_t i, int64_t j) { return words[j][i]; }};
}

// Once an undefined score has been compared, all that follows is undefined.
void MergeOnce(const Local& dst, const Local* lists, int64_t list_count, int64_t skip,
               const AscendC::MrgSort4Info& info) {
  const uint16_t* lengths = info.elementLengths;
  const int64_t total = std::accumulate(lengths, lengths + list_count, 0);
  Computation call("MrgSort", total, kRecordBytes, Overlap::kNone);
  std::array<Matrix, 4> records;
  for (int64_t k = 0; k < list_count; ++k) {
    if (lengths[k] > 0) records[k] = call.Read(AsUnsigned(Advanced(lists[k], skip), 4), {lengths[k], 2}, kRecordBytes);
  }
  std::array<uint16_t, 4> taken{};
  std::vector<Number> merged;
  Number spoiled;
  while (std::ssize(merged) < 2 * total) {
    int64_t best = -1;
    double best_score = 0;
    for (int64_t k = 0; k < list_count; ++k) {
      if (taken[k] == lengths[k]) continue;
      const Number score = ScoreIn(records[k](taken[k], 0), dst.lane);
      spoiled = Depending(spoiled, score);
      if (best >= 0 && !Outranks(score.value, best_score)) continue;
      best = k;
      best_score = score.value;
    }
    for (const int word : {0, 1}) merged.push_back(Depending(records[best](taken[best], word), spoiled));
    if (++taken[best] == lengths[best] && info.ifExhaustedSuspension) break;
  }
  call.Write(AsUnsigned(Advanced(dst, skip), 4),
             {1, std::ssize(merged), [&](int64_t, int64_t i) { return merged[i]; }});
  call.core().registers().merged = {std::bit_cast<uint64_t>(taken),
                                    info.ifExhaustedSuspension && spoiled.undefined == 0};
}

}  // namespace

void SortEach32(const Local& dst, const Local& scores, const Local& indices, int64_t repeats) {
  Computation call("Sort32", repeats, kRepeatBytes, Overlap::kLaneWise);
  RequireRange("the repeat count", repeats, 0, 255);
  call.Write(AsUnsigned(dst, 4), SortedRecords(call, scores, indices, {repeats, kRecordsInRepeat}));
}

void SortRecords(const Local& dst, const Local& scores, const Local& indices, const Local& scratch, int64_t repeats,
                 bool whole) {
  // Only merging needs the scratch.
  LibraryCall call("Sort", scores, repeats * kRecordsInRepeat, whole && repeats > 1 ? &scratch : nullptr,
                   Overlap::kAny);
  RequireRange("the repeat count", repeats, 0, 255);
  const Grid groups = whole ? Grid{1, repeats * kRecordsInRepeat} : Grid{repeats, kRecordsInRepeat};
  call.Write(AsUnsigned(dst, 4), SortedRecords(call, scores, indices, groups));
}

void MergeRecords(const Local& dst, const Local* lists, const AscendC::MrgSort4Info& info) {
  Core::Enter("MrgSort");
  RequireReal(dst);
  if (info.validBit != 1 && info.validBit != 3 && info.validBit != 7 && info.validBit != 15)
    Fail(rule::kArgument, "validBit is {}, not 3, 7 or 15", info.validBit);
  if (info.validBit == 1) Irregular(rule::kArgument, "validBit is 1, not 3, 7 or 15");
  const int64_t list_count = std::popcount(info.validBit);
  const int64_t list_bytes = info.elementLengths[0] * kRecordBytes;
  bool can_repeat = list_count == 4 && !info.ifExhaustedSuspension;
  for (int64_t k = 0; k < list_count; ++k) {
    if (info.elementLengths[k] > 4095)
      Irregular(rule::kArgument, "a list has {} records, over 4095", info.elementLengths[k]);
    can_repeat &= info.elementLengths[k] == info.elementLengths[0] && lists[k].buffer == lists[0].buffer &&
                  lists[k].begin == lists[0].begin + k * list_bytes;
  }
  int64_t repeats = info.repeatTimes;
  if (repeats > 1 && !can_repeat) {
    Irregular(rule::kArgument, "it repeats only on four adjoining lists of one length, merged to their ends");
    repeats = 1;
  }
  for (int64_t repeat = 0; repeat < repeats; ++repeat) MergeOnce(dst, lists, list_count, repeat * 4 * list_bytes, info);
}

uint64_t MergedCounts() {
  Core& core = Core::Enter("GetMrgSortResult");
  return core.ToScalar(core.registers().merged);
}

void SplitRecords(const Local& scores, const Local& indices, const Local& records, int64_t repeats) {
  const int64_t count = repeats * kRecordsInRepeat;
  LibraryCall call("Extract", records, count, nullptr, Overlap::kAny);
  RequireReal(records);
  RequireRange("the repeat count", repeats, 0, 255);
  const Matrix firsts = call.Read(AsUnsigned(records), {count, 1, kRecordBytes / records.lane_bytes});
  const Matrix seconds = call.Read(AsUnsigned(Advanced(records, 4), 4), {count, 1, 2}, 4);
  call.Write(AsUnsigned(scores), firsts);
  call.Write(indices, seconds);
}

void KeepTop(const Local& values, const Local& indices, const Local& src, const Local* src_indices,
             const Local* finished, const Local& scratch, int64_t k, const AscendC::TopKInfo& info, bool small,
             bool largest) {
  LibraryCall call("TopK", src, int64_t{info.outter} * info.inner, &scratch, Overlap::kNone);
  RequireReal(src);
  RequireRange("inner", info.inner, 32, small ? 32 : 4096);
  if (info.inner % 32 != 0) Fail(rule::kArgument, "inner is {}, not a multiple of 32", info.inner);
  RequireRange("n", info.n, 1, info.inner);
  RequireRange("k", k, 1, info.n);
  if (small && finished != nullptr) Fail(rule::kArgument, "the small mode takes no finishLocal");

  const Matrix scores = call.Read(src, {info.outter, info.n, info.inner});
  const Matrix ranking = Ranking(scores * (largest ? 1 : -1)).Resized(k);
  Matrix places = src_indices == nullptr
                      ? ranking
                      : InOrder(call.Read(*src_indices, {small ? info.outter : 1, info.n, info.inner}), ranking);
  if (finished != nullptr) {
    places = Zip(places, call.Read(*finished, {info.outter, 1}),
                 [&](double place, double is_finished) { return is_finished != 0 ? info.n : place; });
  }
  call.Write(values, InOrder(scores, ranking).Resized(small ? k : RoundUpToBlocks(values, k)));
  call.Write(indices, places.Resized(small ? k : RoundUpToBlocks(indices, k)));
}

}  // namespace opconform::ops::model
