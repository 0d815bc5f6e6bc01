#include "harness/operators/tensor/copy_reference.h"

#include <bit>

#include "harness/check/element_judge.h"
#include "harness/check/input_records.h"
#include "harness/model/describe.h"
#include "harness/operators/described/computation.h"

namespace opconform::harness {
namespace {

using oracle::Origin;

// Reads a long input a window at a time, for as long as its elements are asked for near each other.
class InputWindow {
 public:
  InputWindow(const ElementReader& read, const Tensor& tensor)
      : read_(&read), count_(Count(tensor.shape)), size_(Info(tensor.dtype).Size()) {}

  const std::byte* At(int64_t offset) {
    if (offset < begin_ || offset >= end_) [[unlikely]]
      Move(offset);
    return elements_ + (offset - begin_) * size_;
  }

 private:
  void Move(int64_t offset) {
    constexpr int64_t kLength = 4 * kWindow;
    const bool is_scattered = ++moves_ * kLength > 8 * count_;
    const int64_t length = is_scattered ? count_ : std::min(kLength, count_);
    const int64_t before = offset < begin_ ? length - kWindow / 8 : kWindow / 8;
    begin_ = std::clamp<int64_t>(offset - before, 0, count_ - length);
    end_ = begin_ + length;
    elements_ = (*read_)(begin_, length).data();
  }

  const ElementReader* read_;
  int64_t count_;
  int size_;
  const std::byte* elements_ = nullptr;
  int64_t begin_ = 0;
  int64_t end_ = 0;
  int64_t moves_ = 0;
};

class CopyReference : public Reference {
 public:
  CopyReference(const CallResult& result, size_t output, const Terms& terms, const Criteria& criteria,
                std::unique_ptr<CallEvaluation> evaluation)
      : Reference(result, output, terms, criteria), evaluation_(std::move(evaluation)) {
    for (size_t i = 0; i < result.inputs.size(); ++i) windows_.emplace_back(result.inputs[i], *result.call.Input(i));
  }

  void Measure(int64_t first, std::span<const std::byte> actual, ElementJudge& judge) override {
    int64_t passed = 0;
    WithElementSize(type(), [&](auto size) {
      ForEachOrigin(first, std::ssize(actual) / size, [&](int64_t i, const Origin& origin) {
        const std::byte* element = &actual[i * size];
        if (origin.input >= 0 ? std::memcmp(Source(origin), element, size) == 0 : HoldsValue(origin, {element, size})) {
          ++passed;
        } else {
          Reject(origin, first + i, {element, size}, judge);
        }
      });
    });
    judge.CountPassed(ElementKind::kCopy, 0, passed);
  }

  ElementText Describe(const KeptElement& element) const override {
    Origin origin{};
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
    const auto [input, offset] = Locate(origin);
    text.expected += ", a copy of " + DescribeElementAt(call, call.prototype().inputs()[input], offset);
    return text;
  }

  Bytes Rounded() override {
    Bytes elements;
    ForEachOrigin(0, Count(tensor().shape), [&](int64_t /*i*/, const Origin& origin) { Append(origin, elements); });
    return elements;
  }

 private:
  void ForEachOrigin(int64_t first, int64_t count, auto visit) {
    std::array<Origin, oracle::kLanes> origins;
    evaluation_->ForEachRun(first, count, [&](int64_t start, int64_t before, int64_t length) {
      for (int64_t done = 0; done < length; done += oracle::kLanes) {
        const int64_t batch = std::min(oracle::kLanes, length - done);
        evaluation_->evaluation().Trace(start + done, std::span(origins).first(batch));
        for (int64_t i = 0; i < batch; ++i) visit(before + done + i, origins[i]);
      }
    });
  }

  // The call's input, and the offset into it.
  std::pair<size_t, int64_t> Locate(const Origin& origin) const {
    const Members& members = evaluation_->inputs()[origin.input];
    const auto [member, offset] = members.Locate(origin.offset);
    return {members.inputs()[member], offset};
  }

  const std::byte* Source(const Origin& origin) {
    const auto [input, offset] = Locate(origin);
    return windows_[input].At(offset);
  }

  // In the output's dtype, perhaps by way of FLOAT. An integer is taken whole.
  uint64_t BitsOf(const Origin& origin, bool by_way_of_float) const {
    const auto* scalar =
        origin.input == Origin::kAttribute ? std::get_if<Scalar>(&result().call.Attribute(origin.offset)) : nullptr;
    if (scalar != nullptr && scalar->dtype == type().dtype) return scalar->bits;
    double value = scalar != nullptr                ? scalar->Value()
                   : origin.input == Origin::kValue ? std::bit_cast<double>(origin.offset)
                                                    : 0;
    if (by_way_of_float && type().IsFloating()) value = oracle::Round(oracle::kFloat, value);
    return PartBits(type(), type().kind == NumberKind::kBool ? value != 0
                            : type().IsFloating()            ? value
                                                             : std::trunc(value));
  }

  bool HoldsValue(const Origin& origin, std::span<const std::byte> element) {
    if (origin.input == Origin::kOutside) return false;
    if (!known_ || known_->input != origin.input || known_->offset != origin.offset) {
      known_ = origin;
      for (const bool by_way_of_float : {false, true})
        values_[by_way_of_float] = NumberOf(type(), BitsOf(origin, by_way_of_float));
    }
    const oracle::Number actual = LoadNumber(type(), element, 0);
    return actual == values_[0] || actual == values_[1] || (std::isnan(actual.real) && std::isnan(values_[0].real));
  }

  void Append(const Origin& origin, Bytes& elements) {
    elements.resize(elements.size() + type().Size());
    const std::span last = std::span(elements).last(type().Size());
    if (origin.input >= 0) std::memcpy(last.data(), Source(origin), last.size());
    if (origin.input < 0) StorePart(type(), last, 0, BitsOf(origin, false));
  }

  // One that the formula takes from outside its tensor has no reference.
  [[gnu::noinline]] void Reject(const Origin& origin, int64_t index, std::span<const std::byte> element,
                                ElementJudge& judge) {
    Measured measured{.kind = ElementKind::kCopy};
    if (origin.input != Origin::kOutside) measured.reading.parts[0] = {.ulps = HUGE_VAL};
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
  std::vector<InputWindow> windows_;
  std::optional<Origin> known_;
  std::array<oracle::Number, 2> values_;
  bool has_rejected_ = false;
};

}  // namespace

std::unique_ptr<Reference> MakeCopyReference(const CallResult& result, size_t output, const Reference::Terms& terms,
                                             const Criteria& criteria, std::unique_ptr<CallEvaluation> evaluation) {
  return std::make_unique<CopyReference>(result, output, terms, criteria, std::move(evaluation));
}

}  // namespace opconform::harness
