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

Json Pack(const Violation& v) {
  return Json::array({v.rule, v.symptom, v.expected, v.actual, v.claim.probe, v.claim.arguments, v.claim.low,
                      v.claim.high, v.severity, v.cause_unknown, v.far_off, v.ulps, v.step,
                      v.input.value_or(Literal{{}}).parts});
}

void Read(const Json& json, Violation& v) {
  Literal input;
  Unpack(json, v.rule, v.symptom, v.expected, v.actual, v.claim.probe, v.claim.arguments, v.claim.low, v.claim.high,
         v.severity, v.cause_unknown, v.far_off, v.ulps, v.step, input.parts);
  if (!input.parts.empty()) v.input = std::move(input);
}

Json Pack(const Omission& omission) { return Json::array({omission.reason, omission.blocking}); }

void Read(const Json& json, Omission& omission) { Unpack(json, omission.reason, omission.blocking); }

Json Pack(const reports::Gap& gap) { return Json::array({gap.op, gap.reason, gap.cases, gap.example, gap.blocking}); }

void Read(const Json& json, reports::Gap& gap) {
  Unpack(json, gap.op, gap.reason, gap.cases, gap.example, gap.blocking);
}

Json Pack(const Sighting& sighting) {
  Json history = Json::array();
  for (const Input& input : sighting.history) history.push_back(Json::binary(input));
  return Json::array({sighting.occurrences, std::move(history), Pack(sighting.violation)});
}

void Read(const Json& json, Sighting& sighting) {
  Unpack(json, sighting.occurrences);
  for (const Json& input : json.at(1)) sighting.history.push_back(input.get_binary());
  Read(json.at(2), sighting.violation);
}

template <typename Item>
Json Pack(const std::vector<Item>& items) {
  Json json = Json::array();
  for (const Item& item : items) json.push_back(Pack(item));
  return json;
}

template <typename Item>
void Read(const Json& json, std::vector<Item>& items) {
  for (const Json& item : json) Read(item, items.emplace_back());
}

Json Pack(const Outcome& outcome) {
  return Json::array({outcome.refused, outcome.out_of_memory, outcome.device_lost, Pack(outcome.violations),
                      Pack(outcome.omissions), reports::ToJson(outcome.measurements)});
}

void Read(const Json& json, Outcome& outcome) {
  Unpack(json, outcome.refused, outcome.out_of_memory, outcome.device_lost);
  Read(json.at(3), outcome.violations);
  Read(json.at(4), outcome.omissions);
  outcome.measurements = reports::MeasurementsFromJson(json.at(5));
}

Json Pack(const Orders& o) {
  return Json::array({o.fuzzer, o.mutating_seconds, o.seconds, o.keepers, o.corpus, o.selection.forms,
                      o.selection.dtypes, o.selection.unsafe, o.seed, o.rarity});
}

void Read(const Json& json, Orders& o) {
  Unpack(json, o.fuzzer, o.mutating_seconds, o.seconds, o.keepers, o.corpus, o.selection.forms, o.selection.dtypes,
         o.selection.unsafe, o.seed, o.rarity);
}

Json Pack(const Dispatch& dispatch) {
  return Json::array({dispatch.new_features, dispatch.kernel_runs, dispatch.mutating_seconds, dispatch.end,
                      Pack(dispatch.gaps), Pack(dispatch.sightings), reports::ToJson(dispatch.measurements)});
}

void Read(const Json& json, Dispatch& dispatch) {
  Unpack(json, dispatch.new_features, dispatch.kernel_runs, dispatch.mutating_seconds, dispatch.end);
  Read(json.at(4), dispatch.gaps);
  Read(json.at(5), dispatch.sightings);
  dispatch.measurements = reports::MeasurementsFromJson(json.at(6));
}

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
template void Send(int, const Orders&);
template void Send(int, const Dispatch&);
template std::optional<WorkerSettings> Receive(int);
template std::optional<Greeting> Receive(int);
template std::optional<Case> Receive(int);
template std::optional<Outcome> Receive(int);
template std::optional<Orders> Receive(int);
template std::optional<Dispatch> Receive(int);

}  // namespace opconform::harness
