#include "ops/host/loop.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "ops/api/float_mode.h"
#include "ops/host/convert.h"
#include "ops/host/cpu_quota.h"

namespace opconform::ops::host {
namespace {

// About 10 microseconds of the fastest kernel; less is not worth handing to another thread.
constexpr int64_t kGrain = 32 * kBlock;
// The width of the strips in which a transposition is done, so that the input's cache lines are used up.
constexpr int64_t kStrip = 64;
// A copy loop with fewer turns than this spends its time starting and stopping.
constexpr int64_t kShortLoop = 8;

enum Side { kIn, kOut };

struct Axis {
  int64_t extent;
  std::array<int64_t, 2> strides;  // by Side
};

// The order in which elements are visited: an odometer whose first axis turns fastest.
struct Walk {
  std::array<std::byte*, 2> data;  // by Side
  std::array<Axis, kMaxRank + 1> axes;
  int rank = 0;

  // Adds a slower axis, merging it into the last one if it only continues that.
  void Append(const Axis& axis) {
    if (axis.extent == 1) return;
    Axis* const last = rank > 0 ? &axes[rank - 1] : nullptr;
    if (last != nullptr &&
        axis.strides == std::array{last->strides[kIn] * last->extent, last->strides[kOut] * last->extent}) {
      last->extent *= axis.extent;
    } else {
      axes[rank++] = axis;
    }
  }

  int64_t Elements() const {
    int64_t elements = 1;
    for (int i = 0; i < rank; ++i) elements *= axes[i].extent;
    return elements;
  }
};

Walk MakeWalk(const Plan& plan, Order order) {
  std::array<Axis, kMaxRank> axes;
  const int rank = plan.output.rank;
  for (int i = 0; i < rank; ++i) {
    const int axis = rank - 1 - i;
    axes[i] = {plan.output.shape[axis], {plan.input.strides[axis], plan.output.strides[axis]}};
    for (int j = i; order == Order::kAny && j > 0; --j) {
      if (std::abs(axes[j].strides[kOut]) < std::abs(axes[j - 1].strides[kOut])) std::swap(axes[j], axes[j - 1]);
    }
  }
  Walk walk{.data = {plan.input.data, plan.output.data}};
  for (int i = 0; i < rank; ++i) walk.Append(axes[i]);
  if (walk.rank == 0) walk.axes[walk.rank++] = {1, {1, 1}};
  return walk;
}

// The axis along which the input is densest.
int DensestInputAxis(const Walk& walk) {
  int densest = 0;
  for (int i = 1; i < walk.rank; ++i) {
    const int64_t stride = std::abs(walk.axes[i].strides[kIn]);
    if (stride != 0 && stride < std::abs(walk.axes[densest].strides[kIn])) densest = i;
  }
  return densest;
}

// Visits `strips` strips of the first axis, each `width` wide, and runs along axis `along` within each.
Walk InStrips(const Walk& walk, int along, int64_t width, int64_t strips) {
  const auto& strides = walk.axes[0].strides;
  Walk result{.data = walk.data};
  result.Append({width, strides});
  result.Append(walk.axes[along]);
  result.Append({strips, {width * strides[kIn], width * strides[kOut]}});
  for (int i = 1; i < walk.rank; ++i) {
    if (i != along) result.Append(walk.axes[i]);
  }
  return result;
}

template <int64_t kSize>
void CopyRectangle(const std::byte* from, std::byte* to, Axis inner, Axis outer) {
  const auto [from_stride, to_stride] = inner.strides;
  for (int64_t j = 0; j < outer.extent; ++j) {
    const std::byte* const source = from + j * outer.strides[kIn] * kSize;
    std::byte* const target = to + j * outer.strides[kOut] * kSize;
    if (from_stride == 1 && to_stride == 1 && inner.extent * kSize >= 64) {
      std::memcpy(target, source, inner.extent * kSize);
      continue;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < inner.extent; ++i)
      std::memcpy(target + i * to_stride * kSize, source + i * from_stride * kSize, kSize);
  }
}

// A position in a walk, as seen from one side.
class Cursor {
 public:
  Cursor(const Walk& walk, Side side, aclDataType dtype, int64_t position)
      : walk_(walk), side_(side), dtype_(dtype), size_(SizeOf(dtype)) {
    for (int i = 0; position > 0; position /= walk.axes[i++].extent) {
      index_[i] = position % walk.axes[i].extent;
      offset_ += index_[i] * walk.axes[i].strides[side];
    }
  }

  // How many elements lie side by side from here.
  int64_t Contiguous() const { return walk_.axes[0].strides[side_] == 1 ? LeftInRow() : 1; }

  // Returns the address of the next `count` elements, which lie in one row, and moves past them.
  std::byte* Take(int64_t count) { return Advance(0, count); }

  // Gathers the next `count` input elements into the buffer, or scatters output elements from it.
  void Transfer(std::byte* buffer, int64_t count) {
    while (count > 0) {
      // The next rectangle: several whole rows, or else what is left of one.
      const int64_t width = std::min(count, LeftInRow());
      const bool whole = walk_.rank > 1 && width == walk_.axes[0].extent;
      const int64_t height = whole ? std::min(count / width, walk_.axes[1].extent - index_[1]) : 1;
      Axis across = {width, {1, 1}};
      Axis down = {height, {width, width}};
      across.strides[side_] = walk_.axes[0].strides[side_];
      down.strides[side_] = whole ? walk_.axes[1].strides[side_] : 0;

      // The inner loop should be long, and should follow the memory.
      const bool denser_down =
          down.strides[side_] != 0 && std::abs(down.strides[side_]) < std::abs(across.strides[side_]);
      if (height >= kShortLoop && (width < kShortLoop || denser_down)) std::swap(across, down);

      std::byte* const strided = whole ? Advance(1, height) : Advance(0, width);
      WithElementSize(dtype_, [&](auto size) {
        CopyRectangle<size>(side_ == kIn ? strided : buffer, side_ == kIn ? buffer : strided, across, down);
      });
      buffer += width * height * size_;
      count -= width * height;
    }
  }

 private:
  int64_t LeftInRow() const { return walk_.axes[0].extent - index_[0]; }

  // Moves along one axis, at most to its end, and returns the address from before.
  std::byte* Advance(int axis, int64_t steps) {
    std::byte* const address = walk_.data[side_] + offset_ * size_;
    index_[axis] += steps;
    offset_ += steps * walk_.axes[axis].strides[side_];
    for (int i = axis; index_[i] == walk_.axes[i].extent && i + 1 < walk_.rank; ++i) {
      offset_ += walk_.axes[i + 1].strides[side_] - index_[i] * walk_.axes[i].strides[side_];
      index_[i] = 0;
      ++index_[i + 1];
    }
    return address;
  }

  const Walk& walk_;
  const Side side_;
  const aclDataType dtype_;
  const int64_t size_;
  std::array<int64_t, kMaxRank + 1> index_{};
  int64_t offset_ = 0;
};

struct Job {
  const Plan& plan;
  aclDataType dtype;
  Order order;
  const BlockFunction& function;
};

// Each stage is skipped where the data already has the form that the next one needs.
void RunRange(const Job& job, const Walk& walk, int64_t first, int64_t last) {
  alignas(64) std::byte packed[kBlock * 16];
  alignas(64) std::byte converted[kBlock * 16];
  const aclDataType in_dtype = job.plan.input.dtype;
  const aclDataType out_dtype = job.plan.output.dtype;
  Cursor reader(walk, kIn, in_dtype, first);
  Cursor writer(walk, kOut, out_dtype, first);
  for (int64_t count = 0; first < last; first += count) {
    count = std::min(kBlock, last - first);
    if (const int64_t run = std::min({reader.Contiguous(), writer.Contiguous(), last - first});
        job.order == Order::kAny && run >= kBlock / 4) {
      count = in_dtype == job.dtype && out_dtype == job.dtype ? run : std::min(run, count);
    }

    const std::byte* in = packed;
    if (reader.Contiguous() >= count) {
      in = reader.Take(count);
    } else {
      reader.Transfer(packed, count);
    }
    if (in_dtype != job.dtype) {
      Convert(in, in_dtype, converted, job.dtype, count);
      in = converted;
    }

    const bool scatter = writer.Contiguous() < count;
    std::byte* const out = scatter ? packed : writer.Take(count);
    job.function(in, out_dtype == job.dtype ? out : converted, count, first);
    if (out_dtype != job.dtype) Convert(converted, job.dtype, out, out_dtype, count);
    if (scatter) writer.Transfer(packed, count);
  }
}

// One of oneTBB's threads may hold a lock when the process forks, and the child would wait for it for ever.
bool MayUseThreads() {
  static const pid_t owner = getpid();
  return getpid() == owner && tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism) > 1;
}

// Whether both views are plain row-major arrays of `dtype`.
bool AreArrays(const Plan& plan, aclDataType dtype) {
  int64_t stride = 1;
  for (int axis = plan.output.rank; axis-- > 0; stride *= plan.output.shape[axis]) {
    if (plan.output.shape[axis] > 1 && (plan.input.strides[axis] != stride || plan.output.strides[axis] != stride))
      return false;
  }
  return plan.input.dtype == dtype && plan.output.dtype == dtype;
}

// Threads beyond a CPU quota would spend it on waiting for work. The arena is never destroyed; see api/immortal.h.
void WithinQuota(const auto& work) {
  static const int cores = CoresOfQuota();
  static auto* const arena = cores < tbb::this_task_arena::max_concurrency() ? new tbb::task_arena(cores) : nullptr;
  arena != nullptr ? arena->execute(work) : work();
}

void RunWalk(const Job& job, const Walk& walk) {
  ParallelFor(walk.Elements(), [&](int64_t first, int64_t last) { RunRange(job, walk, first, last); });
}

}  // namespace

void ParallelFor(int64_t count, const std::function<void(int64_t, int64_t)>& body) {
  const auto run = [&](int64_t first, int64_t last) {
    const DefaultFloatMode mode;
    body(first, last);
  };
  if (count < 2 * kGrain || !MayUseThreads()) return run(0, count);
  // The last grain takes the remainder too, which is not worth a task.
  const int64_t grains = count / kGrain;
  WithinQuota([&] {
    tbb::parallel_for(tbb::blocked_range<int64_t>(0, grains), [&](const auto& range) {
      run(range.begin() * kGrain, range.end() == grains ? count : range.end() * kGrain);
    });
  });
}

void ForEachBlock(const Plan& plan, aclDataType dtype, Order order, const BlockFunction& function) {
  // Setting up a walk takes longer than a small kernel.
  if (plan.output.elements <= kBlock && AreArrays(plan, dtype)) {
    const DefaultFloatMode mode;
    return function(plan.input.data, plan.output.data, plan.output.elements, 0);
  }
  const Job job{plan, dtype, order, function};
  Walk walk = MakeWalk(plan, order);
  const int densest = DensestInputAxis(walk);
  const Axis row = walk.axes[0];
  if (order == Order::kRowMajor || densest == 0 || row.extent < kStrip) return RunWalk(job, walk);

  RunWalk(job, InStrips(walk, densest, kStrip, row.extent / kStrip));
  if (const int64_t rest = row.extent % kStrip; rest > 0) {
    walk.data[kIn] += (row.extent - rest) * row.strides[kIn] * SizeOf(plan.input.dtype);
    walk.data[kOut] += (row.extent - rest) * row.strides[kOut] * SizeOf(plan.output.dtype);
    RunWalk(job, InStrips(walk, densest, rest, 1));
  }
}

}  // namespace opconform::ops::host
