// How an operator's results are checked.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "harness/check/judgement.h"

namespace opconform::harness {

// Checks read this many elements at a time, which stays in cache.
inline constexpr int64_t kWindow = int64_t{1} << 16;

// Of an accepted call: its inputs as they were at the launch, and its outputs.
struct CallResult {
  const Call& call;
  std::vector<ElementReader> inputs;
  std::vector<ElementReader> outputs;
};

// A copy of a result, so that later ones can be compared with it.
struct KeptResult {
  int step;
  const Call* call;
  std::vector<Bytes> inputs;
  std::vector<Bytes> outputs;
};

class ResultChecker {
 public:
  virtual ~ResultChecker() = default;

  virtual void Check(const CallResult& result, Judgement& judgement) const = 0;

  // Whether it can judge a call whose BOOL input holds a byte other than 0 and 1.
  virtual bool ReadsAnyBoolByte() const { return false; }

  // Checks a result against those of earlier steps that asked for something else.
  virtual void CheckAgainst(const KeptResult& /*latest*/, std::span<const KeptResult> /*earlier*/,
                            Judgement& /*judgement*/) const {}

  // The correctly rounded elements of an output of a small valid call. Empty if they are not known.
  virtual Bytes RoundedResult(const Call& call, std::span<const ElementReader> inputs, size_t output) const = 0;
};

// The standard library compares vectors of std::byte one byte at a time.
inline bool AreSame(const std::vector<Bytes>& a, const std::vector<Bytes>& b) {
  return std::ranges::equal(a, b, [](const Bytes& x, const Bytes& y) {
    return x.size() == y.size() && (x.empty() || std::memcmp(x.data(), y.data(), x.size()) == 0);
  });
}

inline std::vector<Bytes> ReadAll(const std::vector<ElementReader>& readers,
                                  const std::vector<const Tensor*>& tensors) {
  std::vector<Bytes> copies;
  for (size_t i = 0; i < readers.size(); ++i) {
    const auto elements = readers[i](0, Count(tensors[i]->shape));
    copies.emplace_back(elements.begin(), elements.end());
  }
  return copies;
}

inline Bytes RoundedResultOf(const Call& call, const std::vector<Bytes>& inputs, size_t output = 0) {
  std::vector<ElementReader> readers;
  readers.reserve(inputs.size());
  for (const Bytes& elements : inputs)
    readers.push_back(ReaderOf(elements, Info(call.Input(readers.size())->dtype).Size()));
  return call.op->checker().RoundedResult(call, readers, output);
}

}  // namespace opconform::harness
