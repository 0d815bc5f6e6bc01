// Lays an input and an output over one buffer, with any extents, strides and offsets that 64 bits can hold. Listing the
// bytes of each says whether the call is safe. Celu leaves positive numbers as they are, so a safe call is a copy.
#include <algorithm>
#include <cstring>
#include <memory>
#include <set>
#include <utility>

#include "fuzz/targets/abi.h"
#include "harness/base/tensor.h"

namespace opconform::fuzz {
namespace {

using harness::Choice;
using harness::ChoiceReader;
using harness::Shape;

constexpr int64_t kBufferBytes = 1024;

int64_t AnyNumber(ChoiceReader& reader, int64_t low, int64_t count) {
  constexpr std::array<int64_t, 8> kFar = {
      -1, 0, int64_t{1} << 31, int64_t{1} << 32, int64_t{1} << 57, int64_t{1} << 62, INT64_MAX, INT64_MIN};
  const Choice choice = reader.Next();
  return choice.value >= 248 ? choice.Of(kFar) : low + choice.Below(count);
}

class View {
 public:
  View(ChoiceReader& reader, const Shape& shape, aclDataType dtype, uint8_t* buffer)
      : shape_(shape), dtype_(dtype), size_(dtype == ACL_FLOAT ? 4 : 2), buffer_(buffer) {
    for (size_t axis = 0; axis < shape.size(); ++axis) strides_.push_back(AnyNumber(reader, -6, 31));
    offset_ = AnyNumber(reader, 0, 124);
    const Choice oddity = reader.Next();
    if (oddity.OneIn(4) && std::ranges::all_of(shape, [](int64_t extent) { return extent > 0 && extent < 5; })) {
      strides_ = harness::RowMajorStrides(shape);
      dense_ = true;
    }
    misaligned_ = oddity.value == 254;
    storage_ = {oddity.value == 253 ? INT64_MAX : oddity.value == 252 ? -1 : kBufferBytes / size_};
    handle_ = OPCONFORM_ABI(aclCreateTensor)(shape_.data(), shape_.size(), dtype, dense_ ? nullptr : strides_.data(),
                                             offset_, ACL_FORMAT_ND, storage_.data(), 1, Address());
    Require(handle_ != nullptr, "a handle, since only an operator checks a tensor");
  }
  View(const View&) = delete;
  ~View() { Expect(true, OPCONFORM_ABI(aclDestroyTensor)(handle_)); }

  aclTensor* handle() const { return handle_; }
  void* Address() const { return buffer_ + (misaligned_ ? 1 : 0); }
  int64_t size() const { return size_; }

  // Where each element starts in the buffer, or nothing if the view is no use. It has at most a few thousand.
  std::optional<Shape> Positions() const {
    if (misaligned_ || storage_[0] != kBufferBytes / size_) return std::nullopt;
    std::vector<__int128_t> reached = {offset_};
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      for (const __int128_t start : std::exchange(reached, {})) {
        for (int64_t i = 0; i < shape_[axis]; ++i) reached.push_back(start + __int128_t{i} * strides_[axis]);
      }
    }
    Shape positions;
    for (const __int128_t position : reached) {
      if (position < 0 || position >= storage_[0]) return std::nullopt;
      positions.push_back(static_cast<int64_t>(position) * size_);
    }
    return positions;
  }

  void CheckGetters() const {
    const auto list = [&](auto get) {
      int64_t* values = nullptr;
      uint64_t count = 0;
      Expect(false, get(handle_, nullptr, &count));
      Expect(true, get(handle_, &values, &count));
      const std::unique_ptr<int64_t[]> owner(values);
      return Shape(values, values + count);
    };
    const auto value = [&]<typename Value>(aclnnStatus (*get)(const aclTensor*, Value*)) {
      Value result{};
      Expect(false, get(nullptr, &result));
      Expect(true, get(handle_, &result));
      return result;
    };
    Require(list(OPCONFORM_ABI(aclGetViewShape)) == shape_ && list(OPCONFORM_ABI(aclGetViewStrides)) == strides_ &&
                list(OPCONFORM_ABI(aclGetStorageShape)) == storage_ &&
                value(OPCONFORM_ABI(aclGetViewOffset)) == offset_ &&
                value(OPCONFORM_ABI(aclGetFormat)) == ACL_FORMAT_ND && value(OPCONFORM_ABI(aclGetDataType)) == dtype_ &&
                value(OPCONFORM_ABI(aclGetRawTensorAddr)) == Address(),
            "a tensor to give back what it was made with");
    aclIntArray* const array = OPCONFORM_ABI(aclCreateIntArray)(shape_.data(), shape_.size());
    uint64_t length = 0;
    Expect(true, OPCONFORM_ABI(aclGetIntArraySize)(array, &length));
    Require(length == shape_.size(), "an array to keep its length");
    for (const bool live : {true, false}) Expect(live, OPCONFORM_ABI(aclDestroyIntArray)(array));
  }

 private:
  Shape shape_;
  aclDataType dtype_;
  int64_t size_;
  uint8_t* buffer_;
  Shape strides_;
  int64_t offset_;
  Shape storage_;
  bool dense_ = false;
  bool misaligned_;
  aclTensor* handle_;
};

// The output's elements are distinct, and either are the input's own or share no byte with any.
bool IsSafe(const View& input, const Shape& from, const View& output, const Shape& to) {
  if (std::set(to.begin(), to.end()).size() != to.size()) return false;
  if (from == to && input.size() == output.size()) return true;
  std::array<bool, kBufferBytes> read{};
  for (const int64_t position : from) std::fill_n(&read.at(position), input.size(), true);
  return std::ranges::none_of(to, [&](int64_t position) {
    return std::count(&read.at(position), &read.at(position) + output.size(), true) > 0;
  });
}

// Each of these leaves the executor unspent.
void MisuseExecutor(Choice choice, aclOpExecutor* executor, const View& output, void* workspace, uint64_t size) {
  const auto rebind =
      choice.Of(std::array{OPCONFORM_ABI(aclSetTensorAddr), OPCONFORM_ABI(AclSetTensorAddr),
                           OPCONFORM_ABI(AclSetInputTensorAddr), OPCONFORM_ABI(AclSetOutputTensorAddr)});
  Expect(false, OPCONFORM_ABI(aclnnErfc)(workspace, size, executor, nullptr));
  Expect(false, OPCONFORM_ABI(aclnnCelu)(nullptr, size + 1, executor, nullptr));
  Expect(false, rebind(executor, 0, reinterpret_cast<aclTensor*>(executor), nullptr));
  Expect(true, OPCONFORM_ABI(aclSetRawTensorAddr)(output.handle(), nullptr));
  Expect(false, OPCONFORM_ABI(aclnnCelu)(workspace, size, executor, nullptr));
  Expect(true, rebind(executor, 0, output.handle(), output.Address()));
}

class Bench {
 public:
  Bench() {
    Expect(true, OPCONFORM_ABI(aclrtSetDevice)(0));
    buffer_ = static_cast<uint8_t*>(Allocate(kBufferBytes));
    // Any two or four of these bytes are a positive, normal number in each of the three dtypes.
    for (int64_t i = 0; i < kBufferBytes; ++i) before_[i] = 0x21 + harness::SplitMix(0, i) % 30;
  }

  void Try(ChoiceReader reader) {
    constexpr std::array kDTypes = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16};
    const Choice style = reader.Next();
    Shape shape(reader.Next().Below(6));
    for (int64_t& extent : shape) extent = AnyNumber(reader, 1, 4);
    const aclDataType dtype = reader.Next().Of(kDTypes);
    const aclDataType out_dtype = style.OneIn(5) ? ACL_FLOAT : dtype;
    ChoiceReader same = reader;
    const View input(reader, shape, dtype, buffer_);
    const View output(style.OneIn(7) ? same : reader, shape, out_dtype, buffer_);
    if (style.OneIn(16)) input.CheckGetters();

    float one = 1;
    aclScalar* const alpha = OPCONFORM_ABI(aclCreateScalar)(&one, ACL_FLOAT);
    aclOpExecutor* executor = nullptr;
    uint64_t size = 0;
    const int status =
        OPCONFORM_ABI(aclnnCeluGetWorkspaceSize)(input.handle(), alpha, output.handle(), &size, &executor);
    const bool negative = std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; });
    const bool empty = !negative && std::ranges::count(shape, 0) > 0;
    // An axis of 2^31 elements either leaves the buffer or overlaps itself.
    const bool listable = !negative && !empty && std::ranges::all_of(shape, [](int64_t extent) { return extent < 5; });
    const auto from = listable ? input.Positions() : std::nullopt;
    const auto to = listable ? output.Positions() : std::nullopt;
    if (Expect(empty || (from && to && IsSafe(input, *from, output, *to)), status)) {
      void* const workspace = Allocate(size + 1);
      if (!empty && style.OneIn(3)) MisuseExecutor(reader.Next(), executor, output, workspace, size);
      const auto after = Launch(executor, workspace, size, style.OneIn(11));
      if (after) Compare(*after, from.value_or(Shape()), to.value_or(Shape()), output.size(), dtype == out_dtype);
      Expect(true, OPCONFORM_ABI(aclrtFree)(workspace));
    }
    Expect(true, OPCONFORM_ABI(aclDestroyScalar)(alpha));
  }

 private:
  using Image = std::array<uint8_t, kBufferBytes>;

  static void* Allocate(size_t size) {
    void* address = nullptr;
    Expect(true, OPCONFORM_ABI(aclrtMalloc)(&address, size, ACL_MEM_MALLOC_HUGE_FIRST));
    return address;
  }

  std::optional<Image> Launch(aclOpExecutor* executor, void* workspace, uint64_t size, bool destroy_instead) {
    if (destroy_instead) {
      for (const bool live : {true, false}) Expect(live, OPCONFORM_ABI(aclDestroyAclOpExecutor)(executor));
      return std::nullopt;
    }
    Image after;
    Expect(true,
           OPCONFORM_ABI(aclrtMemcpy)(buffer_, kBufferBytes, before_.data(), kBufferBytes, ACL_MEMCPY_HOST_TO_DEVICE));
    Expect(true, OPCONFORM_ABI(aclnnCelu)(workspace, size, executor, nullptr));
    Expect(true, OPCONFORM_ABI(aclrtSynchronizeStream)(nullptr));
    Expect(true,
           OPCONFORM_ABI(aclrtMemcpy)(after.data(), kBufferBytes, buffer_, kBufferBytes, ACL_MEMCPY_DEVICE_TO_HOST));
    return after;
  }

  void Compare(const Image& after, const Shape& from, const Shape& to, int64_t size, bool is_copy) const {
    Image expected = before_;
    for (size_t i = 0; i < to.size(); ++i)
      std::memcpy(&expected.at(to[i]), is_copy ? &before_.at(from[i]) : &after.at(to[i]), size);
    Require(after == expected, "the input's elements in the output, and no other change");
  }

  uint8_t* buffer_;
  Image before_;
};

}  // namespace

Test SharedViews(const harness::Target& target) {
  Load(target);
  return [bench = std::make_shared<Bench>()](std::span<const uint8_t> input) {
    bench->Try(ChoiceReader(input));
    return true;
  };
}

}  // namespace opconform::fuzz
