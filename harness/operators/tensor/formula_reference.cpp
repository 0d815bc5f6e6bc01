// The references of an operator whose description has formulas.
#include "harness/base/describe.h"
#include "harness/base/excuse.h"
#include "harness/base/review.h"
#include "harness/base/text.h"
#include "harness/check/bounded_reference.h"
#include "harness/operators/described/computation.h"
#include "harness/operators/described/own_rules.h"
#include "harness/operators/tensor/copy_reference.h"
#include "oracle/work_budget.h"

namespace opconform::harness {
namespace {

// About two seconds of work.
constexpr double kMostTerms = 0x1p27;
constexpr int64_t kSampledRun = 64;

class FormulaReference : public BoundedReference {
 public:
  FormulaReference(const TensorDescription& description, const CallResult& result, size_t output, const Terms& terms,
                   const Criteria& criteria, std::unique_ptr<CallEvaluation> evaluation)
      : BoundedReference(result, output, terms, criteria),
        description_(description),
        evaluation_(std::move(evaluation)),
        evaluator_(evaluation_->Evaluator()) {
    const double work = evaluator_->TermsPerElement() * static_cast<double>(Count(tensor().shape));
    const double most = std::max(kMostTerms, 4 * static_cast<double>(Size(result.call)));
    if (work > most) JudgeOneRunIn(static_cast<int64_t>(std::ceil(work / most)), kSampledRun);
    const int64_t counted = std::max(static_cast<int64_t>(std::min(work, most)), Size(result.call));
    oracle::WorkBudget::Grant(counted * oracle::WorkBudget::kStepsPerTerm);
  }

 private:
  void Compute(int64_t first, std::span<const std::byte> actual, std::span<Expected> expected) override {
    chosen_.resize(type().kind == NumberKind::kInteger ? actual.size() / type().Size() : 0);
    if (!chosen_.empty()) LoadValues(type(), actual, chosen_);
    enclosures_.resize(expected.size());
    evaluation_->ForEachRun(first, std::ssize(expected), [&](int64_t start, int64_t before, int64_t length) {
      evaluator_->Enclose(start, chosen_.empty() ? chosen_ : std::span(chosen_).subspan(before, length),
                          std::span(enclosures_).subspan(before, length));
    });
    // In FLOAT and DOUBLE, the rounding of a sum's terms is within the allowance already.
    const bool is_narrow = std::min(units().computed.precision, units().output.precision) < oracle::kFloat.precision;
    std::ranges::transform(enclosures_, expected.begin(), [&](const oracle::Enclosure& own) {
      const auto part = [&](size_t i) {
        return own.low[i] == 0 ? own.value[i] : own.value[i] + static_cast<long double>(own.low[i]);
      };
      return Expected{part(0), part(1), own.error, is_narrow ? own.largest_term : 0};
    });
    const DTypeInfo& on_the_way = Info(terms().judged_as);
    if (on_the_way.IsFloating() || !type().IsFloating()) return;
    // The result may have been an integer before it was cast.
    for (Expected& own : expected) {
      if (on_the_way.kind == NumberKind::kBool) own.real = own.real != 0 ? 1 : 0;
      own.allowance += !HoldsInteger(on_the_way, own.real) ? HUGE_VAL : own.allowance > 0 ? 1 : 0;
    }
  }

  std::string DescribeInputs(int64_t index) const override {
    const Call& call = result().call;
    std::vector<std::string> elements;
    evaluation_->ForEachRun(index, 1, [&](int64_t start, int64_t /*before*/, int64_t /*length*/) {
      for (const oracle::Run& read : evaluation_->Tracer()->Reads(start)) {
        if (read.input < 0 || evaluation_->inputs()[read.input].inputs().empty()) continue;
        const auto [input, offset] = evaluation_->Locate(read.input, read.offset);
        const std::string text = DescribeElementAt(call, call.prototype().inputs()[input], offset) + " = " +
                                 DescribeElement(Info(call.Input(input)->dtype), result().inputs[input](offset, 1), 0);
        if (!Contains(elements, text)) elements.push_back(text);
      }
    });
    return elements.empty() ? DescribeRows(description_, result(), output(), index) : Join(elements, ", ");
  }

  const TensorDescription& description_;
  std::unique_ptr<CallEvaluation> evaluation_;
  std::unique_ptr<oracle::TensorEvaluation> evaluator_;
  std::vector<double> chosen_;
  std::vector<oracle::Enclosure> enclosures_;
};

class FormulaReferences : public ReferenceSource {
 public:
  explicit FormulaReferences(SharedTensorDescription description) : description_(std::move(description)) {}

  std::unique_ptr<Reference> ReferenceFor(const CallResult& result, size_t output,
                                          Judgement& judgement) const override {
    const Call& call = result.call;
    const Criteria& criteria = judgement.criteria();
    auto evaluation = std::make_unique<CallEvaluation>(*description_, result, output, criteria.product);
    if (evaluation->formula().roots.empty()) {
      judgement.ExcuseValues(Excuse::kUnspecifiedOutput, Count(call.Output(output)->shape));
      return nullptr;
    }
    Reference::Terms terms = TermsOf(*description_, call, output, criteria.product);
    const DType dtype = call.Output(output)->dtype;
    const bool has_one_dtype =
        std::ranges::count(DataInputsOf(call), dtype, &Tensor::dtype) == std::ssize(DataInputsOf(call)) &&
        ComputedDType(*description_, call) == dtype;
    const bool has_every_input =
        std::ranges::none_of(evaluation->inputs(), [](const Members& input) { return input.inputs().empty(); });
    if (!evaluation->formula().is_rearrangement || !has_one_dtype || !has_every_input)
      return std::make_unique<FormulaReference>(*description_, result, output, terms, criteria, std::move(evaluation));
    terms.copy_rule = description_->copy_rule;
    return MakeCopyReference(result, output, terms, criteria, std::move(evaluation));
  }

 private:
  SharedTensorDescription description_;
};

}  // namespace

std::shared_ptr<const ReferenceSource> MakeFormulaReferences(SharedTensorDescription description) {
  return std::make_shared<FormulaReferences>(std::move(description));
}

Reference::Terms TermsOf(const TensorDescription& description, const Call& call, size_t output, Product product) {
  const CallRules chosen = RulesFor(description, call, product);
  const DType computed = ComputedDType(description, call).value_or(DType::kFloat);
  Reference::Terms terms{
      .judged_as = UsualOutputDType(description, call, output),
      .opencl = description.opencl,
      .rounded_to = chosen.rounds_to,
      .dispute = HasOpenLargeScalar(description, chosen, call, computed) ? &rules::kLargeScalar : nullptr};
  // Where no page says how dtypes mix, a library may compute in any of them.
  for (const Tensor* input : DataInputsOf(call)) {
    const DTypeInfo& type = Info(input->dtype);
    if (type.IsFloating() && type.format.precision < terms.rounded_to.value_or(Info(computed).format).precision &&
        !DTypeAttribute(call) && Contains(Review(call, product), &rules::kMixedOpen))
      terms.rounded_to = type.format;
  }
  return terms;
}

}  // namespace opconform::harness
