// Prints a hash of the built-in cases of each operator and topic, for `./dev prove same-cases`.
#include <fmt/core.h>

#include <map>
#include <span>

#include "harness/formats/case_file.h"
#include "harness/formats/operator_file.h"
#include "harness/generate/suite.h"
#include "harness/run/case_list.h"

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the check, with its message
int main(int argc, char** argv) {
  using namespace opconform::harness;
  const Catalogue catalogue = KnownOperators();
  for (const char* name : std::span(argv + 1, argc - 1)) {
    std::map<std::string, size_t> hashes;
    for (const Case& test_case :
         BuiltInCases(catalogue.Named(name), catalogue, Level::kStandard, 1, Product::kAtlasA2)) {
      size_t& hash = hashes[std::string(Suite::TopicOf(test_case))];
      hash = hash * 31 + std::hash<std::string>()(CaseFileText({test_case}));
    }
    for (const auto& [topic, hash] : hashes) fmt::print("{} {} {:016x}\n", name, topic, hash);
  }
}
