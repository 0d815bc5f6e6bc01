#include <filesystem>

#include "reports/output.h"
#include "reports/tests/example.h"

int main(int argc, char** argv) {
  using namespace opconform::reports;
  if (argc != 2) return 2;
  const std::filesystem::path dir = argv[1];
  WriteReport(FailingResults(), dir / "one");
  const Entry entries[] = {{PassingResults(), Compare(PassingResults(), FailingResults())},
                           {FailingResults(), Compare(FailingResults(), PassingResults())}};
  WriteReport(entries, dir / "two");
}
