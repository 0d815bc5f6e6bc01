#include "harness/formats/tiling_tests.h"

#include <cctype>
#include <map>

#include "harness/base/text.h"
#include "harness/formats/field.h"
#include "harness/operators/kernel/guesses.h"

namespace opconform::harness {
namespace {

constexpr size_t kMostCalls = 200;
constexpr int64_t kLongestExtent = int64_t{1} << 24;

// What stands between two commas: its words, and the items of the brackets in it.
struct Term {
  std::string words;
  std::vector<Term> items;
};

// Reads up to the bracket that closes the list, and past it.
std::vector<Term> ReadTerms(std::string_view& text, size_t depth = 0) {
  std::vector<Term> terms(1);
  while (!text.empty() && depth < kMaxNesting) {
    const char next = text[0];
    text.remove_prefix(1);
    if (next == ')' || next == '}' || next == ';') break;
    if (next == ',') {
      terms.emplace_back();
    } else if (next == '(' || next == '{') {
      std::ranges::move(ReadTerms(text, depth + 1), std::back_inserter(terms.back().items));
    } else if (next == '/' && text.starts_with('/')) {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else if (next != '&' && std::isspace(static_cast<unsigned char>(next)) == 0) {
      terms.back().words += next;
    }
  }
  if (terms.back().words.empty() && terms.back().items.empty()) terms.pop_back();
  return terms;
}

struct TestedTensor {
  std::optional<Shape> shape;
  std::optional<DType> dtype;
  std::vector<double> values;
};

struct TestedCall {
  std::vector<TestedTensor> inputs;
  std::vector<TestedTensor> outputs;
  std::vector<double> instances;  // of each input
  std::vector<Term> attributes;   // each a name and a value
};

// Follows the variables that are set to literals, and collects a call wherever a context is made from them.
class TestReader {
 public:
  std::vector<TestedCall> Read(std::string_view source) && {
    for (size_t at = 0; (at = source.find_first_of("({=", at)) != std::string_view::npos; ++at) {
      const std::string_view before = Trim(source.substr(0, at));
      const size_t start = before.find_last_of(" \t\r\n.:*&>({,;") + 1;
      const std::string name(before.substr(start, before.find('[', start) - start));
      std::string_view rest = source.substr(at + 1, kLongestStatement);
      const std::string_view type = Trim(before.substr(0, start));
      if (source[at] == '=' || (source[at] == '{' && type.ends_with("Shape"))) {
        const std::vector<Term> terms = ReadTerms(rest);
        if (!terms.empty()) variables_[name] = source[at] == '=' ? Resolved(terms[0]) : Resolved({"", terms});
      } else if (type.ends_with("TilingContextPara")) {
        ReadParameters(Resolved({"", ReadTerms(rest)}).items);
      } else if (type.ends_with('.')) {
        ReadSetter(name, Resolved({"", ReadTerms(rest)}).items);
      }
    }
    return std::move(calls_);
  }

  static std::vector<double> NumbersIn(const Term& term) {
    std::vector<double> numbers;
    for (const Term& item : term.items) std::ranges::copy(NumbersIn(item), std::back_inserter(numbers));
    const std::string bare = term.words.substr(0, term.words.find_last_not_of("fFlLuU") + 1);
    if (const auto number = ParseNumber(bare)) numbers.push_back(*number);
    if (term.words == "true" || term.words == "false") numbers.push_back(term.words == "true" ? 1 : 0);
    if (const auto dtype = DTypeOf(term)) numbers.push_back(static_cast<double>(*dtype));
    return numbers;
  }

 private:
  static constexpr size_t kLongestStatement = 8000;
  static constexpr size_t kMostTerms = 2000;

  static size_t CountTerms(const Term& term) {
    size_t count = 1;
    for (const Term& item : term.items) count += CountTerms(item);
    return count;
  }

  Term Resolved(Term term) const {
    for (Term& item : term.items) item = Resolved(std::move(item));
    const auto known = variables_.find(term.words.substr(0, term.words.find('.')));
    if (known != variables_.end() && term.items.empty()) return known->second;
    return CountTerms(term) <= kMostTerms ? term : Term();
  }

  static std::optional<DType> DTypeOf(const Term& term) {
    const size_t at = term.words.find("DT_");
    return at == std::string::npos ? std::nullopt : ParseDType(term.words.substr(at + 3));
  }

  // A storage shape is two shapes, which are alike in a plain format.
  static std::optional<Shape> ShapeOf(const Term& term) {
    if (term.items.empty()) return std::nullopt;
    const std::vector<double> extents = NumbersIn(term.items[0].words.empty() ? term.items[0] : term);
    if (!std::ranges::all_of(extents, [](double extent) { return extent >= 1 && extent <= kLongestExtent; }))
      return std::nullopt;
    return extents.empty() ? Shape{1} : Shape(extents.begin(), extents.end());
  }

  // The operator's name, its inputs, its outputs, and perhaps its attributes and the numbers of instances.
  void ReadParameters(const std::vector<Term>& arguments) {
    if (arguments.size() < 3) return;
    TestedCall& call = calls_.emplace_back();
    for (const auto& [list, tensors] : {std::pair(&arguments[1], &call.inputs), {&arguments[2], &call.outputs}}) {
      for (const Term& tensor : list->items) {
        const std::vector<Term>& parts = tensor.items;
        tensors->push_back(parts.size() < 2 ? TestedTensor() : TestedTensor{ShapeOf(parts[0]), DTypeOf(parts[1])});
        if (parts.size() > 4) tensors->back().values = NumbersIn(parts[4]);
      }
    }
    for (const Term& other : std::span(arguments).subspan(3)) {
      if (other.items.empty()) continue;
      if (other.items[0].items.size() == 2) call.attributes = other.items;
      if (other.items[0].items.empty() && call.instances.empty() && &other != &arguments.back())
        call.instances = NumbersIn(other);
    }
  }

  void ReadSetter(const std::string& name, const std::vector<Term>& arguments) {
    if (name == "Build") calls_.push_back(std::exchange(building_, {}));
    if (arguments.empty()) return;
    if (name == "IrInstanceNum") building_.instances = NumbersIn(arguments[0]);
    if (name == "NodeAttrs") building_.attributes = arguments[0].items;
    if (name == "InputShapes" || name == "OutputShapes") {
      std::vector<TestedTensor>& tensors = name == "InputShapes" ? building_.inputs : building_.outputs;
      tensors.resize(arguments[0].items.size());
      for (size_t i = 0; i < tensors.size(); ++i) tensors[i].shape = ShapeOf(arguments[0].items[i]);
    }
    const std::vector<double> index = NumbersIn(arguments[0]);
    std::vector<TestedTensor>& tensors = name == "NodeInputTd" ? building_.inputs : building_.outputs;
    if (name.ends_with("putTd") && arguments.size() > 1 && index.size() == 1 && index[0] >= 0 &&
        index[0] < static_cast<double>(tensors.size()))
      tensors[static_cast<size_t>(index[0])].dtype = DTypeOf(arguments[1]);
  }

  std::map<std::string, Term> variables_;
  TestedCall building_;
  std::vector<TestedCall> calls_;
};

void SetFromNumbers(const std::vector<double>& numbers, const Parameter& parameter, Argument& argument) {
  if (numbers.empty() || std::ranges::any_of(numbers, [](double number) { return !(std::abs(number) < 0x1p62); }))
    return;
  if (parameter.kind == Parameter::Kind::kIntArray) {
    argument = IntArray(numbers.begin(), numbers.end());
  } else {
    argument = Scalar::Of(parameter.dtype, numbers[0]);
  }
}

void SetFromTest(const TestedTensor& tested, size_t position, Call& call) {
  const Parameter& parameter = ParameterAt(call, position);
  Tensor* tensor = call.TensorAt(position);
  if (!tested.shape && parameter.is_optional) call.arguments[position] = {};
  if (!tested.shape) return;
  if (tensor == nullptr) return SetFromNumbers(tested.values, parameter, call.arguments[position]);
  tensor->shape = *tested.shape;
  tensor->dtype = tested.dtype.value_or(tensor->dtype);
  if (parameter.IsRead()) tensor->data = UsualData(tensor->dtype, position);
  if (!tested.values.empty() && Info(tensor->dtype).Parts() == 1)
    tensor->data = LiteralOf(tensor->dtype, tested.values);
}

// By its name, or else by its place.
void SetAttributeFromTest(const Term& attribute, size_t usual, Call& call) {
  const std::vector<Parameter>& parameters = call.prototype().parameters();
  if (attribute.items.size() != 2) return;
  const auto is_named = [&](const Parameter& one) {
    return Fold('"' + one.name + '"') == Fold(attribute.items[0].words);
  };
  const auto named = std::ranges::find_if(parameters, is_named);
  const size_t position = named != parameters.end() ? named - parameters.begin() : usual;
  if (!Contains(call.prototype().attributes(), position)) return;
  const Term& value = attribute.items[1];
  if (parameters[position].dtype != DType::kString)
    return SetFromNumbers(TestReader::NumbersIn(value), parameters[position], call.arguments[position]);
  const std::string& text = (value.items.empty() ? value : value.items[0]).words;
  if (text.size() >= 2 && text.starts_with('"')) call.arguments[position] = IntArray(text.begin() + 1, text.end() - 1);
}

Call ToCall(const TestedCall& tested, const KernelDefinition& definition, const Operator& op) {
  const double most = tested.instances.empty() ? 1 : std::ranges::max(tested.instances);
  Call call =
      WithListLength(Sample(op, definition.tuples[0][0], {1}, 0), static_cast<size_t>(std::clamp(most, 1.0, 64.0)));
  // Some tests keep a place for an input that is left out.
  const bool keeps_places = tested.inputs.size() == tested.instances.size();
  size_t position = 0;
  for (size_t next = 0; position < call.arguments.size(); ++position) {
    const Parameter& parameter = ParameterAt(call, position);
    const bool is_counted = parameter.declared < tested.instances.size();
    if (parameter.kind == Parameter::Kind::kOutput ||
        (!parameter.IsRead() && !is_counted && next >= tested.inputs.size()))
      break;
    if (parameter.kind == Parameter::Kind::kList) continue;
    const bool is_absent = next >= tested.inputs.size() || (is_counted && tested.instances[parameter.declared] == 0);
    SetFromTest(is_absent ? TestedTensor() : tested.inputs[next], position, call);
    next += !is_absent || keeps_places ? 1 : 0;
  }
  for (const Term& attribute : tested.attributes) SetAttributeFromTest(attribute, position++, call);

  // A state is among the test's outputs too, and mostly before the others.
  Prototype::Positions outputs = call.prototype().outputs();
  std::erase_if(outputs, [&](size_t output) { return ParameterAt(call, output).IsRead(); });
  for (size_t i = 0; outputs.size() <= tested.outputs.size() && i < outputs.size(); ++i)
    SetFromTest(tested.outputs[tested.outputs.size() - outputs.size() + i], outputs[i], call);
  return call;
}

}  // namespace

std::vector<Call> CallsInTilingTests(std::string_view source, const KernelDefinition& definition, const Operator& op) {
  std::vector<Call> calls;
  for (const TestedCall& tested : TestReader().Read(source)) {
    const auto is_huge = [](const TestedTensor& tensor) {
      double elements = 1;
      for (const int64_t extent : tensor.shape.value_or(Shape())) elements *= static_cast<double>(extent);
      return elements > 0x1p40;
    };
    if (calls.size() < kMostCalls &&
        std::ranges::any_of(tested.inputs, [](const auto& one) { return one.shape.has_value(); }) &&
        std::ranges::none_of(tested.inputs, is_huge) && std::ranges::none_of(tested.outputs, is_huge))
      calls.push_back(ToCall(tested, definition, op));
  }
  return calls;
}

}  // namespace opconform::harness
