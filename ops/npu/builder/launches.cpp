#include "ops/npu/builder/launches.h"

#include <memory>

#include "ops/npu/builder/tokens.h"

namespace opconform::ops::builder {
namespace {

bool IsOneOf(std::string_view token, std::initializer_list<std::string_view> texts) {
  return std::ranges::count(texts, token) > 0;
}

// The source's tokens, but for line markers and pragmas. Any place outside them holds an empty one.
// Each > stands alone, as it does where it closes a template's arguments.
class LaunchScanner {
 public:
  explicit LaunchScanner(std::string_view text) {
    size_t directive_end = 0;
    for (const std::string_view token : Tokenize(text)) {
      const size_t at = token.data() - text.data();
      if (token == "#") directive_end = text.find('\n', at);
      if (at < directive_end) continue;
      const bool adjoins = !tokens_.empty() && tokens_.back().data() + 1 == token.data();
      if (adjoins && IsOneOf(text.substr(at - 1, 2), {"<<", "<=", ">=", "->", "::"})) {
        tokens_.back() = text.substr(at - 1, 2);
      } else {
        tokens_.push_back(token);
      }
    }
  }

  size_t size() const { return tokens_.size(); }
  std::string_view At(size_t place) const { return place < size() ? tokens_[place] : ""; }
  bool Opens(size_t place) const { return At(place) == "<<" && At(place + 1) == "<" && At(place - 1) != "operator"; }

  // The first token of the expression that ends just before `end`.
  size_t KernelStart(size_t end) const {
    for (size_t start = end;; --start) {
      while (IsOneOf(At(start - 1), {")", "]", ">"})) {
        const size_t opening = Opening(start - 1);
        if (IsOneOf(At(opening - 1), {"if", "constexpr", "for", "while", "switch"})) return start;
        start = opening;
      }
      if (!IsName(At(start - 1)) || IsOneOf(At(start - 1), {"return", "else", "do"})) return start;
      start -= At(start - 2) == "template" ? 2 : 1;
      if (!IsOneOf(At(start - 1), {"::", ".", "->"})) return start;
    }
  }

  // The first > of the last `>>>(` in the expression, since a template in the configuration may end like that too.
  std::optional<size_t> Closing(size_t first) const {
    std::optional<size_t> closing;
    int depth = 0;
    for (size_t place = first; place < size() && depth >= 0; ++place) {
      if (depth == 0 && (At(place) == ";" || Opens(place) || (closing && IsOneOf(At(place), {"?", ":"})))) break;
      if (depth == 0 && At(place) == ">" && At(place + 1) == ">" && At(place + 2) == ">" && At(place + 3) == "(")
        closing = place;
      depth += IsOneOf(At(place), {"(", "[", "{"}) ? 1 : IsOneOf(At(place), {")", "]", "}"}) ? -1 : 0;
    }
    return closing;
  }

  // On one line.
  std::string Text(size_t first, size_t end) const {
    std::string text;
    for (size_t place = first; place < end; ++place) {
      if (place > first && At(place).data() != At(place - 1).data() + At(place - 1).size()) text += ' ';
      text += At(place);
    }
    return text;
  }

 private:
  // The bracket that the one at `closing` closes. Between round or square ones, < and > are operators.
  size_t Opening(size_t closing) const {
    const bool is_angle = At(closing) == ">";
    for (size_t place = closing; place-- > 0;) {
      if (IsOneOf(At(place), {"(", "[", "{"}) || (is_angle && At(place) == "<")) return place;
      if (IsOneOf(At(place), {")", "]", "}"}) || (is_angle && At(place) == ">")) place = Opening(place);
    }
    return 0;
  }

  std::vector<std::string_view> tokens_;
};

}  // namespace

std::string RewriteLaunches(std::string_view source, bool auto_sync) {
  const LaunchScanner tokens(source);
  std::string text;
  const char* copied = source.data();
  const auto replace = [&](std::string_view old_text, std::string_view new_text) {
    text.append(copied, std::to_address(old_text.begin())).append(new_text);
    copied = old_text.data() + old_text.size();
  };
  for (size_t place = 0; place < tokens.size(); ++place) {
    if (!tokens.Opens(place)) continue;
    const size_t start = tokens.KernelStart(place);
    const std::optional<size_t> closing = tokens.Closing(place + 2);
    if (start == place || !closing || tokens.At(start).data() < copied) continue;
    replace(tokens.At(start).substr(0, 0),
            fmt::format("{0}Chevrons({{R\"name({1})name\", __builtin_FILE(), __builtin_LINE(), {2}}}, "
                        "[=](auto opconform_call) -> decltype({0}LauncherFor(opconform_call, {1})) {{}}, "
                        "[=](auto&... opconform_arguments) {{ ",
                        "::opconform::ops::direct::", tokens.Text(start, place), auto_sync));
    replace(tokens.At(place), "(opconform_arguments...); }, ");
    replace(tokens.At(place + 1), "::opconform::ops::direct::Configuration(");
    replace(tokens.At(*closing), ")");
    replace(tokens.At(*closing + 1), ")");
    replace(tokens.At(*closing + 2), "");
  }
  return text.append(copied, source.data() + source.size());
}

}  // namespace opconform::ops::builder
