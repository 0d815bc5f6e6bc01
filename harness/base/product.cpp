#include "harness/base/product.h"

#include <utility>

#include "harness/base/text.h"

namespace opconform::harness {

std::optional<Product> ProductOfSoc(std::string_view soc_name) {
  using enum Product;
  // The first prefix that fits decides.
  static constexpr std::pair<std::string_view, Product> kPrefixes[] = {
      {"950", kAscend950},       {"910_95", kAscend950},   {"a3", kAtlasA3},
      {"910_93", kAtlasA3},      {"a2", kAtlasA2},         {"310b", kAtlas200I},
      {"310p", kAtlasInference}, {"910a", kAtlasTraining}, {"910p", kAtlasTraining},
  };
  const std::string lower = LowerCase(soc_name);
  const std::string_view name = WithoutPrefix(lower, "ascend");
  // Without a digit after it, 910B is the first-generation chip.
  if (name == "910" || name == "910b") return kAtlasTraining;
  if (name.starts_with("910b")) return kAtlasA2;
  for (const auto& [prefix, product] : kPrefixes) {
    if (name.starts_with(prefix)) return product;
  }
  return std::nullopt;
}

std::string_view Name(Product product) {
  static constexpr std::string_view kNames[] = {"Ascend 950",        "Atlas A3",        "Atlas A2",
                                                "Atlas 200I/500 A2", "Atlas inference", "Atlas training"};
  return kNames[static_cast<int>(product)];
}

bool Saturates(Product product) {
  return product == Product::kAtlasTraining || product == Product::kAtlasInference || product == Product::kAtlas200I;
}

bool HasBf16(Product product) {
  return product == Product::kAscend950 || product == Product::kAtlasA3 || product == Product::kAtlasA2;
}

}  // namespace opconform::harness
