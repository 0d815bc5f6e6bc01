#include "fuzz/worker/features.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/base/allocation.h"
#include "harness/base/tensor.h"

namespace opconform::fuzz {
namespace {

using namespace harness;

// Cases past this size would make the corpus slow to read.
constexpr int64_t kLargestKept = int64_t{1} << 13;
constexpr int64_t kMostCallsKept = 4;

int LayoutClass(const Tensor* tensor) {
  int traits = tensor->offset != 0 ? 1 : 0;
  if (!tensor->strides) return traits | (tensor->storage ? 2 : 0);
  const Shape& strides = *tensor->strides;
  traits |= 4 | (std::ranges::is_sorted(strides, std::greater()) ? 0 : 8);
  traits |= strides.empty() || strides.back() == 1 ? 0 : 16;
  return MayOverlapItself(*tensor) ? 32 + (std::ranges::count(strides, 0) > 0 ? 1 : 0) : traits;
}

int SizeClass(int64_t size) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(size))); }

// The sign, and the exponent ever more coarsely away from 1.
int NumberClass(double value) {
  const int exponent = value == 0 ? -4096 : std::isnan(value) ? 8192 : std::isinf(value) ? 4096 : std::ilogb(value);
  return 4 * SizeClass(std::abs(exponent)) + (exponent < 0 ? 2 : 0) + (std::signbit(value) ? 1 : 0);
}

// Narrow near the limits, so that an input which comes closer to one is kept and changed further.
int ErrorBand(double ulps) {
  return ulps <= 0.5 ? (ulps > 0 ? 1 : 0) : 2 + static_cast<int>(8 * std::log2(2 * std::min(ulps, 64.0)));
}

int AttributeClass(const Argument& attribute) {
  if (const auto* scalar = std::get_if<Scalar>(&attribute)) return NumberClass(scalar->Value());
  const auto* array = std::get_if<IntArray>(&attribute);
  if (array == nullptr) return -1;
  int traits = 0;
  for (const int64_t amount : *array) traits = 5 * traits + static_cast<int>(std::clamp<int64_t>(amount, -1, 2) + 2);
  return traits;
}

class Collector {
 public:
  Collector() { features_.reserve(128); }

  std::vector<uint32_t> Take() { return std::move(features_); }

  void AddCall(const Call& call) {
    const DType dtype = LeadingDType(call);
    const Tensor& first = *call.Input();
    const size_t rank = first.shape.size();
    Add("dtypes", call.op, dtype, call.Output()->dtype, call.in_place);
    for (const size_t position : call.prototype().tensors())
      Add("layout", call.op, dtype, position, LayoutClass(call.TensorAt(position)), call.in_place);
    Add("rank", call.op, rank, first.strides.has_value(), call.Output()->shape == first.shape);
    Add("rank and dtype", call.op, dtype, rank);
    Add("size", call.op, dtype, SizeClass(Size(call)));
    Add("protocol", call.op, call.protocol.fill, call.protocol.stream, call.protocol.reuse, call.in_place);
    Add("caller", call.op, call.protocol.launcher, call.protocol.float_mode, call.protocol.placement,
        call.protocol.strides);
    for (const size_t i : call.prototype().attributes()) {
      Add("attribute", call.op, dtype, i, AttributeClass(call.arguments[i]));
      if (const auto* scalar = std::get_if<Scalar>(&call.arguments[i])) Add("scalar", call.op, dtype, scalar->dtype);
    }
  }

  void AddPair(const Call& a, const Call& b) {
    const DType dtype = LeadingDType(a);
    if (a.op != b.op || a.Input()->shape != b.Input()->shape || dtype != LeadingDType(b)) return;
    const bool same_input = *a.Input() == *b.Input();
    const bool same_attributes = AttributesOf(a) == AttributesOf(b);
    Add("pair", a.op, a.protocol.order, a.protocol.stream == b.protocol.stream, same_attributes);
    Add("pair's layouts", a.op, dtype, same_input, a.in_place == b.in_place, same_attributes);
    for (size_t i = 0; i < a.prototype().attributes().size() && same_input; ++i) {
      const auto* first = std::get_if<Scalar>(&a.Attribute(i));
      const auto* second = std::get_if<Scalar>(&b.Attribute(i));
      if (first == nullptr || second == nullptr) continue;
      Add("pair's attributes", a.op, dtype, i, std::countr_zero(first->bits ^ second->bits) / 16, Size(a) >= 128);
    }
  }

  void AddScript(const Case& test_case) {
    const std::vector<Action>& script = test_case.script;
    for (size_t i = 2; i < script.size(); ++i) {
      Add("actions", script[i - 2].verb, script[i - 1].verb, script[i].verb, script[i - 1].stream == script[i].stream);
      Add("action", test_case.steps[script[i].step].op, script[i - 1].verb, script[i].verb);
    }
  }

  void AddPath(const Path& path) {
    for (const int64_t branch : path.branches) Add("branch", path.tiling_key.value_or(0), branch);
  }

  void AddOutcome(const Call& last, const Outcome& outcome) {
    for (const auto& [rule, operators] : outcome.measurements.rule_cases) {
      if (!operators.contains(last.op->name())) continue;
      Add("rule", last.op, rule, last.in_place, outcome.refusal.has_value());
      if (!outcome.refusal) Add("rule and dtype", last.op, rule, LeadingDType(last));
    }
    for (const auto& [op_dtype, accuracy] : outcome.measurements.accuracy) {
      Add("error band", op_dtype.op, op_dtype.dtype, ErrorBand(accuracy.worst.ulps));
      Add("worst input", op_dtype.op, LeadingDType(last), NumberClass(accuracy.worst.input_value));
    }
  }

 private:
  static uint64_t Hash(std::string_view text) { return std::hash<std::string_view>()(text); }
  static uint64_t Hash(const Operator* op) { return Hash(op->name()); }
  template <typename Value>
    requires std::is_arithmetic_v<Value> || std::is_enum_v<Value>
  static uint64_t Hash(Value value) {
    return static_cast<uint64_t>(value);
  }

  template <typename... Traits>
  void Add(std::string_view family, const Traits&... traits) {
    uint64_t hash = Hash(family);
    ((hash = SplitMix(hash, Hash(traits))), ...);
    features_.push_back(hash % kFeatureSlots);
  }

  std::vector<uint32_t> features_;
};

}  // namespace

std::vector<uint32_t> FeaturesOf(const Case& test_case, const Outcome& outcome) {
  Collector collector;
  const std::vector<Call>& steps = test_case.steps;
  if (CallCount(test_case) > kMostCallsKept || WideSpanBytes(test_case) > 0) return {};
  // Some paths through a kernel need a large call.
  collector.AddPath(outcome.path);
  if (Size(test_case) > kLargestKept) return collector.Take();
  if (!test_case.script.empty()) {
    collector.AddScript(test_case);
    return collector.Take();
  }
  collector.AddOutcome(steps.back(), outcome);
  // There is no end to the ways of being refused, so only the rules tell those cases apart.
  uint64_t computed = 0;
  for (const auto& [op_dtype, calls] : outcome.measurements.calls) computed += calls;
  for (size_t i = 0; i < steps.size() && computed == steps.size(); ++i) {
    collector.AddCall(steps[i]);
    if (i > 0) collector.AddPair(steps[i - 1], steps[i]);
  }
  return collector.Take();
}

}  // namespace opconform::fuzz
