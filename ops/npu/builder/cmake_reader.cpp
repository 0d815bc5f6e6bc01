#include "ops/npu/builder/cmake_reader.h"

#include <array>
#include <span>

namespace opconform::ops::builder {
namespace {

constexpr std::array kKeywords = {"ACLNNTYPE",   "AUTO_SYNC",      "COMPUTE_UNIT",   "COMPUTE_UNITS", "DEPENDENCIES",
                                  "DIR",         "DISABLE_IN_OPP", "HOSTNAME",       "IMPL_MODE",     "KERNEL_DIR",
                                  "KERNEL_FILE", "KERNEL_SRC",     "MODE",           "OPTIONS",       "OPTYPE",
                                  "OP_NAME",     "OP_TYPE",        "SIMPLIFIED_KEY", "TILING_DIR"};

struct Word {
  bool Is(std::string_view bare) const { return !is_quoted && text == bare; }

  std::string text;
  bool is_quoted = false;
};

// Parentheses are words too. Quotes within a word, as in -DNAME="a b", stay in it.
std::vector<Word> ScanWords(std::string_view text) {
  std::vector<Word> words;
  for (size_t i = 0; i < text.size();) {
    const auto skip_past = [&](std::string_view end) { i = std::min(text.find(end, i), text.size()) + end.size(); };
    const size_t bracket = text.find_first_not_of('=', i + 2);
    if (text.substr(i, 2) == "#[" && bracket < text.size() && text[bracket] == '[') {
      skip_past("]" + std::string(bracket - i - 2, '=') + "]");
    } else if (text[i] == '#') {
      skip_past("\n");
    } else if (text[i] == '(' || text[i] == ')') {
      words.push_back({std::string(1, text[i++])});
    } else if (static_cast<unsigned char>(text[i]) <= ' ') {
      ++i;
    } else {
      Word& word = words.emplace_back(Word{"", text[i] == '"'});
      for (bool inside = false; i < text.size() && (inside || text.substr(i, 1).find_first_of(" \t\r\n()#") != 0);
           ++i) {
        if (text[i] == '"') inside = !inside;
        if (text[i] == '"' && word.is_quoted) continue;
        if (text[i] == '\\' && i + 1 < text.size()) ++i;
        word.text += text[i];
      }
    }
  }
  return words;
}

std::vector<Word> Expanded(std::span<const Word> words, const CMakeVariables& variables) {
  std::vector<Word> expanded;
  for (auto [text, is_quoted] : words) {
    // From the right, so that a reference within another comes first.
    for (size_t open = text.size(); open > 0 && (open = text.rfind("${", open - 1)) != std::string::npos;) {
      const size_t close = std::min(text.find('}', open), text.size());
      const auto found = variables.find(text.substr(open + 2, close - open - 2));
      text.replace(open, close + 1 - open, found == variables.end() ? "" : found->second);
    }
    for (std::string& item : is_quoted ? Words{text} : Split(text, ';'))
      expanded.push_back({std::move(item), is_quoted});
  }
  return expanded;
}

bool Holds(std::span<const Word> words, const CMakeVariables& variables) {
  for (const std::string_view join : {"OR", "AND"}) {
    int depth = 0;
    for (size_t i = 0; i < words.size(); ++i) {
      depth += int{words[i].Is("(")} - int{words[i].Is(")")};
      if (depth != 0 || !words[i].Is(join)) continue;
      const bool left = Holds(words.first(i), variables);
      return left == (join == "OR") ? left : Holds(words.subspan(i + 1), variables);
    }
  }
  if (words.empty()) return false;
  if (words[0].Is("NOT")) return !Holds(words.subspan(1), variables);
  if (words[0].Is("(") && words.size() > 1) return Holds(words.subspan(1, words.size() - 2), variables);
  const auto value = [&](size_t i) {
    return words[i].is_quoted || !variables.contains(words[i].text) ? words[i].text : variables.at(words[i].text);
  };
  if (words.size() == 1) {
    const std::string text = LowerCase(value(0));
    return variables.contains(words[0].text) ? !Match(text, "^(|0|off|no|false|n|ignore|.*notfound)$")
                                             : Match(text, "^([1-9][0-9]*|on|yes|true|y)$").has_value();
  }
  std::error_code error;
  if (words[0].Is("EXISTS") || words[0].Is("IS_DIRECTORY")) return fs::exists(words[1].text, error);
  if (words[0].Is("DEFINED")) return variables.contains(words[1].text);
  if (words.size() != 3) return false;
  if (words[1].Is("IN_LIST")) return Contains(Split(value(2), ';'), value(0));
  if (words[1].Is("MATCHES")) return Match(value(0), words[2].text).has_value();
  return (words[1].Is("STREQUAL") || words[1].Is("EQUAL")) && value(0) == value(2);
}

void Assign(const CMakeCommand& command, CMakeVariables& variables) {
  const Words& words = command.arguments;
  if (command.name == "set" && !words.empty()) {
    const auto end = std::find_if(words.begin() + 1, words.end(),
                                  [](const std::string& word) { return word == "CACHE" || word == "PARENT_SCOPE"; });
    variables[words[0]] = Join({words.begin() + 1, end}, ";");
  } else if (command.name == "list" && words.size() > 2 && words[0] == "APPEND") {
    std::string& list = variables[words[1]];
    list += (list.empty() ? "" : ";") + Join({words.begin() + 2, words.end()}, ";");
  } else if (command.name == "option" && words.size() > 2) {
    variables.emplace(words[0], words[2]);
  }
}

}  // namespace

Words CMakeCommand::After(std::string_view keyword) const {
  const auto found = std::ranges::find(arguments, keyword);
  if (found == arguments.end()) return {};
  return {found + 1, std::find_first_of(found + 1, arguments.end(), kKeywords.begin(), kKeywords.end())};
}

std::vector<CMakeCommand> ReadCMake(std::string_view text, const fs::path& file, CMakeVariables& variables) {
  enum class Block { kRunning, kWaiting, kDone };  // A waiting if() has taken no branch yet.
  variables["CMAKE_CURRENT_SOURCE_DIR"] = variables["CMAKE_CURRENT_LIST_DIR"] = file.parent_path();
  const std::vector<Word> words = ScanWords(text.substr(text.starts_with(kBom) ? kBom.size() : 0));
  std::vector<CMakeCommand> commands;
  std::vector<Block> blocks = {Block::kRunning};
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    if (!words[i + 1].Is("(")) continue;
    const std::string name = LowerCase(words[i].text);
    const size_t first = i += 2;
    for (int depth = 1; i < words.size() && (depth += int{words[i].Is("(")} - int{words[i].Is(")")}) > 0;) ++i;
    const std::vector<Word> arguments = Expanded(std::span(words).subspan(first, i - first), variables);

    if (name == "if" || name == "function" || name == "macro")
      blocks.push_back(name == "if" && blocks.back() == Block::kRunning ? Block::kWaiting : Block::kDone);
    if (name == "if" || name == "elseif" || name == "else") {
      Block& block = blocks.back();
      if (block == Block::kRunning) block = Block::kDone;
      if (block == Block::kWaiting && (name == "else" || Holds(arguments, variables))) block = Block::kRunning;
    } else if (name == "endif" || name == "endfunction" || name == "endmacro") {
      if (blocks.size() > 1) blocks.pop_back();
    } else if (blocks.back() == Block::kRunning) {
      CMakeCommand& command = commands.emplace_back(CMakeCommand{name, {}, file});
      for (const Word& argument : arguments) command.arguments.push_back(argument.text);
      Assign(command, variables);
    }
  }
  return commands;
}

}  // namespace opconform::ops::builder
