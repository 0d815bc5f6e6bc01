#include <rapidcheck.h>

#include "harness/cases/shrink.h"
#include "harness/cases/view.h"
#include "harness/generate/contract.h"
#include "harness/generate/layouts.h"
#include "harness/generate/random.h"
#include "harness/generate/suite.h"
#include "harness/operators/review.h"

namespace opconform::harness {
namespace {

constexpr int64_t kMostElements = 4096;

// RapidCheck scales ranges down at small sizes; only shapes should grow with the size.
template <typename Number>
Number Below(Number bound) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Number>(0, bound));
}

bool OneIn(int count) { return Below(count) == 0; }

template <typename Range>
auto AnyOf(const Range& items) {
  return items[Below(std::size(items))];
}

uint64_t AnySeed() { return Below(UINT64_MAX); }

Shape AnyShape(const Signature& signature) {
  Shape shape(signature.min_rank + Below(signature.max_rank - signature.min_rank + 1), 1);
  // Starting anywhere gives each axis its turn at being the long one.
  const size_t start = Below(shape.size() + 1);
  for (size_t i = 0; i < shape.size(); ++i) {
    const int64_t room = kMostElements / Count(shape);
    shape[(start + i) % shape.size()] = 1 + *rc::gen::inRange<int64_t>(0, OneIn(3) ? room : std::min<int64_t>(room, 6));
  }
  if (!shape.empty() && OneIn(40)) shape[Below(shape.size())] = 0;
  return shape;
}

void Arrange(Tensor& tensor, bool written) {
  if (OneIn(3)) return;
  tensor = Arranged(tensor, !written && OneIn(5) ? AnyOf(kInputOnlyLayouts) : AnyOf(kOutputLayouts), AnySeed());
}

Call AnyCall(const Variety& variety, Product product) {
  const Signature& signature = variety.op->signature();
  Call call = variety.Sample(AnyShape(signature), AnySeed());
  if (OneIn(4)) call.self->data = RandomBits{AnySeed()};
  if (call.out && OneIn(3)) {
    Call cast = call;
    cast.out->dtype = AnyOf(variety.op->InputDTypes(product));
    if (RequiredRefusal(Review(cast, product)) == nullptr) call = cast;
  }
  if (signature.broadcasts && OneIn(2)) {
    Shape& shape = call.self->shape;
    shape.erase(shape.begin(), shape.begin() + Below(std::ssize(shape) + 1));
    for (int64_t& extent : shape) extent = OneIn(3) ? 1 : extent;
  }
  for (int faults = OneIn(4) ? 1 + Below(2) : 0; faults > 0; --faults) {
    if (call.self && call.Result() && !Contains(call.attributes, Attribute{})) call = AnyOf(Mutants(call));
  }
  if (call.self) Arrange(*call.self, call.in_place);
  if (call.out) Arrange(*call.out, true);
  if (OneIn(4)) call.protocol.fill = AnyOf(std::array{Fill::kAfterPlan, Fill::kInStream});
  if (OneIn(8)) call.protocol.stream = Stream::kSecond;
  if (OneIn(8)) call.protocol.reuse = AnyOf(std::array{Reuse::kRepeat, Reuse::kRebind, Reuse::kReplan});
  return call;
}

rc::Seq<Case> Shrinks(const Case& test_case) {
  return rc::seq::mapMaybe(rc::seq::fromContainer(Simplifications(test_case)), [test_case](const Edit& edit) {
    const std::optional<Case> simpler = Edited(test_case, edit);
    return simpler ? rc::Maybe<Case>(*simpler) : rc::Nothing;
  });
}

}  // namespace

rc::Gen<Case> AnyCase(const Operator& op, Product product) {
  const auto make = [varieties = VarietiesOf(op, product), product] {
    Case test_case{"random", {AnyCall(AnyOf(varieties), product)}};
    while (test_case.steps.size() < 4 && OneIn(6)) {
      test_case.steps.back().protocol.order = AnyOf(std::array{Order::kAlone, Order::kOverlapped, Order::kInterleaved});
      test_case.steps.push_back(AnyCall(AnyOf(varieties), product));
    }
    return test_case;
  };
  return rc::gen::shrink(rc::gen::noShrink(rc::gen::exec(make)), &Shrinks);
}

void AddRandomCases(const Operator& op, Suite& suite) {
  const rc::Gen<Case> generator = AnyCase(op, suite.product());
  for (int64_t i = 0; i < suite.Scale(400, 3000); ++i) {
    const auto size = static_cast<int>(rc::kNominalSize / 4 + i % (3 * rc::kNominalSize / 4 + 1));
    suite.Add("random", generator(rc::Random(suite.NextSeed()), size).value().steps);
  }
}

}  // namespace opconform::harness
