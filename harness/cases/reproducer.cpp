#include "harness/cases/reproducer.h"

#include <fmt/core.h>

#include <cmath>
#include <kainjow/mustache.hpp>
#include <map>
#include <ranges>
#include <set>
#include <sstream>

#include "harness/cases/describe.h"
#include "harness/cases/script.h"
#include "harness/cases/text.h"
#include "harness/cases/view.h"
#include "harness/operators/review.h"
#include "reproducer_template.h"

namespace opconform::harness {
namespace {

// Up to this many parts, data is listed even if it came from a recipe.
constexpr int64_t kListedParts = 64;

// A library's message must stay inside the comment: no line splice, trigraph or control character.
std::string Comment(const std::string& text) {
  std::string comment = "// ";
  for (const char c : text) {
    if (c == '\n') {
      comment += "\n// ";
    } else {
      comment += c == '\\' || c == '?' || c < ' ' || c > '~' ? '_' : c;
    }
  }
  return comment;
}

std::string List(const Shape& numbers) {
  return "{" +
         Join(numbers, ", ",
              [](int64_t number) { return number == INT64_MIN ? "INT64_MIN" : std::to_string(number); }) +
         "}";
}

std::string Number(double value) {
  if (std::isnan(value)) return "NAN";
  return std::isinf(value) ? (value > 0 ? "INFINITY" : "-INFINITY") : fmt::format("{:#}", value);
}

std::string DTypeConstant(DType dtype) {
  if (Info(dtype).kind == NumberKind::kNotANumber) return fmt::format("aclDataType({})", static_cast<int>(dtype));
  return "ACL_" + Name(dtype);
}

// The Mustache library leaves a blank line where a tag stood alone on one, so those lines are joined to the next.
std::string Template() {
  std::istringstream lines{std::string(reproducer::kEmbeddedFiles[0].content)};
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    const bool tag_alone = line.starts_with("{{=") || (line.starts_with("<%") && line[2] != '&');
    text += tag_alone ? line : line + "\n";
  }
  return text;
}

// Writes the body of the program's Passes(), and notes which of the template's helpers it uses.
class Writer {
 public:
  Writer(const Case& test_case, int failing_step, Product product) : case_(test_case), product_(product) {
    FollowProtocols();
    for (const auto& [action, finished] : Schedule(case_)) {
      helpers_.insert({"script", "second_stream"});
      Take(action);
      for (const int step : finished) {
        Line("Inspect(s[{}]);", step);
        if (step == failing_step) Line("if (!Holds()) return false;");
        Line("Restore(s[{}]);", step);
      }
    }
  }

  const std::string& body() const { return body_; }
  const std::set<std::string>& helpers() const { return helpers_; }

 private:
  template <typename... Arguments>
  void Line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    body_ += "  " + fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  void FollowProtocols() {
    const std::vector<int> steps = UnscriptedSteps(case_);
    std::vector<int> in_flight;
    for (const int i : steps) {
      const Order order = case_.steps[i].protocol.order;
      Plan(i);
      if (order != Order::kInterleaved) Launch(i);
      in_flight.push_back(i);
      if (order != Order::kAlone && i != steps.back()) continue;
      for (const int waiting : std::views::reverse(in_flight)) {
        if (case_.steps[waiting].protocol.order == Order::kInterleaved) Launch(waiting);
      }
      for (const int launched : std::exchange(in_flight, {})) Line("Finish(s[{}]);", launched);
    }
  }

  void Take(const Action& action) {
    const int i = action.step;
    const char* stream = action.stream == 0 ? "first_stream" : "second_stream";
    if (Info(action.verb).takes_step && Info(action.verb).takes_stream) Line("s[{}].stream = {};", i, stream);
    switch (action.verb) {
      case Verb::kPlan:
        return Plan(i);
      case Verb::kPlanRepeatable:
        Plan(i);
        repeatable_.insert(i);
        return Line("if (s[{0}].status == 0 && aclSetAclOpExecutorRepeatable(s[{0}].executor) != 0) return true;", i);
      case Verb::kFeed:
        if (!case_.steps[i].self) return;
        helpers_.insert("in_stream");
        Line("s[{}].self.Fill(Listed({{0}}));", i);
        return Line("FillInStream(s[{}], {});", i, Recipe(*case_.steps[i].self));
      case Verb::kLaunch:
      case Verb::kLaunchSpent:
        return Launch(i);
      case Verb::kRebind:
        helpers_.insert("rebind");
        return Line("if (s[{0}].status == 0) Rebind(s[{0}]), Restore(s[{0}]);", i);
      case Verb::kRelease:
        if (repeatable_.contains(i)) Take({Verb::kDestroySpent, i});
        return Line("aclDestroyTensor(s[{0}].self.handle), aclDestroyTensor(s[{0}].out.handle);", i);
      case Verb::kDestroySpent:
        return Line("if (s[{0}].status == 0) aclDestroyAclOpExecutor(s[{0}].executor);", i);
      case Verb::kRecord:
        Line("CHECK(aclrtCreateEvent(&events[{}]));", action.event);
        return Line("CHECK(aclrtRecordEvent(events[{}], {}));", action.event, stream);
      case Verb::kWait:
        return Line("CHECK(aclrtStreamWaitEvent({}, events[{}]));", stream, action.event);
      case Verb::kSyncEvent:
        return Line("CHECK(aclrtSynchronizeEvent(events[{}]));", action.event);
      case Verb::kDestroyEvent:
        return Line("CHECK(aclrtDestroyEvent(events[{}]));", action.event);
      case Verb::kSync:
        return Line("CHECK(aclrtSynchronizeStream({}));", stream);
      case Verb::kRenewStream:
        Line("CHECK(aclrtDestroyStream({}));", stream);
        return Line("CHECK(aclrtCreateStream(&{}));", stream);
    }
  }

  std::string Recipe(const Tensor& tensor) {
    const DTypeInfo& type = Info(tensor.dtype);
    const int64_t count = Count(tensor.shape);
    Data data = tensor.data;
    if (count > 0 && count * type.Parts() <= kListedParts) data = LiteralOf(type, Generate(data, type, 0, count));
    if (const auto* literal = std::get_if<Literal>(&data)) {
      return fmt::format("Listed({{{}}})",
                         Join(literal->parts, ", ", [&](uint64_t bits) { return HexPart(type, bits); }));
    }
    const auto lambda = [&](const std::string& bits) {
      return fmt::format("[](uint64_t i) {{ return {}{}; }}", bits, type.kind == NumberKind::kBool ? " & 1" : "");
    };
    if (const auto* range = std::get_if<BitRange>(&data))
      return lambda(fmt::format("({:#x}u + i * {:#x}u)", range->first, range->step));
    helpers_.insert("random");
    if (const auto* random = std::get_if<RandomBits>(&data))
      return lambda(fmt::format("SplitMix({:#x}u, i)", random->seed));
    helpers_.insert("distributions");
    const auto* uniform = std::get_if<Uniform>(&data);
    const auto* bell = std::get_if<Bell>(&data);
    const std::string value =
        uniform != nullptr
            ? fmt::format("Uniform({}, {}, {:#x}u, i)", Number(uniform->low), Number(uniform->high), uniform->seed)
            : fmt::format("Bell({}, {}, {:#x}u, i)", Number(bell->mean), Number(bell->std), bell->seed);
    return lambda(fmt::format("Encode({}, {})", TypeOf(tensor), value));
  }

  static std::string TypeOf(const Tensor& tensor) {
    const DTypeInfo& type = Info(tensor.dtype);
    return fmt::format("Type{{{}, {}, {}, {}}}", DTypeConstant(tensor.dtype), type.part_size, type.Parts(),
                       type.IsFloating() ? type.format.precision : 0);
  }

  void Create(const std::string& name, const Tensor& tensor) {
    Line("{}.Create({}, {}, {}, {}, aclFormat({}), {});", name, TypeOf(tensor), List(tensor.shape),
         List(StridesOf(tensor)), tensor.offset, tensor.format, List(StorageOf(tensor)));
  }

  std::string Argument(size_t step, const Parameter& parameter, const Attribute& attribute) {
    std::string name = fmt::format("{}{}", parameter.name, step);
    if (const auto* array = std::get_if<IntArray>(&attribute)) {
      Line("aclIntArray* {} = aclCreateIntArray(Lend({}), {});", name, List(*array), array->size());
      return name;
    }
    const auto* scalar = std::get_if<Scalar>(&attribute);
    if (scalar == nullptr) return "nullptr";
    if (parameter.kind == Parameter::Kind::kFloat) return Number(scalar->Value());
    if (parameter.kind == Parameter::Kind::kInt64) return fmt::format("int64_t({:#x}u)", scalar->bits);
    Line("aclScalar* {} = aclCreateScalar(Lend({{int64_t({})}}), {});  // {}", name,
         HexPart(Info(scalar->dtype), scalar->bits), DTypeConstant(scalar->dtype),
         Decimal(Info(scalar->dtype), scalar->bits));
    return name;
  }

  void Plan(size_t i) {
    const Call& call = case_.steps[i];
    const Operator& op = OperatorNamed(call.op);
    const std::string s = fmt::format("s[{}]", i);
    if (call.self) Create(s + ".self", *call.self);
    if (call.out) Create(s + ".out", *call.out);
    if (call.self) Line("{}.self.Fill({});", s, FillsLate(call) ? "Listed({0})" : Recipe(*call.self));
    if (call.protocol.stream == Stream::kSecond) helpers_.insert("second_stream");
    if (call.protocol.stream != Stream::kFirst)
      Line("{}.stream = {};", s, call.protocol.stream == Stream::kSecond ? "second_stream" : "nullptr");

    std::vector<std::string> arguments = {s + ".self.handle"};
    for (const Parameter& parameter : op.signature().attributes)
      arguments.push_back(Argument(i, parameter, call.attributes[arguments.size() - 1]));
    if (!call.in_place) arguments.push_back(s + ".out.handle");
    arguments.push_back(call.protocol.misuse == Misuse::kNullSizePointer ? "nullptr" : "&" + s + ".workspace_size");
    arguments.push_back(call.protocol.misuse == Misuse::kNullExecutorPointer ? "nullptr" : "&" + s + ".executor");
    plans_[i] = fmt::format("Planned({}, {}({}));", s, op.Entry(call.in_place).PlanName(), Join(arguments, ", "));
    Line("ZeroLent();");
    Line("{}", plans_[i]);
  }

  static bool FillsLate(const Call& call) {
    return call.protocol.fill != Fill::kBeforePlan || call.protocol.reuse != Reuse::kNone;
  }

  void Launch(size_t i) {
    const Call& call = case_.steps[i];
    if (RequiredRefusal(Review(call, product_)) != nullptr) return;
    const std::string_view function = OperatorNamed(call.op).Entry(call.in_place).name;
    const Protocol& protocol = call.protocol;
    if (protocol.reuse != Reuse::kNone) helpers_.insert("reuse");
    if (protocol.reuse == Reuse::kRebind) helpers_.insert("rebind");
    if (protocol.RepeatsExecutor()) {
      Line(
          "if (s[{0}].status == 0 && aclSetAclOpExecutorRepeatable(s[{0}].executor) == 0) RunOnceOnZeros(s[{0}], "
          "{1}{2});",
          i, function, protocol.reuse == Reuse::kRebind ? ", Rebind" : "");
    } else if (protocol.reuse == Reuse::kReplan) {
      Line("RunOnceOnZeros(s[{}], {});", i, function);
      Line("{}", plans_[i]);
    }
    if (protocol.fill == Fill::kInStream) {
      helpers_.insert("in_stream");
      Line("FillInStream(s[{}], {});", i, Recipe(*call.self));
    } else if (FillsLate(call)) {
      Line("s[{}].self.Fill({});", i, Recipe(*call.self));
    }
    if (protocol.misuse == Misuse::kNullExecutor) Line("s[{}].executor = nullptr;", i);
    if (protocol.misuse == Misuse::kNullWorkspace) Line("s[{}].workspace.data = nullptr;", i);
    if (protocol.misuse == Misuse::kShortWorkspace) Line("s[{}].workspace_size /= 2;", i);
    for (int times = protocol.misuse == Misuse::kSpentExecutor ? 2 : 1; times > 0; --times)
      Line("Launch(s[{}], {});", i, function);
  }

  const Case& case_;
  Product product_;
  std::string body_;
  std::set<std::string> helpers_;
  std::set<int> repeatable_;
  std::map<size_t, std::string> plans_;  // the statement that calls each step's phase 1
};

}  // namespace

std::string Reproducer(const Case& test_case, const Violation& violation, Product product, int runs) {
  const Writer writer(test_case, violation.step, product);
  const Call& call = test_case.steps[violation.step];
  const Claim& claim = violation.claim;
  std::set<std::string_view> headers;
  for (const Call& step : test_case.steps) headers.insert(OperatorNamed(step.op).signature().header);

  kainjow::mustache::data data;
  data.set("description", Comment(fmt::format("{}\nExpected: {}\nGot: {}", Describe(test_case), violation.expected,
                                              violation.actual)));
  data.set("includes",
           Join(headers, "\n", [](std::string_view header) { return fmt::format("#include \"{}\"", header); }));
  data.set("steps", std::to_string(test_case.steps.size()));
  data.set("body", writer.body());
  data.set("runs", std::to_string(runs));
  data.set("step", std::to_string(violation.step));
  for (const std::string& helper : writer.helpers()) data.set(helper, true);
  if (!claim.probe.empty()) {
    data.set(claim.probe, true);
    data.set("probe", claim.probe);
    data.set("arguments", Join(claim.arguments, "", [](int64_t argument) { return fmt::format(", {}", argument); }));
    data.set("low", Number(claim.low));
    data.set("high", Number(claim.high));
    const auto is_open = [](const Rule* rule) { return rule->kind == RuleKind::kOpen; };
    const bool about_values = violation.symptom == symptoms::kWrongValue || violation.symptom == symptoms::kImprobable;
    data.set("may_refuse", about_values && std::ranges::any_of(Review(call, product), is_open));
  }
  if (violation.symptom == symptoms::kImprobable) {
    // The statistical probes refer to attributes by name.
    const std::vector<Parameter>& parameters = OperatorNamed(call.op).signature().attributes;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (const auto* scalar = std::get_if<Scalar>(&call.attributes[i]))
        data.set(std::string(parameters[i].name), Number(scalar->Value()));
    }
  }
  data.set("values",
           Contains<std::string>({"Value", "Sign"}, claim.probe) || violation.symptom == symptoms::kImprobable);
  return kainjow::mustache::mustache(Template()).render(data);
}

}  // namespace opconform::harness
