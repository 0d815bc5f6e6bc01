// The file of known findings that the user has decided to accept.
#pragma once

#include <string>
#include <vector>

#include "harness/base/catalogue.h"
#include "harness/formats/field.h"

namespace opconform::harness {

// An empty list narrows nothing. The names are those that results use.
struct Waiver {
  std::string rule;
  std::vector<std::string> operators;
  std::vector<std::string> dtypes;
  std::vector<std::string> output_dtypes;
  std::vector<std::string> products;
  std::vector<std::string> symptoms;
  std::optional<double> max_ulps;  // with it, only inaccurate values are covered
  std::string expires;             // the last day on which it holds, as 2027-03-31; may be empty
  std::string reason;
  bool operator==(const Waiver&) const = default;
};

// Throws InputError with the file, line and field; an unknown rule, operator, dtype or product is an error.
// `operators` are known besides those of the catalogue, as stored results name them.
std::vector<Waiver> ReadWaivers(const Field& root, const Catalogue& catalogue,
                                const std::vector<std::string>& operators = {});

std::string WaiversText(const std::vector<Waiver>& waivers);

// Whether the text is a day of the calendar, as 2027-03-31.
bool IsDate(const std::string& text);

}  // namespace opconform::harness
