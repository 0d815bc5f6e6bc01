#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>

#include "harness/judge/judgement.h"

namespace opconform::harness {

// The violations that look alike before any shrinking, with the most telling one.
struct Suspect {
  // What the worker had run, ending with the case that failed.
  std::span<const Case> history;
  Violation violation;
  std::string log;
  uint64_t occurrences = 1;
};

class Suspects {
 public:
  // All but the dtype, which comes last so that siblings are neighbours.
  using Likeness = std::tuple<std::string, std::string, std::string, std::string, reports::Severity, bool, bool>;
  using Key = std::pair<Likeness, DType>;

  static Key KeyOf(const Case& test_case, const Violation& violation, Product product);

  void Add(Suspect suspect, Product product);
  void Add(const Key& key, Suspect suspect);
  void Merge(const Suspects& more);
  // Adds to the occurrences of a suspect, unless there is none with that key.
  bool Recount(const Key& key, uint64_t more);
  const std::map<Key, Suspect>& all() const { return suspects_; }

 private:
  std::map<Key, Suspect> suspects_;
};

}  // namespace opconform::harness
