#pragma once

#include <optional>
#include <string_view>

namespace opconform::harness {

// The product families that the pages tell apart.
enum class Product { kAscend950, kAtlasA3, kAtlasA2, kAtlas200I, kAtlasInference, kAtlasTraining };

// From a name that aclrtGetSocName gives, or a short one such as A2 or 310P.
std::optional<Product> ProductOfSoc(std::string_view soc_name);

std::string_view Name(Product product);

// Whether the pages' dtype lists for the product include BF16.
bool HasBf16(Product product);

// Whether its chips turn an infinity into the largest finite value, and NaN into 0.
bool Saturates(Product product);

}  // namespace opconform::harness
