#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "reports/json.h"
#include "reports/json_fields.h"
#include "reports/status.h"
#include "reports/table_text.h"

namespace opconform::reports {
namespace {

using OrderedJson = nlohmann::ordered_json;

// Keys come in order, so only the last member can be the one. operator[] would search them all.
OrderedJson& LastMember(OrderedJson& object, std::string_view key) {
  auto& members = object.get_ref<OrderedJson::object_t&>();
  if (members.empty() || members.back().first != key) members.emplace_back(key, OrderedJson::object());
  return members.back().second;
}

template <typename T>
OrderedJson Write(const T& value);

// There are thousands, and most of their fields have the default.
template <typename T>
OrderedJson WriteCells(const std::map<Cell, T>& cells,
                       const std::function<void(const Cell&, OrderedJson&)>& add_to = {}) {
  const OrderedJson defaults = Write(T());
  OrderedJson json = OrderedJson::object();
  for (const auto& [cell, item] : cells) {
    OrderedJson& place = LastMember(
        LastMember(LastMember(LastMember(json, cell.op), FormName(cell.in_place)), cell.dtype), Name(cell.aspect));
    Fields(item, [&](const char* name, const auto& field, bool /*may_be_absent*/) {
      if (OrderedJson written = Write(field); written != defaults[name]) place[name] = std::move(written);
    });
    if (add_to) add_to(cell, place);
  }
  return json;
}

template <typename T>
OrderedJson Write(const T& value) {
  OrderedJson json;
  if constexpr (std::same_as<T, double>) {
    json = std::isfinite(value) ? OrderedJson(value)
                                : OrderedJson(std::isnan(value) ? "nan"
                                              : value > 0       ? "inf"
                                                                : "-inf");
  } else if constexpr (std::integral<T> || std::same_as<T, std::string>) {
    json = value;
  } else if constexpr (std::same_as<T, Severity>) {
    json = Name(value);
  } else if constexpr (std::same_as<T, RunLevels>) {
    json = LevelsText(value);
  } else if constexpr (Optional<T>) {
    if (value) json = Write(*value);
  } else if constexpr (MapFrom<T, OperatorDtype>) {
    json = OrderedJson::object();
    for (const auto& [key, item] : value) LastMember(LastMember(json, key.op), key.dtype) = Write(item);
  } else if constexpr (MapFrom<T, Cell>) {
    json = WriteCells(value);
  } else if constexpr (MapFrom<T, std::string>) {
    json = OrderedJson::object();
    for (const auto& [key, item] : value) LastMember(json, key) = Write(item);
  } else if constexpr (MapFromInteger<T>) {
    json = OrderedJson::array();
    for (const auto& [key, item] : value) json.push_back(OrderedJson::array({key, Write(item)}));
  } else if constexpr (std::ranges::range<T>) {
    json = OrderedJson::array();
    for (const auto& item : value) json.push_back(Write(item));
  } else {
    Fields(value,
           [&](const char* name, const auto& field, bool /*may_be_absent*/ = false) { json[name] = Write(field); });
  }
  return json;
}

// A member to a line, but a list of numbers or a cell on one: they would otherwise fill most of the file.
std::string Layout(const OrderedJson& json, const std::string& indent, int levels = INT_MAX) {
  constexpr int kLevelsOfCells = 4;
  const auto compact = [](const OrderedJson& value) {
    return value.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
  };
  if (levels == 0 || !json.is_structured() || json.empty() || (json.is_array() && !json.front().is_object()))
    return compact(json);
  const std::string inner = indent + "  ";
  std::string text;
  for (auto item = json.begin(); item != json.end(); ++item) {
    const std::string key = json.is_object() ? compact(item.key()) + ": " : "";
    const bool has_cells =
        levels > kLevelsOfCells && json.is_object() && (item.key() == "table" || item.key() == "evidence");
    text += fmt::format("{}\n{}{}{}", text.empty() ? "" : ",", inner, key,
                        Layout(*item, inner, has_cells ? kLevelsOfCells : levels - 1));
  }
  return json.is_object() ? fmt::format("{{{}\n{}}}", text, indent) : fmt::format("[{}\n{}]", text, indent);
}

}  // namespace

std::string ResultsText(const Results& results) {
  OrderedJson json = {{"format", kResultsFormat},
                      {"version", kResultsVersion},
                      {"verdict", Name(VerdictOf(results))},
                      {"partial", !Limitations(results).empty()}};
  const auto add_state = [&](const Cell& cell, OrderedJson& place) {
    place["state"] = Name(ResultOf(cell, results).state);
  };
  Fields(results, [&]<typename T>(const char* name, const T& field, bool /*may_be_absent*/ = false) {
    if constexpr (std::same_as<T, Table>) {
      json[name] = WriteCells(field, add_state);
    } else {
      json[name] = Write(field);
    }
  });
  return Layout(json, "") + "\n";
}

}  // namespace opconform::reports
