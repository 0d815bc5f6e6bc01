#include "harness/operators/tensor/shapes.h"

#include <fmt/core.h>

#include <regex>

#include "harness/base/error.h"
#include "harness/base/suggestions.h"
#include "harness/base/text.h"
#include "harness/operators/described/attribute_review.h"

namespace opconform::harness {
namespace {

constexpr size_t kLongestPattern = 400;
constexpr size_t kMostItems = 16;
constexpr std::string_view kLeading = "...";

// At the commas outside parentheses.
std::vector<std::string> SplitItems(std::string_view text) {
  std::vector<std::string> items(text.find_first_not_of(" \t") == std::string_view::npos ? 0 : 1);
  int depth = 0;
  for (const char c : items.empty() ? "" : text) {
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (c == ',' && depth == 0) {
      items.emplace_back();
    } else {
      items.back().push_back(c);
    }
  }
  return items;
}

class PatternParser {
 public:
  explicit PatternParser(std::span<Parameter> parameters) : parameters_(parameters) {
    for (Parameter& parameter : parameters) {
      if (!parameter.IsTensor()) {
        attributes_.push_back(&parameter);
        variant_.attribute_names.push_back(parameter.name);
      }
    }
  }

  ShapeVariant Parse(std::span<const PatternText> texts) && {
    for (size_t i = 0; i < texts.size(); ++i) {
      parameter_ = &parameters_[i];
      variant_.patterns.push_back(texts[i].axes ? std::optional(Pattern(texts[i])) : std::nullopt);
    }
    for (const Pending& pending : pending_) Resolve(pending);
    for (const Pending& pending : pending_) ParseLength(pending);
    for (size_t i = 0; i < texts.size(); ++i) {
      parameter_ = &parameters_[i];
      if (variant_.patterns[i]) Complete(*variant_.patterns[i]);
    }
    variant_.index_of.assign(texts.size(), kUnset);
    return std::move(variant_);
  }

 private:
  // A formula for an axis's length, which may use names that come later.
  struct Pending {
    Parameter* parameter;
    int axis;
    std::string text;
  };

  [[noreturn]] void Fail(const std::string& cause) const {
    throw InputError(fmt::format("in the axes of {}, {}", parameter_->name, cause));
  }

  int Declare(const std::string& name, bool is_group) {
    int axis = variant_.Find(name);
    if (axis == kUnset) {
      const auto other = std::ranges::find(parameters_, name, &Parameter::name);
      if (other != parameters_.end() && (&*other != parameter_ || other->kind != Parameter::Kind::kValue))
        Fail(fmt::format("'{}' is the name of a parameter", name));
      if (variant_.axes.size() == oracle::kMaxAxes) Fail(fmt::format("there are over {} names", oracle::kMaxAxes));
      axis = static_cast<int>(variant_.axes.size());
      variant_.axes.push_back({name, is_group});
    }
    if (variant_.axes[axis].is_group != is_group)
      Fail(fmt::format("'{}' is one axis in one place and a group in another", name));
    return axis;
  }

  int Attribute(const std::string& name) {
    const auto attribute = std::ranges::find(attributes_, name, &Parameter::name);
    if (attribute == attributes_.end())
      Fail(fmt::format("'{}' is no attribute{}", name, SuggestOneOf(name, attributes_, &Parameter::name)));
    const Parameter& parameter = **attribute;
    if (parameter.role == Parameter::Role::kDType || (!parameter.IsPointer() && Info(parameter.dtype).IsFloating()))
      Fail(fmt::format("'{}' must be an integer, a bool or an array", name));
    (*attribute)->role = Parameter::Role::kShape;
    return static_cast<int>(attribute - attributes_.begin());
  }

  ShapePattern Pattern(const PatternText& text) {
    const std::vector<std::string> items = SplitItems(*text.axes);
    if (text.axes->size() > kLongestPattern || items.size() > kMostItems) Fail("there are too many");
    if (!parameter_->IsTensor()) parameter_->role = Parameter::Role::kShape;
    ShapePattern pattern;
    for (const std::string& item : items) pattern.items.push_back(Item(item));
    if (!text.along.empty()) variant_.axes[pattern.along = Declare(text.along, false)].is_amount = false;
    return pattern;
  }

  ShapeItem Item(const std::string& text) {
    static const std::regex kItem(R"(\s*([^@]*?)\s*(?:@\s*(\w+)(?:\s+if\s+(\w+))?)?\s*)");
    static const std::regex kGroup(R"(([A-Za-z]\w*)?\.\.\.(?:\s*<=\s*([A-Za-z]\w*(?:\.\.\.)?|\.\.\.))?)");
    static const std::regex kOnes(R"(ones\s*\(\s*([A-Za-z]\w*|\.\.\.)\s*\))");
    static const std::regex kNamed(R"(([A-Za-z]\w*)(?:\s*=\s*(.+))?)");
    std::smatch whole;
    if (!std::regex_match(text, whole, kItem) || whole[1].length() == 0)
      Fail(fmt::format("expected an item such as h, ..., 2*h or n@dim, found '{}'", text));
    ShapeItem item;
    if (whole[2].matched) item.pick = Attribute(whole[2]);
    if (whole[3].matched) item.condition = Attribute(whole[3]);
    const std::string body = whole[1];
    if (std::smatch parts; std::regex_match(body, parts, kGroup)) {
      item.axis = Declare(parts[1].matched ? parts[1].str() : std::string(kLeading), true);
      const std::string bound = parts[2].str().substr(0, parts[2] == "..." ? 3 : parts[2].str().find('.'));
      if (parts[2].matched) variant_.axes[item.axis].at_most = Declare(bound, true);
    } else if (std::regex_match(body, parts, kOnes)) {
      item.ones_of = Declare(parts[1], true);
    } else if (std::regex_match(body, parts, kNamed) && (parts[2].matched || !IsOtherAttribute(parts[1]))) {
      item.axis = Declare(parts[1], false);
      if (parts[2].matched) pending_.push_back({parameter_, item.axis, parts[2]});
    } else if (body != "1") {
      std::string name = body;
      std::erase(name, ' ');
      pending_.push_back({parameter_, item.axis = Declare("(" + name + ")", false), body});
    }
    if (item.axis != kUnset && parameter_->IsTensor()) variant_.axes[item.axis].is_amount = false;
    const bool picks_several = item.pick != kUnset && attributes_[item.pick]->kind == Parameter::Kind::kIntArray;
    if (item.pick != kUnset && item.axis != kUnset && picks_several != variant_.axes[item.axis].is_group)
      Fail("an array picks a group, as in r...@dims, and a number picks one axis, as in n@dim");
    if (item.condition != kUnset && item.axis != kUnset) Fail("only an axis of length 1 can have an 'if'");
    return item;
  }

  bool IsOtherAttribute(const std::string& name) const {
    return name != parameter_->name && Contains(variant_.attribute_names, name);
  }

  // Any name in the formula that is no attribute and no function is an axis.
  void Resolve(const Pending& pending) {
    static const std::regex kName(R"(\b([A-Za-z]\w*)\b(?!\s*\())");
    parameter_ = pending.parameter;
    for (std::sregex_iterator name(pending.text.begin(), pending.text.end(), kName); name != std::sregex_iterator();
         ++name) {
      int axis = variant_.Find(name->str());
      if (axis == kUnset && Contains(variant_.attribute_names, name->str())) continue;
      if (axis == kUnset) variant_.axes[axis = Declare(name->str(), false)].is_amount = false;
      if (!Contains(variant_.axes[pending.axis].needs, axis)) variant_.axes[pending.axis].needs.push_back(axis);
    }
  }

  void ParseLength(const Pending& pending) try {
    parameter_ = pending.parameter;
    variant_.axes[pending.axis].length = oracle::ParseFormula(pending.text, variant_.variables()).parts[0];
  } catch (const oracle::FormulaError& error) {
    Fail(fmt::format("in '{}', {}", pending.text, error.what()));
  }

  void Complete(ShapePattern& pattern) {
    std::vector<int> seen;
    for (ShapeItem& item : pattern.items) {
      if (item.axis != kUnset && item.pick == kUnset && item.axis != variant_.Leading() &&
          pattern.Has(variant_.Leading()) && variant_.axes[item.axis].is_group)
        variant_.axes[item.axis].least_rank = 1;
      if (item.axis != kUnset && variant_.axes[item.axis].is_group && Contains(seen, item.axis))
        Fail("a group occurs twice");
      if (item.axis != kUnset && parameter_->kind != Parameter::Kind::kInput && parameter_->IsTensor() &&
          Contains(seen, item.axis))
        Fail(fmt::format("'{0}' occurs twice; give the second a name of its own, as in j = {0}",
                         variant_.axes[item.axis].name));
      seen.push_back(item.axis);
      if (item.axis != kUnset || item.pick == kUnset || attributes_[item.pick]->kind != Parameter::Kind::kIntArray)
        continue;
      item.ones_of = GroupPickedBy(item.pick);
    }
  }

  int GroupPickedBy(int attribute) const {
    for (const std::optional<ShapePattern>& pattern : variant_.patterns) {
      for (const ShapeItem& item : pattern ? pattern->items : std::vector<ShapeItem>()) {
        if (item.pick == attribute && item.axis != kUnset) return item.axis;
      }
    }
    Fail(fmt::format("'{0}' picks no group of any tensor, as in r...@{0}", attributes_[attribute]->name));
  }

  std::span<Parameter> parameters_;
  std::vector<Parameter*> attributes_;
  Parameter* parameter_ = nullptr;
  ShapeVariant variant_;
  std::vector<Pending> pending_;
};

}  // namespace

int ShapeVariant::Find(std::string_view name) const {
  const auto found = std::ranges::find(axes, name, &Axis::name);
  return found == axes.end() ? kUnset : static_cast<int>(found - axes.begin());
}

oracle::Variables ShapeVariant::variables() const {
  oracle::Variables names{.attributes = attribute_names};
  for (const Axis& axis : axes) names.attributes.push_back(axis.name);
  names.attributes.insert(names.attributes.end(), kDTypeVariables.begin(), kDTypeVariables.end());
  return names;
}

size_t ShapeVariant::LeastRank(const ShapePattern& pattern) const {
  size_t rank = 0;
  for (const ShapeItem& item : pattern.items) {
    const int group = item.axis != kUnset ? item.axis : item.ones_of;
    const bool is_one = group == kUnset || !axes[group].is_group || item.pick != kUnset;
    rank += item.condition != kUnset ? 0 : is_one ? 1 : axes[group].least_rank;
  }
  return rank;
}

bool ShapeVariant::HasGroup(const ShapePattern& pattern) const {
  return std::ranges::any_of(pattern.items,
                             [&](const ShapeItem& item) { return item.axis != kUnset && axes[item.axis].is_group; });
}

ShapeVariant ParseShapes(std::span<Parameter> parameters, std::span<const PatternText> texts) {
  return PatternParser(parameters).Parse(texts);
}

void SetFormula(ShapeVariant& variant, std::span<const Parameter> parameters,
                std::span<const std::pair<std::string, std::string>> entries, bool takes_complex) {
  oracle::TensorVariables variables{.attributes = variant.attribute_names};
  for (const Axis& axis : variant.axes) variables.axes.push_back(axis.name);
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!parameters[i].IsTensor()) continue;
    const ShapePattern& pattern = *variant.patterns[i];
    oracle::TensorVariables::Tensor tensor{parameters[i].name, {}, parameters[i].role != Parameter::Role::kData};
    if (pattern.along != kUnset && !pattern.Has(pattern.along)) tensor.axes.push_back(pattern.along);
    for (const ShapeItem& item : pattern.items) tensor.axes.push_back(item.axis);
    if (parameters[i].IsRead()) variables.inputs.push_back(tensor);
    if (parameters[i].IsWritten()) variables.outputs.push_back(tensor);
  }
  variant.formula = oracle::ParseTensorFormula(entries, variables);
  variables.complex_inputs = true;
  if (takes_complex) variant.complex_formula = oracle::ParseTensorFormula(entries, variables);
}

}  // namespace opconform::harness
