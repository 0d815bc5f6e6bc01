#include "reports/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "reports/json_fields.h"
#include "reports/status.h"
#include "reports/table_text.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

using Json = nlohmann::json;

constexpr int kMaxShards = 1 << 20;

// A value and the way to it, which is spelled out only for an error.
struct Node {
  const Json& json;
  const Node* parent = nullptr;
  std::string_view name;
  size_t index = 0;

  std::string Path() const {
    if (parent == nullptr) return "";
    return name.empty() ? fmt::format("{}[{}]", parent->Path(), index) : fmt::format("{}.{}", parent->Path(), name);
  }
  void Expect(bool condition, std::string_view what) const {
    if (!condition) throw ResultsError(fmt::format("{}: expected {}", parent ? OneLine(Path()) : "top level", what));
  }
  Node Field(std::string_view key) const {
    const auto found = json.find(key);
    if (found == json.end()) Expect(false, fmt::format("an object with \"{}\"", key));
    return {*found, this, key};
  }
  std::vector<Node> Items() const {
    Expect(json.is_array(), "a list");
    std::vector<Node> items;
    items.reserve(json.size());
    for (const Json& item : json) items.push_back({item, this, "", items.size()});
    return items;
  }
  std::vector<Node> Members() const {
    Expect(json.is_object(), "an object");
    std::vector<Node> members;
    for (const auto& [key, member] : json.get_ref<const Json::object_t&>()) members.push_back({member, this, key});
    return members;
  }
};

void Read(const Node& node, double& value) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (node.json.is_number()) {
    value = node.json.get<double>();
    return;
  }
  node.Expect(node.json == "inf" || node.json == "-inf" || node.json == "nan", "a number");
  value = node.json == "inf" ? kInfinity : node.json == "-inf" ? -kInfinity : std::nan("");
}

void Read(const Node& node, bool& value) {
  node.Expect(node.json.is_boolean(), "true or false");
  value = node.json.get<bool>();
}

void Read(const Node& node, uint64_t& value) {
  node.Expect(node.json.is_number_unsigned(), "a whole number, not negative");
  value = node.json.get<uint64_t>();
}

void Read(const Node& node, int& value) {
  node.Expect(node.json.is_number_integer() && std::abs(node.json.get<double>()) <= std::numeric_limits<int>::max(),
              "a whole number of 32 bits");
  value = node.json.get<int>();
}

void Read(const Node& node, std::string& value) {
  node.Expect(node.json.is_string(), "text");
  value = node.json.get<std::string>();
}

void Read(const Node& node, Severity& value) {
  for (const Severity severity : {Severity::kFailure, Severity::kDeviation, Severity::kWarning}) {
    value = severity;
    if (node.json == Name(severity)) return;
  }
  node.Expect(false, "failure, deviation or warning");
}

void Read(const Node& node, RunLevels& levels) {
  std::string text;
  Read(node, text);
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (word == "+") continue;
    auto level = RunLevel::kQuick;
    while (level != RunLevel::kProgram && Name(level) != word)
      level = static_cast<RunLevel>(static_cast<int>(level) + 1);
    node.Expect(Name(level) == word, "a level, such as quick");
    levels.push_back(level);
  }
}

template <size_t kSize>
void Read(const Node& node, std::array<uint64_t, kSize>& value) {
  node.Expect(node.json.size() == kSize, "one count for each bin");
  for (const Node& item : node.Items()) Read(item, value[item.index]);
}

template <typename T>
void Read(const Node& node, T& value) {
  if constexpr (Optional<T>) {
    if (!node.json.is_null()) Read(node, value.emplace());
  } else if constexpr (MapFrom<T, OperatorDtype>) {
    for (const Node& op : node.Members()) {
      for (const Node& dtype : op.Members()) Read(dtype, value[{std::string(op.name), std::string(dtype.name)}]);
    }
  } else if constexpr (MapFrom<T, Cell>) {
    for (const Node& op : node.Members()) {
      for (const Node& form : op.Members()) {
        const bool in_place = form.name == FormName(true);
        form.Expect(form.name == FormName(in_place), "the name of a form");
        for (const Node& dtype : form.Members()) {
          for (const Node& member : dtype.Members()) {
            const auto* aspect = std::ranges::find(kAspects, member.name, [](Aspect any) { return Name(any); });
            member.Expect(aspect != kAspects.end() && member.json.is_object(), "an aspect");
            Read(member, value[{std::string(op.name), in_place, std::string(dtype.name), *aspect}]);
          }
        }
      }
    }
  } else if constexpr (MapFrom<T, std::string>) {
    for (const Node& member : node.Members()) Read(member, value[std::string(member.name)]);
  } else if constexpr (MapFromInteger<T>) {
    for (const Node& pair : node.Items()) {
      pair.Expect(pair.json.is_array() && pair.json.size() == 2, "a pair");
      typename T::key_type key = 0;
      Read({pair.json[0], &pair, "", 0}, key);
      Read({pair.json[1], &pair, "", 1}, value[key]);
    }
  } else if constexpr (std::ranges::range<T>) {
    value.clear();
    for (const Node& item : node.Items()) Read(item, value.emplace_back());
  } else {
    Fields(value, [&](const char* name, auto& field, bool may_be_absent = false) {
      if (!may_be_absent || node.json.contains(name)) Read(node.Field(name), field);
    });
  }
}

void CheckShards(const Run& run) {
  const std::set<int> shards(run.shards.begin(), run.shards.end());
  if (run.shard_count > kMaxShards || shards.empty() || shards.size() != run.shards.size() || *shards.begin() < 1 ||
      *shards.rbegin() > run.shard_count) {
    throw ResultsError(
        fmt::format(".run.shards: expected different numbers from 1 to shard_count, which is at most {}", kMaxShards));
  }
}

}  // namespace

Results ParseResults(std::string_view text) {
  Json json;
  try {
    json = Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw ResultsError(OneLine(message.substr(message.find(' ') + 1)));
  }
  const Node root{json};
  root.Field("format").Expect(root.Field("format").json == kResultsFormat, kResultsFormat);
  root.Field("version").Expect(root.Field("version").json == kResultsVersion,
                               "1, the only version that this release reads");
  Results results;
  Read(root, results);
  CheckShards(results.run);
  return results;
}

}  // namespace opconform::reports
