// What passes between opconform and a worker: length-prefixed messages over a socket. Both sides are built together,
// so a message is its fields in order, without names.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "harness/base/outcome.h"
#include "harness/base/support.h"
#include "harness/check/standards.h"
#include "harness/device/library.h"
#include "harness/generate/decoder.h"

namespace opconform::harness {

// The descriptors that a worker is started with.
inline constexpr int kWorkerSocket = 3;
inline constexpr int kWorkerState = 4;
inline constexpr int kWorkerPython = 5;  // only if it has Python operators

struct WorkerSettings {
  LibrarySpec library;
  int device = 0;
  Product product = Product::kAtlasA2;
  std::string standard;  // a built-in one, which counts if there is no file
  std::optional<AccuracyFile> accuracy_file;
  Support support;
  bool hardware = false;
  bool matched_by_name = false;
  std::string operators = "[]";                  // descriptions to start with; a case brings any other
  std::map<std::string, bool> python_operators;  // see PythonChannel
};

// A worker's first message.
struct StartupReply {
  std::string error;  // why the library could not be started
  bool may_start_later = false;
  std::string soc_name;
  std::string overflow_mode;
  std::map<std::string, std::string> origins;
  std::map<std::string, std::string> skipped;
};

// A worker's last message.
struct ShutdownReply {
  std::string error;
};

// A case's operators are pointers, so they travel by name.
struct PackedCase {
  Case test_case;
  std::vector<std::string> operators;  // of each step
  std::string descriptions;            // a list of those that the worker has not had yet; may be empty

  // It is received as a PackedCase, and spares a copy.
  using Reference = std::tuple<const Case&, std::vector<std::string>, std::string>;
  Case Unpack(const Catalogue& catalogue) &&;
};

// What a fuzzing worker is sent in place of cases.
struct FuzzConfig {
  Fuzzer fuzzer = Fuzzer::kCalls;
  double mutating_seconds = 0;  // after the corpus has been read, which on a slow library takes long
  double seconds = 0;           // in all
  std::string pruned_corpus;    // if set, it only copies there the inputs of the corpus that add something
  std::string corpus;
  Selection selection;
  uint64_t seed = 0;
  std::map<std::string, int> backoff;  // of the calls of such a kind, only one in 2^backoff is made
};

struct FuzzFailure {
  std::vector<Input> history;  // ends with the input that failed
  Violation violation;
  uint64_t occurrences = 1;
  reports::Measurements withheld;  // of all those, as in a FailureGroup
};

// What a fuzzing worker has done since its last update.
struct FuzzUpdate {
  enum class End { kNotYet, kDone, kCutShort, kDeviceLost };

  reports::Measurements measurements;
  std::vector<reports::Gap> gaps;
  std::vector<FuzzFailure> failures;
  std::vector<uint32_t> new_features;
  uint64_t kernel_runs = 0;
  double mutating_seconds = 0;  // so far
  End end = End::kNotYet;
};

// A message that cannot be sent is dropped: the reply that then fails to come says why.
template <typename Message>
void Send(int socket, const Message& message);

// Nothing if the other side has gone.
template <typename Message>
std::optional<Message> Receive(int socket);

}  // namespace opconform::harness
