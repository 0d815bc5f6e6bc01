// What passes between opconform and a worker: length-prefixed CBOR over a socket.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "harness/cases/case.h"
#include "harness/generate/decoder.h"
#include "harness/judge/judgement.h"
#include "harness/target/library.h"

namespace opconform::harness {

// The descriptors that a worker is started with.
inline constexpr int kWorkerSocket = 3;
inline constexpr int kWorkerActivity = 4;

struct WorkerSettings {
  LibrarySpec library;
  int device = 0;
  Product product = Product::kAtlasA2;
  std::string accuracy;  // the name of a built-in standard, or the text of an accuracy file
};

// A worker's first message.
struct Greeting {
  std::string error;  // why the library could not be started
  std::string soc_name;
  std::map<std::string, std::string> origins;
};

// What a fuzzing worker is sent in place of cases.
struct Orders {
  Fuzzer fuzzer = Fuzzer::kCalls;
  double mutating_seconds = 0;  // after the corpus has been read, which on a slow library takes long
  double seconds = 0;           // in all
  std::string keepers;          // if set, it only copies there the inputs of the corpus that add something
  std::string corpus;
  Selection selection;
  uint64_t seed = 0;
  std::map<std::string, int> rarity;  // of the calls of such a kind, only one in 2^rarity is made
};

struct Sighting {
  std::vector<Input> history;  // ends with the input that failed
  Violation violation;
  uint64_t occurrences = 1;
};

// What a fuzzing worker has done since its last dispatch.
struct Dispatch {
  enum class End { kNotYet, kDone, kCutShort, kDeviceLost };

  reports::Measurements measurements;
  std::vector<reports::Gap> gaps;
  std::vector<Sighting> sightings;
  std::vector<uint32_t> new_features;
  uint64_t kernel_runs = 0;
  double mutating_seconds = 0;  // so far
  End end = End::kNotYet;
};

// Throws InputError.
Standards StandardsOf(const std::string& accuracy);

// A message that cannot be sent is dropped: the reply that then fails to come says why.
template <typename Message>
void Send(int socket, const Message& message);

// Nothing if the other side has gone.
template <typename Message>
std::optional<Message> Receive(int socket);

}  // namespace opconform::harness
