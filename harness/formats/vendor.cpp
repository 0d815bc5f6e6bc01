#include "harness/formats/vendor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "harness/base/error.h"
#include "harness/base/suggestions.h"
#include "harness/base/text.h"
#include "harness/formats/case_file.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

// The oracle would need minutes for a billion distinct inputs. The period is prime, so a misplaced element still shows.
constexpr int64_t kMostDistinctElements = 1 << 22;
constexpr int64_t kPeriodOfALargeInput = 4093;

constexpr int kMaxDraws = 200;
// Prime, so that the repeats of a literal fall on every position of a vector or a tile.
constexpr int64_t kLiteralParts = 1021;

bool IsConstant(const Range& range) { return !(range.low < range.high); }
bool IsBounded(const Range& range) { return std::isfinite(range.high - range.low); }

bool Holds(const Range& range, double value) {
  return (range.open_low ? value > range.low : value >= range.low) &&
         (range.open_high ? value < range.high : value <= range.high);
}

uint64_t ConstantBits(const Range& range, const DTypeInfo& type) {
  if (range.integer && type.dtype == DType::kInt64) return static_cast<uint64_t>(*range.integer);
  return PartBits(type, range.low);
}

// Uniform in value if the range is bounded, and otherwise in the bit pattern, which spreads over the exponents.
std::optional<uint64_t> DrawPart(const Range& range, const DTypeInfo& type, CaseRandom& draws) {
  if (IsConstant(range)) return ConstantBits(range, type);
  for (int attempt = 0; attempt < kMaxDraws; ++attempt) {
    const uint64_t random = draws.Next();
    const double share = static_cast<double>(random >> 11) * 0x1p-53;
    const double value = IsBounded(range) ? range.low + share * (range.high - range.low)
                                          : PartValue(type, random >> (64 - 8 * type.part_size));
    const uint64_t bits = PartBits(type, value);
    if (Holds(range, PartValue(type, bits))) return bits;
  }
  return std::nullopt;
}

// The ends and the extras take every fourth place, or the first places of a tensor too short for that.
Literal PlantedLiteral(const Range& range, const Tensor& tensor, CaseRandom& draws) {
  const DTypeInfo& type = Info(tensor.dtype);
  std::vector<double> planted = range.extras;
  if (!range.open_low) planted.push_back(range.low);
  if (!range.open_high) planted.push_back(range.high);
  int64_t parts = type.Parts();
  for (const int64_t extent : tensor.shape)
    parts = std::min(parts * std::clamp<int64_t>(extent, 1, kLiteralParts), kLiteralParts);
  const int64_t step = parts >= 4 * std::ssize(planted) ? 4 : 1;
  Literal literal{std::vector<uint64_t>(parts)};
  for (int64_t i = 0; i < parts; ++i) {
    literal.parts[i] = i % step == 0 && !planted.empty() && (step > 1 || i < std::ssize(planted))
                           ? PartBits(type, planted[i / step % std::ssize(planted)])
                           : DrawPart(range, type, draws).value_or(PartBits(type, range.low));
  }
  return literal;
}

// ATK's ranges of indices often end at the length of the axis, and TTK's default knows nothing of it.
bool CutToRange(Data& data, std::pair<double, double> valid) {
  const auto& [low, high] = valid;
  if (const auto* bell = std::get_if<Bell>(&data); bell != nullptr && std::isfinite(high - low)) {
    data = Uniform{low, high, bell->seed};
    return true;
  }
  auto* uniform = std::get_if<Uniform>(&data);
  if (uniform == nullptr || (uniform->low >= low && uniform->high <= high) || uniform->low > high ||
      uniform->high < low)
    return false;
  *uniform = {std::max(uniform->low, low), std::min(uniform->high, high), uniform->seed};
  return true;
}

}  // namespace

Range ConstantRange(const Field& value) {
  return {.low = value.Number(), .high = value.Number(), .integer = value.AsInteger()};
}

Range Ordered(Range range, const Field& field) {
  if (std::isnan(range.low) != std::isnan(range.high)) {
    range.extras.push_back(std::nan(""));
    range.low = range.high = std::fmin(range.low, range.high);
  }
  if (range.low > range.high) field.Fail(fmt::format("the range from {} to {} runs backwards", range.low, range.high));
  return range;
}

Scalar DrawScalar(const Range& range, DType dtype, CaseRandom& draws, const Field& field) {
  const std::optional<uint64_t> bits = DrawPart(range, Info(dtype), draws);
  if (!bits) field.Fail(fmt::format("found no {} between {} and {}", Name(dtype), range.low, range.high));
  return {dtype, *bits};
}

Data DrawData(const Range& range, const Tensor& tensor, CaseRandom& draws) {
  if (range.extras.empty() && IsConstant(range)) return Literal{{ConstantBits(range, Info(tensor.dtype))}};
  if (range.extras.empty() && IsBounded(range)) return Uniform{range.low, range.high, draws.Next()};
  return PlantedLiteral(range, tensor, draws);
}

DType ReadDType(const Field& field) {
  static constexpr std::pair<std::string_view, DType> kAliases[] = {
      {"int", DType::kInt64}, {"int64t", DType::kInt64}, {"int8t", DType::kInt8}, {"attrbool", DType::kBool}};
  const std::string name = Fold(field.Text());
  for (const auto& [alias, dtype] : kAliases) {
    if (name == alias) return dtype;
  }
  const std::optional<DType> dtype = field.Is(Node::Kind::kText) ? ParseDType(field.Text()) : std::nullopt;
  if (dtype && Info(*dtype).kind != NumberKind::kNotANumber) return *dtype;
  for (const std::string_view narrow : {"float8", "float6", "float4", "fp8", "fp4", "hif", "int4", "uint1"}) {
    if (name.starts_with(narrow)) throw Unsupported{"dtypes of 8 bits or fewer that no page lists"};
  }
  field.Expected("a dtype such as float16", SuggestDType(field.Text()));
}

int32_t ReadFormat(const Field& field) {
  static constexpr std::pair<std::string_view, int32_t> kFormats[] = {
      {"nchw", 0},      {"nhwc", 1},        {"nd", kFormatNd}, {"nc1hwc0", 3}, {"fractalz", 4},
      {"hwcn", 16},     {"ndhwc", 27},      {"fractalnz", 29}, {"nz", 29},     {"ncdhw", 30},
      {"ndc1hwc0", 32}, {"fractalz3d", 33}, {"nc", 35},        {"ncl", 47},
  };
  const std::string name = Fold(field.Text());
  for (const auto& [known, format] : kFormats) {
    if (name == known) return format;
  }
  field.Expected("a format such as ND", SuggestOneOf(name, kFormats, &std::pair<std::string_view, int32_t>::first));
}

Shape ReadShape(const Field& field) {
  for (const Field& extent : field.Items()) {
    if (extent.Integer() < 0) extent.Expected("an extent of 0 or more");
  }
  return field.Integers();
}

Scalar ReadValue(const Field& field, const Parameter& parameter) {
  const bool is_name = field.Is(Node::Kind::kText) && !ParseNumber(field.Text());
  if (parameter.role == Parameter::Role::kDType) {
    const std::optional<DType> named = is_name ? ParseDType(WithoutPrefix(field.Text(), "torch.")) : std::nullopt;
    return {parameter.dtype, static_cast<uint32_t>(named ? *named : field.Dtype())};
  }
  if (is_name && Fold(parameter.name) == "reduction")
    return Scalar::Of(parameter.dtype, static_cast<double>(ReadOneOf(field, {"none", "mean", "sum"})));
  return parameter.dtype == DType::kInt64 ? Scalar::Int64(field.Integer())
                                          : Scalar::Of(parameter.dtype, field.Number());
}

const std::string& Importer::NameOfKnown(const Operator* op, const std::string& callee, const Catalogue& catalogue) {
  if (op != nullptr) return op->name();
  if (!suggestions_.contains(callee)) suggestions_[callee] = SuggestOperator(callee, catalogue);
  throw Unsupported{"no known operator is named " + reports::OneLine(callee) + suggestions_[callee], true};
}

Call EmptyCall(const Operator& op, std::string_view api_name, size_t list_length) {
  const bool in_place = Fold(api_name).find("inplace") != std::string::npos || api_name.ends_with('_');
  if (list_length > kLongestTensorList) throw Unsupported{fmt::format("lists of over {} tensors", kLongestTensorList)};
  return NullCall(op, in_place && op.HasInPlaceForm(), list_length);
}

Call WithDerivedOutputs(Call call, const Field& where) {
  for (size_t position = 0; position < call.arguments.size(); ++position) {
    if (ParameterAt(call, position).kind == Parameter::Kind::kOutput) call.arguments[position] = Tensor();
  }
  ValidateAt(call, where);
  SetDefaultOutputs(call);
  return call;
}

Importer::Importer(const std::string& file) : file_name_(std::filesystem::path(file).filename()) {}

void Importer::Add(std::string_view case_name, Call call, const Field& where) {
  ValidateAt(call, where);
  for (const size_t position : HasNullArgument(call) ? Prototype::Positions() : call.prototype().inputs()) {
    const auto valid = call.op->contract().ValueRange(call, position);
    if (valid && valid->first <= valid->second && CutToRange(call.TensorAt(position)->data, *valid))
      cut_.insert(ParameterAt(call, position).name);
  }
  call.vendor_inputs =
      call.Input() != nullptr && std::ranges::all_of(InputsOf(call), [](const Tensor* input) {
        return std::holds_alternative<Uniform>(input->data) || std::holds_alternative<Bell>(input->data);
      });
  for (Tensor* input : InputsOf(call)) {
    if (Count(input->shape) <= kMostDistinctElements || std::holds_alternative<Literal>(input->data)) continue;
    const DTypeInfo& type = Info(input->dtype);
    input->data = LiteralOf(type, Generate(input->data, type, 0, kPeriodOfALargeInput));
  }
  imported_.cases.push_back({fmt::format("{}: {}", file_name_, case_name), {std::move(call)}});
}

bool Importer::Try(std::string case_name, const std::function<void(SkippedCase&)>& read) {
  SkippedCase entry{std::move(case_name)};
  try {
    read(entry);
    return true;
  } catch (const Unsupported& unsupported) {
    entry.reason = fmt::format("{}: {}", file_name_, unsupported.reason);
    entry.is_of_other_operator = unsupported.is_of_other_operator;
  } catch (const InputError& error) {
    entry.reason = error.what();
    first_error_ = first_error_.value_or(entry.reason);
  }
  entry.name = fmt::format("{}: {}", file_name_, entry.name);
  imported_.skipped.push_back(std::move(entry));
  return false;
}

ImportedCases Importer::Finish() && {
  if (first_error_ && imported_.cases.empty()) throw InputError(*first_error_);
  if (!ignored_.empty()) {
    const std::string note = fmt::format("{}: ignored fields: {}", file_name_, fmt::join(ignored_, ", "));
    imported_.notes.push_back(reports::OneLine(note, 2000));
  }
  if (!cut_.empty())
    imported_.notes.push_back(
        fmt::format("{}: ranges that were cut to the valid values: {}", file_name_, fmt::join(cut_, ", ")));
  return std::move(imported_);
}

}  // namespace opconform::harness
