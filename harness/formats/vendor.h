// What the vendor's two formats share: names, ranges of values, and the tally of what was left out.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/case.h"
#include "harness/base/operator.h"
#include "harness/formats/csv.h"
#include "harness/formats/field.h"
#include "harness/formats/import.h"

namespace opconform::harness {

// Thrown for a well-formed case that is no call of the operator, or one that cannot be made here.
struct Unsupported {
  std::string reason;
  bool is_of_other_operator = false;  // see SkippedCase
};

// The random numbers of one case. They depend on its name alone, so adding or moving rows changes no other case.
class CaseRandom {
 public:
  explicit CaseRandom(std::string_view case_name) : seed_(SeedOf(0, Fold(case_name))) {}
  uint64_t Next() { return SplitMix(seed_, index_++); }

 private:
  uint64_t seed_;
  uint64_t index_ = 0;
};

struct Range {
  double low = 0;
  double high = 0;
  bool open_low = false;
  bool open_high = false;
  std::vector<double> extras;      // values to plant among the drawn ones
  std::optional<int64_t> integer;  // of a constant, exact even where a double is not
};

Range ConstantRange(const Field& value);
// Fails at `field` unless the ends are in order.
Range Ordered(Range range, const Field& field);

// Fails at `field` if the range holds no value of the dtype.
Scalar DrawScalar(const Range& range, DType dtype, CaseRandom& draws, const Field& field);
Data DrawData(const Range& range, const Tensor& tensor, CaseRandom& draws);

DType ReadDType(const Field& field);
int32_t ReadFormat(const Field& field);
Shape ReadShape(const Field& field);
// Of a parameter that is passed by value. A dtype and a loss's reduction may be given by their names.
Scalar ReadValue(const Field& field, const Parameter& parameter);

// A call of `op` without arguments, in place if `api_name` says so.
Call EmptyCall(const Operator& op, std::string_view api_name, size_t list_length = kUsualListLength);

// The call with the outputs that go with its inputs and attributes, optional ones included. Fails at `where` if
// it cannot be made.
Call WithDerivedOutputs(Call call, const Field& where);

// Collects the cases of one file.
class Importer {
 public:
  explicit Importer(const std::string& file);

  // Fails at `where` if the call cannot be made. A range is cut to the values that the input may hold.
  void Add(std::string_view case_name, Call call, const Field& where);
  // `read` adds the case, and says in its argument what it has learnt of it. If it throws, that is skipped.
  bool Try(std::string case_name, const std::function<void(SkippedCase&)>& read);
  // Throws Unsupported if no operator was found for `callee`.
  const std::string& NameOfKnown(const Operator* op, const std::string& callee, const Catalogue& catalogue);
  void Ignore(std::string_view field) { ignored_.emplace(field); }

  ImportedCases Finish() &&;

 private:
  std::string file_name_;
  std::optional<std::string> first_error_;
  ImportedCases imported_;
  std::map<std::string, std::string> suggestions_;  // by unknown callee, which many rows may share
  std::set<std::string> ignored_;
  std::set<std::string> cut_;  // the inputs whose ranges were
};

ImportedCases ImportAtk(const Field& document, const std::string& file, const Catalogue& catalogue);

inline constexpr std::string_view kTtkKeyColumns[] = {"api_name", "op_name"};
ImportedCases ImportTtk(CsvReader& table, const std::string& file, const Catalogue& catalogue);

}  // namespace opconform::harness
