// The accuracy standards; docs/rules.md gives their sources and derivations.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/base/dtype.h"

namespace opconform::harness {

// What one standard asks of one operator in one dtype.
struct Limit {
  enum class Kind {
    kUlp,
    kClose,     // every element within atol + rtol * |reference|
    kMostly,    // all but `share` of them within that, and every one within `cap`
    kRelative,  // the relative error under `rtol` on average and under ten times that always
  };
  Kind kind = Kind::kUlp;

  double ulps = 0;
  bool exclusive = false;  // the error must stay below `ulps`, not just reach it
  bool exact_results = false;
  bool signed_zeros = false;
  bool may_flush = false;
  // The limit of `opencl`. It tells what cancellation or a flush explains, under a standard that knows of neither.
  double opencl_ulps = 0;

  double rtol = 0;
  double atol = 0;
  double share = 0;
  double cap = 0;
};

// In ULP. Each operator's description gives its own.
struct OpenClLimits {
  double wide;    // FLOAT and DOUBLE
  double narrow;  // FLOAT16 and BF16
  double complex = 0;
};

struct AccuracyFile {
  struct Entry {
    std::optional<std::string> op;
    std::optional<DType> dtype;
    double ulps = 0;
    bool exact_results = false;
    bool may_flush = false;
  };
  std::string name;
  std::vector<Entry> entries;
};

// All the standards that a run measures, one of which sets its verdict.
class Standards {
 public:
  static constexpr size_t kOpenCl = 1;
  static const std::vector<std::string>& BuiltInNames();

  // `chosen` is one of BuiltInNames.
  explicit Standards(const std::string& chosen = "strict");
  explicit Standards(AccuracyFile chosen);

  const std::vector<std::string>& names() const { return names_; }
  size_t chosen() const { return chosen_; }
  const std::optional<AccuracyFile>& file() const { return file_; }

  // In the order of names().
  std::vector<Limit> LimitsFor(const std::string& op, DType input, DType output, const OpenClLimits& opencl) const;

 private:
  std::vector<std::string> names_ = BuiltInNames();
  size_t chosen_;
  std::optional<AccuracyFile> file_;
};

}  // namespace opconform::harness
