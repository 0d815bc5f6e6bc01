// The operators that a command knows. It is made once, at the top, and passed down.
#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "harness/base/operator.h"

namespace opconform::harness {

// Where an operator comes from. It replaces one with the same name or entry point from earlier in this list.
enum class Origin {
  kShipped,  // the descriptions that come with opconform
  kCaseFile,
  kOperatorFile,
  kSourceFolder,
  kGoldenFile,  // one of those, with its values from that file
  kCore,        // written in C++; it is added first, and never replaced
};

// Copies share the operators, which live as long as any copy does.
class Catalogue {
 public:
  // Throws InputError if it is at odds with a core operator, or with another of the same origin.
  void Add(std::shared_ptr<const Operator> op, Origin origin = Origin::kCore);

  const std::vector<const Operator*>& operators() const { return operators_; }
  std::vector<const Operator*> From(Origin origin) const;
  // Those that appear in its cases for state that operators share: all the core ones for each other, and for any other
  // operator itself and its two neighbours. So the number of cases grows only linearly with that of operators.
  std::vector<const Operator*> PartnersOf(const Operator& op) const;

  // Takes "reflection_pad1d", "ReflectionPad1d", "aclnnReflectionPad1d" and in-place names, in any letter case.
  const Operator* Find(std::string_view name) const;
  // The same, but throws InputError.
  const Operator& Named(std::string_view name) const;

  // Those of every operator, and those on kernels.
  RuleList Rules() const;

 private:
  std::vector<std::shared_ptr<const Operator>> owned_;
  std::vector<const Operator*> operators_;
  std::map<const Operator*, Origin> origins_;
  std::map<Origin, std::vector<const Operator*>> by_origin_;
  std::map<std::string, const Operator*, std::less<>> by_bare_name_;
};

// The common rules that can bear on one of these operators, and then their own.
RuleList RulesOfOperators(const std::vector<const Operator*>& operators);

}  // namespace opconform::harness
