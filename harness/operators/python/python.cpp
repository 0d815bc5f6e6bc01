#include "harness/operators/python/python.h"

#include <fmt/format.h>

#include "harness/base/error.h"
#include "harness/base/excuse.h"
#include "harness/base/review.h"
#include "harness/check/bounded_reference.h"
#include "harness/check/values.h"
#include "harness/operators/python/channel.h"

namespace opconform::harness {
namespace {

// A larger output would make a case file of many megabytes, so only a window of it is stored.
constexpr int64_t kMostStored = int64_t{1} << 17;
constexpr int64_t kStoredWindow = 4096;

// A double cannot hold a 64-bit integer, which is therefore the sum of two.
int64_t DoublesOf(DType dtype) { return dtype == DType::kInt64 || dtype == DType::kUint64 ? 2 : Info(dtype).Parts(); }

bool IsLoaded(const Call& call) { return ThePythonChannel().operators.contains(call.op->name()); }

// Python never sees the in-place form.
std::string RequestFor(const Call& call, std::string_view members, std::span<const ElementReader> inputs) {
  return PythonRequest(call.in_place ? OutOfPlace(call) : call, members, inputs);
}

// Throws InputError with what went wrong.
std::string Ask(const Call& call, const std::string& request) {
  if (!IsLoaded(call)) {
    throw InputError(
        fmt::format("the case holds no values for this call, and {} runs only if the command line names it",
                    call.op->signature().reference));
  }
  std::string answer = ThePythonChannel().ask(request);
  if (answer[0] == kPythonDone) return answer.erase(0, 1);
  throw InputError(fmt::format("the reference {} {}", call.op->signature().reference, answer.substr(1)));
}

// Of all that the values depend on. Case files hold it, so it never changes.
uint64_t DigestOf(const CallResult& result, size_t output) {
  const Call& call = result.call;
  uint64_t digest = output;
  for (const Tensor* tensor : TensorsOf(call))
    digest = SeedOf(digest, fmt::format("{} {}", Name(tensor->dtype), fmt::join(tensor->shape, ",")));
  for (const Argument& argument : AttributesOf(call)) {
    const auto* scalar = std::get_if<Scalar>(&argument);
    const auto* array = std::get_if<IntArray>(&argument);
    digest = SeedOf(digest, scalar != nullptr  ? fmt::format("{} {}", Name(scalar->dtype), scalar->bits)
                            : array != nullptr ? fmt::format("[{}]", fmt::join(*array, ","))
                                               : "null");
  }
  for (size_t i = 0; i < result.inputs.size(); ++i) {
    const auto elements = result.inputs[i](0, Count(call.Input(i)->shape));
    digest = SeedOf(digest, {reinterpret_cast<const char*>(elements.data()), elements.size()});
  }
  return digest;
}

const StoredValues* FindStored(const CallResult& result, size_t output) {
  const std::vector<StoredValues>& all = result.call.expected;
  const auto found = all.empty() ? all.end() : std::ranges::find(all, DigestOf(result, output), &StoredValues::digest);
  return found == all.end() ? nullptr : &*found;
}

// With `ulps` and the library's outputs, the allowances may stop growing once those are within that of them.
StoredValues AskForValues(const CallResult& result, size_t output, std::optional<double> ulps,
                          std::optional<oracle::Format> rounded_to) {
  const Call& call = result.call;
  std::string request =
      RequestFor(call,
                 fmt::format(R"("do":"values","ulps":{},"rounding":{})", ulps ? fmt::format("{}", *ulps) : "null",
                             rounded_to ? std::ldexp(1, -rounded_to->precision) : 0),
                 result.inputs);
  for (size_t i = 0; ulps && i < result.outputs.size(); ++i) {
    const auto elements = result.outputs[i](0, Count(call.Output(i)->shape));
    request.append(reinterpret_cast<const char*>(elements.data()), elements.size());
  }
  // One answer holds all the outputs, and a list may have dozens.
  thread_local std::string asked;
  thread_local std::string answer;
  if (output == 0 || request != asked) answer = Ask(call, request);
  asked = output + 1 < OutputsOf(call).size() ? std::move(request) : std::string();
  size_t offset = 0;
  StoredValues found;
  for (size_t i = 0; i <= output; ++i) {
    found.allowances.resize(Count(call.Output(i)->shape));
    found.values.resize(found.allowances.size() * DoublesOf(call.Output(i)->dtype));
    for (std::vector<double>* part : {&found.values, &found.allowances})
      offset += answer.copy(reinterpret_cast<char*>(part->data()), part->size() * sizeof(double), offset);
  }
  return found;
}

class PythonReference : public BoundedReference {
 public:
  PythonReference(const CallResult& result, size_t output, const Terms& terms, const Criteria& criteria,
                  const PythonDetails& details)
      : BoundedReference(result, output, terms, criteria), details_(details) {}

  StoredValues known;

 private:
  void Compute(int64_t first, std::span<const std::byte> /*actual*/, std::span<Expected> expected) override {
    const int64_t doubles = DoublesOf(type().dtype);
    for (int64_t i = first - known.first; Expected & own : expected) {
      own = {.allowance = HUGE_VAL};
      if (i >= 0 && i < std::ssize(known.allowances) && (i + 1) * doubles <= std::ssize(known.values)) {
        own = {.real = known.values[i * doubles], .allowance = known.allowances[i]};
        if (doubles == 2) (type().IsFloating() ? own.imaginary : own.real) += known.values[2 * i + 1];
      }
      ++i;
    }
  }

  std::string DescribeInputs(int64_t index) const override {
    return fmt::format("{}, according to {}",
                       details_.describe_inputs ? details_.describe_inputs(result(), output(), index) : "these inputs",
                       result().call.op->signature().reference);
  }

  const PythonDetails& details_;
};

// The result may have had the dtype of the least precise floating input.
Reference::Terms UsualTerms(const Call& call, size_t output, const OpenClLimits& opencl) {
  DType judged_as = call.Output(output)->dtype;
  for (const Tensor* input : InputsOf(call)) {
    const DTypeInfo& type = Info(input->dtype);
    if (type.IsFloating() && Info(judged_as).IsFloating() && type.format.precision < Info(judged_as).format.precision)
      judged_as = input->dtype;
  }
  return {.judged_as = judged_as, .opencl = opencl};
}

class PythonReferences : public ReferenceSource {
 public:
  explicit PythonReferences(PythonDetails details) : details_(std::move(details)) {}

  Reference::Terms TermsOf(const Call& call, size_t output, Product product) const {
    return details_.terms ? details_.terms(call, output, product) : UsualTerms(call, output, details_.opencl);
  }

  std::unique_ptr<Reference> ReferenceFor(const CallResult& result, size_t output,
                                          Judgement& judgement) const override {
    const Call& call = result.call;
    const Criteria& criteria = judgement.criteria();
    const Reference::Terms terms = TermsOf(call, output, criteria.product);
    auto reference = std::make_unique<PythonReference>(result, output, terms, criteria, details_);
    if (const StoredValues* stored = FindStored(result, output)) {
      const bool is_whole = std::ssize(stored->allowances) >= Count(call.Output(output)->shape);
      if (!is_whole && !IsLoaded(call))
        judgement.Omit("the case holds only some of its values", {}, Excuse::kNotStored);
      if (is_whole || !IsLoaded(call)) {
        reference->known = *stored;
        return reference;
      }
    }
    const Limit& limit = reference->limits()[criteria.standards.chosen()];
    const double ulps = limit.kind == Limit::Kind::kUlp ? limit.ulps : limit.opencl_ulps;
    try {
      reference->known =
          AskForValues(result, output, result.outputs.empty() ? std::nullopt : std::optional(ulps), terms.rounded_to);
      return reference;
    } catch (const InputError& error) {
      // A call that was only a guess is then most likely invalid, and nobody has vouched for a folder's own file.
      const Contract& contract = call.op->contract();
      const bool is_excused = IsLoaded(call) && (contract.IsGuess(call) || !contract.DefinesValues(call));
      judgement.Omit(error.what(), BoundedRules(), is_excused ? std::optional(Excuse::kNoFormula) : std::nullopt);
      return nullptr;
    }
  }

 private:
  PythonDetails details_;
};

// The one checker of values, with a source that WithStoredValues can reach.
class PythonChecker : public ResultChecker {
 public:
  explicit PythonChecker(PythonDetails details) : source_(std::make_shared<PythonReferences>(std::move(details))) {}

  void Check(const CallResult& result, Judgement& judgement) const override { values_->Check(result, judgement); }
  Bytes RoundedResult(const Call& call, std::span<const ElementReader> inputs, size_t output) const override {
    return values_->RoundedResult(call, inputs, output);
  }

  // Adds those of each output. Of a large one, it keeps those around the element `wrong` of it.
  void Store(const CallResult& result, const Claim& wrong, Product product, std::vector<StoredValues>& all) const {
    for (size_t output = 0; output < OutputsOf(result.call).size(); ++output) {
      const uint64_t digest = DigestOf(result, output);
      const int64_t count = Count(result.call.Output(output)->shape);
      if (count == 0 || std::ranges::count(all, digest, &StoredValues::digest) > 0) continue;
      const StoredValues* earlier = FindStored(result, output);
      StoredValues& stored = all.emplace_back(
          earlier != nullptr
              ? *earlier
              : AskForValues(result, output, std::nullopt, source_->TermsOf(result.call, output, product).rounded_to));
      stored.digest = digest;
      if (std::ssize(stored.allowances) <= kMostStored) continue;
      const int64_t middle = wrong.output == output && !wrong.arguments.empty() ? wrong.arguments[0] : 0;
      stored.first = std::clamp<int64_t>(middle - kStoredWindow / 2, 0, count - kStoredWindow);
      for (std::vector<double>* part : {&stored.values, &stored.allowances}) {
        const int64_t each = std::ssize(*part) / count;
        *part = {part->begin() + stored.first * each, part->begin() + (stored.first + kStoredWindow) * each};
      }
    }
  }

 private:
  std::shared_ptr<const PythonReferences> source_;
  std::shared_ptr<const ResultChecker> values_ = MakeValueChecker(source_);
};

// Of the given elements, or else of the call's own data.
std::vector<ElementReader> ReadersOf(const Call& call, const std::vector<Bytes>* inputs = nullptr) {
  std::vector<ElementReader> readers;
  for (const Tensor* input : InputsOf(call)) {
    const DTypeInfo& type = Info(input->dtype);
    readers.push_back(
        ReaderOf(inputs != nullptr ? (*inputs)[readers.size()] : Generate(input->data, type, 0, Count(input->shape)),
                 type.Size()));
  }
  return readers;
}

}  // namespace

std::shared_ptr<const ResultChecker> MakePythonChecker(PythonDetails details) {
  return std::make_shared<PythonChecker>(std::move(details));
}

std::optional<Case> WithGoldenInputs(const Case& test_case, Product product) {
  std::optional<Case> changed;
  for (size_t step = 0; step < test_case.steps.size() && !ThePythonChannel().operators.empty(); ++step) {
    const Call& call = test_case.steps[step];
    if (!IsLoaded(call) || !ThePythonChannel().operators.at(call.op->name()) || !call.expected.empty() ||
        !HasJudgedValues(call, product))
      continue;
    const std::vector<ElementReader> inputs = ReadersOf(call);
    const std::string answer = Ask(call, RequestFor(call, R"("do":"inputs")", inputs));
    std::span<const std::byte> rest = std::as_bytes(std::span(answer));
    if (!changed) changed = test_case;
    for (size_t i = 0; i < inputs.size(); ++i) {
      Tensor& input = *changed->steps[step].Input(i);
      const std::span<const std::byte> before = inputs[i](0, Count(input.shape));
      if (!std::ranges::equal(before, rest.first(before.size())))
        input.data = LiteralOf(Info(input.dtype), rest.first(before.size()));
      rest = rest.subspan(before.size());
    }
  }
  return changed;
}

void TryReference(const Call& call, Product product) {
  const Case given{"", {call}};
  const Call made = WithGoldenInputs(given, product).value_or(given).steps[0];
  AskForValues({made, ReadersOf(made)}, 0, std::nullopt, std::nullopt);
}

bool UsesPython(const Case& test_case) {
  return std::ranges::any_of(test_case.steps, [](const Call& call) { return !call.op->signature().reference.empty(); });
}

Case WithStoredValues(const Case& test_case, const Violation& violation, std::span<const StepDetail> details,
                      Product product) {
  Case stored = WithGoldenInputs(test_case, product).value_or(test_case);
  for (int step = 0; step < std::ssize(stored.steps); ++step) {
    Call& call = stored.steps[step];
    const auto* checker = dynamic_cast<const PythonChecker*>(&call.op->checker());
    if (checker == nullptr || !HasJudgedValues(call, product)) continue;
    const Claim wrong = step == violation.step ? violation.claim : Claim();
    std::vector<StoredValues> values;
    for (const StepDetail& detail : details) {
      if (detail.step == step) checker->Store({call, ReadersOf(call, &detail.inputs)}, wrong, product, values);
    }
    if (values.empty()) checker->Store({call, ReadersOf(call)}, wrong, product, values);
    call.expected = std::move(values);
  }
  return stored;
}

}  // namespace opconform::harness
