// From the violations of a run to findings that can be sent on: confirmed, shrunk, and one to a bug.
#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "harness/run/subject.h"
#include "reports/results.h"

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
  using Likeness = std::tuple<std::string, std::string, std::string, std::string, reports::Severity, bool>;
  using Key = std::pair<Likeness, DType>;

  void Add(Suspect suspect, Product product);
  void Merge(const Suspects& more);
  const std::map<Key, Suspect>& all() const { return suspects_; }

 private:
  void Add(const Key& key, Suspect suspect);

  std::map<Key, Suspect> suspects_;
};

std::vector<reports::Finding> Triage(const Suspects& suspects, const Subject& subject);

}  // namespace opconform::harness
