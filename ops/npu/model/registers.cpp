// The registers that hold a vector instruction's result.
#include "ops/npu/model/api/registers.h"

#include <cstring>

#include "ops/npu/model/computation.h"
#include "ops/npu/model/pieces.h"

namespace opconform::ops::model {
namespace {

constexpr int64_t kComparisonBytes = 16;

// NE is false for NaN, as in the other forms of Compare.
bool Holds(AscendC::CMPMODE mode, double a, double b) {
  const std::array relations = {(a < b), (a > b), a == b, a <= b, a >= b, std::islessgreater(a, b)};
  return relations[static_cast<size_t>(mode)];
}

// The register's first bytes, which must be defined.
uint64_t ComparisonWord(const Comparison& comparison, int64_t bytes) {
  if (std::any_of(comparison.undefined.begin(), comparison.undefined.begin() + bytes, std::identity()))
    Fail(rule::kUndefinedRead, "SetCmpMask has put no value in the comparison register");
  uint64_t word = 0;
  std::memcpy(&word, comparison.bits.data(), bytes);
  return word;
}

}  // namespace

uint64_t LastSum() {
  Core& core = Core::Enter("GetReduceRepeatSumSpr");
  return core.ToScalar(core.registers().sum);
}

uint64_t LastExtreme() {
  Core& core = Core::Enter("GetReduceRepeatMaxMinSpr");
  return core.ToScalar(core.registers().extreme);
}

void TestIntoRegister(const Local& a, const Local& b, AscendC::CMPMODE mode, const Extent& extent) {
  Comparison& comparison = Core::Enter("Compare").registers().comparison;
  RequireReal(a);
  comparison = {.undefined = {}};
  ForEachPiece("Compare", extent, a.lane_bytes, {nullptr, &a, &b}, [&](const Piece& piece) {
    Computation call("Compare", piece.count, a.lane_bytes, Overlap::kAny);
    const Matrix truths = Zip(call.Read(piece.operands[1], piece.count), call.Read(piece.operands[2], piece.count),
                              [&](double x, double y) { return Holds(mode, x, y); });
    RequireRange("the number of lanes", piece.first + piece.count, 0, kRepeatBytes / a.lane_bytes);
    for (int64_t i = 0, lane = piece.first; i < piece.count; ++i, ++lane) {
      comparison.bits[lane / 8] |= (truths[i].value != 0 ? 1 : 0) << lane % 8;
      comparison.undefined[lane / 8] |= (truths[i].undefined != 0 ? 1 : 0) << lane % 8;
    }
  });
}

// Only some of the bytes may matter, so undefined ones are no fault here.
void LoadComparison(const Local& src) {
  Core& core = Core::IssueVector("SetCmpMask", 1, kComparisonBytes);
  const Operand from = core.Scan(src, kComparisonBytes, kComparisonBytes);
  Comparison& comparison = core.registers().comparison = {.undefined = {}};
  std::memcpy(comparison.bits.data(), from.data, kComparisonBytes);
  std::ranges::copy(from.undefined, comparison.undefined.begin());
}

void StoreComparison(const Local& dst) {
  Core& core = Core::IssueVector("GetCmpMask", 1, kComparisonBytes);
  const Comparison& comparison = core.registers().comparison;
  const Undefined undefined(comparison.undefined.begin(), comparison.undefined.end());
  std::memcpy(core.Write(dst, kComparisonBytes, undefined, kComparisonBytes), comparison.bits.data(), kComparisonBytes);
}

void ChooseByRegister(const Local& dst, const Local& a, const Local& other, AscendC::SELMODE mode, Extent extent) {
  Core& core = Core::Enter("Select");
  const Comparison& comparison = core.registers().comparison;
  RequireReal(dst);
  extent.mask = core.registers().mask;
  if (mode == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE)
    return Choose(dst, other, a, {nullptr, ComparisonWord(comparison, dst.lane_bytes)}, mode, extent);
  if (mode == AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE)
    return Choose(dst, core.TensorAt(ComparisonWord(comparison, 4), AsUnsigned({}, 1)), a, {&other}, mode, extent);
  ForEachPiece("Select", extent, dst.lane_bytes, {&dst, &a, &other}, [&](const Piece& piece) {
    Computation call("Select", piece.count, dst.lane_bytes, Overlap::kExact);
    const std::array sources = {call.Read(AsUnsigned(piece.operands[2]), piece.count),
                                call.Read(AsUnsigned(piece.operands[1]), piece.count)};
    call.Write(AsUnsigned(piece.operands[0]), {1, piece.count, [&](int64_t, int64_t i) {
                                                 const int64_t lane =
                                                     (piece.first + i) % (kRepeatBytes / dst.lane_bytes);
                                                 return Depending(sources[comparison.bits[lane / 8] >> lane % 8 & 1][i],
                                                                  {0, comparison.undefined[lane / 8] >> lane % 8 & 1U});
                                               }});
  });
}

}  // namespace opconform::ops::model
