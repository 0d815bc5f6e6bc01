#include "harness/generate/decoder.h"

#include "harness/cases/case_json.h"
#include "harness/cases/script.h"
#include "harness/cases/view.h"
#include "harness/generate/sweeps.h"
#include "harness/judge/execute.h"
#include "harness/operators/review.h"

namespace opconform::harness {
namespace {

using enum Verb;

constexpr size_t kMostCalls = 4;
constexpr size_t kActions = 20;
constexpr int64_t kMostElements = int64_t{1} << 20;
constexpr int64_t kMostBytes = int64_t{32} << 20;

std::vector<uint64_t> HardParts(const Operator& op, DType dtype) {
  std::vector<uint64_t> parts = SpecialParts(Info(dtype));
  for (const Call& call : op.GoldenCalls()) {
    const auto* literal = std::get_if<Literal>(&call.self->data);
    if (literal == nullptr || call.self->dtype != dtype) continue;
    parts.insert(parts.end(), literal->parts.begin(), literal->parts.end());
    parts.resize((parts.size() + 1) / 2 * 2);
  }
  return parts;
}

Protocol ProtocolOf(const CallGenes& genes) {
  const auto rarely = []<typename Setting>(Gene gene, Setting last) {
    return static_cast<Setting>(gene.value < 224 ? 0 : 1 + gene.Below(static_cast<size_t>(last)));
  };
  return {.fill = rarely(genes.fill, Fill::kInStream),
          .order = static_cast<Order>(genes.order.Below(3)),
          .stream = rarely(genes.stream, Stream::kDefault),
          .reuse = rarely(genes.reuse, Reuse::kReplan)};
}

// Makes the call one whose noise can be told from another's: 128 zeros, and an attribute whose every bit counts.
// Returns that attribute.
NumberGenes& MakeComparable(CallGenes& genes, Gene which) {
  genes.shape = {.scale = {216}, .length = {63}};
  genes.data = {3};
  AttributeGenes& attribute = genes.attributes[which.Below(genes.attributes.size())];
  attribute.dtype = {128};
  attribute.number.style = {static_cast<uint8_t>(4 + attribute.number.style.Below(2))};
  return attribute.number;
}

// A cache, a shared buffer or a short seed shows in a call that differs from the one before in very little.
CallGenes Twin(CallGenes& before, Gene change, GeneReader& reader) {
  if (change.Below(8) == 7) return reader.Next<CallGenes>();
  const Gene place = reader.Next();
  const Gene amount = reader.Next();
  const auto edit = [&](auto& part) { reinterpret_cast<uint8_t*>(&part)[place.Below(sizeof part)] ^= amount.value; };
  if (change.Below(8) == 5) MakeComparable(before, place);
  CallGenes genes = before;
  switch (change.Below(8)) {
    case 1:
      ++genes.form.value;
      break;
    case 2:
      edit(genes.variant);
      break;
    case 3:
      edit(genes.input);
      break;
    case 4:
      edit(genes.attributes);
      break;
    case 5:
      MakeComparable(genes, place).bytes[amount.value < 64 ? 0 : amount.value / 8 % 8] ^= 1 << amount.Below(8);
      break;
    case 6:
      edit(genes);
      break;
    default:
      break;
  }
  return genes;
}

// As often as each should be tried.
constexpr std::array kVerbChoices = {kLaunch, kLaunch, kLaunch,    kLaunch,       kSync,        kSync,
                                     kFeed,   kFeed,   kRebind,    kRelease,      kRenewStream, kRecord,
                                     kRecord, kWait,   kSyncEvent, kDestroyEvent, kLaunchSpent, kDestroySpent};

struct ActionGenes {
  Gene verb, operands;
};

}  // namespace

Selection Selection::Everything() {
  Selection everything{.unsafe = true};
  for (const Operator* op : AllOperators()) {
    for (const bool in_place : op->Forms()) everything.forms.emplace(op->name(), in_place);
  }
  return everything;
}

bool Selection::Covers(const Case& test_case) const {
  return std::ranges::all_of(test_case.steps, [&](const Call& call) {
    return forms.contains({call.op, call.in_place}) && (dtypes.empty() || Contains(dtypes, LeadingDType(call)));
  });
}

Decoder::Decoder(Selection selection, Product product) : selection_(std::move(selection)), product_(product) {
  for (const Operator* op : AllOperators()) {
    std::vector<DTypeChoice> dtypes;
    for (const Variety& variety : VarietiesOf(*op, product)) {
      if (!selection_.Covers({.steps = {variety.Sample({2, 3}, 0)}})) continue;
      if (dtypes.empty() || dtypes.back().forms[0].dtype != variety.dtype)
        dtypes.push_back({.hard = HardParts(*op, variety.dtype)});
      dtypes.back().forms.push_back(variety);
    }
    if (!dtypes.empty()) operators_.push_back(std::move(dtypes));
  }
}

Call Decoder::MakeCall(const CallGenes& genes) const {
  const DTypeChoice& choice = genes.dtype.Of(genes.op.Of(operators_));
  Call call = GrowCall(genes, genes.form.Of(choice.forms), choice.hard, product_);
  call.protocol = ProtocolOf(genes);
  InflictFaults(genes, call);
  return call;
}

Case Decoder::Calls(GeneReader reader) const {
  std::array<CallGenes, kMostCalls> genes = {reader.Next<CallGenes>()};
  size_t count = 1;
  for (Gene next = reader.Next(); next.value >= 208 && count < kMostCalls; next = reader.Next(), ++count)
    genes[count] = Twin(genes[count - 1], next, reader);
  Case test_case;
  for (const CallGenes& call : std::span(genes).first(count)) test_case.steps.push_back(MakeCall(call));
  test_case.steps.back().protocol.order = Order::kAlone;
  return test_case;
}

Case Decoder::Sequence(GeneReader reader) const {
  const Gene style = reader.Next();
  const Gene repeatable = reader.Next();
  const bool with_events = style.value % 4 != 0;
  const bool with_misuse = selection_.unsafe && style.value >= 224;
  std::array<ActionGenes, kActions> actions{};
  for (ActionGenes& action : actions) action = reader.Next<ActionGenes>();

  Case test_case;
  auto genes = reader.Next<CallGenes>();
  for (int steps = 1 + style.Below(3); steps > 0; --steps) {
    genes.shape.scale.value %= 200;
    test_case.steps.emplace_back(MakeCall(genes)).protocol = {};
    genes = Twin(genes, reader.Next(), reader);
  }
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
  const std::vector<Move> moves = Schedule(test_case);
  test_case.script.clear();
  for (const Move& move : moves) test_case.script.push_back(move.action);
  return test_case;
}

std::optional<Case> Decoder::Decode(Fuzzer fuzzer, std::span<const uint8_t> bytes) const {
  Case test_case = fuzzer == Fuzzer::kCalls ? Calls(GeneReader(bytes)) : Sequence(GeneReader(bytes));
  test_case.name = Name(fuzzer);
  try {
    std::ranges::for_each(test_case.steps, Validate);
  } catch (const InputError&) {
    return std::nullopt;
  }
  const bool sendable = Size(test_case) <= kMostElements && Footprint(test_case) <= kMostBytes &&
                        selection_.Covers(test_case) && (selection_.unsafe || !IsUnsafe(test_case, product_));
  return sendable ? std::optional(std::move(test_case)) : std::nullopt;
}

}  // namespace opconform::harness
