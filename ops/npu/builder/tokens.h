// Reads C++ as tokens, without preprocessing it.
#pragma once

#include <set>

#include "ops/npu/builder/text.h"

namespace opconform::ops::builder {

// Views into the text, without its comments and what `#if 0` hides. A name, a number or a literal is one token, and so
// is any other character.
std::vector<std::string_view> Tokenize(std::string_view text);
bool IsName(std::string_view token);

class Source {
 public:
  struct Call {
    std::string name;
    Words arguments;  // each with its tokens joined by blanks
  };

  explicit Source(std::string_view text);
  static Source Of(const fs::path& file) { return Source(ReadFile(file)); }

  const Words& tokens() const { return tokens_; }
  bool Mentions(std::string_view token) const { return Contains(tokens_, token); }
  // Each use of a name that starts so and is followed by a parenthesis, other than a macro's definition.
  std::vector<Call> Calls(std::string_view prefix) const;
  // The functions that are `__global__`.
  Words Entries() const;
  // The names outside functions, classes and parentheses, among which are all that the file defines for the linker.
  std::set<std::string> OuterNames() const;
  // The variables and members that have a built-in arithmetic type.
  Words Numbers() const;

 private:
  Words tokens_;
};

}  // namespace opconform::ops::builder
