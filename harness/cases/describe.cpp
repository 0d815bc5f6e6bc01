#include "harness/cases/describe.h"

#include <fmt/core.h>

#include <ranges>

#include "harness/cases/script.h"
#include "harness/cases/text.h"
#include "harness/cases/view.h"
#include "harness/operators/operator.h"

namespace opconform::harness {
namespace {

constexpr int64_t kShownElements = 6;
constexpr size_t kShownSteps = 8;

std::string DescribeData(const Tensor& tensor) {
  const DTypeInfo& type = Info(tensor.dtype);
  const int64_t count = Count(tensor.shape);
  const Literal shown = LiteralOf(type, Generate(tensor.data, type, 0, std::min(count, kShownElements)));
  std::vector<std::string> values;
  for (size_t part = 0; part < shown.parts.size(); part += type.Parts()) {
    const std::string real = Decimal(type, shown.parts[part]);
    values.push_back(type.Parts() == 1 ? real : fmt::format("({}, {})", real, Decimal(type, shown.parts[part + 1])));
  }
  return fmt::format(" {{{}{}}}", Join(values, ", "), count > kShownElements ? ", ..." : "");
}

std::string DescribeTensor(const std::optional<Tensor>& tensor, bool with_data) {
  if (!tensor) return "null";
  std::string text = Name(tensor->dtype) + " " + Describe(tensor->shape);
  if (tensor->strides) text += " strides " + Describe(*tensor->strides);
  if (tensor->offset != 0) text += fmt::format(" offset {}", tensor->offset);
  if (tensor->storage) text += " in storage " + Describe(*tensor->storage);
  if (tensor->format != kFormatNd) text += fmt::format(" format {}", tensor->format);
  return with_data ? text + DescribeData(*tensor) : text;
}

std::string DescribeProtocol(const Protocol& protocol) {
  constexpr const char* kFills[] = {"", ", input filled after phase 1", ", input copied in on the stream"};
  constexpr const char* kOrders[] = {"", ", not waited for", ", launched after the next step"};
  constexpr const char* kStreams[] = {"", ", on a second stream", ", on the default stream"};
  constexpr const char* kReuses[] = {"", ", as the second run of its executor", ", run again at new addresses",
                                     ", as the second call with its handles"};
  constexpr const char* kMisuses[] = {"",
                                      ", with a null workspaceSize pointer",
                                      ", with a null executor pointer",
                                      ", launched with a null executor",
                                      ", launched with a null workspace",
                                      ", launched with a short workspace",
                                      ", launched twice"};
  return std::string(kFills[static_cast<int>(protocol.fill)]) + kOrders[static_cast<int>(protocol.order)] +
         kStreams[static_cast<int>(protocol.stream)] + kReuses[static_cast<int>(protocol.reuse)] +
         kMisuses[static_cast<int>(protocol.misuse)];
}

std::string DescribeMove(const Move& move) {
  const auto [verb, step, event, stream] = move.action;
  const auto operand = [](bool taken, const char* name, int number) {
    return taken ? fmt::format(" {} {}", name, number + 1) : "";
  };
  return fmt::format("{}{}{}{}", Info(verb).name, operand(Info(verb).takes_step, "step", step),
                     operand(Info(verb).takes_event, "event", event),
                     operand(Info(verb).takes_stream, "stream", stream));
}

}  // namespace

std::string Describe(const Shape& shape) {
  return fmt::format("[{}]", Join(shape, ", ", [](int64_t extent) { return std::to_string(extent); }));
}

std::string DescribeAttributes(const Call& call) {
  std::vector<std::string> texts;
  for (const Parameter& parameter : OperatorNamed(call.op).signature().attributes) {
    const Attribute& attribute = call.attributes[texts.size()];
    std::string value = "null";
    if (const auto* array = std::get_if<IntArray>(&attribute)) value = Describe(*array);
    if (const auto* scalar = std::get_if<Scalar>(&attribute)) {
      value = Decimal(Info(scalar->dtype), scalar->bits);
      if (parameter.kind == Parameter::Kind::kScalar) value += fmt::format(" ({})", Name(scalar->dtype));
    }
    texts.push_back(fmt::format("{} = {}", parameter.name, value));
  }
  return Join(texts, ", ");
}

std::string Describe(const Call& call) {
  const Operator& op = OperatorNamed(call.op);
  std::vector<std::string> arguments = {
      fmt::format("{} = {}", call.in_place ? "selfRef" : op.signature().input, DescribeTensor(call.self, true))};
  if (!call.attributes.empty()) arguments.push_back(DescribeAttributes(call));
  if (!call.in_place) arguments.push_back("out = " + DescribeTensor(call.out, false));
  return fmt::format("{}({}){}", op.Entry(call.in_place).name, Join(arguments, ", "), DescribeProtocol(call.protocol));
}

std::string Describe(const Case& test_case) {
  const std::vector<Call>& steps = test_case.steps;
  if (steps.size() == 1 && test_case.script.empty()) return Describe(steps[0]);
  std::vector<std::string> lines;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (i < kShownSteps / 2 || i + kShownSteps / 2 >= steps.size()) {
      lines.push_back(fmt::format("step {}: {}", i + 1, Describe(steps[i])));
    } else if (i == kShownSteps / 2) {
      lines.push_back(fmt::format("... {} more ...", steps.size() - kShownSteps));
    }
  }
  if (!test_case.script.empty()) lines.push_back("script: " + Join(Schedule(test_case), ", ", DescribeMove));
  return Join(lines, "\n");
}

std::string DescribeResultElement(const Call& call, int64_t index) {
  Shape position = call.Result()->shape;
  for (int64_t& place : std::views::reverse(position)) {
    const int64_t extent = place;
    place = index % extent;
    index /= extent;
  }
  return (call.in_place ? "selfRef" : "out") + Describe(position);
}

}  // namespace opconform::harness
