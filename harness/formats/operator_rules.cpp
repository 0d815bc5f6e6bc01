#include "harness/formats/operator_rules.h"

#include "harness/model/text.h"
#include "harness/operators/elementwise/attribute_review.h"
#include "harness/operators/elementwise/own_rules.h"

namespace opconform::harness {
namespace {

constexpr size_t kLongestRuleList = 64;
constexpr int64_t kHighestListedRank = 8;

using RuleChange = std::function<void(ElementwiseRules&)>;

// A name that a list may hold, and the rule that holds with it and without it.
struct RuleSwitch {
  std::string_view name;
  const Rule* ElementwiseRules::* member;
  const Rule* listed;
  const Rule* otherwise;
};

// A later row that is listed overrules an earlier one.
constexpr RuleSwitch kOpenSwitches[] = {
    {rules::kInputDType.id, &ElementwiseRules::unlisted_input, &rules::kDTypeOpen, &rules::kInputDType},
    {rules::kInputDType.id, &ElementwiseRules::unlisted_scalar, &rules::kDTypeOpen, &rules::kInputDType},
    {"dtype.scalar", &ElementwiseRules::unlisted_scalar, &rules::kScalarDTypeOpen, &rules::kInputDType},
    {rules::kOutputDType.id, &ElementwiseRules::unlisted_output, &rules::kDTypeOpen, &rules::kOutputDType},
    {rules::kEqualShapes.id, &ElementwiseRules::other_shapes, &rules::kShapesOpen, &rules::kEqualShapes},
    {rules::kMaxRank.id, &ElementwiseRules::high_rank, &rules::kRankOpen, &rules::kMaxRank},
    {rules::kAttributeRange.id, &ElementwiseRules::invalid_attribute, &rules::kAttributeOpen, &rules::kAttributeRange}};

constexpr RuleSwitch Refusal(const Rule& rule, const Rule* ElementwiseRules::* member, const Rule* otherwise) {
  return {rule.id, member, &rule, otherwise};
}

constexpr RuleSwitch kRefusalSwitches[] = {
    Refusal(rules::kNoPromotion, &ElementwiseRules::no_promotion, &rules::kDTypeOpen),
    Refusal(rules::kPromotedDType, &ElementwiseRules::unlisted_promotion, nullptr),
    Refusal(rules::kImpossibleCast, &ElementwiseRules::impossible_cast, nullptr),
    Refusal(rules::kCast, &ElementwiseRules::lossy_cast, &rules::kDTypeOpen),
    Refusal(rules::kScalarCast, &ElementwiseRules::scalar_cast, nullptr),
    Refusal(rules::kNoBroadcast, &ElementwiseRules::no_broadcast, nullptr),
    Refusal(rules::kFormatRefused, &ElementwiseRules::other_format, &rules::kFormatOpen)};

class RuleKeyReader {
 public:
  RuleKeyReader(const Field& field, const oracle::Variables& variables) : field_(field), variables_(variables) {}

  RuleChange Read(const std::string& output, bool has_complex_domain) && {
    ReadSwitches("open", kOpenSwitches);
    ReadSwitches("refuses", kRefusalSwitches);
    const RuleList mixing = {nullptr, &rules::kMixedOpen, &rules::kEqualDTypes};
    ReadChoice("mixed_inputs", &ElementwiseRules::mixed_inputs, {"accepted", "open", "refused"}, mixing);
    ReadChoice("mixed_output", &ElementwiseRules::mixed_output, {"accepted", "open", "refused"}, mixing);
    ReadChoice("empty", &ElementwiseRules::empty_tensor, {"accepted", "open"}, RuleList{nullptr, &rules::kEmptyOpen});
    ReadChoice("large_scalars", &ElementwiseRules::large_scalars, {"open", "exact", "converted"},
               std::array{LargeScalars::kOpen, LargeScalars::kExact, LargeScalars::kConverted});
    if (const auto offered = field_.Find("offered"))
      Set(&ElementwiseRules::any_call, offered->Bool() ? nullptr : &rules::kProductOpen);
    if (const auto ranks = field_.Find("ranks")) ReadRanks(*ranks);
    if (const auto list = field_.Find("contiguous")) ReadContiguous(*list, output);
    if (const auto valid = field_.Find("valid")) {
      oracle::Variables variables{.attributes = variables_.attributes};
      variables.attributes.insert(variables.attributes.end(), kDTypeVariables.begin(), kDTypeVariables.end());
      Set(&ElementwiseRules::valid, ReadCondition(*valid, variables, "alpha != 0"));
    }
    if (const auto domain = field_.Find("domain")) {
      const oracle::Variables variables{variables_.inputs, variables_.attributes, has_complex_domain};
      Set(&ElementwiseRules::domain, Domain{ReadCondition(*domain, variables, "abs(self) <= 1e7"), has_complex_domain});
    }
    return [changes = std::move(changes_)](ElementwiseRules& chosen) {
      for (const RuleChange& change : changes) change(chosen);
    };
  }

 private:
  void Set(auto member, auto value) {
    changes_.emplace_back([member, value = std::move(value)](ElementwiseRules& chosen) { chosen.*member = value; });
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
    if (ends.size() != 2 || ends[0] < 0 || ends[0] > 2 || ends[1] < 3 || ends[1] > kHighestListedRank)
      ranks.Expected("a lowest rank of 0 to 2 and a highest of 3 to 8");
    Set(&ElementwiseRules::ranks, std::pair<size_t, size_t>(ends[0], ends[1]));
  }

  void ReadContiguous(const Field& list, const std::string& output) {
    std::vector<std::string_view> names(variables_.inputs.begin(), variables_.inputs.end());
    names.emplace_back(output);
    std::vector<std::string> tensors;
    for (const Field& item : ItemsUpTo(list, kLongestRuleList)) tensors.emplace_back(names[ReadOneOf(item, names)]);
    Set(&ElementwiseRules::contiguous, std::move(tensors));
  }

  static oracle::Function ReadCondition(const Field& field, const oracle::Variables& variables, const char* example) {
    const oracle::Formula condition = ReadFormula(field, variables);
    if (condition.kind_on_integers != oracle::ValueKind::kBool)
      field.Expected(std::string("a condition, such as ") + example);
    return condition.parts[0];
  }

  const Field& field_;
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

ElementwiseRules UnstatedRules() {
  return {.listed_elsewhere = &rules::kOtherProduct,
          .lossy_cast = &rules::kDTypeOpen,
          .mixed_output = &rules::kMixedOpen,
          .low_rank = &rules::kRankOpen};
}

std::vector<std::string_view> WithRuleKeys(std::vector<std::string_view> keys) {
  keys.insert(keys.end(), {"open", "refuses", "mixed_inputs", "mixed_output", "empty", "large_scalars", "ranks",
                           "contiguous", "valid", "domain"});
  return keys;
}

std::function<void(ElementwiseRules&)> ReadRuleKeys(const Field& field, const oracle::Variables& variables,
                                                    const std::string& output, bool has_complex_domain) {
  return RuleKeyReader(field, variables).Read(output, has_complex_domain);
}

}  // namespace opconform::harness
