// Calls that change one thing about a valid one. Whether that breaks a rule is for the operator's review to say.
#include "harness/generate/contract.h"
#include <algorithm>

#include "harness/cases/view.h"
#include "harness/generate/layouts.h"
#include "harness/generate/suite.h"

namespace opconform::harness {
namespace {

// NCHW, NHWC, NC1HWC0, FRACTAL_NZ, NCDHW and NCL.
constexpr int32_t kOtherFormats[] = {0, 1, 3, 29, 30, 47};
constexpr auto kUnassignedDType = static_cast<DType>(5);

class Mutator {
 public:
  explicit Mutator(const Call& call) : call_(call) {}

  std::vector<Call> Take() { return std::move(mutants_); }

  void Nulls() {
    Next().self.reset();
    if (call_.out) Next().out.reset();
    const auto& parameters = OperatorNamed(call_.op).signature().attributes;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].kind == Parameter::Kind::kScalar || parameters[i].kind == Parameter::Kind::kIntArray)
        Next().attributes[i] = {};
    }
    for (const Misuse misuse : {Misuse::kNullSizePointer, Misuse::kNullExecutorPointer})
      Next().protocol.misuse = misuse;
  }

  void DTypes() {
    std::vector<DType> dtypes = {kUnassignedDType};
    for (const DTypeInfo& type : NamedDTypes()) dtypes.push_back(type.dtype);
    for (const DType dtype : dtypes) OnEachSide([&](Tensor& tensor) { tensor.dtype = dtype; });
  }

  void Formats() {
    for (const int32_t format : kOtherFormats) OnEachSide([&](Tensor& tensor) { tensor.format = format; });
  }

  void Shapes() {
    if (!call_.out) return;
    const auto reshape = [&](auto change) {
      for (const bool input : {true, false}) {
        Call& call = Next();
        Tensor& tensor = input ? *call.self : *call.out;
        tensor = {.dtype = tensor.dtype, .shape = tensor.shape, .data = tensor.data};
        change(tensor.shape);
      }
    };
    const size_t rank = std::min(call_.self->shape.size(), call_.out->shape.size());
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
    for (Call& variant : OperatorNamed(call_.op).AttributeVariants(call_)) mutants_.push_back(std::move(variant));
  }

  void Launches() {
    for (const Misuse misuse :
         {Misuse::kNullExecutor, Misuse::kNullWorkspace, Misuse::kShortWorkspace, Misuse::kSpentExecutor}) {
      Next().protocol.misuse = misuse;
    }
  }

  void UnsafeViews() {
    if (Count(call_.self->shape) < 2) return;
    OnEachSide([](Tensor& tensor) {
      tensor.strides = RowMajorStrides(tensor.shape);
      tensor.strides->back() = -1;
      tensor.offset = tensor.shape.back() - 1;
    });
    OnEachSide([](Tensor& tensor) { tensor.storage = Shape{Count(tensor.shape) / 2}; });
    OnEachSide([](Tensor& tensor) { tensor.strides = Shape(tensor.shape.size(), 0); });
  }

 private:
  Call& Next() { return mutants_.emplace_back(call_); }

  // On the input, on the output, and on both.
  template <typename Change>
  void OnEachSide(Change change) {
    change(*Next().self);
    if (!call_.out) return;
    change(*Next().out);
    Call& both = Next();
    change(*both.self);
    change(*both.out);
  }

  const Call& call_;
  std::vector<Call> mutants_;
};

void AddMutants(const char* name, const Call& call, std::initializer_list<void (Mutator::*)()> kinds, Suite& suite) {
  Mutator mutator(call);
  for (const auto kind : kinds) (mutator.*kind)();
  for (const Call& mutant : mutator.Take()) suite.Add(name, mutant);
}

void AddRanksAndEmptyTensors(const Variety& variety, bool every_axis, Suite& suite) {
  for (size_t rank = 0; rank <= 10; ++rank) {
    suite.Add("rank", variety.Sample(Shape(rank, 2), suite.NextSeed()));
    suite.Add("rank", variety.Sample(Shape(rank, 1), suite.NextSeed()));
    for (size_t axis = 0; axis < rank && (every_axis || rank <= 3); ++axis) {
      Shape shape(rank, 3);
      shape[axis] = 0;
      Call call = variety.Sample(shape, suite.NextSeed());
      suite.Add("an empty tensor", call);
      // A write to an empty storage would land in the allocator's slack, unseen.
      auto& result = call.in_place ? call.self : call.out;
      result = Arranged(*result, Layout::kOffset, suite.NextSeed());
      suite.Add("an empty view of a longer storage", call);
    }
  }
}

}  // namespace

std::vector<Call> Mutants(const Call& call) {
  Mutator mutator(call);
  mutator.Nulls();
  mutator.DTypes();
  mutator.Formats();
  mutator.Shapes();
  mutator.Attributes();
  return mutator.Take();
}

void AddContractCases(const Operator& op, Suite& suite) {
  for (const Variety& variety : VarietiesOf(op, suite.product())) {
    const auto sample = [&](const Shape& shape) { return variety.Sample(shape, suite.NextSeed()); };
    const bool thorough = variety.dtype == DType::kFloat || suite.AtLeast(Level::kStandard);
    AddRanksAndEmptyTensors(variety, thorough, suite);
    AddMutants("one argument changed", sample({3, 5}),
               {&Mutator::Nulls, &Mutator::DTypes, &Mutator::Shapes, &Mutator::Attributes}, suite);
    if (!thorough) continue;

    AddMutants("a format", sample({2, 3, 5}), {&Mutator::Formats}, suite);
    AddMutants("one argument changed", sample({2, 3, 5}), {&Mutator::Shapes, &Mutator::Attributes}, suite);
    for (const Shape& shape : {Shape{}, {4}, SmallShape(8, 0)})
      AddMutants("shapes that differ", sample(shape), {&Mutator::Shapes}, suite);
    // An early exit for empty tensors must not come before the checks.
    for (const Call& mutant : Mutants(sample({0, 3, 5}))) suite.Add("one argument of an empty call changed", mutant);
    Call strided = sample({3, 50});
    AddMutants("misuse", strided, {&Mutator::Launches, &Mutator::UnsafeViews}, suite);
    // Many libraries need a workspace only for a strided input.
    strided.self = Arranged(*strided.self, Layout::kStepped, 0);
    AddMutants("misuse", strided, {&Mutator::Launches}, suite);
  }
}

}  // namespace opconform::harness
