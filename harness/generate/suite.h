// Collects the built-in cases of one operator, and names them "operator/family/topic/DTYPE/number".
//
// Each family has its own stream of seeds, and each topic and dtype its own count. So a new family changes no other
// case, and a new topic changes no other name.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/case.h"
#include "harness/base/catalogue.h"
#include "harness/generate/case_source.h"

namespace opconform::harness {

enum class Level { kQuick, kStandard, kExhaustive };

class Suite {
 public:
  Suite(const Operator& op, const Catalogue& catalogue, Level level, uint64_t seed, Product product);

  const Operator& op() const { return op_; }
  const Catalogue& catalogue() const { return catalogue_; }
  std::vector<const Operator*> partners() const { return catalogue_.PartnersOf(op_); }
  const std::vector<Overload>& overloads() const { return overloads_; }
  Product product() const { return product_; }
  bool AtLeast(Level level) const { return level_ >= level; }
  // A library may have a hundred described operators, so only `exhaustive` gives each as many cases as the five get.
  bool IsThinned() const { return level_ < Level::kExhaustive && !op_.signature().description.empty(); }
  bool IsBrief() const { return level_ == Level::kQuick && IsThinned(); }
  // Whether that dtype and form gets the costliest cases of `standard`.
  bool IsThorough(const Overload& overload) const {
    return AtLeast(Level::kStandard) &&
           (!IsThinned() || (overload.dtype == overloads_[0].dtype && overload.in_place == overloads_[0].in_place));
  }
  int64_t Scale(int64_t quick, int64_t beyond) const { return AtLeast(Level::kStandard) ? beyond : quick; }

  // An empty one for the same family of another operator.
  Suite For(const Operator& other) const;

  // What follows belongs to this family.
  void BeginFamily(std::string_view family);
  // Draw in only one argument of a call, since compilers evaluate arguments in different orders.
  uint64_t NextSeed() { return SplitMix(family_seed_, draws_++); }

  // The case's name is taken as its topic. A thinned suite keeps only some of those in the less usual dtypes.
  void AddCase(Case test_case);
  void Add(std::string topic, std::vector<Call> steps, std::vector<Action> script = {}) {
    AddCase({std::move(topic), std::move(steps), std::move(script)});
  }
  void Add(std::string topic, Call call) { Add(std::move(topic), std::vector<Call>{std::move(call)}); }

  // Adds nothing if there is no case.
  void AddIfAny(std::string topic, std::optional<Case> test_case) {
    if (!test_case) return;
    test_case->name = std::move(topic);
    AddCase(*std::move(test_case));
  }

  static std::string_view TopicOf(const Case& named);

  std::vector<Case> TakeCases() { return std::move(cases_); }

 private:
  bool IsThinnedOut(const Case& test_case, int number) const;

  const Operator& op_;
  const Catalogue& catalogue_;
  Level level_;
  uint64_t seed_;
  Product product_;
  std::vector<Overload> overloads_;

  std::vector<DType> less_usual_dtypes_;

  std::string family_;
  uint64_t family_seed_ = 0;
  uint64_t draws_ = 0;
  std::map<std::string, int> counts_;            // by name, without the number
  std::set<std::pair<std::string, bool>> kept_;  // the names and forms that a thinned suite has a case of
  std::vector<Case> cases_;
};

}  // namespace opconform::harness
