#include "harness/run/table.h"

#include <algorithm>

#include "harness/base/excuse.h"
#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/base/text.h"
#include "harness/generate/case_source.h"

namespace opconform::harness {
namespace {

using reports::Aspect;
using reports::Demand;
using enum Aspect;

// docs/reports.md gives the reasons for these.
constexpr int64_t kSmallCall = 16;
constexpr int64_t kLargeCall = 4096;
constexpr double kShareOfValidCalls = 0.9;
constexpr double kShareOfGuesses = 0.1;
constexpr int kBinades = 28;

// The cells of one operator, form and dtype.
class CellDemands {
 public:
  CellDemands(const Request& request, const Overload& overload, Product product)
      : request_(request), overload_(overload), product_(product), sample_(overload.Sample({2, 3}, 0)) {
    if (request.support.contains(overload.op->name())) declared_ = request.support.at(overload.op->name());
  }

  Demand Of(Aspect aspect) const {
    Demand demand{.floor = FloorOf(aspect), .excuse = ExcuseOf(aspect), .reason = Obstacle(aspect)};
    demand.asked = demand.reason.empty() && request_.purpose != Purpose::kBench && request_.purpose != Purpose::kFuzz;
    return demand;
  }

 private:
  const Contract& contract() const { return overload_.op->contract(); }

  reports::Floor FloorOf(Aspect aspect) const {
    const bool is_guessed = contract().IsGuess(sample_) || contract().IsGuess(overload_.Sample({2, 3}, 1));
    reports::Floor floor{.share = is_guessed ? kShareOfGuesses : kShareOfValidCalls};
    if (aspect != kShapes && aspect != kValues) return floor;
    const int64_t unit = declared_.multiple_of;
    const Signature& signature = overload_.op->signature();
    floor.large =
        std::min({kLargeCall, signature.greatest_size, declared_.max_elements.value_or(INT64_MAX) / unit * unit});
    if (aspect == kShapes) floor.small = std::max({kSmallCall, signature.least_size, unit});
    if (aspect == kValues && !signature.names_axes && Info(overload_.dtype).IsFloating() &&
        Contains(contract().ResultRules(), &rules::kAccuracy))
      floor.binades = kBinades;
    return floor;
  }

  // A rule that lets the library refuse even the plainest call. A limit on shapes only lowers the floor.
  std::string ExcuseOf(Aspect aspect) const {
    const bool is_folder = request_.target.kernel.has_value();
    if (is_folder && (aspect == kStatuses || aspect == kLayouts)) return std::string(Info(Excuse::kFramework).id);
    const std::string& name = overload_.op->name();
    const Support of_any_shape = {{name, {declared_.inputs, declared_.outputs, declared_.casts, declared_.in_place}}};
    const RuleList found = Review(sample_, product_, request_.support.contains(name) ? of_any_shape : request_.support);
    if (Contains(found, &rules::kUndeclared)) return std::string(rules::kUndeclared.id);
    return found.empty() || is_folder ? "" : std::string(found[0]->id);
  }

  std::string Obstacle(Aspect aspect) const {
    if (request_.cases || !request_.filters.empty() || !request_.rules.empty()) return "only some cases were asked for";
    if (aspect == kValues && !contract().DefinesValues(sample_))
      return "no description says what it computes; --op names one, and --operators adds your own";
    const bool limits_size = declared_.multiple_of > 1 || declared_.max_elements.value_or(INT64_MAX) < kSmallCall;
    return limits_size && aspect == kLayouts ? "no case with strides has a size that is declared" : "";
  }

  const Request& request_;
  Overload overload_;
  Product product_;
  Call sample_;
  OperatorSupport declared_;
};

bool IsAskedFor(const Request& request, const Overload& overload) {
  return (request.dtypes.empty() || Contains(request.dtypes, overload.dtype)) &&
         request.target.HasForm(overload.in_place) && request.target.HasDType(overload.dtype);
}

}  // namespace

reports::Table TableFor(const Request& request, const std::vector<const Operator*>& operators, Product product,
                        const UnavailableForms& unavailable) {
  reports::Table table;
  for (const Operator* op : operators) {
    for (const Overload& overload : OverloadsOf(*op, product)) {
      if (!IsAskedFor(request, overload)) continue;
      const auto known = unavailable.find({op->name(), overload.in_place});
      const CellDemands demands(request, overload, product);
      for (const Aspect aspect : reports::kAspects) {
        table[{op->name(), overload.in_place, Name(overload.dtype), aspect}] =
            known != unavailable.end() ? known->second : demands.Of(aspect);
      }
    }
  }
  return table;
}

reports::Rule RecordOf(const Rule& rule) {
  return {std::string(rule.id), std::string(Name(rule.kind)), std::string(rule.statement), std::string(rule.source)};
}

std::map<std::string, reports::Excuse> ExcusesWith(const RuleList& rules) {
  std::map<std::string, reports::Excuse> excuses;
  for (const ExcuseInfo& excuse : AllExcuses())
    excuses[std::string(excuse.id)] = {std::string(excuse.statement), std::string(excuse.source), excuse.makes_partial};
  for (const Rule* rule : rules) {
    if (rule->kind != RuleKind::kRequired)
      excuses[std::string(rule->id)] = {std::string(rule->statement), std::string(rule->source)};
  }
  return excuses;
}

}  // namespace opconform::harness
