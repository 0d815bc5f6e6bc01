// Turns a fuzzer's bytes into a case. Any bytes will do, so a stored corpus stays usable in every release.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "harness/generate/genes.h"

namespace opconform::harness {

enum class Fuzzer {
  kCalls,      // up to four calls, each by its protocol
  kSequences,  // up to three calls under a script
};
inline constexpr std::array kFuzzers = {Fuzzer::kCalls, Fuzzer::kSequences};

inline const char* Name(Fuzzer fuzzer) { return fuzzer == Fuzzer::kCalls ? "calls" : "sequences"; }

using Input = std::vector<uint8_t>;
// No more than this is read.
inline constexpr size_t kLongestInput = 4 * (sizeof(CallGenes) + 1);

// The cases that may be sent to a library.
struct Selection {
  std::set<std::pair<std::string, bool>> forms;  // the operator, and whether in place
  std::vector<DType> dtypes;                     // of the input; empty means all
  bool unsafe = false;

  static Selection Everything();
  bool Covers(const Case& test_case) const;
};

class Decoder {
 public:
  Decoder(Selection selection, Product product);

  // Whether the selection leaves any call to make.
  bool empty() const { return operators_.empty(); }

  // Nothing if the case lies outside the selection, or is too large.
  std::optional<Case> Decode(Fuzzer fuzzer, std::span<const uint8_t> bytes) const;

 private:
  struct DTypeChoice {
    std::vector<Variety> forms;
    std::vector<uint64_t> hard;
  };

  Call MakeCall(const CallGenes& genes) const;
  Case Calls(GeneReader reader) const;
  Case Sequence(GeneReader reader) const;

  Selection selection_;
  Product product_;
  std::vector<std::vector<DTypeChoice>> operators_;
};

}  // namespace opconform::harness
