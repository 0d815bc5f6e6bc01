#include "harness/operators/kernel/call_search.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "harness/base/describe.h"
#include "harness/base/review.h"
#include "harness/base/text.h"
#include "harness/operators/kernel/generalise.h"
#include "harness/operators/kernel/guesses.h"

namespace opconform::harness {
namespace {

using enum Trial::Result;

// In the units of Trial::cost, so that a search ends alike on every machine.
constexpr int64_t kBudgetOfFirstCall = 30'000;
constexpr int64_t kBudgetOfATuple = 500;
constexpr int64_t kBudgetOfTheRest = 15'000;

constexpr size_t kMostGiven = 32;
constexpr size_t kMostExamples = 3;
constexpr size_t kUsualRelatives = 4;
constexpr size_t kMostVariations = 10;
constexpr int64_t kLargestGiven = 1 << 16;
constexpr int64_t kLeastExample = 8;
constexpr int64_t kLargestExample = 1 << 14;

// Every axis can be told from the others by its length, and the long one is a whole number of blocks.
const std::vector<Shape>& FirstShapes() {
  static const std::vector<Shape> kShapes = {{3, 5, 64},  {7, 64},  {3, 5, 7, 64}, {3, 32, 5, 7}, {3, 5, 7, 11, 16},
                                             {3, 64, 64}, {64, 64}, {192},         {7, 1024}};
  return kShapes;
}

class CallSearch {
 public:
  CallSearch(const Operator& op, const KernelDefinition& definition, const FolderHints& hints, const TryCall& try_call)
      : op_(op),
        definition_(definition),
        hints_(hints),
        mutator_(definition, hints.words),
        try_([this, &try_call](Call& call, bool launches) {
          Trial trial = try_call(call, launches);
          budget_ -= trial.cost;
          return trial;
        }) {}

  SearchResult Run() && {
    std::vector<Call> seeds = hints_.others;
    for (const auto& [file, calls] : hints_.valid) {
      AddGiven(file, calls);
      seeds.insert(seeds.begin(), calls.begin(), calls.end());
    }
    AddGuesses(std::move(seeds));
    EraseDoubtfulGiven();
    return std::move(result_);
  }

 private:
  // A call that got as far as no other.
  struct Entry {
    Call call;
    Trial trial;
    int64_t hits = 0;
  };

  void AddGuesses(std::vector<Call> seeds) {
    const bool seems_elementwise = SeemsElementwise();
    if (definition_.computes ||
        (seems_elementwise && (op_.signature().broadcasts || op_.prototype().inputs().size() == 1)))
      return;
    budget_ = seems_elementwise ? 4 * kBudgetOfATuple : kBudgetOfFirstCall;
    // The tests' calls may have a single row, and so not show it.
    std::vector<Call> examples = FirstExamples(seems_elementwise ? std::vector<Call>() : std::move(seeds));
    if (examples.empty() || (seems_elementwise && std::ranges::none_of(examples, RelatesShapes))) return;
    budget_ = kBudgetOfTheRest;
    // The examples stay as well, since a length of 1 often has a path of its own.
    for (const Call& example : std::vector(examples)) {
      if (Call other = WithDistinctAxes(example, try_); !AreAlike(other, example)) examples.push_back(std::move(other));
    }
    AddVariations(examples);
    for (const Call& example : examples) AddPattern(example);
    for (size_t tuple = 0; tuple < definition_.tuples.size(); ++tuple) {
      const auto has_it = [&](const CallPattern& pattern) {
        return !pattern.is_given && Contains(pattern.tuples, tuple);
      };
      if (budget_ <= 0 || std::ranges::any_of(result_.patterns, has_it)) continue;
      const int64_t left = std::exchange(budget_, kBudgetOfATuple) - kBudgetOfATuple;
      corpus_.clear();
      Try(InTuple(examples[0], definition_.tuples[tuple]));
      const std::optional<Call> found = Evolve(false);
      budget_ = left;
      if (found) AddPattern(*found);
    }
  }

  // Whether an input has neither the shape of the first nor a single element.
  static bool RelatesShapes(const Call& call) {
    return std::ranges::any_of(InputsOf(call), [&](const Tensor* input) {
      return Count(input->shape) > 1 && Count(input->shape) != Count(call.Input()->shape);
    });
  }

  // A given call that goes wrong is dropped if its indices are drawn, or if an API may change it. One that
  // differs in size alone from a call that runs clean is taken to reach the kernel as it stands.
  void EraseDoubtfulGiven() {
    const std::vector<CallPattern> all = result_.patterns;
    std::erase_if(result_.patterns, [&](const CallPattern& given) {
      const auto has_it = [&](const CallPattern& other) { return !other.is_given && other.LengthsOf(given.example); };
      Call call = given.example;
      const bool is_doubtful = HasDrawnIndices(call) || (definition_.has_own_api && std::ranges::none_of(all, has_it));
      return given.is_given && is_doubtful && op_.contract().IsGuess(call) && !try_(call, true).FitsKernel();
    });
  }

  bool SeemsElementwise() {
    if (std::ranges::any_of(op_.signature().parameters, &Parameter::is_list)) return false;
    return std::ranges::all_of(std::vector<Shape>{{1}, {7}, {3, 5}, {2, 3, 5}}, [&](const Shape& shape) {
      Call call = Sample(op_, definition_.tuples[0][0], shape, shape.size() % 2);
      return try_(call, false).IsAccepted() && !op_.contract().IsGuess(call);
    });
  }

  // A file of which no call suits the kernel may be for an API that changes its arguments, so it is only a hint.
  void AddGiven(const std::string& file, std::vector<Call> calls) {
    std::erase_if(calls, [](const Call& call) { return Size(call) > kLargestGiven || HasEmptyTensor(call); });
    std::vector<Call> accepted;
    for (Call& call : calls) {
      const auto is_alike = [&](const Call& other) { return AreAlike(call, other); };
      if (try_(call, false).IsAccepted() && std::ranges::none_of(accepted, is_alike)) accepted.push_back(call);
    }
    const size_t count = std::min(accepted.size(), kMostGiven / hints_.valid.size() + 1);
    std::vector<CallPattern> given;
    for (size_t i = 0; i < count; ++i) {
      const Call& call = accepted[i * accepted.size() / count];
      given.push_back({.example = call, .tuples = {TupleNumberOf(call)}, .is_given = true});
    }
    const auto fits = [&](CallPattern& pattern) { return try_(pattern.example, true).FitsKernel(); };
    // A file may leave the shapes of the outputs to an inference. Without one, a few of its calls fit by chance.
    if (given.empty() || (definition_.infers_shapes ? std::ranges::none_of(given, fits)
                                                    : 2 * std::ranges::count_if(given, fits) < std::ssize(given)))
      return;
    result_.patterns.insert(result_.patterns.end(), given.begin(), given.end());
    result_.files.push_back(file);
  }

  size_t TupleNumberOf(const Call& call) const { return definition_.TupleFor(call) - definition_.tuples.data(); }

  // Returns the call if the kernel suits it. Any other is kept if it ended in a new way.
  std::optional<Call> Try(Call call) {
    if (IsLargerThan(call, 4 * kLargestExample) || HasRankAbove(call, op_.signature().max_rank) || HasEmptyTensor(call))
      return std::nullopt;
    Trial trial = try_(call, true);
    // Drawn indices repeat, so a kernel that counts on different ones seems to race.
    if (trial.IsAccepted() && trial.result != kClean && HasDrawnIndices(call)) {
      if (Call other = WithAscendingIndices(call); other != call && try_(other, true).result == kClean) return other;
    }
    if (trial.FitsKernel()) return call;
    if (trial.IsAccepted() && !first_accepted_) first_accepted_ = call;
    const auto [entry, is_new] = corpus_.try_emplace({trial.complaint, trial.branches.size()});
    if (is_new) entry->second = {std::move(call), std::move(trial)};
    ++entry->second.hits;
    return std::nullopt;
  }

  // Few calls get past many checks, so the rarest ending is the nearest to success, and so is the longest path.
  std::optional<Call> Evolve(bool changes_tuple) {
    while (budget_-- > 0 && !corpus_.empty()) {
      const bool by_path = mutator_.Below(2) == 0;
      Entry& parent = std::ranges::max_element(corpus_, {}, [&](const auto& entry) {
                        const auto& [call, trial, hits] = entry.second;
                        const double depth = std::ssize(trial.branches) * (trial.IsAccepted() ? 2 : 1);
                        return by_path ? (depth + 1) / std::pow(hits + 50, 0.2) : 1.0 / hits;
                      })->second;
      ++parent.hits;
      Call call = mutator_.Mutated(parent.call, parent.trial.complaint);
      if (changes_tuple && mutator_.Below(16) == 0)
        call = InTuple(call, definition_.tuples[mutator_.Below(definition_.tuples.size())]);
      if (std::optional<Call> found = Try(std::move(call))) return found;
    }
    return std::nullopt;
  }

  static size_t DistinctLengths(Call call) {
    std::set<int64_t> lengths = {1};
    for (const Number& number : NumbersOf(call)) lengths.insert(number.is_extent ? *number.value : 1);
    return lengths.size();
  }

  // Of different ranks. The folder's own calls come first, and among them those whose axes are easiest to tell apart.
  std::vector<Call> FirstExamples(std::vector<Call> seeds) {
    std::vector<Call> examples;
    const int64_t kept_back = budget_ / 2;
    const auto try_each = [&](const std::vector<Call>& calls) {
      for (const Call& call : calls) {
        const auto has_its_rank = [&](const Call& other) {
          return other.Input()->shape.size() == call.Input()->shape.size();
        };
        if (examples.size() == kMostExamples || budget_ < kept_back) return;
        if (std::ranges::any_of(examples, has_its_rank)) continue;
        if (const std::optional<Call> found = Try(call)) examples.push_back(*found);
      }
    };
    std::map<size_t, std::vector<Call>, std::greater<>> by_lengths;
    std::vector<Call> tiny;  // they show no axes, so they are the last resort
    for (Call& seed : seeds) {
      const Call call = Shortened(std::move(seed), kLargestExample);
      (Size(call) < kLeastExample ? tiny : by_lengths[std::min<size_t>(DistinctLengths(call), 4)]).push_back(call);
    }
    for (const auto& [lengths, calls] : by_lengths) try_each(calls);
    if (!examples.empty()) return examples;

    for (const Shape& shape : FirstShapes()) {
      if (examples.size() < 2) try_each(FirstGuesses(op_, definition_.tuples[0][0], shape, kUsualRelatives));
    }
    for (const Shape& shape : std::span(FirstShapes()).first(2)) {
      if (examples.empty()) try_each(FirstGuesses(op_, definition_.tuples[0][0], shape, SIZE_MAX));
    }
    if (examples.empty()) try_each(tiny);
    if (examples.empty()) {
      if (const std::optional<Call> found = Evolve(true)) examples.push_back(*found);
    }
    for (Call& example : examples) example = Tightened(example, try_);
    // Then the run shows what goes wrong.
    if (examples.empty() && first_accepted_) examples.push_back(*first_accepted_);
    return examples;
  }

  // Values that the operator checks are its own choice, so only those are varied.
  std::vector<Argument> OtherValues(const Call& call, size_t position) {
    const Parameter& parameter = ParameterAt(call, position);
    if (parameter.dtype == DType::kBool) return {Scalar{DType::kBool, 0}, Scalar{DType::kBool, 1}};
    std::vector<Argument> values;
    if (parameter.dtype == DType::kString) {
      values.emplace_back(IntArray{'?'});
      for (const std::string& word : hints_.words) values.emplace_back(IntArray(word.begin(), word.end()));
    } else if (parameter.dtype == DType::kInt64) {
      for (const int64_t value : {7919, 0, 1, 2, 4, -1}) values.emplace_back(Scalar::Int64(value));
    }
    Call absurd = call;
    if (!values.empty()) absurd.arguments[position] = values[0];
    if (values.empty() || try_(absurd, false).IsAccepted()) return {};
    return {values.begin() + 1, values.end()};
  }

  std::vector<Call> VariationsOf(const Call& call) {
    std::vector<Call> all;
    for (size_t position = 0; position < call.arguments.size(); ++position) {
      const Parameter& parameter = ParameterAt(call, position);
      if (Contains(call.prototype().attributes(), position)) {
        for (const Argument& value : OtherValues(call, position)) all.emplace_back(call).arguments[position] = value;
      } else if (parameter.is_optional && call.TensorAt(position) != nullptr) {
        all.emplace_back(call).arguments[position] = {};
      } else if (parameter.is_optional) {
        const DType dtype = definition_.TupleFor(call)->at(ColumnOf(call, position));
        for (const Shape& shape : {Shape{call.Input()->shape.back()}, call.Input()->shape}) {
          all.emplace_back(call).arguments[position] =
              Tensor{.dtype = dtype, .shape = shape, .data = UsualData(dtype, position)};
        }
      }
    }
    if (std::ranges::none_of(op_.signature().parameters, &Parameter::is_list)) return all;
    for (const size_t length : {1, 5, 49}) {
      // An operand may have an element for each member, and the members may have different shapes.
      Call even = WithListLength(call, length);
      const size_t before = (call.arguments.size() - op_.signature().parameters.size()) /
                            std::ranges::count_if(op_.signature().parameters, &Parameter::is_list);
      for (const Number& number : NumbersOf(even)) {
        if (!ParameterAt(even, number.position).member && std::cmp_equal(*number.value, before))
          *number.value = static_cast<int64_t>(length);
      }
      Call uneven = even;
      for (const size_t position : even.prototype().tensors()) {
        const size_t member = ParameterAt(even, position).member.value_or(0);
        if (member > 0) uneven.TensorAt(position)->shape = {static_cast<int64_t>(member % 7 * 37 + 1)};
      }
      all.insert(all.end(), {uneven, even});
    }
    return all;
  }

  // Each takes a branch that none before it did, so that they lead to the kernel's other paths.
  void AddVariations(std::vector<Call>& examples) {
    std::set<int64_t> taken;
    const auto adds_a_branch = [&](const Trial& trial) {
      const size_t before = taken.size();
      taken.insert(trial.branches.begin(), trial.branches.end());
      return taken.size() > before;
    };
    if (!std::ranges::all_of(examples, [&](Call& call) {
          const Trial trial = try_(call, true);
          adds_a_branch(trial);
          return trial.FitsKernel();
        }))
      return;
    const size_t most = examples.size() + kMostVariations;
    for (size_t parent = 0; parent < examples.size(); ++parent) {
      for (Call& call : VariationsOf(examples[parent])) {
        if (examples.size() == most || budget_ < kBudgetOfTheRest / 2) return;
        if (std::ranges::any_of(examples, [&](const Call& other) { return AreAlike(call, other); })) continue;
        const Trial trial = try_(call, true);
        if (trial.FitsKernel() && adds_a_branch(trial)) examples.push_back(call);
        if (trial.result == kWentWrong && result_.dropped.empty())
          result_.dropped = DescribeWithoutData(call) + ": " + trial.complaint;
      }
    }
  }

  void AddPattern(const Call& example) {
    CallPattern pattern{example, FindAxes(example, definition_.infers_shapes, try_)};
    for (size_t tuple = 0; tuple < definition_.tuples.size(); ++tuple) {
      Call call = InTuple(example, definition_.tuples[tuple]);
      if (try_(call, false).IsAccepted()) pattern.tuples.push_back(tuple);
    }
    if (!pattern.tuples.empty()) result_.patterns.push_back(std::move(pattern));
  }

  const Operator& op_;
  const KernelDefinition& definition_;
  const FolderHints& hints_;
  CallMutator mutator_;
  TryCall try_;
  int64_t budget_ = 0;
  std::map<std::pair<std::string, size_t>, Entry> corpus_;  // by its complaint and the length of its path
  std::optional<Call> first_accepted_;
  SearchResult result_;
};

}  // namespace

SearchResult SearchForCalls(const Operator& op, const KernelDefinition& definition, const FolderHints& hints,
                            const TryCall& try_call) {
  return CallSearch(op, definition, hints, try_call).Run();
}

}  // namespace opconform::harness
