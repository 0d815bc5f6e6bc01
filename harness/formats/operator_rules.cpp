#include "harness/formats/operator_rules.h"

#include "harness/base/text.h"
#include "harness/operators/described/attribute_review.h"
#include "harness/operators/described/own_rules.h"

namespace opconform::harness {
namespace {

constexpr size_t kLongestRuleList = 64;
constexpr int64_t kHighestListedRank = 8;
// FLOAT's exponent, and the 10 bits of fraction that the less precise chips keep.
constexpr oracle::Format kHf32{19, 11};

using RuleChange = std::function<void(CallRules&)>;

// A name that a list may hold, and the rule that holds with it and without it.
struct RuleSwitch {
  std::string_view name;
  const Rule* CallRules::* member;
  const Rule* listed;
  const Rule* otherwise;
};

// A later row that is listed overrules an earlier one.
constexpr RuleSwitch kOpenSwitches[] = {
    {rules::kInputDType.id, &CallRules::unlisted_input, &rules::kDTypeOpen, &rules::kInputDType},
    {rules::kInputDType.id, &CallRules::unlisted_scalar, &rules::kDTypeOpen, &rules::kInputDType},
    {"dtype.scalar", &CallRules::unlisted_scalar, &rules::kScalarDTypeOpen, &rules::kInputDType},
    {rules::kOutputDType.id, &CallRules::unlisted_output, &rules::kDTypeOpen, &rules::kOutputDType},
    {rules::kEqualShapes.id, &CallRules::other_shapes, &rules::kShapesOpen, &rules::kEqualShapes},
    {rules::kMaxRank.id, &CallRules::high_rank, &rules::kRankOpen, &rules::kMaxRank},
    {rules::kAttributeRange.id, &CallRules::invalid_attribute, &rules::kAttributeOpen, &rules::kAttributeRange},
    {rules::kShapeRelation.id, &CallRules::broken_relation, &rules::kShapesOpen, &rules::kShapeRelation},
    {"shape.output", &CallRules::output_relation, &rules::kShapesOpen, nullptr},
    {"attribute.repeat", &CallRules::repeated_axis, &rules::kAttributeOpen, nullptr}};

constexpr RuleSwitch Refusal(const Rule& rule, const Rule* CallRules::* member, const Rule* otherwise) {
  return {rule.id, member, &rule, otherwise};
}

constexpr RuleSwitch kRefusalSwitches[] = {
    Refusal(rules::kNoPromotion, &CallRules::no_promotion, &rules::kDTypeOpen),
    Refusal(rules::kPromotedDType, &CallRules::unlisted_promotion, nullptr),
    Refusal(rules::kImpossibleCast, &CallRules::impossible_cast, nullptr),
    Refusal(rules::kCast, &CallRules::lossy_cast, &rules::kDTypeOpen),
    Refusal(rules::kScalarCast, &CallRules::scalar_cast, nullptr),
    Refusal(rules::kNoBroadcast, &CallRules::no_broadcast, nullptr),
    Refusal(rules::kFormatRefused, &CallRules::other_format, &rules::kFormatOpen),
    Refusal(rules::kListedRank, &CallRules::unlisted_rank, &rules::kRankOpen),
    Refusal(rules::kTilingError, &CallRules::relation_status, nullptr)};

class RuleKeyReader {
 public:
  RuleKeyReader(const Field& field, const Signature& signature, const oracle::Variables& variables)
      : field_(field), signature_(signature), variables_(variables) {}

  RuleChange Read(bool reads_valid) && {
    ReadSwitches("open", kOpenSwitches);
    ReadSwitches("refuses", kRefusalSwitches);
    const RuleList mixing = {nullptr, &rules::kMixedOpen, &rules::kEqualDTypes};
    ReadChoice("mixed_inputs", &CallRules::mixed_inputs, {"accepted", "open", "refused"}, mixing);
    ReadChoice("mixed_output", &CallRules::mixed_output, {"accepted", "open", "refused"}, mixing);
    ReadChoice("empty", &CallRules::empty_tensor, {"accepted", "open"}, RuleList{nullptr, &rules::kEmptyOpen});
    ReadChoice("large_scalars", &CallRules::large_scalars, {"open", "exact", "converted"},
               std::array{LargeScalars::kOpen, LargeScalars::kExact, LargeScalars::kConverted});
    if (const auto offered = field_.Find("offered"))
      Set(&CallRules::any_call, offered->Bool() ? nullptr : &rules::kProductOpen);
    if (const auto ranks = field_.Find("ranks")) ReadRanks(*ranks);
    if (const auto list = field_.Find("contiguous")) ReadContiguous(*list);
    if (const auto flag = field_.Find("deterministic")) Set(&CallRules::is_deterministic, flag->Bool());
    if (const auto flag = field_.Find("rounds_steps")) Set(&CallRules::rounds_steps, flag->Bool());
    ReadChoice("rounds_to", &CallRules::rounds_to, {"FLOAT16", "BF16", "HF32"},
               std::array{oracle::kHalf, oracle::kBfloat16, kHf32});
    if (const auto valid = reads_valid ? field_.Find("valid") : std::nullopt) {
      oracle::Variables variables{.attributes = variables_.attributes};
      variables.attributes.insert(variables.attributes.end(), kDTypeVariables.begin(), kDTypeVariables.end());
      Set(&CallRules::valid, ReadCondition(*valid, variables, "alpha != 0"));
    }
    if (const auto domain = field_.Find("domain")) {
      Set(&CallRules::domain,
          Domain{ReadCondition(*domain, variables_, "abs(self) <= 1e7"), variables_.complex_inputs});
    }
    return [changes = std::move(changes_)](CallRules& chosen) {
      for (const RuleChange& change : changes) change(chosen);
    };
  }

 private:
  void Set(auto member, auto value) {
    changes_.emplace_back([member, value = std::move(value)](CallRules& chosen) { chosen.*member = value; });
  }

  void ReadChoice(const char* key, auto member, const std::vector<std::string_view>& names, const auto& values) {
    if (const auto choice = field_.Find(key)) Set(member, values[ReadOneOf(*choice, names)]);
  }

  void ReadSwitches(const char* key, std::span<const RuleSwitch> switches) {
    if (!field_.Find(key)) return;
    std::vector<std::string_view> names;
    for (const RuleSwitch& row : switches) {
      if (!Contains(names, row.name)) names.push_back(row.name);
      Set(row.member, row.otherwise);
    }
    std::vector<std::string_view> listed;
    for (const Field& item : ItemsUpTo(field_.Find(key), kLongestRuleList))
      listed.push_back(names[ReadOneOf(item, names)]);
    for (const RuleSwitch& row : switches) {
      if (Contains(listed, row.name)) Set(row.member, row.listed);
    }
  }

  void ReadRanks(const Field& ranks) {
    const std::vector<int64_t> ends = ranks.Integers();
    if (ends.size() != 2 || ends[0] < 0 || ends[0] > ends[1] || ends[1] > kHighestListedRank)
      ranks.Expected("a lowest and a highest rank, from 0 to 8");
    if (!signature_.names_axes && (ends[0] > 2 || ends[1] < 3))
      ranks.Expected("a lowest rank of 0 to 2 and a highest of 3 to 8");
    Set(&CallRules::ranks, std::pair<size_t, size_t>(ends[0], ends[1]));
  }

  void ReadContiguous(const Field& list) {
    std::vector<std::string_view> names;
    for (const Parameter& parameter : signature_.parameters) {
      if (parameter.IsTensor()) names.emplace_back(parameter.name);
    }
    std::vector<std::string> tensors;
    for (const Field& item : ItemsUpTo(list, kLongestRuleList)) tensors.emplace_back(names[ReadOneOf(item, names)]);
    Set(&CallRules::contiguous, std::move(tensors));
  }

  const Field& field_;
  const Signature& signature_;
  const oracle::Variables& variables_;
  std::vector<RuleChange> changes_;
};

}  // namespace

oracle::Formula ReadFormula(const Field& field, const oracle::Variables& variables) {
  try {
    return oracle::ParseFormula(field.Text(), variables);
  } catch (const oracle::FormulaError& error) {
    field.Fail(error.what());
  }
}

oracle::Function ReadCondition(const Field& field, const oracle::Variables& variables, const char* example) {
  const oracle::Formula condition = ReadFormula(field, variables);
  if (condition.kind_on_integers != oracle::ValueKind::kBool)
    field.Expected(std::string("a condition, such as ") + example);
  return condition.parts[0];
}

Interval ReadValueRange(const Field& field) {
  const std::vector<Field> ends = field.Items();
  if (ends.size() != 2 || !(ends[0].Number() <= ends[1].Number()) || ends[0].Number() == HUGE_VAL ||
      ends[1].Number() == -HUGE_VAL)
    field.Expected(R"(the lowest and the highest value, as in [0, "inf"])");
  return {ends[0].Number(), ends[1].Number()};
}

CallRules UnstatedRules(bool names_axes) {
  return {.listed_elsewhere = &rules::kOtherProduct,
          .lossy_cast = &rules::kDTypeOpen,
          .mixed_inputs = names_axes ? &rules::kMixedOpen : nullptr,
          .mixed_output = &rules::kMixedOpen,
          .low_rank = &rules::kRankOpen,
          .broken_relation = &rules::kShapeRelation};
}

std::vector<std::string_view> WithRuleKeys(std::vector<std::string_view> keys, bool names_axes) {
  keys.insert(keys.end(), {"open", "refuses", "mixed_inputs", "mixed_output", "empty", "ranks", "contiguous", "valid"});
  if (names_axes) keys.insert(keys.end(), {"deterministic", "rounds_to", "rounds_steps"});
  if (!names_axes) keys.insert(keys.end(), {"large_scalars", "domain"});
  return keys;
}

std::function<void(CallRules&)> ReadRuleKeys(const Field& field, const Signature& signature,
                                             const oracle::Variables& variables, bool reads_valid) {
  return RuleKeyReader(field, signature, variables).Read(reads_valid);
}

}  // namespace opconform::harness
