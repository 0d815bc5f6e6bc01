#include "fuzz/libfuzzer.h"

#include <cstdlib>

#include "harness/base/data.h"

extern "C" {
int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const uint8_t* data, size_t size));
size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);
}

namespace opconform::fuzz {
namespace {

// libFuzzer's callbacks take no context.
const Test* running_test = nullptr;
const Mutator* running_mutator = nullptr;

// The libFuzzer of Clang 14 exits if no initial input shows a feature, so a rejected one shows this. Later releases
// ignore the features of a rejected input.
[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] alignas(64) uint8_t rejection_counters[64];

int RunOneInput(const uint8_t* data, size_t size) {
  if ((*running_test)({data, size})) return 0;
  if (!mutating) rejection_counters[0] = 1;
  return -1;
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  mutating = true;
  return (*running_mutator)({data, max_size}, size, seed);
}

void RunLibFuzzer(std::vector<std::string> arguments, const Test& test, const Mutator& mutator) {
  running_test = &test;
  running_mutator = &mutator;
  std::vector<char*> pointers(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  int count = static_cast<int>(arguments.size());
  char** first = pointers.data();
  std::exit(LLVMFuzzerRunDriver(&count, &first, RunOneInput));
}

size_t MutateBytes(std::span<uint8_t> buffer, size_t size, uint64_t /*seed*/) {
  return LLVMFuzzerMutate(buffer.data(), size, buffer.size());
}

size_t MutateChoices(std::span<uint8_t> buffer, size_t size, uint64_t seed) {
  uint64_t draws = 0;
  const auto below = [&](uint64_t bound) { return harness::SplitMix(seed, draws++) % bound; };
  const uint64_t choice = below(8);
  if (choice == 0) return MutateBytes(buffer, size, seed);
  if (choice <= 2 || size == 0) {
    const size_t kept = choice == 1 ? below(size + 1) : 0;
    const size_t grown = kept + below(buffer.size() - kept + 1);
    for (uint8_t& byte : buffer.subspan(kept)) byte = below(256);
    return std::max(grown, buffer.size() / 3 + 1);
  }
  for (uint64_t changes = 1 + below(6); changes > 0; --changes) buffer[below(size)] = below(256);
  return size;
}

}  // namespace opconform::fuzz
