// What passes between opconform and a worker: length-prefixed CBOR over a socket.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "harness/cases/case.h"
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

// Throws InputError.
Standards StandardsOf(const std::string& accuracy);

// A message that cannot be sent is dropped: the reply that then fails to come says why.
template <typename Message>
void Send(int socket, const Message& message);

// Nothing if the other side has gone.
template <typename Message>
std::optional<Message> Receive(int socket);

}  // namespace opconform::harness
