// Calls that change one thing about a valid one. Whether that breaks a rule is for the operator's review to say.
#include <algorithm>

#include "harness/base/tensor.h"
#include "harness/generate/families.h"
#include "harness/generate/layouts.h"

namespace opconform::harness {
namespace {

// NCHW, NHWC, NC1HWC0, FRACTAL_NZ, NCDHW and NCL.
constexpr int32_t kOtherFormats[] = {0, 1, 3, 29, 30, 47};
constexpr auto kUnassignedDType = static_cast<DType>(5);

class Mutator {
 public:
  using Kinds = std::initializer_list<void (Mutator::*)()>;

  explicit Mutator(const Call& call) : call_(call) {}

  std::vector<Call> Make(Kinds kinds) && {
    for (const auto kind : kinds) (this->*kind)();
    return std::move(mutants_);
  }

  void Nulls() {
    for (size_t position = 0; position < call_.arguments.size(); ++position) {
      const Parameter& parameter = ParameterAt(call_, position);
      if (parameter.IsPointer() && !parameter.member) Next().arguments[position] = {};
    }
    for (const Misuse misuse : {Misuse::kNullSizePointer, Misuse::kNullExecutorPointer})
      Next().protocol.misuse = misuse;
  }

  void DTypes() {
    std::vector<DType> dtypes = {kUnassignedDType};
    for (const DTypeInfo& type : NamedDTypes()) dtypes.push_back(type.dtype);
    for (const DType dtype : dtypes) OnEachTensor([&](Tensor& tensor) { tensor.dtype = dtype; });
  }

  void Formats() {
    for (const int32_t format : kOtherFormats) OnEachTensor([&](Tensor& tensor) { tensor.format = format; });
  }

  void Shapes() {
    const std::vector<const Tensor*> tensors = TensorsOf(call_);
    if (tensors.size() == 1) return;
    const auto reshape = [&](auto change) {
      for (const size_t position : call_.prototype().tensors()) {
        Tensor& tensor = *Next().TensorAt(position);
        tensor = {.dtype = tensor.dtype, .shape = tensor.shape, .data = tensor.data};
        change(tensor.shape);
      }
    };
    size_t rank = SIZE_MAX;
    for (const Tensor* tensor : tensors) rank = std::min(rank, tensor->shape.size());
    for (size_t axis = 0; axis < rank; ++axis) {
      reshape([&](Shape& shape) { ++shape[axis]; });
      for (const int64_t extent : {0, 1}) reshape([&](Shape& shape) { shape[axis] = extent; });
    }
    // These keep the number of elements.
    reshape([](Shape& shape) { shape = {Count(shape)}; });
    reshape([](Shape& shape) { std::ranges::reverse(shape); });
    reshape([](Shape& shape) { shape.insert(shape.begin(), 1); });
    reshape([](Shape& shape) { shape.push_back(1); });
    if (rank > 2) reshape([](Shape& shape) { std::swap(shape[0], shape[1]); });
  }

  void Attributes() {
    for (Call& variant : call_.op->cases().AttributeVariants(call_)) mutants_.push_back(std::move(variant));
  }

  void Launches() {
    for (const Misuse misuse :
         {Misuse::kNullExecutor, Misuse::kNullWorkspace, Misuse::kShortWorkspace, Misuse::kSpentExecutor}) {
      Next().protocol.misuse = misuse;
    }
  }

  void UnsafeViews() {
    if (Count(call_.Input()->shape) < 2) return;
    OnEachTensor([](Tensor& tensor) {
      if (tensor.shape.empty()) return;
      tensor.strides = RowMajorStrides(tensor.shape);
      tensor.strides->back() = -1;
      tensor.offset = tensor.shape.back() - 1;
    });
    OnEachTensor([](Tensor& tensor) { tensor.storage = Shape{Count(tensor.shape) / 2}; });
    OnEachTensor([](Tensor& tensor) { tensor.strides = Shape(tensor.shape.size(), 0); });
  }

 private:
  Call& Next() { return mutants_.emplace_back(call_); }

  // On each by itself, and on all at once.
  template <typename Change>
  void OnEachTensor(Change change) {
    const Prototype::Positions& positions = call_.prototype().tensors();
    for (const size_t position : positions) change(*Next().TensorAt(position));
    if (positions.size() == 1) return;
    for (Tensor* tensor : TensorsOf(Next())) change(*tensor);
  }

  const Call& call_;
  std::vector<Call> mutants_;
};

void AddMutants(const char* name, const Call& call, Mutator::Kinds kinds, Suite& suite) {
  for (const Call& mutant : Mutator(call).Make(kinds)) suite.Add(name, mutant);
}

void AddRanksAndEmptyTensors(const Overload& overload, bool every_axis, Suite& suite) {
  for (size_t rank = 0; rank <= 10; ++rank) {
    suite.Add("rank", overload.Sample(Shape(rank, 2), suite.NextSeed()));
    suite.Add("rank", overload.Sample(Shape(rank, 1), suite.NextSeed()));
    for (size_t axis = 0; axis < rank && (every_axis || rank <= 3); ++axis) {
      Shape shape(rank, 3);
      shape[axis] = 0;
      Call call = overload.Sample(shape, suite.NextSeed());
      suite.Add("an empty tensor", call);
      // A write to an empty storage would land in the allocator's slack, unseen.
      suite.Add("an empty view of a longer storage", WithOutputLayout(call, Layout::kOffset, suite.NextSeed()));
    }
  }
}

}  // namespace

std::vector<Call> Mutants(const Call& call) {
  return Mutator(call).Make(
      {&Mutator::Nulls, &Mutator::DTypes, &Mutator::Formats, &Mutator::Shapes, &Mutator::Attributes});
}

void AddContractCases(Suite& suite) {
  for (const Overload& overload : suite.overloads()) {
    const auto sample = [&](const Shape& shape) { return overload.Sample(shape, suite.NextSeed()); };
    const bool thorough = overload.dtype == DType::kFloat || suite.AtLeast(Level::kStandard);
    AddRanksAndEmptyTensors(overload, thorough, suite);
    AddMutants("one argument changed", sample({3, 5}),
               {&Mutator::Nulls, &Mutator::DTypes, &Mutator::Shapes, &Mutator::Attributes}, suite);
    if (suite.IsBrief()) {
      // A brief suite keeps the first case of each topic and dtype, so each form has a topic of its own.
      Call call = overload.Sample({3, 5}, 0);
      call.protocol.misuse = Misuse::kNullSizePointer;
      suite.Add(overload.in_place ? "a null size in place" : "a null size", call);
    }
    if (!thorough) continue;

    AddMutants("a format", sample({2, 3, 5}), {&Mutator::Formats}, suite);
    AddMutants("one argument changed", sample({2, 3, 5}), {&Mutator::Shapes, &Mutator::Attributes}, suite);
    for (const Shape& shape : {Shape{}, {4}, SmallShape(8, 0)})
      AddMutants("shapes that differ", sample(shape), {&Mutator::Shapes}, suite);
    // An early exit for empty tensors must not come before the checks.
    for (const Call& mutant : Mutants(sample({0, 3, 5}))) suite.Add("one argument of an empty call changed", mutant);
    const Call dense = sample({3, 50});
    AddMutants("misuse", dense, {&Mutator::Launches, &Mutator::UnsafeViews}, suite);
    // Many libraries need a workspace only for a strided input.
    AddMutants("misuse", WithInputLayout(dense, Layout::kStepped, 0), {&Mutator::Launches}, suite);
  }
}

}  // namespace opconform::harness
