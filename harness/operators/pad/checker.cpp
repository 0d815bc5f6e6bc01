#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "harness/check/result_checker.h"
#include "harness/model/describe.h"
#include "harness/operators/pad/pad.h"

namespace opconform::harness::pad {
namespace {

// Compares a window of the output with the input, whole rows at a time where they fit.
class RowComparer {
 public:
  RowComparer(const CallResult& result, Judgement& judgement)
      : result_(result),
        judgement_(judgement),
        type_(Info(result.call.Input()->dtype)),
        left_((*PaddingOf(result.call))[0]),
        width_(result.call.Input()->shape.back()),
        padded_(result.call.Output()->shape.back()) {}

  void Run() {
    const int64_t rows = Count(result_.call.Input()->shape) / width_;
    const int64_t rows_at_once = std::max<int64_t>(kWindow / padded_, 1);
    WithElementSize(type_, [&](auto size) {
      for (int64_t row = 0; row < rows; row += rows_at_once) {
        for (int64_t column = 0; column < padded_; column += kWindow) {
          if (!Matches<size>(row, std::min(rows_at_once, rows - row), column, std::min(column + kWindow, padded_)))
            return;
        }
      }
    });
  }

 private:
  template <int64_t kSize>
  bool Matches(int64_t first_row, int64_t rows, int64_t begin, int64_t end) {
    // Neighbouring columns have neighbouring sources, so all of them lie within the window's length of the first.
    const int64_t near = SourceColumn(begin, left_, width_);
    const int64_t low = first_row * width_ + std::max<int64_t>(near - (end - begin), 0);
    const int64_t high = (first_row + rows - 1) * width_ + std::min(near + (end - begin), width_);
    const int64_t first = first_row * padded_ + begin;
    const auto input = result_.inputs[0](low, high - low);
    const auto output = result_.outputs[0](first, rows * (end - begin));
    StepDetail* detail = judgement_.detail();
    constexpr int64_t kShortestStretch = 8;
    const int64_t copy_begin = std::max(begin, left_);
    const int64_t copied = std::min(end, left_ + width_) - copy_begin;
    int64_t i = 0;
    for (int64_t row = first_row; row < first_row + rows; ++row) {
      for (int64_t column = begin; column < end; ++column, ++i) {
        // Between the paddings, a long stretch is first compared whole.
        if (column == copy_begin && copied >= kShortestStretch &&
            std::memcmp(&input[(row * width_ + column - left_ - low) * kSize], &output[i * kSize], copied * kSize) ==
                0) {
          column += copied - 1;
          i += copied - 1;
          continue;
        }
        const int64_t source = row * width_ + SourceColumn(column, left_, width_);
        if (std::memcmp(&input[(source - low) * kSize], &output[i * kSize], kSize) == 0) continue;
        if (detail != nullptr) detail->wrong[first + i] = true;
        if (std::exchange(has_failed_, true)) continue;
        Violation& violation = judgement_.Violate(
            kValues, symptoms::kWrongValue,
            fmt::format("{} = {}, a copy of column {} of the input", DescribeResultElement(result_.call, first + i),
                        DescribeElement(type_, input, source - low), source % width_),
            DescribeResult(type_, output, i), {"IsCopyOf", {first + i, source}, 1, 1});
        violation.cause_unknown = true;
        violation.inputs = {LiteralOf(type_, input.subspan((source - low) * type_.Size(), type_.Size()))};
        if (detail == nullptr) return false;
      }
    }
    return true;
  }

  const CallResult& result_;
  Judgement& judgement_;
  const DTypeInfo& type_;
  int64_t left_;
  int64_t width_;
  int64_t padded_;
  bool has_failed_ = false;
};

class PadChecker : public ResultChecker {
 public:
  void Check(const CallResult& result, Judgement& judgement) const override {
    judgement.Exercise(kValues);
    RowComparer(result, judgement).Run();
    judgement.CountValues(Count(result.call.Output()->shape));
  }

  Bytes Reference(const Call& call, std::span<const ElementReader> inputs) const override {
    const int64_t width = call.Input()->shape.back();
    const int64_t padded = call.Output()->shape.back();
    Bytes output;
    for (int64_t i = 0; i < Count(call.Output()->shape); ++i) {
      const auto element = inputs[0](i / padded * width + SourceColumn(i % padded, (*PaddingOf(call))[0], width), 1);
      output.insert(output.end(), element.begin(), element.end());
    }
    return output;
  }
};

}  // namespace

std::shared_ptr<const ResultChecker> MakeChecker() { return std::make_shared<PadChecker>(); }

}  // namespace opconform::harness::pad
