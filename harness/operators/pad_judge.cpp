#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "harness/cases/describe.h"
#include "harness/cases/view.h"
#include "harness/operators/pad.h"

namespace opconform::harness::pad {
namespace {

// Compares a window of the output with the input, whole rows at a time where they fit.
class PadJudge {
 public:
  PadJudge(const Evidence& evidence, Judgement& judgement)
      : evidence_(evidence),
        judgement_(judgement),
        type_(Info(evidence.call.self->dtype)),
        left_((*PaddingOf(evidence.call))[0]),
        width_(evidence.call.self->shape.back()),
        padded_(evidence.call.out->shape.back()) {}

  void Run() {
    const int64_t rows = Count(evidence_.call.self->shape) / width_;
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
    const auto input = evidence_.input(low, high - low);
    const auto output = evidence_.output(first, rows * (end - begin));
    int64_t i = 0;
    for (int64_t row = first_row; row < first_row + rows; ++row) {
      for (int64_t column = begin; column < end; ++column, ++i) {
        const int64_t source = row * width_ + SourceColumn(column, left_, width_);
        if (std::memcmp(&input[(source - low) * kSize], &output[i * kSize], kSize) == 0) continue;
        Violation& violation = judgement_.Violate(
            kValues, symptoms::kWrongValue,
            fmt::format("{} = {}, a copy of column {} of the input", DescribeResultElement(evidence_.call, first + i),
                        DescribeElement(type_, input, source - low), source % width_),
            DescribeElement(type_, output, i), {"IsCopyOf", {first + i, source}, 1, 1});
        violation.cause_unknown = true;
        violation.input = LiteralOf(type_, input.subspan((source - low) * type_.Size(), type_.Size()));
        return false;
      }
    }
    return true;
  }

  const Evidence& evidence_;
  Judgement& judgement_;
  const DTypeInfo& type_;
  int64_t left_;
  int64_t width_;
  int64_t padded_;
};

}  // namespace

void Judge(const Evidence& evidence, Judgement& judgement) {
  judgement.Exercise(kValues);
  PadJudge(evidence, judgement).Run();
}

}  // namespace opconform::harness::pad
