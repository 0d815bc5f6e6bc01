#pragma once

#include <span>
#include <string>

#include "reports/comparison.h"

namespace opconform::reports {

// The report as one HTML file that needs nothing else.
std::string HtmlText(std::span<const Entry> entries);

}  // namespace opconform::reports
