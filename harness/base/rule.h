#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace opconform::harness {

inline constexpr int32_t kStatusSuccess = 0;
inline constexpr int32_t kStatusNullPointer = 161001;
inline constexpr int32_t kStatusInvalid = 161002;
// Stands for any status but success.
inline constexpr int32_t kAnyError = -1;

enum class RuleKind {
  kRequired,
  kDisputed,  // a page says one thing and the vendor's library does another
  kOpen,      // a clean refusal and a correct result both pass
};

struct Rule {
  std::string_view id;  // users store it, so it never changes
  RuleKind kind = RuleKind::kRequired;
  int32_t status = kStatusSuccess;  // what the page asks of a call under this rule
  std::string_view statement;
  std::string_view source;
  bool values_open = false;  // nothing says what such a call computes, if it is accepted
  bool unsafe = false;       // it can hang or corrupt a real device, so it is sent only on request
};

using RuleList = std::vector<const Rule*>;

inline std::string_view Name(RuleKind kind) {
  static constexpr std::string_view kNames[] = {"required", "disputed", "open"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace opconform::harness
