#include "harness/operators/elementwise.h"

#include "harness/cases/view.h"
#include "harness/generate/sweeps.h"
#include "harness/judge/values.h"
#include "harness/operators/review.h"
#include "harness/operators/rules.h"

namespace opconform::harness {
namespace {

constexpr int64_t kLongestDistinctSample = 4096;

}  // namespace

void Elementwise::Review(const Call& call, Product product, Clauses& clauses) const {
  const std::vector<DType> listed = OnProduct(call.in_place ? description_.outputs : description_.inputs, product);
  if (call.self && !Contains(listed, call.self->dtype)) clauses.push_back(&rules::kInputDType);
  if (call.out) ReviewOutput(call, product, clauses);
  if (call.self && call.out && call.self->shape != call.out->shape) clauses.push_back(&rules::kEqualShapes);
  if (HasRankAbove(call, signature().max_rank)) clauses.push_back(&rules::kMaxRank);
  if (HasOtherFormat(call)) clauses.push_back(FormatRule(call));
  if (HasEmptyTensor(call) && description_.empty_tensor != nullptr) clauses.push_back(description_.empty_tensor);
}

void Elementwise::ReviewOutput(const Call& call, Product product, Clauses& clauses) const {
  const DTypeInfo& output = Info(call.out->dtype);
  const bool complex_result = call.self && Info(call.self->dtype).kind == NumberKind::kComplex;
  if (output.kind < (complex_result ? NumberKind::kComplex : NumberKind::kReal)) {
    clauses.push_back(&rules::kCast);
  } else if (!Contains(OnProduct(description_.outputs, product), call.out->dtype)) {
    clauses.push_back(description_.unlisted_output);
    const bool exotic = output.kind == NumberKind::kNotANumber || output.dtype == DType::kComplex32;
    if (exotic && description_.unlisted_output->kind != RuleKind::kRequired) clauses.push_back(&rules::kExoticOutput);
  }
}

std::vector<DType> Elementwise::InputDTypes(Product product) const { return OnProduct(description_.inputs, product); }

Tensor Elementwise::DefaultOutput(const Call& call) const {
  return {Contains(description_.outputs, call.self->dtype) ? call.self->dtype : DType::kFloat, call.self->shape};
}

Call Elementwise::Sample(DType dtype, const Shape& shape, uint64_t variant) const {
  std::call_once(sampled_, [&] { sample_settings_ = Settings(0); });
  const Interval tame = dtype == DType::kBool ? Interval{0, 1} : description_.tame;
  Call call{.op = name(),
            .self = Tensor{.dtype = dtype, .shape = shape, .data = Uniform{tame.low, tame.high, variant}},
            .attributes = sample_settings_[variant % std::min<size_t>(sample_settings_.size(), 3)]};
  // Accuracy is the sweeps' business, so a long sample need not keep the oracle busy.
  if (Count(shape) > kLongestDistinctSample) call.self->data = Repeating(call.self->data, Info(dtype));
  call.out = DefaultOutput(call);
  return call;
}

std::vector<Call> Elementwise::PlainerAttributes(const Call& call) const {
  Call plainer = call;
  plainer.attributes = Settings(0)[0];
  return {plainer};
}

void Elementwise::AddCases(Suite& suite) const { AddSweeps(*this, suite); }

std::vector<Call> Elementwise::GoldenCalls() const { return HardCalls(*this); }

Bytes Elementwise::Reference(const Call& call, std::span<const std::byte> input) const {
  const DTypeInfo& from = Info(call.self->dtype);
  const DTypeInfo& to = Info(call.Result()->dtype);
  const int64_t count = Count(call.self->shape);
  Bytes output(count * to.Size());
  for (int64_t i = 0; i < count; ++i) {
    const std::complex<double> x = LoadValue(from, input, i);
    for (int part = 0; part < from.Parts(); ++part) {
      const oracle::Function& function =
          from.Parts() == 1 ? *description_.formula.real : *description_.formula.complex[part];
      StorePart(to, output, i * to.Parts() + part,
                oracle::CorrectlyRounded(function, {x.real(), x.imag(), ParameterOf(call.attributes)}, to.format));
    }
  }
  return output;
}

void Elementwise::Judge(const Evidence& evidence, Judgement& judgement) const {
  JudgeValues(evidence, description_.formula, ParameterOf(evidence.call.attributes), description_.opencl, judgement);
}

}  // namespace opconform::harness
