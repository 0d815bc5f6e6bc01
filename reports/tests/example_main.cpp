#include <filesystem>

#include "reports/output.h"
#include "reports/tests/example.h"

int main(int argc, char** argv) {
  using namespace opconform::reports;
  if (argc != 2) return 2;
  const std::filesystem::path dir = argv[1];
  Results failing = FailingResults();
  failing.findings.push_back(ExampleFinding("accuracy.ulp", "celu", "a symptom"));
  failing.findings.back().cause = Cause{failing.findings[0].key, kHostile};
  WriteReport(failing, dir / "one");
  const Entry entries[] = {{PassingResults(), Compare(PassingResults(), failing)},
                           {failing, Compare(failing, PassingResults())}};
  WriteReport(entries, dir / "two");
}
