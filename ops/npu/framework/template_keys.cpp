#include "ops/npu/framework/template_keys.h"

#include <algorithm>

#include "ops/api/tensor.h"

namespace opconform::ops::framework {
namespace {

using enum TemplateParameter::Kind;
using Values = std::vector<uint64_t>;

constexpr size_t kMaxKeys = 1024;

// A range is written as the number of ranges, and then their ends. A list may follow them.
Values ValuesOf(const TemplateParameter& parameter) {
  const Values& written = parameter.values;
  if (parameter.kind != kIndexed || written.empty()) return written;
  if (written[0] == ASCENDC_TPL_UI_LIST) return {written.begin() + 1, written.end()};
  Values values;
  size_t next = 2;
  for (; next + 1 < written.size() && next < 2 + 2 * written[1]; next += 2) {
    for (uint64_t value = written[next]; value <= written[next + 1]; ++value) {
      if (values.size() == kMaxKeys) Refuse("{} has over {} values", parameter.name, kMaxKeys);
      values.push_back(value);
    }
  }
  for (; next < written.size(); ++next) values.push_back(written[next]);
  return values;
}

// A type parameter may be tied to an input or an output.
bool Suits(const TemplateParameter& declared, uint64_t value, const DTypeTuple& tuple) {
  return declared.kind != kType || std::ranges::all_of(declared.values, [&](uint64_t tie) {
           if (tie < ASCENDC_TPL_INPUT(0)) return true;
           const size_t place = tie < ASCENDC_TPL_OUTPUT(0)
                                    ? tie - ASCENDC_TPL_INPUT(0)
                                    : tie - ASCENDC_TPL_OUTPUT(0) + TheDefinition().inputs.size();
           return place >= tuple.size() || tuple[place] == value;
         });
}

}  // namespace

std::string CTypeOf(ge::DataType dtype) {
  const std::map<ge::DataType, std::string> names = {
      {ge::DT_FLOAT, "float"},     {ge::DT_FLOAT16, "half"},      {ge::DT_BF16, "bfloat16_t"},
      {ge::DT_DOUBLE, "double"},   {ge::DT_BOOL, "bool"},         {ge::DT_INT8, "int8_t"},
      {ge::DT_INT16, "int16_t"},   {ge::DT_INT32, "int32_t"},     {ge::DT_INT64, "int64_t"},
      {ge::DT_UINT8, "uint8_t"},   {ge::DT_UINT16, "uint16_t"},   {ge::DT_UINT32, "uint32_t"},
      {ge::DT_UINT64, "uint64_t"}, {ge::DT_COMPLEX32, "int32_t"}, {ge::DT_COMPLEX64, "int64_t"}};
  return names.contains(dtype) ? names.at(dtype) : "void";
}

// The parameters take their bits from the lowest up. A number is stored as its place among those declared.
uint64_t TilingKeyOf(const TemplateParameters& declared, const Values& values) {
  if (values.size() != declared.size()) return INVALID_TILING_KEY;
  uint64_t key = 0;
  for (size_t i = declared.size(); i-- > 0;) {
    const Values known = ValuesOf(declared[i]);
    const auto found = std::ranges::find(known, values[i]);
    if (found == known.end()) return INVALID_TILING_KEY;
    key = (key << declared[i].bits % 64) | (declared[i].kind == kIndexed ? found - known.begin() : values[i]);
  }
  return key;
}

std::map<uint64_t, std::string> Instantiations(const TemplateParameters& declared,
                                               const std::vector<TemplateParameters>& selected,
                                               const DTypeTuple& tuple) {
  std::map<uint64_t, std::string> instantiations;
  for (const TemplateParameters& selection : selected) {
    std::vector<std::pair<Values, std::string>> choices(1);
    for (const TemplateParameter& parameter : declared) {
      const auto chosen = std::ranges::find(selection, parameter.name, &TemplateParameter::name);
      if (chosen == selection.end()) Refuse("an ASCENDC_TPL_ARGS_SEL leaves out {}", parameter.name);
      decltype(choices) longer;
      for (const auto& [values, text] : choices) {
        for (const uint64_t value : ValuesOf(*chosen)) {
          if (!Suits(parameter, value, tuple)) continue;
          const std::string argument =
              parameter.kind == kType ? CTypeOf(static_cast<ge::DataType>(value)) : std::to_string(value);
          longer.emplace_back(values, fmt::format("{}{}{}", text, text.empty() ? "" : ", ", argument))
              .first.push_back(value);
        }
      }
      choices = std::move(longer);
      if (instantiations.size() + choices.size() > kMaxKeys) Refuse("the kernel has over {} tiling keys", kMaxKeys);
    }
    for (const auto& [values, text] : choices) instantiations.emplace(TilingKeyOf(declared, values), text);
  }
  instantiations.erase(INVALID_TILING_KEY);
  return instantiations;
}

}  // namespace opconform::ops::framework
