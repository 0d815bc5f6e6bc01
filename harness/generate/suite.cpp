#include "harness/generate/suite.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

constexpr size_t kUsualDTypes = 3;
// Prime, so that the cases which are kept fall on every layout and rank.
constexpr int kOneCaseInAtQuick = 11;
constexpr int kOneCaseInAtStandard = 7;

}  // namespace

Suite::Suite(const Operator& op, const Catalogue& catalogue, Level level, uint64_t seed, Product product)
    : op_(op),
      catalogue_(catalogue),
      level_(level),
      seed_(seed),
      product_(product),
      overloads_(OverloadsOf(op, product)) {
  const std::vector<DType> dtypes = op.contract().InputDTypes(product);
  if (IsThinned() && dtypes.size() > kUsualDTypes)
    less_usual_dtypes_.assign(dtypes.begin() + kUsualDTypes, dtypes.end());
}

Suite Suite::For(const Operator& other) const {
  Suite suite(other, catalogue_, level_, seed_, product_);
  suite.BeginFamily(std::string_view(family_).substr(op_.name().size() + 1));
  return suite;
}

void Suite::BeginFamily(std::string_view family) {
  family_ = fmt::format("{}/{}", op_.name(), family);
  family_seed_ = SeedOf(seed_, family_);
  draws_ = 0;
}

std::string_view Suite::TopicOf(const Case& named) {
  const size_t begin = named.name.find('/', named.name.find('/') + 1) + 1;
  return std::string_view(named.name).substr(begin, named.name.find('/', begin) - begin);
}

// At `standard` the dtypes take turns, so that between them they still have every case.
bool Suite::IsThinnedOut(const Case& test_case, int number) const {
  const auto dtype = std::ranges::find(less_usual_dtypes_, LeadingDType(test_case.steps[0]));
  if (dtype == less_usual_dtypes_.end() || family_.ends_with("/values") || !test_case.timed_as.empty()) return false;
  if (IsBrief()) return number % kOneCaseInAtQuick != 1;
  return !family_.ends_with("/contract") && (number + (dtype - less_usual_dtypes_.begin())) % kOneCaseInAtStandard != 0;
}

void Suite::AddCase(Case test_case) {
  const std::string stem =
      fmt::format("{}/{}/{}", family_, reports::Slug(test_case.name), Name(LeadingDType(test_case.steps[0])));
  const int number = ++counts_[stem];
  const bool in_place = test_case.steps[0].in_place;
  if (IsThinnedOut(test_case, number) && kept_.contains({stem, in_place})) return;
  if (IsThinned()) kept_.emplace(stem, in_place);
  test_case.name = fmt::format("{}/{}", stem, number);
  cases_.push_back(std::move(test_case));
}

}  // namespace opconform::harness
