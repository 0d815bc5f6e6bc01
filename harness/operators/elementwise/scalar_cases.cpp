#include "harness/operators/elementwise/scalar_cases.h"

#include "harness/generate/special_values.h"
#include "harness/operators/described/computation.h"
#include "harness/operators/elementwise/sweeps.h"

namespace opconform::harness {
namespace {

// A scalar's dtype may change that of the result.
Call WithScalar(Call call, size_t attribute, Scalar scalar) {
  call.Attribute(attribute) = scalar;
  SetDefaultOutputs(call);
  return call;
}

// Each scalar in that dtype by itself, and all at once.
void AddScalarsAs(DType dtype, const Call& call, const std::vector<size_t>& scalars, Suite& suite) {
  Call all = call;
  for (const size_t i : scalars) {
    const Scalar scalar = Scalar::Of(dtype, std::get<Scalar>(call.Attribute(i)).Value());
    if (scalars.size() > 1) suite.Add("scalar dtypes", WithScalar(call, i, scalar));
    all = WithScalar(std::move(all), i, scalar);
  }
  suite.Add("scalar dtypes", all);
}

// Just past each end of the dtype's range, and where a narrowed integer would be small again.
std::vector<Scalar> ScalarsBeyond(const DTypeInfo& type) {
  using enum DType;
  if (type.IsFloating()) {
    if (type.format != oracle::kHalf) return {};
    return {Scalar::Of(kDouble, 65536), Scalar::Of(kInt64, 65536), Scalar::Of(kFloat, -1e6)};
  }
  if (type.part_size == 8) return type.is_signed ? std::vector<Scalar>() : std::vector{Scalar::Int64(-1)};
  const int64_t count = int64_t{1} << (8 * type.part_size);
  const int64_t lowest = type.is_signed ? -count / 2 : 0;
  return {Scalar::Int64(lowest + count), Scalar::Int64(lowest - 1), Scalar::Int64(count + 1),
          Scalar::Int64((int64_t{1} << 32) + 2)};
}

}  // namespace

void AddScalarCases(const OperatorDescription& description, const Overload& overload, Suite& suite) {
  using enum DType;
  Call call = overload.Sample({3, 67}, 1);
  std::vector<size_t> scalars;
  for (size_t i = 0; i < description.attributes.size(); ++i) {
    if (IsScalarHandle(call, i)) scalars.push_back(i);
  }
  if (scalars.empty()) return;
  for (const DType dtype : {kDouble, kInt64, kBool, kUint32, kComplex64}) AddScalarsAs(dtype, call, scalars, suite);

  call = overload.Sample({3, 67}, 0);
  for (Tensor* input : InputsOf(call)) {
    const DTypeInfo& type = Info(input->dtype);
    input->data = type.IsFloating() ? EveryBinade(type, suite.NextSeed()) : WithSpecials(*input, suite.NextSeed());
  }
  for (const size_t i : scalars) {
    for (const Scalar& scalar : ScalarsBeyond(Info(ComputedDType(description, call).value_or(kFloat))))
      suite.Add("a scalar beyond the dtype", WithScalar(call, i, scalar));
  }
}

}  // namespace opconform::harness
