// What a mistaken name was meant to be. Each gives " (did you mean 'celu'?)", or nothing if no name is near.
#pragma once

#include <string>
#include <string_view>

#include "harness/base/catalogue.h"
#include "oracle/spelling.h"

namespace opconform::harness {

template <typename Items, typename NameOf = std::identity>
std::string SuggestOneOf(std::string_view given, const Items& items, NameOf name_of = {}) {
  return oracle::DidYouMean(given, oracle::SpellingsOf(items, name_of));
}

std::string SuggestOperator(std::string_view given, const Catalogue& catalogue);
std::string SuggestDType(std::string_view given);
std::string SuggestProduct(std::string_view given);
// With `or_family`, it may also be a pattern such as layout.*
std::string SuggestRule(std::string_view given, const Catalogue& catalogue, bool or_family = false);

}  // namespace opconform::harness
