// The error of a result in ULP, measured in the cheapest type that settles it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "oracle/format.h"
#include "oracle/function.h"

namespace opconform::oracle {

// A result may have been rounded to the input's format on its way to the output's, range included, so it is measured
// in the coarser of the two.
struct Formats {
  Format input;
  Format output;
  double least_size = 0;  // a smaller result is measured in the unit of one this large
};

struct Error {
  // Infinite for a wrong NaN or infinity. Near the overflow threshold an infinity counts as the next power of two.
  double ulps = 0;
  double truth = 0;      // to double precision
  bool exact = false;    // `truth` is the true value itself
  double low = 0;        // or truth + low is, if it is an integer too long for a double
  bool has_sign = true;  // false if the truth is so near 0 that its sign is not known
  bool known = true;     // false if no precision tells what the truth is, and `ulps` is then 0
  double doubt = 0;      // if no precision settles the error, it may exceed `ulps` by this much
};

// A truth is known if it lies in a range of this many ULP, or is certain to 30 bits.
inline constexpr double kNarrowDoubt = 8;

// The measured error is within 1/16 ULP of the true one (2^-20 for formats narrower than DOUBLE, away from
// cancellation), and on the same side of each limit: it equals a limit only if the true error does. `in_full` goes
// straight to 50 digits. Where 750 digits do not settle it, the error is the least possible, and has a `doubt`.
Error MeasureError(const Function& function, const Argument& argument, double actual, const Formats& formats,
                   std::span<const double> limits, bool in_full = false);

// A quick look at 1 to kBatch results. An error is `known` only if it is at most 0.5, the true one is under `limit` and
// within 1/16 ULP of it, and the result has the truth's sign. A truth may be exact without being called so.
void MeasureRoundings(const Function& function, std::span<const Argument> arguments, std::span<const double> actual,
                      const Formats& formats, double limit, std::span<Error> errors);

// The bits of the correctly rounded result. It works in 50 digits, so it takes up to 100 microseconds.
uint64_t CorrectlyRounded(const Function& function, const Argument& argument, Format format);

struct Whole {
  std::optional<long double> value;  // if the truth is known to be an integer of less than 2^64 in size
  bool known;                        // false if no precision tells whether it is
};

Whole FindWhole(const Function& function, const Argument& argument);

inline std::optional<long double> WholeValue(const Function& function, const Argument& argument) {
  return FindWhole(function, argument).value;
}

}  // namespace opconform::oracle
