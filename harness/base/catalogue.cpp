#include "harness/base/catalogue.h"

#include <fmt/core.h>

#include <set>

#include "harness/base/error.h"
#include "harness/base/kernel_rules.h"
#include "harness/base/rules.h"
#include "harness/base/suggestions.h"
#include "harness/base/text.h"

namespace opconform::harness {
namespace {

std::string BareName(std::string_view name) {
  std::string bare(WithoutPrefix(LowerCase(name), "aclnn"));
  std::erase(bare, '_');
  return bare;
}

std::vector<std::string> BareNames(const Operator& op) {
  std::vector<std::string> names = {BareName(op.name())};
  for (const bool in_place : op.Forms()) names.push_back(BareName(op.prototype(in_place).name()));
  return names;
}

}  // namespace

void Catalogue::Add(std::shared_ptr<const Operator> op, Origin origin) {
  std::set<const Operator*> replaced;
  for (const std::string& name : BareNames(*op)) {
    const auto taken = by_bare_name_.find(name);
    if (taken == by_bare_name_.end()) continue;
    const Operator& other = *taken->second;
    const Origin its_origin = origins_.at(&other);
    if (its_origin == Origin::kCore)
      throw InputError(
          fmt::format("{} is built in, and cannot be described again; --supports narrows it", other.name()));
    if (its_origin > origin || (its_origin == origin && other.signature().description == op->signature().description))
      return;
    if (its_origin == origin)
      throw InputError(fmt::format("another description, \"{}\", has the same name or entry point", other.name()));
    replaced.insert(&other);
  }
  for (const Operator* other : replaced) {
    std::erase(operators_, other);
    std::erase(by_origin_[origins_.at(other)], other);
    for (const std::string& name : BareNames(*other)) by_bare_name_.erase(name);
  }
  for (const std::string& name : BareNames(*op)) by_bare_name_[name] = op.get();
  origins_[op.get()] = origin;
  by_origin_[origin].push_back(op.get());
  operators_.push_back(owned_.emplace_back(std::move(op)).get());
}

std::vector<const Operator*> Catalogue::From(Origin origin) const {
  return by_origin_.contains(origin) ? by_origin_.at(origin) : std::vector<const Operator*>();
}

std::vector<const Operator*> Catalogue::PartnersOf(const Operator& op) const {
  const std::vector<const Operator*>& alike = by_origin_.at(origins_.at(&op));
  if (origins_.at(&op) == Origin::kCore) return alike;
  const auto place = std::ranges::find(alike, &op);
  return {place == alike.begin() ? place : place - 1, std::min(place + 1, alike.end() - 1) + 1};
}

const Operator* Catalogue::Find(std::string_view name) const {
  const auto found = by_bare_name_.find(BareName(name));
  return found == by_bare_name_.end() ? nullptr : found->second;
}

const Operator& Catalogue::Named(std::string_view name) const {
  if (const Operator* op = Find(name)) return *op;
  throw InputError(fmt::format(
      "unknown operator \"{}\"{}; `opconform list operators` shows the known ones, and --operators adds more", name,
      SuggestOperator(name, *this)));
}

RuleList Catalogue::Rules() const {
  RuleList all = RulesOfOperators(operators_);
  for (const Rule& rule : rules::kKernel) all.push_back(&rule);
  all.insert(all.end(), {&rules::kProgramSucceeds, &rules::kUnknownCause});
  return all;
}

RuleList RulesOfOperators(const std::vector<const Operator*>& operators) {
  RuleList all(rules::kCommon.begin(), rules::kCommon.end());
  std::set<const Rule*> unused(rules::kByKindOfResult.begin(), rules::kByKindOfResult.end());
  unused.insert(&rules::kInPlace);
  for (const Operator* op : operators) {
    if (Contains(op->Forms(), true)) unused.erase(&rules::kInPlace);
    for (const RuleList& own : {op->contract().ResultRules(), op->contract().OwnRules()}) {
      for (const Rule* rule : own) unused.erase(rule);
      std::ranges::copy_if(own, std::back_inserter(all), [&](const Rule* rule) { return !Contains(all, rule); });
    }
  }
  std::erase_if(all, [&](const Rule* rule) { return unused.contains(rule); });
  return all;
}

}  // namespace opconform::harness
