#include "harness/generate/random.h"

#include <rapidcheck.h>

#include "harness/base/allocation.h"
#include "harness/generate/families.h"

namespace opconform::harness {
namespace {

constexpr int64_t kMostRandomElements = 8192;
// A small view may still span a long storage.
constexpr int64_t kMostBytesPerElement = 256;
constexpr int64_t kMostRandomCalls = 128;
constexpr int64_t kCallsPerSequence = 7;

// Eight choices are drawn at a time, each evenly, whatever RapidCheck's size is.
rc::Gen<Input> AnyInput() {
  const auto words = rc::gen::container<std::vector<uint64_t>>(
      kOperatorIdOffset / sizeof(uint64_t), rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint64_t>()));
  return rc::gen::map(words, [](const std::vector<uint64_t>& drawn) {
    Input input(kLongestInput);
    std::memcpy(input.data(), drawn.data(), kOperatorIdOffset);
    return input;
  });
}

}  // namespace

rc::Gen<Case> AnyCase(const Decoder& decoder, Fuzzer fuzzer, int64_t most_elements, bool varied) {
  const auto decode = [&decoder, fuzzer, varied](Input input, uint8_t op) {
    decoder.SetOperatorId(input, input.size(), op);
    if (varied) Decoder::SetVariation(input, input.size(), ChoiceReader(input).Next<uint64_t>());
    return decoder.Decode(fuzzer, input);
  };
  const auto fits = [=](const std::optional<Case>& test_case) {
    return test_case && Size(*test_case) <= most_elements && CallCount(*test_case) <= kMostRandomCalls &&
           WideSpanBytes(*test_case) == 0 && Footprint(*test_case) <= most_elements * kMostBytesPerElement;
  };
  const auto any_operator = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint8_t>());
  return rc::gen::map(rc::gen::suchThat(rc::gen::apply(decode, AnyInput(), any_operator), fits),
                      [](std::optional<Case> test_case) { return *std::move(test_case); });
}

void AddRandomCases(Suite& suite) {
  const Decoder decoder(suite.catalogue(), Selection::Everything({&suite.op()}), suite.product());
  for (const Fuzzer fuzzer : kFuzzers) {
    if (!decoder.HasCallsFor(fuzzer)) continue;
    const rc::Gen<Case> generator = AnyCase(decoder, fuzzer, kMostRandomElements);
    const int64_t share = fuzzer == Fuzzer::kCalls ? kCallsPerSequence : fuzzer == Fuzzer::kBindings ? 3 : 1;
    for (int64_t left = suite.Scale(400, suite.IsThinned() ? 1200 : 3000) * share / (kCallsPerSequence + 1); left > 0;
         --left)
      suite.AddCase(generator(rc::Random(suite.NextSeed())).value());
  }
}

void AddVariedCases(Suite& suite) {
  const Decoder decoder(suite.catalogue(), Selection::Everything({&suite.op()}), suite.product());
  if (decoder.empty()) return;
  const rc::Gen<Case> generator = AnyCase(decoder, Fuzzer::kCalls, kMostRandomElements, true);
  for (int64_t left = suite.Scale(60, suite.IsThinned() ? 200 : 600); left > 0; --left)
    suite.AddCase(generator(rc::Random(suite.NextSeed())).value());
}

}  // namespace opconform::harness
