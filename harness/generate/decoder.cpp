#include "harness/generate/decoder.h"

#include <climits>

#include "harness/base/allocation.h"
#include "harness/base/error.h"
#include "harness/base/review.h"
#include "harness/base/schedule.h"
#include "harness/base/validate.h"
#include "harness/generate/special_values.h"
#include "harness/generate/variations.h"

namespace opconform::harness {
namespace {

using enum Verb;

constexpr size_t kMostCalls = 4;
static_assert(kMostCalls * (sizeof(CallChoices) + 1) == kOperatorIdOffset);
constexpr size_t kActions = 20;
constexpr double kShareOfCalls = 0.85;
constexpr int64_t kMostElements = int64_t{1} << 20;
constexpr int64_t kMostBytes = int64_t{32} << 20;
constexpr int64_t kMostLoopedElements = int64_t{1} << 21;
constexpr int64_t kMostLoopedBytes = int64_t{1} << 30;
constexpr int64_t kMostWideSpanBytes = int64_t{5} << 30;

std::vector<uint64_t> HardParts(const std::vector<Call>& hard_calls, DType dtype) {
  std::vector<uint64_t> parts = SpecialParts(Info(dtype));
  for (const Call& call : hard_calls) {
    const auto* literal = std::get_if<Literal>(&call.Input()->data);
    if (literal == nullptr || call.Input()->dtype != dtype) continue;
    parts.insert(parts.end(), literal->parts.begin(), literal->parts.end());
    parts.resize((parts.size() + 1) / 2 * 2);
  }
  return parts;
}

Protocol ProtocolOf(const CallChoices& choices) {
  const auto rarely = []<typename Setting>(Choice choice, Setting last) {
    return static_cast<Setting>(choice.value < 224 ? 0 : 1 + choice.Below(static_cast<size_t>(last)));
  };
  return {.fill = rarely(choices.fill, Fill::kInStream),
          .order = static_cast<Order>(choices.order.Below(3)),
          .stream = rarely(choices.stream, Stream::kDefault),
          .reuse = rarely(choices.reuse, Reuse::kReplan)};
}

// Makes the call one whose noise can be told from another's: 128 zeros, and an attribute whose every bit counts.
// Returns that attribute.
NumberChoices& MakeComparable(CallChoices& choices, Choice which) {
  choices.shape = {.scale = {216}, .length = {63}};
  choices.data = {3};
  AttributeChoices& attribute = choices.attributes[which.Below(choices.attributes.size())];
  attribute.dtype = {128};
  attribute.number.style = {static_cast<uint8_t>(4 + attribute.number.style.Below(2))};
  return attribute.number;
}

// A cache, a shared buffer or a short seed shows in a call that differs from the one before in very little.
CallChoices SimilarCall(CallChoices& before, Choice change, ChoiceReader& reader) {
  if (change.Below(8) == 7) return reader.Next<CallChoices>();
  const Choice place = reader.Next();
  const Choice amount = reader.Next();
  const auto edit = [&](auto& part) { reinterpret_cast<uint8_t*>(&part)[place.Below(sizeof part)] ^= amount.value; };
  if (change.Below(8) == 5) MakeComparable(before, place);
  CallChoices choices = before;
  switch (change.Below(8)) {
    case 1:
      ++choices.form.value;
      break;
    case 2:
      edit(choices.variant);
      break;
    case 3:
      edit(choices.input);
      break;
    case 4:
      edit(choices.attributes);
      break;
    case 5:
      MakeComparable(choices, place).bytes[amount.value < 64 ? 0 : amount.value / 8 % 8] ^= 1 << amount.Below(8);
      break;
    case 6:
      edit(choices);
      break;
    default:
      break;
  }
  return choices;
}

// As often as each should be tried.
constexpr std::array kVerbChoices = {kLaunch, kLaunch, kLaunch,    kLaunch,       kSync,        kSync,
                                     kFeed,   kFeed,   kRebind,    kRelease,      kRenewStream, kRecord,
                                     kRecord, kWait,   kSyncEvent, kDestroyEvent, kLaunchSpent, kDestroySpent};

struct ActionChoices {
  Choice verb, operands;
};

bool IsSmallAndValid(const Case& test_case) {
  try {
    std::ranges::for_each(test_case.steps, Validate);
  } catch (const InputError&) {
    return false;
  }
  const int64_t times = test_case.steps[0].protocol.times;
  return Size(test_case) <= kMostElements && Size(test_case) * times <= kMostLoopedElements &&
         Footprint(test_case) <= kMostBytes && Footprint(test_case) * times <= kMostLoopedBytes &&
         WideSpanBytes(test_case) <= kMostWideSpanBytes;
}

}  // namespace

Decoder::Decoder(const Catalogue& catalogue, Selection selection, Product product)
    : selection_(std::move(selection)), product_(product) {
  for (const Operator* op : catalogue.operators()) {
    if (!selection_.forms.contains({op->name(), false}) && !selection_.forms.contains({op->name(), true})) continue;
    std::vector<DTypeOptions> dtypes;
    const std::vector<Call> hard_calls = op->cases().GoldenCalls(*op);
    for (const Overload& overload : OverloadsOf(*op, product)) {
      if (!selection_.Covers({.steps = {overload.Sample({2, 3}, 0)}})) continue;
      if (dtypes.empty() || dtypes.back().forms[0].dtype != overload.dtype)
        dtypes.push_back({.hard = HardParts(hard_calls, overload.dtype)});
      dtypes.back().forms.push_back(overload);
    }
    if (dtypes.empty()) continue;
    const std::optional<int> index = op->signature().corpus_index;
    operators_.push_back({index, static_cast<uint32_t>(SeedOf(0, op->name())) | 1, std::move(dtypes)});
    numbered_ += index ? 1 : 0;
  }
  std::ranges::sort(operators_, {}, [](const OperatorOptions& options) {
    return std::pair(options.corpus_index.value_or(INT_MAX), options.id);
  });
  for (size_t i = 0; i < operators_.size(); ++i) {
    if (operators_[i].dtypes[0].forms[0].op->signature().names_axes) with_axes_.push_back(i);
  }
}

// An operator that names its axes gives half of its calls' time to its bindings.
double Decoder::ShareOf(Fuzzer fuzzer) const {
  const double bindings =
      kShareOfCalls / 2 * static_cast<double>(with_axes_.size()) / static_cast<double>(operators_.size());
  return fuzzer == Fuzzer::kCalls      ? kShareOfCalls - bindings
         : fuzzer == Fuzzer::kBindings ? bindings
                                       : 1 - kShareOfCalls;
}

size_t Decoder::SetOperatorId(std::span<uint8_t> buffer, size_t size, uint64_t seed) const {
  if (numbered_ == operators_.size()) return size;
  std::ranges::fill(buffer.subspan(size), 0);
  std::memcpy(&buffer[kOperatorIdOffset], &operators_[seed % operators_.size()].id, sizeof(uint32_t));
  return kLongestInput;
}

size_t Decoder::SetVariation(std::span<uint8_t> buffer, size_t size, uint64_t seed) {
  std::ranges::fill(buffer.subspan(size), 0);
  const uint64_t choices = SplitMix(seed, 0);
  std::memcpy(&buffer[kVariationOffset], &choices, sizeof(VariationChoices));
  return kLongestInput;
}

// An id stands in for the first call's number, wherever that number recurs.
std::vector<Call> Decoder::MakeCalls(std::span<const CallChoices> choices, uint32_t id) const {
  const auto named = std::ranges::find(operators_, id, &OperatorOptions::id);
  const auto numbered = std::span(operators_).first(numbered_ > 0 ? numbered_ : operators_.size());
  std::vector<Call> calls;
  for (const CallChoices& own : choices) {
    const bool by_id = named != operators_.end() && own.op.value == choices[0].op.value;
    const DTypeOptions& options = own.dtype.Of((by_id ? *named : own.op.Of(numbered)).dtypes);
    Call& call = calls.emplace_back(BuildCall(own, own.form.Of(options.forms), options.hard, product_));
    call.protocol = ProtocolOf(own);
    InjectFaults(own, call);
  }
  return calls;
}

Case Decoder::Calls(ChoiceReader reader, uint32_t id) const {
  std::array<CallChoices, kMostCalls> choices = {reader.Next<CallChoices>()};
  size_t count = 1;
  for (Choice next = reader.Next(); next.value >= 208 && count < kMostCalls; next = reader.Next(), ++count)
    choices[count] = SimilarCall(choices[count - 1], next, reader);
  Case test_case{.steps = MakeCalls(std::span(choices).first(count), id)};
  test_case.steps.back().protocol.order = Order::kAlone;
  return test_case;
}

std::optional<Case> Decoder::Varied(const Case& plain, VariationChoices choices) const {
  const Call call = Driven(plain.steps.front(), {});
  const Call last = Driven(plain.steps.back(), {});
  const auto [kind, which, amount, other] = choices;
  const auto alone = [](Call only) { return Case{.steps = {std::move(only)}}; };
  const auto in_every_step = [&]<typename Setting>(Setting Protocol::* setting, Setting highest) {
    Case varied = plain;
    for (Call& step : varied.steps)
      step.protocol.*setting = static_cast<Setting>(1 + which.Below(static_cast<size_t>(highest)));
    return varied;
  };
  // Mostly a few dozen, and now and then tens of thousands.
  const int64_t times = int64_t{32} << (amount.value < 224 ? 0 : amount.Below(12));
  if (HasNullArgument(call) && kind.Below(12) >= 7) return std::nullopt;
  switch (kind.Below(12)) {
    case 1:
      return in_every_step(&Protocol::launcher, Launcher::kOtherThread);
    case 2:
      return InFloatMode(call, static_cast<FloatMode>(1 + which.Below(4)));
    case 3:
      return alone(Driven(call, {.placement = static_cast<Placement>(1 + which.Below(5))}));
    case 4:
      return in_every_step(&Protocol::strides, DenseStrides::kNull);
    case 5:
      return AtOnce(call, last, times);
    case 6:
      return alone(Driven(call, {.reuse = which.OneIn(8) ? Reuse::kRepeat : Reuse::kNone,
                                 .launcher = other.OneIn(8) ? Launcher::kOtherThread : Launcher::kSameThread,
                                 .times = times}));
    case 7:
      return AsNeighbours(call, which.OneIn(2));
    case 8:
      return OnItsInput(call);
    case 9:
      return Chained(call, *last.op, which.OneIn(2), other.value, product_);
    case 10: {
      const size_t position = which.Of(call.prototype().tensors());
      const int64_t elements = (int64_t{1} << (31 + amount.Below(2))) / Info(call.TensorAt(position)->dtype).Size();
      const auto wide = WithWideSpan(call, position, other.OneIn(3) ? Widen::kOffset : Widen::kStride, elements);
      return wide ? std::optional(alone(*wide)) : std::nullopt;
    }
    case 11:
      return InFlight([&](int64_t number) { return number % 3 == 0 ? call : last; }, std::min<int64_t>(times, 4200),
                      which.OneIn(2) ? Order::kInterleaved : Order::kOverlapped);
    default:
      return plain;
  }
}

Case Decoder::Sequence(ChoiceReader reader, uint32_t id) const {
  const Choice style = reader.Next();
  const Choice repeatable = reader.Next();
  const bool with_events = style.value % 4 != 0;
  const bool with_misuse = selection_.unsafe && style.value >= 224;
  std::array<ActionChoices, kActions> actions{};
  for (ActionChoices& action : actions) action = reader.Next<ActionChoices>();

  std::vector<CallChoices> calls(1 + style.Below(3));
  auto next = reader.Next<CallChoices>();
  for (CallChoices& call : calls) {
    next.shape.scale.value %= 200;
    call = next;
    next = SimilarCall(next, reader.Next(), reader);
  }
  Case test_case{.steps = MakeCalls(calls, id)};
  for (Call& call : test_case.steps) call.protocol = {};
  for (const auto [choice, operands] : actions) {
    const Verb verb = choice.Of(kVerbChoices);
    const VerbInfo& info = Info(verb);
    if ((info.takes_event && !with_events) || (info.unsafe && !with_misuse)) continue;
    const Action action{verb, info.takes_step ? operands.value / 8 % static_cast<int>(test_case.steps.size()) : 0,
                        info.takes_event ? operands.value / 2 % kScriptEvents : 0,
                        info.takes_stream ? operands.Below(kScriptStreams) : 0};
    if (info.takes_step)
      test_case.script.push_back({(repeatable.value >> action.step) % 2 == 0 ? kPlan : kPlanRepeatable, action.step});
    test_case.script.push_back(action);
    // Chance alone would seldom hand work over from one stream to the other.
    if (verb == kRecord && operands.value / 4 % 2 == 1)
      test_case.script.push_back({kWait, 0, action.event, 1 - action.stream});
  }
  const std::vector<ScheduledAction> schedule = Schedule(test_case);
  test_case.script.clear();
  for (const ScheduledAction& scheduled : schedule) test_case.script.push_back(scheduled.action);
  return test_case;
}

Case Decoder::Bound(ChoiceReader reader, uint32_t id) const {
  const auto choices = reader.Next<CallChoices>();
  const auto named = std::ranges::find(with_axes_, id, [&](size_t place) { return operators_[place].id; });
  const DTypeOptions& options =
      choices.dtype.Of(operators_[named != with_axes_.end() ? *named : choices.op.Of(with_axes_)].dtypes);
  Call call = BuildCall(choices, choices.form.Of(options.forms), options.hard, product_, &reader);
  InjectFaults(choices, call);
  return {.steps = {std::move(call)}};
}

std::optional<Case> Decoder::Decode(Fuzzer fuzzer, std::span<const uint8_t> bytes) const {
  const size_t size = std::min(bytes.size(), kOperatorIdOffset);
  const ChoiceReader reader(bytes.first(size));
  ChoiceReader additions(bytes.subspan(size));
  const auto id = additions.Next<uint32_t>();
  const auto variation = additions.Next<VariationChoices>();
  if (!HasCallsFor(fuzzer)) return std::nullopt;
  std::optional<Case> test_case = fuzzer == Fuzzer::kCalls       ? Calls(reader, id)
                                  : fuzzer == Fuzzer::kSequences ? Sequence(reader, id)
                                                                 : Bound(reader, id);
  if (!IsSmallAndValid(*test_case) || WideSpanBytes(*test_case) > 0) return std::nullopt;
  if (fuzzer == Fuzzer::kCalls && variation.kind.value != 0) {
    std::optional<Case> varied = Varied(*test_case, variation);
    if (varied && IsSmallAndValid(*varied)) test_case = std::move(varied);
  }
  test_case->name = Name(fuzzer);
  if (!selection_.Covers(*test_case) || selection_.Withholds(*test_case, product_)) return std::nullopt;
  return test_case;
}

}  // namespace opconform::harness
