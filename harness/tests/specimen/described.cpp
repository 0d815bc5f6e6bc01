// Element-wise operators that the harness knows only from operators.json, glibc.json or its catalogue.
#include <cmath>
#include <csignal>
#include <optional>

#include "aclnn/aclnn_base.h"
#include "harness/tests/specimen/described_faults.h"
#include "harness/tests/specimen/specimen.h"

namespace opconform::specimen {
namespace {

using Values = std::array<double, 3>;

struct Kernel {
  std::vector<std::vector<aclDataType>> inputs;
  std::vector<aclDataType> outputs;
  // Is given the inputs in the dtype that they promote to.
  std::function<double(const Values&, aclDataType)> compute;
};

struct DescribedName {
  consteval DescribedName(const char* text) : name(text) {
    for (const DescribedFault* fault = kDescribedFaults; fault->name != name;) ++fault;
  }
  std::string_view name;
};

bool Has(DescribedName fault) { return HasDescribedFault(fault.name); }

aclDataType Promoted(const std::vector<Tensor>& inputs) {
  if (Has("axpy-promotes-to-the-first") && IsReal(inputs[0].dtype)) return inputs[0].dtype;
  for (const aclDataType dtype : {ACL_FLOAT, ACL_BF16, ACL_FLOAT16}) {
    if (std::ranges::count(inputs, dtype, &Tensor::dtype) > 0) return dtype;
  }
  return ACL_INT32;
}

std::optional<std::vector<int64_t>> CommonShape(const std::vector<Tensor>& inputs) {
  std::vector<int64_t> shape;
  for (const Tensor& input : inputs) {
    shape.insert(shape.begin(), std::max<int64_t>(input.rank() - std::ssize(shape), 0), 1);
    auto extent = shape.rbegin();
    for (auto own = input.shape.rbegin(); own != input.shape.rend(); ++own, ++extent) {
      if (*extent != 1 && *own != 1 && *extent != *own) return std::nullopt;
      if (*own != 1) *extent = *own;
    }
  }
  return shape;
}

Cursor Elements(Tensor view, const std::vector<int64_t>& shape) {
  std::byte* const storage = Map(view.data, view.storage * view.item_size());
  const size_t added = shape.size() - view.shape.size();
  view.strides.insert(view.strides.begin(), added, 0);
  for (size_t axis = added; axis < shape.size(); ++axis) {
    if (view.shape[axis - added] != 1) continue;
    const bool is_middle = axis > added && axis + 1 < shape.size() && view.shape[0] > 1 && view.shape.back() > 1;
    view.strides[axis] = 0;
    if (is_middle && shape[axis] > 1 && Has("gate-misses-a-middle-broadcast")) view.strides[added] = 0;
  }
  view.shape = shape;
  return {view, storage};
}

void Run(const Kernel& kernel, const std::vector<Tensor>& inputs, const Tensor& out) {
  const DefaultMode mode;
  const aclDataType type = Promoted(inputs);
  std::vector<Cursor> cursors;
  cursors.reserve(inputs.size());
  for (const Tensor& input : inputs) cursors.push_back(Elements(input, out.shape));
  Cursor results = Elements(out, out.shape);
  for (int64_t left = out.count(); left > 0; --left) {
    Values values{};
    for (size_t i = 0; i < inputs.size(); ++i) {
      std::byte* const element = cursors[i].Next();
      values[i] = Load(inputs[i].dtype, element).re;
      if (inputs[i].dtype == ACL_BOOL && Has("below-reads-one-bit-of-a-bool")) values[i] = Read<uint8_t>(element) % 2;
      if (IsReal(type)) values[i] = RoundTo(type, values[i]);
    }
    const double result = kernel.compute(values, type);
    if (out.dtype == ACL_BOOL || out.dtype == ACL_UINT8) {
      Write<uint8_t>(results.Next(), result != 0 ? 1 : 0);
    } else if (out.dtype == ACL_INT32) {
      Write(results.Next(), static_cast<int32_t>(std::fabs(result) < 0x1p62 ? static_cast<int64_t>(result) : 0));
    } else {
      Store(out.dtype, results.Next(), {result});
    }
  }
}

aclnnStatus Plan(const Kernel& kernel, const std::vector<const Tensor*>& handles, const Tensor* out, uint64_t* size,
                 aclOpExecutor** executor) {
  if (size == nullptr || executor == nullptr || out == nullptr || std::ranges::count(handles, nullptr) > 0)
    return ACLNN_ERR_PARAM_NULLPTR;
  const auto is_valid = [](const Tensor& tensor, const std::vector<aclDataType>& dtypes) {
    return std::ranges::count(dtypes, tensor.dtype) > 0 && tensor.rank() <= 8 && tensor.format == ACL_FORMAT_ND &&
           tensor.FitsStorage();
  };
  std::vector<Tensor> inputs;
  for (const Tensor* handle : handles) {
    if (!is_valid(*handle, kernel.inputs[inputs.size()])) return ACLNN_ERR_PARAM_INVALID;
    inputs.push_back(*handle);
  }
  const auto shape = CommonShape(inputs);
  if (!is_valid(*out, kernel.outputs) || !shape) return ACLNN_ERR_PARAM_INVALID;
  const bool fits = *shape == out->shape;
  if (!fits && !Has("gate-takes-any-output-shape")) return ACLNN_ERR_PARAM_INVALID;
  if (out->rank() == 2 && out->shape[0] > 65535 && inputs.back().rank() == 1 && Has("gate-refuses-a-long-broadcast"))
    return ACLNN_ERR_PARAM_INVALID;
  if (inputs.size() > 1 && Has("gate-ignores-second-strides") && inputs[1].span() >= inputs[1].count())
    inputs[1].strides = inputs[1].DenseStrides();
  if (inputs.size() > 2 && Has("pick-ignores-third-offset")) inputs[2].offset = 0;
  *size = 0;
  *executor = Hold([=, result = *out] {
    if (fits && result.count() > 0) Run(kernel, inputs, result);
  });
  return ACLNN_SUCCESS;
}

// `make` gives the kernel for the scalar's value.
aclnnStatus PlanWithScalar(const aclScalar* scalar, const std::function<Kernel(double)>& make,
                           const std::vector<const Tensor*>& inputs, const Tensor* out, uint64_t* size,
                           aclOpExecutor** executor) {
  if (scalar == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
  const DefaultMode mode;
  return Plan(make(Load(scalar->dtype, scalar->bytes).re), inputs, out, size, executor);
}

Kernel ScaledSinh(double alpha) {
  return {{{ACL_FLOAT, ACL_FLOAT16}}, {ACL_FLOAT, ACL_FLOAT16}, [=](const Values& x, aclDataType) {
            if (Has("sinh-cancels-near-zero") && std::fabs(x[0]) < 0.01)
              return alpha * (ToFloat(std::exp(x[0])) - ToFloat(std::exp(-x[0]))) / 2;
            if (Has("sinh-overflows-early") && std::isinf(ToFloat(std::exp(std::fabs(x[0])))))
              return alpha * x[0] * INFINITY;
            return static_cast<double>(alpha * std::sinh(static_cast<long double>(x[0])));
          }};
}

uint32_t Low32(double whole) { return static_cast<uint32_t>(static_cast<int64_t>(whole)); }

// Scalars are read as doubles here, which lose the low bits that a product of integers needs.
bool IsTooLongForIntegers(const aclScalar* alpha, const Tensor* self, const Tensor* other) {
  return alpha != nullptr && self != nullptr && other != nullptr && !IsReal(self->dtype) && !IsReal(other->dtype) &&
         (alpha->dtype == ACL_INT64 || alpha->dtype == ACL_UINT64) &&
         std::fabs(Load(alpha->dtype, alpha->bytes).re) >= 0x1p53;
}

// As a device would: it rounds alpha, unless that would overflow, and then the product.
Kernel Axpy(double alpha) {
  const std::vector dtypes = {ACL_FLOAT, ACL_FLOAT16, ACL_INT32};
  return {{dtypes, dtypes}, dtypes, [=](const Values& x, aclDataType type) {
            const double factor = std::isinf(RoundTo(type, alpha)) ? alpha : RoundTo(type, alpha);
            if (IsReal(type)) return RoundTo(type, x[0] + RoundTo(type, factor * x[1]));
            if (x[0] == INT32_MIN && x[1] == -1 && Has("axpy-traps-on-one-pair")) std::raise(SIGFPE);
            auto sum = static_cast<double>(x[0] + static_cast<long double>(alpha) * x[1]);
            if (std::fabs(alpha) < 0x1p53 && alpha == std::floor(alpha))
              sum = static_cast<int32_t>(Low32(x[0]) + Low32(alpha) * Low32(x[1]));
            return Has("axpy-adds-integers-as-floats") ? ToFloat(sum) : sum;
          }};
}

Kernel Below(double limit, const std::vector<aclDataType>& outputs) {
  return {{{ACL_FLOAT, ACL_UINT8, ACL_BOOL}}, outputs, [=](const Values& x, aclDataType type) {
            const bool wraps = !IsReal(type) && limit == std::floor(limit) && Has("below-wraps-its-scalar");
            return x[0] < (wraps ? limit - 256 * std::floor(limit / 256) : limit);
          }};
}

Kernel Ratio(double divisor) {
  const std::vector dtypes = {ACL_FLOAT, ACL_FLOAT16};
  return {{dtypes}, dtypes, [=](const Values& x, aclDataType type) {
            return x[0] / (Has("ratio-narrows-its-scalar") ? RoundTo(type, divisor) : divisor);
          }};
}

Kernel Notch(double edge) {
  return {{{ACL_FLOAT}}, {ACL_FLOAT}, [=](const Values& x, aclDataType) {
            const bool takes_the_edge = std::fabs(edge) > 1000 && Has("notch-takes-the-edge");
            return x[0] > ToFloat(edge) || (takes_the_edge && x[0] == ToFloat(edge)) ? x[0] : -x[0];
          }};
}

Kernel OfFloat(float (*function)(float)) {
  return {{{ACL_FLOAT}}, {ACL_FLOAT}, [=](const Values& x, aclDataType) { return function(static_cast<float>(x[0])); }};
}

}  // namespace
}  // namespace opconform::specimen

using namespace opconform::specimen;

ENTRY_POINTS(ScaledSinh, const Tensor* self, const aclScalar* alpha, Tensor* out) {
  return PlanWithScalar(alpha, ScaledSinh, {self}, out, size, executor);
}

ENTRY_POINTS(Gate, const Tensor* self, const Tensor* other, Tensor* out) {
  const auto gate = [](const Values& x, aclDataType) { return x[0] * std::erf(x[1]); };
  return Plan({{{ACL_FLOAT}, {ACL_FLOAT}}, {ACL_FLOAT}, gate}, {self, other}, out, size, executor);
}

ENTRY_POINTS(Axpy, const Tensor* self, const Tensor* other, const aclScalar* alpha, Tensor* out) {
  if (IsTooLongForIntegers(alpha, self, other)) return ACLNN_ERR_PARAM_INVALID;
  return PlanWithScalar(alpha, Axpy, {self, other}, out, size, executor);
}

ENTRY_POINTS(InplaceAxpy, Tensor* self, const Tensor* other, const aclScalar* alpha) {
  if (IsTooLongForIntegers(alpha, self, other)) return ACLNN_ERR_PARAM_INVALID;
  const auto make = [](double value) { return Axpy(Has("axpy-in-place-drops-alpha") ? 1 : value); };
  return PlanWithScalar(alpha, make, {self, other}, self, size, executor);
}

ENTRY_POINTS(Above, const Tensor* self, const Tensor* other, Tensor* out) {
  const auto above = [](const Values& x, aclDataType) {
    if (Has("above-compares-integers-as-floats")) return ToFloat(x[0]) > ToFloat(x[1]);
    return Has("above-is-true-for-nan") ? !(x[0] <= x[1]) : x[0] > x[1];
  };
  return Plan({{{ACL_FLOAT, ACL_INT32}, {ACL_FLOAT, ACL_INT32}}, {ACL_BOOL}, above}, {self, other}, out, size,
              executor);
}

ENTRY_POINTS(Pick, const Tensor* mask, const Tensor* yes, double floor, const Tensor* no, Tensor* out) {
  const auto pick = [=](const Values& x, aclDataType) { return std::max(x[0] != 0 ? x[1] : x[2], floor); };
  if (std::fabs(floor) > 8 && !Has("pick-takes-any-floor")) return ACLNN_ERR_PARAM_INVALID;
  return Plan({{{ACL_BOOL}, {ACL_FLOAT}, {ACL_FLOAT}}, {ACL_FLOAT}, pick}, {mask, yes, no}, out, size, executor);
}

ENTRY_POINTS(Below, const Tensor* self, const aclScalar* other, Tensor* out) {
  if (other != nullptr && other->dtype == ACL_INT64 && Has("below-refuses-int64-scalars"))
    return ACLNN_ERR_PARAM_INVALID;
  return PlanWithScalar(other, [](double limit) { return Below(limit, {ACL_BOOL}); }, {self}, out, size, executor);
}

ENTRY_POINTS(InplaceBelow, Tensor* self, const aclScalar* other) {
  const auto make = [](double limit) {
    if (Has("below-in-place-takes-only-bool")) return Below(limit, {ACL_BOOL});
    return Below(limit, {ACL_FLOAT, ACL_UINT8, ACL_BOOL});
  };
  return PlanWithScalar(other, make, {self}, self, size, executor);
}

ENTRY_POINTS(Ratio, const Tensor* self, const aclScalar* other, Tensor* out) {
  return PlanWithScalar(other, Ratio, {self}, out, size, executor);
}

ENTRY_POINTS(InplaceRatio, Tensor* self, const aclScalar* other) {
  if (other != nullptr && other->dtype == ACL_DOUBLE && Has("ratio-in-place-refuses-double-scalars"))
    return ACLNN_ERR_PARAM_INVALID;
  const auto make = [](double divisor) {
    Kernel kernel = Ratio(divisor);
    kernel.inputs[0].push_back(ACL_BF16);
    kernel.outputs.push_back(ACL_BF16);
    kernel.compute = [right = kernel.compute](const Values& x, aclDataType type) {
      return type == ACL_BF16 && x[0] == 0x1.2p90 && Has("ratio-in-place-spoils-one-bf16") ? 0 : right(x, type);
    };
    return kernel;
  };
  return PlanWithScalar(other, make, {self}, self, size, executor);
}

ENTRY_POINTS(Notch, const Tensor* self, const aclScalar* edge, Tensor* out) {
  return PlanWithScalar(edge, Notch, {self}, out, size, executor);
}

ENTRY_POINTS(Silu, const Tensor* self, Tensor* out) {
  const std::vector dtypes = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16};
  const auto silu = [](const Values& x, aclDataType) {
    return x[0] == -HUGE_VAL ? -0.0 : x[0] / (1 + std::exp(-x[0]));
  };
  return Plan({{dtypes}, {self != nullptr ? self->dtype : ACL_FLOAT}, silu}, {self}, out, size, executor);
}

ENTRY_POINTS(Expf, const Tensor* x, Tensor* out) { return Plan(OfFloat(expf), {x}, out, size, executor); }
ENTRY_POINTS(Sinf, const Tensor* x, Tensor* out) { return Plan(OfFloat(sinf), {x}, out, size, executor); }
ENTRY_POINTS(Tanhf, const Tensor* x, Tensor* out) { return Plan(OfFloat(tanhf), {x}, out, size, executor); }
ENTRY_POINTS(Lgammaf, const Tensor* x, Tensor* out) { return Plan(OfFloat(lgammaf), {x}, out, size, executor); }
