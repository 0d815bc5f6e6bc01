#include "ops/npu/builder/missing.h"

#include <cxxabi.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "ops/npu/builder/tokens.h"

namespace opconform::ops::builder {
namespace {

constexpr size_t kShownLines = 40;

struct Pattern {
  const char* expression;
  size_t group;  // that holds the name
  const char* prefix = "";
};

constexpr std::array<Pattern, 7> kPatterns = {{
    {"fatal error: '?([^:']+)'?(: No such file| file not found)", 1},
    {"error: '([^']+::)?([^']+)' (was not declared|is not a member|has not been declared|is not a namespace-name|"
     "(in [^']+'[^']+' (\\{aka '[^']+'\\} )?)?does not name a)",
     2},
    {"error: .*(member named|type named|template named|undeclared identifier|no arguments to|unknown type name) "
     "'([^']+)'",
     2},
    {"error: no matching (member )?function for call to '([^(<']*(<[^(]*>)?::)?([A-Za-z_0-9]+)[(<']", 4,
     "this form of "},
    {"error: no matching constructor for initialization of '([^<']*::)?([A-Za-z_0-9]+)", 2, "this form of "},
    {"error: no matches converting function '([^']+)'", 1, "this form of "},
    {"error: (variable|aggregate|field|invalid use of).* incomplete type '(const )?(struct |class )?([^']+)'", 4},
}};

// A variable whose declaration failed is reported as undeclared at each use.
bool IsConsequence(const std::string& name, const std::set<std::string>& in_failed_lines) {
  return name[0] >= 'a' && name[0] <= 'z' && in_failed_lines.contains(name);
}

std::string AllMessages(const Compilation& failure, const Compiler& compiler, const fs::path& scratch) {
  if (!Match(failure.output, "fatal error: ") || failure.unit.source.empty()) return failure.output;
  // Deep enough for a header that is named by way of "..".
  const fs::path empties = scratch / "_/_/_/_";
  fs::create_directories(empties);
  Unit unit = failure.unit;
  Append(unit.flags, {"-idirafter", empties});
  std::string messages;
  for (const fs::path& header : compiler.Included(failure.unit, scratch / "rule")) {
    const fs::path empty = (empties / header).lexically_normal();
    if (fs::exists(header) || !IsUnder(empty, scratch)) continue;
    fs::create_directories(empty.parent_path());
    WriteFile(empty, "");
    messages += fmt::format("fatal error: {}: No such file\n", header.string());
  }
  return failure.output + messages + compiler.Check(unit);
}

// A path into the cache's tree of kernels becomes the path of the file itself.
std::string WithRealPaths(std::string line) {
  const size_t first = line.find(CacheFolder().native());
  if (first == std::string::npos) return line;
  const std::string path = line.substr(first, line.find(':', first) - first);
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? line : line.replace(first, path.size(), real);
}

}  // namespace

Words MissingIn(const std::string& messages) {
  Words missing;
  std::set<std::string> in_failed_lines;
  bool follows_error = false;
  for (const std::string& line : Split(messages, '\n')) {
    if (const Source quoted(follows_error ? line : ""); !Match(line, "error: "))
      in_failed_lines.insert(quoted.tokens().begin(), quoted.tokens().end());
    follows_error = line.find("error: ") != std::string::npos;
    if (!follows_error) continue;
    for (const auto& [expression, group, prefix] : kPatterns) {
      const std::optional<Words> groups = Match(line, expression);
      if (!groups) continue;
      const std::string name = prefix + groups->at(group);
      if (!IsConsequence(name, in_failed_lines)) AddOnce(missing, name);
      break;
    }
  }
  for (const std::string& symbol : UndefinedSymbols(messages)) {
    const std::string name = Demangled(symbol);
    AddOnce(missing, name.substr(0, name.find_first_of("([")));
  }
  return missing;
}

Words UndefinedSymbols(const std::string& messages) {
  Words symbols;
  for (const std::string& line : Split(messages, '\n')) {
    if (line.find("undefined ") == std::string::npos) continue;
    if (const auto groups = Match(line, "undefined (references? to [`']|(hidden )?symbol: )([^']+)"))
      AddOnce(symbols, groups->back());
  }
  return symbols;
}

std::string Demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name ? name.get() : symbol;
}

void FailToCompile(std::string_view subject, const std::vector<Compilation>& failures, const Compiler& compiler,
                   const fs::path& scratch) {
  std::vector<Words> found(failures.size());
  InParallel(failures.size(), [&](size_t i) {
    const std::string messages = AllMessages(failures[i], compiler, scratch / fmt::format("failure_{}", i));
    WriteFile(scratch / fmt::format("failure_{}.log", i), messages);
    found[i] = MissingIn(messages);
  });
  Words missing;
  for (const Words& names : found) {
    for (const std::string& name : names) AddOnce(missing, name);
  }
  Words lines = Split(failures.at(0).output, '\n');
  lines.resize(std::min(lines.size(), kShownLines));
  std::ranges::transform(lines, lines.begin(), WithRealPaths);
  Fail("{}\nAll messages are in {}\n{} does not compile{}", Join(lines, "\n"), (scratch / "failure_*.log").string(),
       subject,
       missing.empty() ? "" : fmt::format(": it uses {}, which neither it nor the model has", Join(missing, ", ")));
}

}  // namespace opconform::ops::builder
