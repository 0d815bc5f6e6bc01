#include "harness/model/catalogue.h"

#include <fmt/core.h>

#include <set>

#include "harness/model/error.h"
#include "harness/model/kernel_rules.h"
#include "harness/model/rules.h"
#include "harness/model/text.h"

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
  std::erase_if(operators_, [&](const Operator* other) { return replaced.contains(other); });
  if (!replaced.empty())
    std::erase_if(by_bare_name_, [&](const auto& entry) { return replaced.contains(entry.second); });
  for (const std::string& name : BareNames(*op)) by_bare_name_[name] = op.get();
  origins_[op.get()] = origin;
  operators_.push_back(owned_.emplace_back(std::move(op)).get());
}

std::vector<const Operator*> Catalogue::From(Origin origin) const {
  std::vector<const Operator*> found;
  std::ranges::copy_if(operators_, std::back_inserter(found),
                       [&](const Operator* op) { return origins_.at(op) == origin; });
  return found;
}

std::vector<const Operator*> Catalogue::PartnersOf(const Operator& op) const {
  std::vector<const Operator*> alike = From(origins_.at(&op));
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
      "unknown operator \"{}\"; `opconform list operators` shows the known ones, and --operators adds more", name));
}

RuleList Catalogue::Rules() const {
  RuleList all = Rules(operators_);
  for (const Rule& rule : rules::kKernel) all.push_back(&rule);
  all.push_back(&rules::kProgramSucceeds);
  return all;
}

RuleList Catalogue::Rules(const std::vector<const Operator*>& others) const {
  RuleList all(rules::kCommon.begin(), rules::kCommon.end());
  for (const Operator* op : operators_) {
    if (origins_.at(op) != Origin::kCore && !Contains(others, op)) continue;
    for (const RuleList& own : {op->contract().ResultRules(), op->contract().OwnRules()})
      std::ranges::copy_if(own, std::back_inserter(all), [&](const Rule* rule) { return !Contains(all, rule); });
  }
  return all;
}

}  // namespace opconform::harness
