#include "ops/npu/model/computation.h"

#include <bit>
#include <cstring>
#include <limits>

#include "ops/npu/model/lanes.h"

namespace opconform::ops::model {
namespace {

template <typename Visitor>
void ForNumberType(Lane lane, Visitor visit) {
  ForLaneType<float, half, bfloat16_t, int32_t, uint32_t, int16_t, uint16_t, int8_t, uint8_t>(
      {.buffer = 0, .lane = lane}, visit);
}

// Rounds to odd, so that rounding the result to fewer digits equals rounding `value` itself.
float StickyFloat(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest == value || !std::isfinite(nearest)) return nearest;
  const uint32_t truncated = std::bit_cast<uint32_t>(nearest) - (std::fabs(nearest) > std::fabs(value) ? 1 : 0);
  return std::bit_cast<float>(truncated | 1);
}

template <typename T>
T Nearest(double value) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    return std::isnan(value) ? 0 : static_cast<T>(std::clamp<double>(std::rint(value), Limits::min(), Limits::max()));
  } else {
    return sizeof(T) == sizeof(float) ? static_cast<float>(value) : StickyFloat(value);
  }
}

}  // namespace

double ValueOf(Lane lane, uint64_t bits) {
  double value = 0;
  ForNumberType(lane, [&]<typename T>(T) { value = FromBits<T>(bits); });
  return value;
}

Matrix Rounded(const Matrix& values, Lane lane) {
  Matrix rounded;
  ForNumberType(lane, [&]<typename T>(T) { rounded = Zip(values, 0, [](double x, double) { return Nearest<T>(x); }); });
  return rounded;
}

Matrix Nibbles(const Matrix& bytes) {
  return {1, 2 * bytes.size(), [&](int64_t, int64_t i) {
            const int shift = i % 2 == 0 ? 0 : 4;
            const int nibble = static_cast<int>(bytes[i / 2].value) >> shift & 0xf;
            return Depending({static_cast<double>((nibble ^ 8) - 8)}, {0, bytes[i / 2].undefined >> shift & 0xf});
          }};
}

void RequireReal(const Local& tensor) { RequireLane(tensor, {Lane::kHalf, Lane::kFloat}); }

void RequireWholeBlocks(const Local& tensor, int64_t rows, int64_t pitch) {
  if (pitch % LanesInBlock(tensor) == 0) return;
  const std::string detail = fmt::format("a row of {} elements is not a whole number of 32-byte blocks", pitch);
  if (rows > 1) Fail(rule::kArgument, "{}", detail);
  Irregular(rule::kArgument, "{}", detail);
}

Computation::Computation(const char* call, int64_t lanes, int64_t lane_bytes, Overlap allowed)
    : core_(Core::IssueVector(call, lanes, lane_bytes)), allowed_(allowed) {}

Matrix Computation::Read(const Local& tensor, Grid grid, int64_t alignment) {
  if (std::max({grid.rows, grid.columns, grid.pitch}) > kUbBytes)
    Fail(rule::kUbBounds, "{} rows of {} elements do not fit the Unified Buffer", grid.rows, grid.pitch);
  const int64_t size = tensor.lane_bytes;
  const int64_t bytes = grid.rows * grid.columns == 0 ? 0 : ((grid.rows - 1) * grid.pitch + grid.columns) * size;
  const Operand& from = inputs_.emplace_back(Input{tensor, bytes, core_.Scan(tensor, bytes, alignment)}).operand;
  for (int64_t i = 0; i < grid.rows && bytes > 0; ++i)
    core_.Use(tensor, from.undefined, i * grid.pitch * size, grid.columns * size);
  Matrix values;
  ForNumberType(tensor.lane, [&]<typename T>(T) {
    values = {grid.rows, grid.columns, [&](int64_t i, int64_t j) {
                const int64_t lane = i * grid.pitch + j;
                Number number{static_cast<double>(reinterpret_cast<const T*>(from.data)[lane])};
                if (!from.undefined.empty()) std::memcpy(&number.undefined, &from.undefined[lane * size], sizeof(T));
                return number;
              }};
  });
  return values;
}

Matrix Computation::Read(Source source, Lane lane, int64_t count) {
  return source.tensor != nullptr ? Read(*source.tensor, count) : ValueOf(lane, source.scalar);
}

std::byte* Computation::Write(const Local& tensor, const Matrix& values, int64_t alignment) {
  const int64_t size = tensor.lane_bytes;
  const int64_t bytes = values.size() * size;
  for (Input& input : inputs_) core_.CheckOverlap(tensor, bytes, input.tensor, input.bytes, allowed_, input.operand);
  Undefined undefined;
  for (int64_t i = 0; i < values.size(); ++i) {
    const uint32_t bits = values[i].undefined;
    if (bits == 0) continue;
    undefined.resize(bytes);
    std::memcpy(&undefined[i * size], &bits, size);
  }
  std::byte* to = core_.Write(tensor, bytes, undefined, alignment);
  ForNumberType(tensor.lane, [&]<typename T>(T) {
    for (int64_t i = 0; i < values.size(); ++i) reinterpret_cast<T*>(to)[i] = Nearest<T>(values[i].value);
  });
  Saturate(core_, tensor.lane, to, values.size());
  return to;
}

LibraryCall::LibraryCall(const char* call, const Local& src, int64_t lanes, const Local* scratch, Overlap allowed)
    : Computation(call, lanes, src.lane_bytes, allowed), scratch_(scratch) {
  core_.pipes().Barrier(PIPE_V);
  Core::Issue(call, PIPE_V).registers().ResetMask();
  if (scratch != nullptr && !IsGiven(*scratch) && core_.ub_used() > kUbBytes - kRepeatBytes)
    Irregular(rule::kResources, "it takes its scratch from the free Unified Buffer, and none is left");
}

void LibraryCall::CheckScratchAgainst(const Local& operand, int64_t bytes) const {
  if (allowed_ != Overlap::kAny && operand.buffer == scratch_->buffer && scratch_->begin >= operand.begin &&
      scratch_->begin < operand.begin + bytes)
    Irregular(rule::kOperandOverlap, "the scratch tensor overlaps an operand");
}

std::byte* LibraryCall::Write(const Local& tensor, const Matrix& values) {
  const int64_t bytes = values.size() * tensor.lane_bytes;
  if (scratch_ != nullptr && IsGiven(*scratch_) && bytes > 0) {
    CheckScratchAgainst(tensor, bytes);
    for (const Input& input : inputs_) CheckScratchAgainst(input.tensor, input.bytes);
    // How much of its scratch a call overwrites is not documented, so only the first block is taken to be.
    if (!has_written_) core_.UseAsScratch(*scratch_, kBlockBytes);
    has_written_ = true;
  }
  std::byte* to = Computation::Write(tensor, values);
  core_.pipes().Barrier(PIPE_V);
  core_.Scan(tensor, bytes);
  return to;
}

}  // namespace opconform::ops::model
