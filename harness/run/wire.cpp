#include "harness/run/wire.h"

#include <sys/socket.h>

#include <boost/pfr/core.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <cerrno>
#include <sstream>

namespace cereal {

// Any plain struct is its fields, so a new one needs no code here. Pointers mean nothing to another process.
template <typename Archive, typename Record>
  requires(std::is_aggregate_v<Record> && !std::is_empty_v<Record> && !std::ranges::range<Record>)
void serialize(Archive& archive, Record& record) {
  boost::pfr::for_each_field(record, [&]<typename Field>(Field& field) {
    if constexpr (!std::is_pointer_v<Field>) archive(field);
  });
}

}  // namespace cereal

namespace opconform::harness {
namespace {

template <typename Mover>
bool Transfer(void* data, size_t size, Mover move) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = move(static_cast<char*>(data) + done, size - done);
    if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(moved, 0);
  }
  return true;
}

}  // namespace

Case PackedCase::Unpack(const Catalogue& catalogue) && {
  for (size_t i = 0; i < operators.size(); ++i) test_case.steps[i].op = &catalogue.Named(operators[i]);
  return std::move(test_case);
}

template <typename Message>
void Send(int socket, const Message& message) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(uint32_t{0}, message);
  std::string bytes = std::move(stream).str();
  const auto size = static_cast<uint32_t>(bytes.size() - sizeof(uint32_t));
  std::memcpy(bytes.data(), &size, sizeof size);
  Transfer(bytes.data(), bytes.size(), [&](char* data, size_t left) { return send(socket, data, left, MSG_NOSIGNAL); });
}

template <typename Message>
std::optional<Message> Receive(int socket) {
  const auto receive = [&](char* data, size_t left) { return recv(socket, data, left, 0); };
  uint32_t size = 0;
  if (!Transfer(&size, sizeof size, receive)) return std::nullopt;
  std::string bytes(size, '\0');
  if (!Transfer(bytes.data(), size, receive)) return std::nullopt;
  try {
    Message message;
    std::istringstream stream(std::move(bytes));
    cereal::BinaryInputArchive{stream}(message);
    return message;
  } catch (const std::exception&) {
    // A library that has corrupted the worker's memory can garble a message too.
    return std::nullopt;
  }
}

template void Send(int, const WorkerSettings&);
template void Send(int, const StartupReply&);
template void Send(int, const ShutdownReply&);
template void Send(int, const PackedCase::Reference&);
template void Send(int, const Outcome&);
template void Send(int, const FuzzConfig&);
template void Send(int, const FuzzUpdate&);
template void Send(int, const std::string&);
template std::optional<std::string> Receive(int);
template std::optional<WorkerSettings> Receive(int);
template std::optional<StartupReply> Receive(int);
template std::optional<ShutdownReply> Receive(int);
template std::optional<PackedCase> Receive(int);
template std::optional<Outcome> Receive(int);
template std::optional<FuzzConfig> Receive(int);
template std::optional<FuzzUpdate> Receive(int);

}  // namespace opconform::harness
