// The instructions that fuse arithmetic with a Relu or a cast.
#include "ops/npu/model/api/fused.h"

#include <bit>
#include <utility>

#include "ops/npu/model/computation.h"
#include "ops/npu/model/pieces.h"

namespace opconform::ops::model {
namespace {

// The types that each takes, by what its name contains.
bool HasFusedRoute(std::string_view name, Lane from, Lane to) {
  using enum Lane;
  const auto any_of = [&](std::initializer_list<std::pair<Lane, Lane>> routes) {
    return std::ranges::count(routes, std::pair(from, to)) > 0;
  };
  if (name == "AddDeqRelu") return any_of({{kInt32, kHalf}});
  if (name == "MulCast") return any_of({{kHalf, kInt8}, {kHalf, kUint8}});
  if (name.ends_with("Cast")) return any_of({{kHalf, kInt8}, {kInt16, kInt8}, {kFloat, kHalf}});
  return any_of({{kHalf, kHalf}, {kFloat, kFloat}}) || (from == kInt16 && !name.ends_with("MulAddRelu"));
}

Matrix FusedValue(std::string_view name, Computation& call, const Piece& piece) {
  const auto& [dst, first, second] = piece.operands;
  const Matrix a = call.Read(first, piece.count);
  const Matrix b = call.Read(second, piece.count);
  if (name == "MulCast") return Rounded(a * b, first.lane);
  Matrix value;
  if (name.ends_with("MulAddRelu")) {
    const Matrix product = a * call.Read(dst, piece.count);
    value = (call.core().options().fuse ? product : Rounded(product, dst.lane)) + b;
  } else {
    value = Rounded(name.starts_with("Add") ? a + b : a - b, first.lane);
  }
  if (name == "AddDeqRelu") {
    const std::optional<half> scale = call.core().registers().cast_scale;
    if (!scale) Fail(rule::kDtype, "it needs SetDeqScale");
    value = Rounded(value, Lane::kFloat) * float{*scale};
  }
  return Zip(value, 0, Greater);
}

// As the register holds it: a float cut to 10 bits of fraction, an offset of 9 bits, and whether the result is signed.
uint64_t Requantiser(float scale, int16_t offset, bool is_signed) {
  return (BitsOf(scale) & 0xffffe000) | (BitsOf(offset) & 0x1ff) << 37 | uint64_t{is_signed} << 46;
}

double RequantisedByte(double x, uint64_t requantiser) {
  const int64_t offset = static_cast<int64_t>(requantiser << 18) >> 55;
  const int least = (requantiser >> 46) % 2 == 1 ? -128 : 0;
  const double value = std::rint(x * FromBits<float>(requantiser & 0xffffe000) + static_cast<double>(offset));
  return std::isnan(value) ? 0 : static_cast<int>(std::clamp<double>(value, least, least + 255)) & 0xff;
}

// `dst` counts two bytes for each lane.
void RequantisePiece(const Piece& piece, bool by_table, bool upper_half) {
  constexpr int64_t kLanes = AscendC::VDEQ_TENSOR_SIZE;
  Computation call("CastDequant", piece.count, 2, Overlap::kAny);
  const Registers& registers = call.core().registers();
  if (by_table ? !IsGiven(registers.requantisers) : !registers.requantiser)
    Fail(rule::kDtype, "it needs the form of SetDeqScale that takes {}", by_table ? "a tensor" : "an offset");
  const Matrix table = by_table ? call.Read(AsUnsigned(registers.requantisers, 4), {kLanes, 2}) : Matrix();
  const Matrix x = call.Read(piece.operands[1], piece.count);
  for (int64_t done = 0; done < piece.count;) {
    const int64_t lane = (piece.first + done) % kLanes;
    const Matrix bytes(1, std::min(kLanes - lane, piece.count - done), [&](int64_t, int64_t i) {
      const Number low = table(lane + i, 0);
      const Number high = table(lane + i, 1);
      const uint64_t bits = by_table ? static_cast<uint64_t>(high.value) << 32 | static_cast<uint64_t>(low.value)
                                     : *registers.requantiser;
      return Depending({RequantisedByte(x[done + i].value, bits)}, x[done + i], Depending(low, high));
    });
    call.Write(AsUnsigned(Advanced(piece.operands[0], 2 * done - lane + (upper_half ? kLanes : 0)), 1), bytes, 1);
    done += bytes.size();
  }
}

}  // namespace

void Fuse(const char* name, const Local& dst, const Local& a, const Local& b, const Extent& extent) {
  Core::Enter(name).Locate(a, 0);
  if (!HasFusedRoute(name, a.lane, dst.lane))
    Fail(rule::kDtype, "it does not make {} from {}", NameOf(dst.lane), NameOf(a.lane));
  // These two can fold all repeats into one, as Add can.
  const bool accumulates = (name == std::string_view("AddRelu") || name == std::string_view("SubRelu")) &&
                           a.lane != Lane::kInt16 && (extent.strides[0].repeat == 0 || extent.strides[2].repeat == 0);
  ForEachPiece(name, extent, a.lane_bytes, {&dst, &a, &b},
               [&](const Piece& piece) {
                 Computation call(name, piece.count, a.lane_bytes, Overlap::kExact);
                 call.Write(piece.operands[0], FusedValue(name, call, piece));
               },
               {.accumulates = accumulates});
}

void Requantise(const Local& dst, const Local& src, const Extent& extent, bool by_table, bool upper_half) {
  Core::Enter("CastDequant").Locate(dst, 0);
  if (src.lane == Lane::kInt32 && dst.lane == Lane::kHalf)
    return Convert(dst, src, AscendC::RoundMode::CAST_NONE, extent);
  RequireLane(src, {Lane::kInt16});
  RequireLane(dst, {Lane::kInt8, Lane::kUint8});
  const Local blocks = AsUnsigned(dst, 2);
  ForEachPiece("CastDequant", extent, 2, {&blocks, &src},
               [&](const Piece& piece) { RequantisePiece(piece, by_table, upper_half); });
}

void SetRequantiser(float scale, int16_t offset, bool is_signed) {
  Core::Enter("SetDeqScale").registers().requantiser = Requantiser(scale, offset, is_signed);
}

void SetRequantisers(const Local& table, const AscendC::VdeqInfo& info) {
  Core& core = Core::Issue("SetDeqScale", PIPE_S);
  RequireLane(table, {Lane::kUint64});
  std::byte* to = core.Write(table, AscendC::VDEQ_TENSOR_SIZE * sizeof(uint64_t));
  for (int i = 0; i < AscendC::VDEQ_TENSOR_SIZE; ++i)
    reinterpret_cast<uint64_t*>(to)[i] = Requantiser(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]);
  core.pipes().Order(PIPE_S, PIPE_V);
  core.registers().requantisers = table;
}

// Each repeat of the result is the weighted sum of `terms` repeats, whose blocks are gathered.
void Interpolate(const Local& dst, const Local& src, const Local& offsets, const Local& weights, const Local& scratch,
                 const Extent& extent, int64_t terms, bool weight_per_block) {
  constexpr const char* kName = "BilinearInterpolation";
  constexpr int64_t kLanes = 128;
  const int64_t repeats = extent.repeats * terms;
  LibraryCall call(kName, src, repeats * kLanes, nullptr, Overlap::kNone);
  RequireLane(src, {Lane::kHalf});
  RequireRange("hRepeat * vRepeat", repeats, 1, kMostRepeats * kMostRepeats);
  const Matrix starts = call.Read(offsets, {repeats, 8});
  const Matrix factors = call.Read(weights, {repeats, weight_per_block ? 8 : 1});
  std::vector<Matrix> sums(extent.repeats);
  for (int64_t i = 0; i < repeats; ++i) {
    std::array<Matrix, 8> blocks;
    for (int64_t k = 0; k < 8; ++k) {
      if (starts(i, k).undefined != 0)
        Fail(rule::kUndefinedRead, "an offset comes from memory that nothing has written");
      const Matrix factor(1, 1, [&](int64_t, int64_t) { return factors(i, k); });
      blocks[k] = Rounded(call.Read(Advanced(src, static_cast<int64_t>(starts(i, k).value)), 16) * factor, Lane::kHalf);
    }
    const Matrix term(1, kLanes, [&](int64_t, int64_t j) { return blocks[j / 16][j % 16]; });
    sums[i / terms] = Rounded(sums[i / terms] + term, Lane::kHalf);
  }
  call.core().UseAsScratch(scratch, repeats * kRepeatBytes);
  ForEachPiece(kName, extent, 2, {&dst}, [&](const Piece& piece) {
    Computation(kName, piece.count, 2, Overlap::kAny)
        .Write(piece.operands[0], {1, piece.count, [&](int64_t, int64_t j) {
                                     return sums[(piece.first + j) / kLanes][(piece.first + j) % kLanes];
                                   }});
  });
}

}  // namespace opconform::ops::model
