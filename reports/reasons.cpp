#include "reports/reasons.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <tuple>

#include "reports/table_text.h"

namespace opconform::reports {
namespace {

// Reasons that differ only in the first entry point that they name, as in "the library has no aclnnAbs".
class Reason {
 public:
  // The text around that name.
  using Pattern = std::pair<std::string, std::string>;

  static Pattern PatternOf(const std::string& text) {
    const size_t first = std::min(text.find("aclnn"), text.size());
    size_t end = first;
    while (end < text.size() && std::isalnum(static_cast<unsigned char>(text[end])) != 0) ++end;
    return {text.substr(0, first), text.substr(end)};
  }

  void Add(const std::string& text) {
    pattern_ = PatternOf(text);
    names_.insert(text.substr(pattern_.first.size(), text.size() - pattern_.first.size() - pattern_.second.size()));
  }
  std::string Text() const { return fmt::format("{}{}{}", pattern_.first, fmt::join(names_, ", "), pattern_.second); }

 private:
  Pattern pattern_;
  std::set<std::string> names_;
};

}  // namespace

std::vector<Gap> GapsByReason(const Results& results) {
  struct Joined {
    Gap gap;
    Reason reason;
    std::set<std::string> operators;
  };
  std::map<std::tuple<bool, Reason::Pattern, bool, bool>, Joined> alike;
  for (const Gap& gap : results.gaps) {
    const auto [place, is_new] =
        alike.try_emplace({!gap.blocking, Reason::PatternOf(gap.reason), gap.in_part, gap.op.empty()}, Joined{gap});
    Joined& joined = place->second;
    if (!is_new) joined.gap.cases += gap.cases;
    joined.reason.Add(gap.reason);
    joined.operators.insert(gap.op);
  }
  std::vector<Gap> gaps;
  gaps.reserve(alike.size());
  for (auto& [key, joined] : alike) {
    joined.gap.op = fmt::to_string(fmt::join(joined.operators, ", "));
    joined.gap.reason = joined.reason.Text();
    gaps.push_back(std::move(joined.gap));
  }
  return gaps;
}

std::vector<Unjudged> UnjudgedByReason(const Results& results) {
  struct Joined {
    Reason reason;
    std::map<std::pair<std::set<Aspect>, std::set<std::string>>, CellGroup> cells;
  };
  std::map<std::pair<bool, Reason::Pattern>, Joined> alike;
  for (const CellGroup& group : UnjudgedGroups(results)) {
    Joined& joined = alike[{!group.blocking, Reason::PatternOf(group.reason)}];
    joined.reason.Add(group.reason);
    const auto [same, is_new] = joined.cells.try_emplace({group.aspects, group.dtypes}, group);
    if (!is_new) same->second.op += ", " + group.op;
  }
  std::vector<Unjudged> all;
  for (const auto& [key, joined] : alike) {
    Unjudged& unjudged = all.emplace_back(Unjudged{joined.reason.Text(), !key.first});
    for (const auto& [kind, group] : joined.cells) unjudged.cells.push_back(group.Title());
  }
  return all;
}

}  // namespace opconform::reports
