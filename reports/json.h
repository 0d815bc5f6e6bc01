// results.json, which docs/reports.md describes. Nothing is lost either way, except that text is made valid UTF-8.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "reports/results.h"

namespace opconform::reports {

nlohmann::ordered_json ToJson(const Measurements& measurements);
std::string ResultsText(const Results& results);

// These throw ResultsError with the path of the field at fault.
Measurements MeasurementsFromJson(const nlohmann::ordered_json& json);
Results ParseResults(std::string_view text);

}  // namespace opconform::reports
