#include "harness/run/probe.h"

#include "harness/base/review.h"
#include "harness/base/text.h"
#include "harness/generate/dtype_changes.h"
#include "harness/run/library_under_test.h"

namespace opconform::harness {
namespace {

struct Answer {
  Call call;
  bool accepted;
  RuleList found;  // without a declaration
  bool is_owed;    // once it is declared
};

// The first input and output go in `inputs` and `outputs`. Any other parameter gets a list of its own.
OperatorSupport WithDTypesOf(const Call& call, OperatorSupport declared) {
  const auto add = [](std::vector<DType>& dtypes, DType dtype) {
    if (!Contains(dtypes, dtype)) dtypes.push_back(dtype);
  };
  const size_t input = ParameterAt(call, call.prototype().inputs()[0]).declared;
  const size_t output = ParameterAt(call, call.prototype().outputs()[0]).declared;
  for (size_t position = 0; position < call.arguments.size(); ++position) {
    const Parameter& parameter = ParameterAt(call, position);
    const std::optional<DType> dtype = DTypeAt(call, position);
    if (!dtype) continue;
    const bool is_first_input = parameter.declared == input && parameter.role == Parameter::Role::kData;
    if (is_first_input) add(*declared.inputs, *dtype);
    if (parameter.declared == output) {
      add(*declared.outputs, *dtype);
    } else if (!is_first_input) {
      add(declared.dtypes[call.op->signature().parameters[parameter.declared].name], *dtype);
    }
  }
  return declared;
}

// A small call in each form and dtype, and then each with other dtypes that the page does not rule out. Those come
// second, so that a cast which only some inputs have cannot shut the others out.
std::vector<Answer> Ask(const LibraryUnderTest& library, const Operator& op, std::unique_ptr<Worker>& worker) {
  const Product product = library.product();
  std::vector<Call> calls;
  for (const Overload& overload : OverloadsOf(op, product)) calls.push_back(FullSample(overload));
  for (size_t i = 0, samples = calls.size(); i < samples; ++i) {
    for (const DTypeInfo& type : NamedDTypes())
      std::ranges::move(WithDType(calls[i], type.dtype, product), std::back_inserter(calls));
  }

  std::vector<Answer> answers;
  for (const Call& call : calls) {
    const Case test_case{"probe", {call}};
    bool accepted = false;
    if (library.Concerns(test_case) && !library.IsFromADependency(call.prototype())) {
      if (!library.MaySend(test_case)) continue;
      if (!worker->alive()) worker = library.StartWorker(0);
      const Outcome outcome = library.Run(*worker, test_case);
      if (!outcome.omissions.empty()) throw InputError("cannot probe the library: " + outcome.omissions[0].reason);
      accepted = !outcome.measurements.calls.empty();
    }
    const Support only_this = {{op.name(), WithDTypesOf(call, {std::vector<DType>(), std::vector<DType>()})}};
    answers.push_back({call, accepted, Review(call, product), Review(call, product, only_this).empty()});
  }
  return answers;
}

// How many accepted calls a declaration covers; 0 if it promises one that was refused.
int Score(const std::vector<Answer>& answers, const OperatorSupport& declared, Product product) {
  int covered = 0;
  for (const auto& [call, accepted, found, is_owed] : answers) {
    if ((call.in_place && !declared.in_place) || !DeclaresDTypes(declared, call, product, found)) continue;
    if (!accepted && is_owed) return 0;
    covered += accepted ? 1 : 0;
  }
  return covered;
}

// Adds the accepted calls one by one, as far as the declaration stays true. Then drops the lists that say nothing.
OperatorSupport Widest(const std::vector<Answer>& answers, bool casts, bool mixed_inputs, Product product) {
  OperatorSupport declared{.inputs = std::vector<DType>(),
                           .outputs = std::vector<DType>(),
                           .casts = casts,
                           .in_place = false,
                           .mixed_inputs = mixed_inputs};
  int score = 0;
  const auto keep_if_it_gains = [&](int gain, const OperatorSupport& other) {
    const int other_score = other == declared ? -1 : Score(answers, other, product);
    if (other_score < score + gain) return;
    declared = other;
    score = other_score;
  };
  for (const Answer& answer : answers) {
    if (answer.accepted && !answer.call.in_place) keep_if_it_gains(1, WithDTypesOf(answer.call, declared));
  }
  OperatorSupport other = declared;
  other.in_place = true;
  keep_if_it_gains(1, other);
  if (declared.inputs->empty() && score > 0) declared.inputs.reset();
  for (const auto& [name, dtypes] : other.dtypes) {
    OperatorSupport shorter = declared;
    shorter.dtypes.erase(name);
    keep_if_it_gains(0, shorter);
  }
  return declared;
}

}  // namespace

Support Probe(const Request& request) {
  const LibraryUnderTest library(request);
  const Product product = library.product();
  std::unique_ptr<Worker> worker = library.StartWorker(0);
  Support support;
  for (const Operator* op : library.operators()) {
    const std::vector<Answer> answers = Ask(library, *op, worker);
    int best = 0;
    for (const auto& [casts, mixed_inputs] : {std::pair(true, true), {false, true}, {true, false}, {false, false}}) {
      if (best == std::ranges::count(answers, true, &Answer::accepted)) break;
      OperatorSupport declared = Widest(answers, casts, mixed_inputs, product);
      declared.in_place |= !op->HasInPlaceForm();
      if (const int score = Score(answers, declared, product); score > best)
        best = score, support[op->name()] = declared;
    }
  }
  worker->Stop(library.timeout());
  if (!support.empty()) return support;
  const std::vector<reports::Gap> gaps = library.BlankResults().gaps;
  throw InputError("the library accepts no call of any operator" +
                   (gaps.empty() ? "" : "; for one, " + gaps[0].reason));
}

}  // namespace opconform::harness
