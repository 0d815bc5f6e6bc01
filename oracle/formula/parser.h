// Precedence climbing. A definition is expanded by parsing its text, with its operands for variables.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>

#include "oracle/formula.h"
#include "oracle/formula/builder.h"
#include "oracle/formula/definitions.h"
#include "oracle/formula/synonyms.h"
#include "oracle/spelling.h"

namespace opconform::oracle::parsing {

inline constexpr size_t kMaxLength = 2000;
inline constexpr int kMaxNesting = 32;
inline constexpr size_t kMaxNodes = 4096;
// The evaluator recurses, with kilobytes to a frame in its highest precision.
inline constexpr int kMaxDepth = 200;
inline constexpr int kMaxDecimalExponent = 400;

// The loosest first; within a level, a longer operator comes before its prefix.
inline constexpr std::array<std::string_view, 6> kBinaryOperators[] = {
    {"||"}, {"&&"}, {"==", "!=", "<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/"}};
inline constexpr size_t kComparisons = 2;

// The nodes of a value's parts.
struct Term {
  int real;
  std::optional<int> imaginary;
  bool operator==(const Term&) const = default;
};
using Scope = std::map<std::string, Term, std::less<>>;

// An operator or function, as a formula applies it.
struct Application {
  std::string_view name;
  std::vector<Term> operands;
  Term result;
};

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline bool IsInName(char c) { return IsDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

class Parser {
 public:
  // `caller` is the parser that met the definition whose text this is.
  Parser(std::string_view text, Scope scope, Builder& builder, const Parser* caller = nullptr)
      : text_(text), scope_(std::move(scope)), builder_(builder), caller_(caller) {}

  virtual ~Parser() = default;

  Term Parse() {
    if (text_.size() > kMaxLength)
      throw FormulaError("it is longer than " + std::to_string(kMaxLength) + " characters");
    const Term term = Conditional();
    if (Take("=")) Fail("a comparison is written ==");
    if (!Rest().empty()) Expected("an operator");
    return term;
  }

  const std::vector<std::string_view>& operations() const { return operations_; }
  const std::optional<Application>& latest() const { return latest_; }

 protected:
  [[noreturn]] void Fail(const std::string& cause) const {
    if (caller_ != nullptr) caller_->Fail(cause);
    throw FormulaError("at character " + std::to_string(place_ + 1) + ", " + cause);
  }

  [[noreturn]] void Expected(const std::string& what) {
    const std::string_view rest = Rest();
    place_ = at_;
    if (rest.empty()) Fail("expected " + what + ", found the end");
    if (rest[0] < '!' || rest[0] > '~') Fail("expected " + what + ", found a character that is not ASCII");
    Fail("expected " + what + ", found '" + rest[0] + "'");
  }

  std::string_view Rest() {
    at_ = std::min(text_.find_first_not_of(" \t\n", at_), text_.size());
    return text_.substr(at_);
  }

  bool Take(std::string_view token) {
    if (!Rest().starts_with(token)) return false;
    place_ = at_;
    at_ += token.size();
    return true;
  }

  void Expect(const char* token) {
    if (!Take(token)) Expected(std::string("'") + token + "'");
  }

  std::string_view TakeWhile(bool (*holds)(char)) {
    const size_t begin = at_;
    while (at_ < text_.size() && holds(text_[at_])) ++at_;
    return text_.substr(begin, at_ - begin);
  }

  Term Nested(Term (Parser::*parse)()) {
    if (++nesting_ > kMaxNesting) Fail("it is nested more than " + std::to_string(kMaxNesting) + " deep");
    const Term term = (this->*parse)();
    --nesting_;
    return term;
  }

  Term Conditional() {
    Term condition = Binary(0);
    if (!Take("?")) return condition;
    operations_.emplace_back("?");
    if (condition.imaginary) condition = Apply("!=", {condition, Integer(0)}, place_);
    const Term yes = Nested(&Parser::Conditional);
    Expect(":");
    const Term no = Nested(&Parser::Conditional);
    Term chosen{Make(Op::kSelect, condition.real, yes.real, no.real)};
    if (yes.imaginary || no.imaginary)
      chosen.imaginary = Make(Op::kSelect, condition.real, ImaginaryOf(yes), ImaginaryOf(no));
    return chosen;
  }

  Term Binary(size_t level) {
    if (level == std::size(kBinaryOperators)) return Unary();
    Term left = Binary(level + 1);
    for (int count = 0;; ++count) {
      const auto& operators = kBinaryOperators[level];
      const auto taken =
          std::ranges::find_if(operators, [&](std::string_view token) { return !token.empty() && Take(token); });
      if (taken == operators.end()) return left;
      if (level == kComparisons && count > 0) Fail("comparisons do not chain; join them with &&");
      const size_t place = place_;
      left = Apply(*taken, {left, Binary(level + 1)}, place);
    }
  }

  // As in mathematics, -x^2 is -(x^2).
  Term Unary() {
    for (const std::string_view sign : {"-", "!", "+"}) {
      if (!Take(sign)) continue;
      const size_t place = place_;
      const Term operand = Nested(&Parser::Unary);
      return sign == "+" ? operand : Apply(sign, {operand}, place);
    }
    const Term base = Primary();
    if (!Take("^") && !Take("**")) return base;
    const size_t place = place_;
    return Apply("^", {base, Nested(&Parser::Unary)}, place);
  }

  Term Primary() {
    if (Take("(")) {
      const Term inner = Nested(&Parser::Conditional);
      Expect(")");
      return inner;
    }
    const std::string_view rest = Rest();
    const size_t place = place_ = at_;
    if (!rest.empty() && (IsDigit(rest[0]) || rest[0] == '.')) return Literal();
    const std::string_view name = TakeWhile(IsInName);
    if (name.empty()) Expected("a value");
    return AfterName(name, place);
  }

  virtual Term AfterName(std::string_view name, size_t place) {
    if (!Take("(")) return Named(name);
    place_ = place;
    if (caller_ == nullptr) RequireFunction(name);
    std::vector<Term> operands = {Nested(&Parser::Conditional)};
    while (Take(",")) operands.push_back(Nested(&Parser::Conditional));
    Expect(")");
    return Apply(name, operands, place);
  }

  Term Literal() {
    std::string digits(TakeWhile(IsDigit));
    int exponent = 0;
    if (text_.substr(at_).starts_with('.')) {
      ++at_;
      const std::string_view fraction = TakeWhile(IsDigit);
      digits += fraction;
      exponent = -static_cast<int>(fraction.size());
    }
    if (digits.empty()) Expected("a digit");
    if (at_ < text_.size() && (text_[at_] == 'e' || text_[at_] == 'E')) {
      ++at_;
      const bool negative = Take("-");
      if (!negative) Take("+");
      const std::string_view power = TakeWhile(IsDigit);
      if (power.empty()) Expected("the digits of an exponent");
      exponent += (negative ? -1 : 1) * (power.size() > 4 ? 10000 : std::stoi(std::string(power)));
    }
    if (std::abs(exponent) > kMaxDecimalExponent || std::ssize(digits) > kMaxDecimalExponent)
      Fail("a number has too many digits, or too large an exponent");
    return {builder_.Decimal(digits, exponent)};
  }

  Term Named(std::string_view name) {
    if (const auto variable = scope_.find(name); variable != scope_.end()) return variable->second;
    if (name == "pi") return {builder_.Apply(Op::kPi)};
    if (name == "e") return {builder_.Apply(Op::kExp, Integer(1).real)};
    if (name == "inf" || name == "nan") return {builder_.Constant(name == "inf" ? HUGE_VAL : NAN, ValueKind::kReal)};
    if (name == "true" || name == "false") return {builder_.Constant(name == "true" ? 1 : 0, ValueKind::kBool)};
    FailAtUnknown(name);
  }

  [[noreturn]] void FailAtUnknown(std::string_view name) {
    for (const char* joint : {".", "::"}) {
      if (Rest().starts_with(joint)) Fail("names have no prefix; leave out '" + std::string(name) + joint + "'");
    }
    std::vector<Spelling> known = SpellingsOf(std::array{"pi", "e", "inf", "nan", "true", "false"});
    std::string names;
    for (const auto& variable : scope_) known.push_back({variable.first}), names += variable.first + ", ";
    for (const auto& [foreign, ours] : kValueSynonyms) {
      if (std::ranges::count(known, ours, &Spelling::suggestion) > 0)
        known.push_back({std::string(foreign), std::string(ours)});
    }
    Fail("'" + std::string(name) + "' is unknown" + DidYouMean(name, known) + "; the names are " + names +
         "pi, e, inf, nan, true and false");
  }

  static bool IsFunction(std::string_view name) {
    return name == "complex" || (name[0] != '_' && std::ranges::count(kDefinitions, name, &Definition::name) > 0);
  }

  virtual std::vector<Spelling> FunctionSpellings() const {
    std::vector<Spelling> known = {{"complex"}};
    for (const Definition& definition : kDefinitions) {
      if (IsInName(definition.name[0]) && IsFunction(definition.name)) known.push_back({std::string(definition.name)});
    }
    for (const auto& [foreign, ours] : kFunctionSynonyms) known.push_back({std::string(foreign), std::string(ours)});
    return known;
  }

  void RequireFunction(std::string_view name) const {
    if (IsFunction(name)) return;
    std::vector<Spelling> known = FunctionSpellings();
    // C adds an f for float.
    const std::string_view stem = name.substr(0, name.size() - (name.ends_with('f') ? 1 : 0));
    if (const auto same = std::ranges::find(known, stem, &Spelling::name); same != known.end() && stem != name)
      known.push_back({std::string(name), same->suggestion});
    Fail("there is no function '" + std::string(name) + "'" + DidYouMean(name, known));
  }

  Term Integer(double value) { return {builder_.Constant(value, ValueKind::kInteger)}; }
  int ImaginaryOf(const Term& term) { return term.imaginary ? *term.imaginary : Integer(0).real; }

  int Make(Op op, int a, int b = -1, int c = -1) { return Checked(builder_.Apply(op, a, b, c)); }

  int Checked(int node) const {
    if (builder_.size() > kMaxNodes || builder_[node].depth > kMaxDepth) Fail("it has too many operations");
    return node;
  }

  const Definition& Find(const std::string& name, size_t operands) const {
    for (const Definition& definition : kDefinitions) {
      if (definition.name == name && definition.operands == operands) return definition;
    }
    const bool is_unary = std::ranges::find(kDefinitions, name, &Definition::name)->operands == 1;
    Fail(name + (is_unary ? " takes one argument" : " takes two arguments"));
  }

  // Whether this parser is at work on a comparison in the formula's own text.
  bool IsInWrittenComparison() const {
    if (caller_ != nullptr) return caller_->IsInWrittenComparison();
    return std::ranges::count(kBinaryOperators[kComparisons], operations_.back()) > 0;
  }

  Term Apply(std::string_view name, const std::vector<Term>& operands, size_t place) {
    place_ = place;
    operations_.push_back(name);
    latest_ = {name, operands, Expand(name, operands)};
    return latest_->result;
  }

  Term Expand(std::string_view name, const std::vector<Term>& operands) {
    const Term a = operands.front();
    const Term b = operands.back();
    const bool is_complex = a.imaginary || b.imaginary;
    if (name == "complex") {
      if (operands.size() != 2 || is_complex) Fail("complex takes two real arguments");
      return {a.real, b.real};
    }
    const Definition& definition = Find(std::string(name), operands.size());
    if (is_complex && definition.on_complex.empty())
      Fail("'" + std::string(name) + "' has no meaning for complex numbers");
    Scope scope = {{"a", a}, {"b", b}};
    if (is_complex && definition.on_complex != kLikewise) {
      scope.insert({{"x", {a.real}}, {"y", {ImaginaryOf(a)}}, {"u", {b.real}}, {"v", {ImaginaryOf(b)}}});
      return Parser(definition.on_complex, std::move(scope), builder_, this).Parse();
    }
    if (const Op* op = std::get_if<Op>(&definition.on_reals)) {
      const int node = Make(*op, a.real, operands.size() == 2 ? b.real : -1);
      if (IsInWrittenComparison()) builder_.NoteComparison(node);
      return {node};
    }
    return Parser(std::get<std::string_view>(definition.on_reals), std::move(scope), builder_, this).Parse();
  }

  std::string_view text_;
  Scope scope_;
  Builder& builder_;
  const Parser* caller_;
  size_t at_ = 0;
  size_t place_ = 0;  // of what a message would be about
  int nesting_ = 0;
  std::vector<std::string_view> operations_;
  std::optional<Application> latest_;
};

}  // namespace opconform::oracle::parsing
