#include "harness/generate/families.h"

namespace opconform::harness {

void AddAllFamilies(Suite& suite, Judged judged) {
  struct Family {
    std::string_view name;
    void (*add)(Suite&);
    std::optional<Judged> only = Judged::kLibrary;
  };
  // Users filter by these names, and each seeds its family, so they never change.
  constexpr Family kFamilies[] = {
      {"contract", AddContractCases},
      {"layout", AddLayoutCases},
      {"protocol", AddProtocolCases},
      {"sharing", AddSharingCases},
      {"random", AddRandomCases},
      {"values", [](Suite& own) { own.op().cases().AddCases(own); }, std::nullopt},
      {"combinations", AddCombinations},
      {"tiles", AddTileCases, std::nullopt},
      {"sizes", AddSizeCases},
      {"sizes", AddDenseSizeCases, Judged::kSourceFolder},
      {"search", [](Suite& own) { own.op().cases().AddSearches(own); }, std::nullopt},
      {"placement", AddPlacementCases},
      {"float-mode", AddFloatModeCases},
      {"varied", AddVariedCases},
      {"endurance", AddEnduranceCases},
      {"threads", AddThreadCases},
      {"tiling", AddTilingCases, Judged::kSourceFolder},
      {"paths", AddPathSearches, Judged::kSourceFolder},
  };
  for (const auto& [name, add, only] : kFamilies) {
    if (only.value_or(judged) != judged) continue;
    suite.BeginFamily(name);
    add(suite);
  }
}

}  // namespace opconform::harness
