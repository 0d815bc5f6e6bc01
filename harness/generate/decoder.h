// The one grammar of random cases. It reads a sequence of choices, which RapidCheck supplies in a run and libFuzzer in
// a campaign. Any bytes will do, and they mean the same calls in every release.
//
// A call chooses its operator by number, among the selected ones that have a corpus_index. That list never grows. Any
// other operator is chosen by its id, in four bytes past the end of the calls' choices, where older inputs read as
// zero. The choices of a variation come after those, and are read likewise.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "harness/base/selection.h"
#include "harness/generate/choices.h"

namespace opconform::harness {

enum class Fuzzer {
  kCalls,      // up to four calls, each by its protocol
  kSequences,  // up to three calls under a script
  kBindings,   // one call of an operator that names its axes, with a length for each
};
inline constexpr std::array kFuzzers = {Fuzzer::kCalls, Fuzzer::kSequences, Fuzzer::kBindings};

inline const char* Name(Fuzzer fuzzer) {
  return std::array{"calls", "sequences", "bindings"}[static_cast<size_t>(fuzzer)];
}

using Input = std::vector<uint8_t>;
inline constexpr size_t kOperatorIdOffset = 400;
inline constexpr size_t kVariationOffset = kOperatorIdOffset + sizeof(uint32_t);
// No more than this is read.
inline constexpr size_t kLongestInput = kVariationOffset + sizeof(VariationChoices);

class Decoder {
 public:
  Decoder(const Catalogue& catalogue, Selection selection, Product product);

  // Whether the selection leaves any call to make.
  bool empty() const { return operators_.empty(); }
  bool HasCallsFor(Fuzzer fuzzer) const { return fuzzer == Fuzzer::kBindings ? !with_axes_.empty() : !empty(); }
  // Of a campaign's time.
  double ShareOf(Fuzzer fuzzer) const;

  // Nothing if the case lies outside the selection, or is too large.
  std::optional<Case> Decode(Fuzzer fuzzer, std::span<const uint8_t> bytes) const;

  // If some operator can be chosen only by its id, gives the input the id of one that the seed chooses. The buffer has
  // room for kLongestInput bytes, of which the input is the first `size`. Returns the new size.
  size_t SetOperatorId(std::span<uint8_t> buffer, size_t size, uint64_t seed) const;
  // Likewise gives it the variation that the seed chooses.
  static size_t SetVariation(std::span<uint8_t> buffer, size_t size, uint64_t seed);

 private:
  struct DTypeOptions {
    std::vector<Overload> forms;
    std::vector<uint64_t> hard;
  };
  struct OperatorOptions {
    std::optional<int> corpus_index;
    uint32_t id;
    std::vector<DTypeOptions> dtypes;
  };

  std::vector<Call> MakeCalls(std::span<const CallChoices> choices, uint32_t id) const;
  Case Calls(ChoiceReader reader, uint32_t id) const;
  std::optional<Case> Varied(const Case& plain, VariationChoices choices) const;
  Case Sequence(ChoiceReader reader, uint32_t id) const;
  Case Bound(ChoiceReader reader, uint32_t id) const;

  Selection selection_;
  Product product_;
  std::vector<OperatorOptions> operators_;  // the numbered ones first, in order
  size_t numbered_ = 0;
  std::vector<size_t> with_axes_;  // places among those
};

}  // namespace opconform::harness
