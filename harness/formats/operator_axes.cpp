#include "harness/formats/operator_axes.h"

#include <fmt/core.h>

#include "harness/base/error.h"
#include "harness/base/suggestions.h"
#include "harness/base/text.h"
#include "harness/formats/operator_rules.h"
#include "harness/formats/prototype_reader.h"

namespace opconform::harness {
namespace {

constexpr size_t kMostVariants = 16;
constexpr size_t kMostEntries = 64;
constexpr int64_t kLongestListedAxis = int64_t{1} << 40;
// Thousands of cases are at least this long.
constexpr int64_t kHighestLowEnd = 1 << 16;

// Whether the name stands in the formula as a whole word that is not called.
bool HasVariable(std::string_view formula, std::string_view name) {
  const auto is_of_a_word = [&](size_t i) {
    return i < formula.size() && (std::isalnum(static_cast<unsigned char>(formula[i])) != 0 || formula[i] == '_');
  };
  for (size_t at = formula.find(name); at < formula.size(); at = formula.find(name, at + 1)) {
    const size_t end = at + name.size();
    if (!is_of_a_word(at - 1) && !is_of_a_word(end) && !Trim(formula.substr(end)).starts_with('(')) return true;
  }
  return false;
}

class AxisReader {
 public:
  AxisReader(const Field& entry, bool takes_complex, TensorDescription& description)
      : entry_(entry),
        takes_complex_(takes_complex),
        description_(description),
        parameters_(description.signature.parameters) {
    description.details.resize(parameters_.size());
  }

  void Read(const std::vector<PatternText>& patterns) {
    ReadTensors();
    ReadArrays();
    ReadCombinations();
    for (const Field& names : ItemsUpTo(entry_.Find("open_nulls"), kMostEntries)) {
      std::vector<size_t>& set = description_.open_nulls.emplace_back();
      for (const Field& name : names.Items()) set.push_back(ReadOneOf(name, Names(&Parameter::IsPointer, true)));
    }
    ReadVariant(entry_, patterns);
    for (const Field& variant : ItemsUpTo(entry_.Find("variants"), kMostVariants)) {
      variant.AllowOnly({"shapes", "when", "formula", "axes", "valid", "offered"});
      ReadVariant(variant, patterns);
    }
    RequireUsedArrays();
    if (!description_.rules.ranks) description_.signature.min_rank = LeastRank();
  }

 private:
  bool HasFormula() const { return entry_.Find("formula") || !entry_.Find("reference"); }

  // With `keeps_places`, the others have empty names.
  std::vector<std::string_view> Names(bool (Parameter::*is_wanted)() const, bool keeps_places = false) const {
    std::vector<std::string_view> names;
    for (const Parameter& parameter : parameters_) {
      if ((parameter.*is_wanted)() || keeps_places)
        names.push_back((parameter.*is_wanted)() ? std::string_view(parameter.name) : "");
    }
    return names;
  }

  std::optional<Field> KeysOf(const char* group, const Parameter& parameter) const {
    const std::optional<Field> all = entry_.Find(group);
    return all ? all->Find(parameter.name) : std::nullopt;
  }

  void ReadTensors() {
    if (const auto all = entry_.Find("tensors")) all->AllowOnly(Names(&Parameter::IsRead));
    for (size_t i = 0; i < parameters_.size(); ++i) {
      Parameter& parameter = parameters_[i];
      TensorDescription::Details& details = description_.details[i];
      const std::optional<Field> keys = parameter.IsRead() ? KeysOf("tensors", parameter) : std::nullopt;
      if (parameter.IsRead() && parameter.is_optional && HasFormula() && !(keys && keys->Find("if_null")))
        entry_.Fail(fmt::format(R"(say what a null {0} stands for, as in "tensors": {{"{0}": {{"if_null": 0}}}})",
                                parameter.name));
      if (!keys) continue;
      keys->AllowOnly({"index_of", "negative", "mask", "range", "if_null"});
      if (const auto mask = keys->Find("mask"); mask && mask->Bool()) parameter.role = Parameter::Role::kMask;
      if (keys->Find("index_of")) parameter.role = Parameter::Role::kIndex;
      if (const auto negative = keys->Find("negative")) details.takes_negative = negative->Bool();
      if (const auto range = keys->Find("range")) details.range = ReadValueRange(*range);
      if (const auto if_null = keys->Find("if_null")) {
        if (!parameter.is_optional) if_null->Fail("only an optional tensor can be null");
        details.if_null = if_null->Number();
      }
      parameter.is_bounded = details.range || parameter.role == Parameter::Role::kIndex;
    }
  }

  void ReadArrays() {
    for (size_t i = 0; i < parameters_.size(); ++i) {
      const std::optional<Field> keys = KeysOf("attributes", parameters_[i]);
      if (const auto if_empty = keys ? keys->Find("if_empty") : std::nullopt)
        description_.details[i].if_empty =
            static_cast<TensorDescription::IfEmpty>(ReadOneOf(*if_empty, {"open", "all", "none"}));
    }
  }

  void ReadCombinations() {
    for (const Field& row : ItemsUpTo(entry_.Find("combinations"), kMostEntries)) {
      const std::vector<Field> given = row.Items();
      if (given.size() != Names(&Parameter::IsTensor).size()) row.Expected("a dtype for each tensor");
      std::vector<DType>& dtypes = description_.combinations.emplace_back(parameters_.size(), DType::kUndefined);
      for (size_t i = 0, next = 0; i < parameters_.size(); ++i) {
        if (parameters_[i].IsTensor()) dtypes[i] = given[next++].Dtype();
      }
    }
  }

  // A variant has the description's own where it gives none.
  std::optional<Field> Inherited(const Field& field, const char* key) const {
    return field.Find(key) ? field.Find(key) : entry_.Find(key);
  }

  void ReadVariant(const Field& field, std::vector<PatternText> patterns) {
    const std::optional<Field> shapes = &field == &entry_ ? std::nullopt : field.Find("shapes");
    const std::optional<Field> ranges = Inherited(field, "axes");
    if (shapes) shapes->AllowOnly(Names(&Parameter::IsPointer));
    for (size_t i = 0; i < parameters_.size(); ++i) {
      const Parameter& parameter = parameters_[i];
      if (const auto own = shapes ? shapes->Find(parameter.name) : std::nullopt)
        patterns[i].axes = ReadAxes(*own, own->Text());
      if (!parameter.IsPointer() && !Info(parameter.dtype).IsFloating() && ranges && ranges->Find(parameter.name))
        patterns[i].axes = parameter.name;
    }
    ShapeVariant& variant = description_.variants.emplace_back();
    try {
      variant = ParseShapes(parameters_, patterns);
    } catch (const InputError& error) {
      (shapes ? *shapes : entry_.Get("prototype")).Fail(error.what());
    }
    if (ranges) ReadRanges(*ranges, field.Find("axes").has_value(), variant);
    if (const auto when = field.Find("when"))
      variant.when = ReadCondition(*when, {.attributes = variant.attribute_names}, "reduction == 0");
    if (const auto valid = Inherited(field, "valid"))
      variant.valid = ReadCondition(*valid, variant.variables(), "left < w");
    if (const auto offered = field.Find("offered")) variant.is_offered = offered->Bool();
    for (size_t i = 0; i < parameters_.size(); ++i) {
      if (parameters_[i].role != Parameter::Role::kIndex) continue;
      const Field axis = KeysOf("tensors", parameters_[i])->Get("index_of");
      variant.index_of[i] = variant.Find(axis.Text());
      if (variant.index_of[i] == kUnset)
        axis.Expected("the name of an axis", SuggestOneOf(axis.Text(), variant.axes, &Axis::name));
    }
    if (HasFormula()) ReadFormulas(field.Find("formula") ? field.Get("formula") : entry_.Get("formula"), variant);
  }

  // A variant need not have each axis that it inherits a range for.
  static void ReadRanges(const Field& ranges, bool is_own, ShapeVariant& variant) {
    for (const Field& member : ranges.Members()) {
      const int number = variant.Find(Trim(member.key()));
      if (number == kUnset && is_own)
        member.Fail("no tensor has an axis of this name" + SuggestOneOf(member.key(), variant.axes, &Axis::name));
      if (number == kUnset) continue;
      Axis& axis = variant.axes[number];
      const bool has_keys = member.Is(Node::Kind::kMap);
      if (has_keys) member.AllowOnly({"range", "multiple_of"});
      if (const auto unit = has_keys ? member.Find("multiple_of") : std::nullopt)
        axis.multiple_of = unit->IntegerBetween(1, kHighestLowEnd);
      const std::optional<Field> range = has_keys ? member.Find("range") : member;
      if (!range) continue;
      const std::vector<Field> ends = range->Items();
      if (ends.size() != 2) range->Expected(R"(the least and the greatest length, as in [1, 8192] or [1, "inf"])");
      const int64_t low = ends[0].AsInteger().value_or(0);
      if (std::abs(ParseNumber(ends[0].node().text).value_or(0)) > kHighestLowEnd || (low < 0 && !axis.is_amount))
        ends[0].Expected(fmt::format("0 to {}", kHighestLowEnd));
      if (ends[1].AsInteger().value_or(kLongestListedAxis) < low) range->Fail("runs backwards");
      axis.low = ReadEnd(ends[0], variant);
      if (ParseNumber(ends[1].node().text) != HUGE_VAL) axis.high = ReadEnd(ends[1], variant);
    }
  }

  static oracle::Function ReadEnd(const Field& end, const ShapeVariant& variant) {
    if (end.Is(Node::Kind::kNumber)) return oracle::ParseFormula(std::to_string(end.Integer()), {}).parts[0];
    return ReadFormula(end, variant.variables()).parts[0];
  }

  // Tools reorder the keys of a JSON object, so an entry may come before one that it uses.
  void SortByUse(std::span<Field> entries) const {
    const std::vector<std::string_view> inputs = Names(&Parameter::IsRead);
    for (; !entries.empty(); entries = entries.subspan(1)) {
      const auto ready = std::ranges::find_if(entries, [&](const Field& entry) {
        return std::ranges::none_of(entries, [&](const Field& other) {
          const std::string_view name = Trim(other.key());
          return &other != &entry && !Contains(inputs, name) && HasVariable(entry.node().text, name);
        });
      });
      if (ready != entries.end()) std::rotate(entries.begin(), ready, ready + 1);
    }
  }

  void ReadFormulas(const Field& formula, ShapeVariant& variant) const {
    const std::vector<std::string_view> outputs = Names(&Parameter::IsWritten);
    const bool has_entries = formula.Is(Node::Kind::kMap);
    if (!has_entries && outputs.size() > 1)
      formula.Expected(
          fmt::format(R"(an entry for each output, as in {{"{}": "...", "{}": "..."}})", outputs[0], outputs[1]));
    std::vector<Field> fields = has_entries ? formula.Members() : std::vector{formula};
    if (fields.size() > kMostEntries) formula.Fail(fmt::format("has more than {} entries", kMostEntries));
    SortByUse(fields);
    std::vector<std::pair<std::string, std::string>> entries;
    for (const Field& field : fields) {
      if (!field.Is(Node::Kind::kNull) && field.IsEmpty()) field.Fail("is empty");
      entries.emplace_back(has_entries ? Trim(field.key()) : outputs[0],
                           field.Is(Node::Kind::kNull) ? "" : field.Text());
    }
    try {
      SetFormula(variant, parameters_, entries, takes_complex_);
    } catch (const oracle::TensorFormulaError& error) {
      fields[error.entry].Fail(error.what());
    } catch (const oracle::FormulaError& error) {
      formula.Fail(error.what());
    }
  }

  void RequireUsedArrays() const {
    for (const Parameter& parameter : parameters_) {
      if (parameter.kind == Parameter::Kind::kIntArray && parameter.role != Parameter::Role::kShape) {
        entry_.Get("prototype")
            .Fail(fmt::format("say what {0} holds: the axes that it picks, as in 'tensor x [..., r...@{0}]', or its "
                              "elements, as in 'array {0} [left, right]'",
                              parameter.name));
      }
    }
  }

  size_t LeastRank() const {
    const size_t first = std::ranges::find_if(parameters_, &Parameter::IsRead) - parameters_.begin();
    size_t least = SIZE_MAX;
    for (const ShapeVariant& variant : description_.variants)
      least = std::min(least, variant.LeastRank(*variant.patterns[first]));
    if (least > description_.signature.max_rank) entry_.Get("prototype").Fail("the first input has more than 8 axes");
    return least;
  }

  const Field& entry_;
  bool takes_complex_;
  TensorDescription& description_;
  std::vector<Parameter>& parameters_;
};

}  // namespace

void ReadAxisKeys(const Field& entry, const std::vector<PatternText>& patterns, bool takes_complex,
                  TensorDescription& description) {
  AxisReader(entry, takes_complex, description).Read(patterns);
}

}  // namespace opconform::harness
