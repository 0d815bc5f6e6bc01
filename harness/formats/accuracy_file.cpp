#include "harness/formats/accuracy_file.h"

#include "harness/base/text.h"
#include "harness/formats/document.h"
#include "harness/formats/json.h"
#include "harness/formats/names.h"

namespace opconform::harness {
namespace {

AccuracyFile::Entry ReadLimit(const Field& field, bool may_flush, const Catalogue& catalogue) {
  field.AllowOnly({"operator", "dtype", "ulp", "exact_results", "flush_subnormals"});
  AccuracyFile::Entry entry{.ulps = field.Get("ulp").FiniteNumber(), .may_flush = may_flush};
  if (entry.ulps < 0.5) field.Get("ulp").Fail("no library can stay within less than 0.5 ULP");
  if (const auto name = field.FindEvenNull("operator")) entry.op = ReadOperator(*name, catalogue).name();
  if (const auto dtype = field.FindEvenNull("dtype")) {
    entry.dtype = dtype->Dtype();
    if (!Info(*entry.dtype).IsFloating())
      dtype->Fail("limits are for floating-point dtypes; integer inputs count as FLOAT");
  }
  if (const auto exact = field.Find("exact_results")) entry.exact_results = exact->Bool();
  if (const auto flush = field.Find("flush_subnormals")) entry.may_flush = flush->Bool();
  return entry;
}

}  // namespace

AccuracyFile ReadAccuracyFile(const Field& root, const Catalogue& catalogue) {
  root.ExpectFormat("opconform-accuracy", 1);
  root.AllowOnly({"format", "version", "name", "flush_subnormals", "limits"});
  AccuracyFile file{.name = root.Get("name").Verbatim()};
  // A report must not pass off the user's limits as a published standard.
  if (file.name.empty() || Contains(Standards::BuiltInNames(), file.name))
    root.Get("name").Fail("expected a name that no built-in standard has");
  const auto flush = root.Find("flush_subnormals");
  for (const Field& item : root.Get("limits").Items())
    file.entries.push_back(ReadLimit(item, flush && flush->Bool(), catalogue));
  return file;
}

std::string AccuracyFileText(const Field& root, const Catalogue& catalogue) {
  ReadAccuracyFile(root, catalogue);
  return CompactJson(root.node());
}

Standards StandardsOf(const std::string& accuracy, const Catalogue& catalogue) {
  if (!IsAccuracyFile(accuracy)) return Standards(accuracy);
  return Standards(ReadAccuracyFile(JsonDocument(accuracy, "the accuracy file").root(), catalogue));
}

}  // namespace opconform::harness
