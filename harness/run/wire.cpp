#include "harness/run/wire.h"

#include <sys/socket.h>

#include <cerrno>
#include <nlohmann/json.hpp>

#include "harness/cases/case_json.h"
#include "reports/json.h"

namespace opconform::harness {
namespace {

// Both sides are the same executable, so fields go by position.
template <typename... Fields>
void Unpack(const Json& json, Fields&... fields) {
  size_t i = 0;
  (json.at(i++).get_to(fields), ...);
}

Json Pack(const WorkerSettings& s) {
  return Json::array({s.library.paths, s.library.foreign_executors, s.device, s.product, s.accuracy});
}

void Read(const Json& json, WorkerSettings& s) {
  Unpack(json, s.library.paths, s.library.foreign_executors, s.device, s.product, s.accuracy);
}

Json Pack(const Greeting& greeting) { return Json::array({greeting.error, greeting.soc_name, greeting.origins}); }

void Read(const Json& json, Greeting& greeting) { Unpack(json, greeting.error, greeting.soc_name, greeting.origins); }

Json Pack(const Case& test_case) { return ToJson(test_case); }

void Read(const Json& json, Case& test_case) { test_case = CaseFromJson(json); }

Json Pack(const Outcome& outcome) {
  Json violations = Json::array();
  for (const Violation& v : outcome.violations) {
    violations.push_back(Json::array({v.rule, v.symptom, v.expected, v.actual, v.claim.probe, v.claim.arguments,
                                      v.claim.low, v.claim.high, v.severity, v.cause_unknown, v.far_off, v.ulps, v.step,
                                      v.input.value_or(Literal{{}}).parts}));
  }
  Json omissions = Json::array();
  for (const Omission& omission : outcome.omissions)
    omissions.push_back(Json::array({omission.reason, omission.blocking}));
  return Json::array({outcome.refused, outcome.out_of_memory, outcome.device_lost, std::move(violations),
                      std::move(omissions), reports::ToJson(outcome.measurements)});
}

void Read(const Json& json, Outcome& outcome) {
  Unpack(json, outcome.refused, outcome.out_of_memory, outcome.device_lost);
  for (const Json& item : json.at(3)) {
    Violation& v = outcome.violations.emplace_back();
    Literal input;
    Unpack(item, v.rule, v.symptom, v.expected, v.actual, v.claim.probe, v.claim.arguments, v.claim.low, v.claim.high,
           v.severity, v.cause_unknown, v.far_off, v.ulps, v.step, input.parts);
    if (!input.parts.empty()) v.input = std::move(input);
  }
  for (const Json& item : json.at(4)) {
    Omission& omission = outcome.omissions.emplace_back();
    Unpack(item, omission.reason, omission.blocking);
  }
  outcome.measurements = reports::MeasurementsFromJson(json.at(5));
}

template <typename Move>
bool Transfer(void* data, size_t size, Move move) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = move(static_cast<char*>(data) + done, size - done);
    if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(moved, 0);
  }
  return true;
}

}  // namespace

Standards StandardsOf(const std::string& accuracy) {
  if (!accuracy.starts_with('{')) return Standards(accuracy);
  return Standards(ParseAccuracyFile(Json::parse(accuracy, nullptr, false)));
}

template <typename Message>
void Send(int socket, const Message& message) {
  std::vector<uint8_t> bytes(sizeof(uint32_t));
  Json::to_cbor(Pack(message), bytes);
  const auto size = static_cast<uint32_t>(bytes.size() - sizeof(uint32_t));
  std::memcpy(bytes.data(), &size, sizeof size);
  Transfer(bytes.data(), bytes.size(), [&](char* data, size_t left) { return send(socket, data, left, MSG_NOSIGNAL); });
}

template <typename Message>
std::optional<Message> Receive(int socket) {
  const auto receive = [&](char* data, size_t left) { return recv(socket, data, left, 0); };
  uint32_t size = 0;
  if (!Transfer(&size, sizeof size, receive)) return std::nullopt;
  std::vector<uint8_t> bytes(size);
  if (!Transfer(bytes.data(), size, receive)) return std::nullopt;
  try {
    Message message;
    Read(Json::from_cbor(bytes), message);
    return message;
  } catch (const std::exception&) {
    // A library that has corrupted the worker's memory can garble a message too.
    return std::nullopt;
  }
}

template void Send(int, const WorkerSettings&);
template void Send(int, const Greeting&);
template void Send(int, const Case&);
template void Send(int, const Outcome&);
template std::optional<WorkerSettings> Receive(int);
template std::optional<Greeting> Receive(int);
template std::optional<Case> Receive(int);
template std::optional<Outcome> Receive(int);

}  // namespace opconform::harness
