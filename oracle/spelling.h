// Suggests what a mistaken name was meant to be. It is here because both the formulas and the harness need it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace opconform::oracle {

// A name that a user may have had in mind, and what to write for it here.
struct Spelling {
  std::string name;
  std::string suggestion = name;
};

// " (did you mean 'log'?)", for the spellings that are nearest to `given`; empty if none is near. Near is about one
// edit in three characters, and at most three. Letter case and punctuation do not count.
std::string DidYouMean(std::string_view given, const std::vector<Spelling>& spellings);

template <typename Items, typename NameOf = std::identity>
std::vector<Spelling> SpellingsOf(const Items& items, NameOf name_of = {}) {
  std::vector<Spelling> spellings;
  spellings.reserve(std::size(items));
  for (const auto& item : items) spellings.push_back({std::string(std::invoke(name_of, item))});
  return spellings;
}

}  // namespace opconform::oracle
