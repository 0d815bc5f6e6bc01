#include "harness/operators/tensor/copy_reference.h"

#include <bit>

#include "harness/base/describe.h"
#include "harness/check/element_judge.h"
#include "harness/check/input_records.h"
#include "harness/operators/described/computation.h"

namespace opconform::harness {
namespace {

using oracle::Run;

// Reads a long input a window at a time, for as long as its elements are asked for near each other.
class InputWindow {
 public:
  InputWindow(const ElementReader& read, const Tensor& tensor)
      : read_(&read), count_(Count(tensor.shape)), size_(Info(tensor.dtype).Size()) {}

  // The first element of the run. The others are valid too.
  const std::byte* At(const Run& run) {
    const auto [low, high] = std::minmax({run.offset, run.offset + (run.length - 1) * run.stride});
    if (low < begin_ || high >= end_) [[unlikely]]
      Move(low, high);
    return elements_ + (run.offset - begin_) * size_;
  }

 private:
  void Move(int64_t low, int64_t high) {
    const int64_t near = std::min(high - low + 1 + kWindow / 4, count_);
    moved_ += std::max(near, kWindow);
    const int64_t length =
        moved_ > 4 * count_ || count_ <= 2 * kWindow ? count_ : std::min(std::max(near, kWindow), count_);
    begin_ = std::clamp<int64_t>(low - (near - (high - low)) / 2, 0, count_ - length);
    begin_ = std::max(begin_, high + 1 - length);
    end_ = begin_ + length;
    elements_ = (*read_)(begin_, length).data();
  }

  const ElementReader* read_;
  int64_t count_;
  int size_;
  const std::byte* elements_ = nullptr;
  int64_t begin_ = 0;
  int64_t end_ = 0;
  int64_t moved_ = 0;  // elements read so far
};

class CopyReference : public Reference {
 public:
  CopyReference(const CallResult& result, size_t output, const Terms& terms, const Criteria& criteria,
                std::unique_ptr<CallEvaluation> evaluation)
      : Reference(result, output, terms, criteria), evaluation_(std::move(evaluation)), tracer_(evaluation_->Tracer()) {
    for (size_t i = 0; i < result.inputs.size(); ++i) windows_.emplace_back(result.inputs[i], *result.call.Input(i));
  }

  void Measure(int64_t first, std::span<const std::byte> actual, ElementJudge& judge) override {
    int64_t passed = std::ssize(actual) / type().Size();
    WithElementSize(type(), [&](auto size) {
      ForEachRun(first, passed, [&](int64_t before, const Run& run) {
        const std::byte* source = run.input < 0 ? nullptr : windows_[run.input].At(run);
        const std::byte* element = &actual[before * size];
        if (source != nullptr && run.stride == 1 && run.length > 4 &&
            std::memcmp(source, element, run.length * size) == 0)
          return;
        for (int64_t i = 0; i < run.length; ++i, element += size) {
          if (source != nullptr ? std::memcmp(source + i * run.stride * size, element, size) == 0
                                : HoldsValue(run, {element, size}))
            continue;
          Reject({run.input, run.offset + i * run.stride, 0, 1}, first + before + i, {element, size}, judge);
          --passed;
        }
      });
    });
    judge.CountPassed(ElementKind::kCopy, 0, passed);
  }

  ElementText Describe(const KeptElement& element) const override {
    Run origin{};
    std::memcpy(&origin, element.input.data(), sizeof origin);
    const std::span due = std::span(element.input).subspan(sizeof origin);
    const int part = LoadPart(type(), due, 0) == LoadPart(type(), element.output, 0) ? type().Parts() - 1 : 0;
    ElementText text{
        .expected = DescribeElement(type(), due, 0),
        .claim = Claim{"HasBits",
                       {element.index * type().Parts() + part, static_cast<int64_t>(LoadPart(type(), due, part))},
                       1,
                       1}};
    if (origin.input < 0) return text;
    const Call& call = result().call;
    text.expected += ", a copy of " + DescribeElementAt(call, call.prototype().inputs()[origin.input], origin.offset);
    return text;
  }

  Bytes Rounded() override {
    Bytes elements;
    ForEachRun(0, Count(tensor().shape), [&](int64_t /*before*/, const Run& run) {
      for (int64_t i = 0; i < run.length; ++i) Append({run.input, run.offset + i * run.stride, 0, 1}, elements);
    });
    return elements;
  }

 private:
  // `visit` gets how many elements came before each, and the run in terms of the call's inputs.
  void ForEachRun(int64_t first, int64_t count, auto visit) {
    // Short rows make many runs, and these stay in cache.
    constexpr int64_t kBatch = 4096;
    evaluation_->ForEachRun(first, count, [&](int64_t start, int64_t before, int64_t length) {
      for (int64_t done = 0; done < length; done += kBatch) {
        for (Run run : tracer_->Trace(start + done, std::min(kBatch, length - done))) {
          if (run.input < 0) visit(std::exchange(before, before + run.length), run);
          while (run.input >= 0 && run.length > 0) {
            const int64_t together = evaluation_->inputs()[run.input].Together(run.offset);
            const int64_t piece = run.stride == 1 || together == INT64_MAX ? std::min(run.length, together) : 1;
            const auto [input, offset] = evaluation_->Locate(run.input, run.offset);
            visit(std::exchange(before, before + piece), Run{static_cast<int>(input), offset, run.stride, piece});
            run.offset += piece * run.stride;
            run.length -= piece;
          }
        }
      }
    });
  }

  // In the output's dtype, perhaps by way of FLOAT. An integer is taken whole.
  uint64_t BitsOf(const Run& origin, bool by_way_of_float) const {
    const auto* scalar =
        origin.input == Run::kAttribute ? std::get_if<Scalar>(&result().call.Attribute(origin.offset)) : nullptr;
    if (scalar != nullptr && scalar->dtype == type().dtype) return scalar->bits;
    double value = scalar != nullptr             ? scalar->Value()
                   : origin.input == Run::kValue ? std::bit_cast<double>(origin.offset)
                                                 : 0;
    if (by_way_of_float && type().IsFloating()) value = oracle::Round(oracle::kFloat, value);
    return PartBits(type(), type().kind == NumberKind::kBool ? value != 0
                            : type().IsFloating()            ? value
                                                             : std::trunc(value));
  }

  bool HoldsValue(const Run& origin, std::span<const std::byte> element) {
    if (origin.input == Run::kOutside) return false;
    if (!known_ || known_->input != origin.input || known_->offset != origin.offset) {
      known_ = origin;
      for (const bool by_way_of_float : {false, true})
        values_[by_way_of_float] = NumberOf(type(), BitsOf(origin, by_way_of_float));
    }
    const oracle::Number actual = LoadNumber(type(), element, 0);
    return actual == values_[0] || actual == values_[1] || (std::isnan(actual.real) && std::isnan(values_[0].real));
  }

  void Append(const Run& origin, Bytes& elements) {
    elements.resize(elements.size() + type().Size());
    const std::span last = std::span(elements).last(type().Size());
    if (origin.input >= 0) std::memcpy(last.data(), windows_[origin.input].At(origin), last.size());
    if (origin.input < 0) StorePart(type(), last, 0, BitsOf(origin, false));
  }

  // One that the formula takes from outside its tensor has no reference.
  [[gnu::noinline]] void Reject(const Run& origin, int64_t index, std::span<const std::byte> element,
                                ElementJudge& judge) {
    Measured measured{.kind = ElementKind::kCopy};
    if (origin.input != Run::kOutside) measured.reading.parts[0] = {.ulps = HUGE_VAL};
    if (std::exchange(has_rejected_, true) && !judge.wants_details()) {
      judge.Count(measured, 1);
      return;
    }
    Bytes kept(sizeof origin);
    std::memcpy(kept.data(), &origin, sizeof origin);
    Append(origin, kept);
    judge.Add(measured, index, kept, element);
  }

  std::unique_ptr<CallEvaluation> evaluation_;
  std::unique_ptr<oracle::Tracer> tracer_;
  std::vector<InputWindow> windows_;
  std::optional<Run> known_;
  std::array<oracle::Number, 2> values_;
  bool has_rejected_ = false;
};

}  // namespace

std::unique_ptr<Reference> MakeCopyReference(const CallResult& result, size_t output, const Reference::Terms& terms,
                                             const Criteria& criteria, std::unique_ptr<CallEvaluation> evaluation) {
  return std::make_unique<CopyReference>(result, output, terms, criteria, std::move(evaluation));
}

}  // namespace opconform::harness
