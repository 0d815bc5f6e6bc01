#include "harness/base/describe.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "harness/base/abi_names.h"
#include "harness/base/schedule.h"
#include "harness/base/tensor.h"
#include "harness/base/text.h"

namespace opconform::harness {
namespace {

constexpr int64_t kShownElements = 6;
constexpr size_t kShownSteps = 8;
constexpr size_t kShownMembers = 4;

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

std::string DescribeTensor(const Tensor& tensor, bool with_data) {
  std::string text = Name(tensor.dtype) + " " + Describe(tensor.shape);
  if (tensor.strides) text += " strides " + Describe(*tensor.strides);
  if (tensor.offset != 0) text += fmt::format(" offset {}", tensor.offset);
  if (tensor.storage) text += " in storage " + Describe(*tensor.storage);
  if (tensor.buffer) text += fmt::format(" in buffer {}", *tensor.buffer + 1);
  if (tensor.format != kFormatNd) text += " format " + FormatText(tensor.format);
  return with_data ? text + DescribeData(tensor) : text;
}

// As the pages name it.
std::string NameOf(const Parameter& parameter) {
  return parameter.name + (parameter.kind == Parameter::Kind::kInOut && !parameter.name.ends_with("Ref") ? "Ref" : "");
}

std::string DescribeArgument(const Call& call, size_t position, bool with_data = false) {
  const Parameter& parameter = call.prototype().parameters()[position];
  const Argument& argument = call.arguments[position];
  std::string value = "null";
  if (const auto* tensor = std::get_if<Tensor>(&argument))
    value = DescribeTensor(*tensor, with_data && parameter.IsRead());
  if (const auto* array = std::get_if<IntArray>(&argument))
    value =
        parameter.dtype == DType::kString ? '"' + std::string(array->begin(), array->end()) + '"' : Describe(*array);
  if (const auto* list = std::get_if<TensorList>(&argument)) value = fmt::format("a list of {}", list->size);
  if (const auto* scalar = std::get_if<Scalar>(&argument)) {
    value = Decimal(Info(scalar->dtype), scalar->bits);
    if (parameter.role == Parameter::Role::kDType) value = Name(*DTypeAttribute(call));
    if (parameter.IsPointer()) value += fmt::format(" ({})", Name(scalar->dtype));
  }
  return fmt::format("{} = {}", NameOf(parameter), value);
}

std::string DescribeArguments(const Call& call, bool with_data) {
  std::vector<std::string> arguments;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const size_t member = ParameterAt(call, i).member.value_or(0);
    if (member <= kShownMembers)
      arguments.push_back(member < kShownMembers ? DescribeArgument(call, i, with_data) : "...");
  }
  return fmt::format("{}({})", call.prototype().name(), Join(arguments, ", "));
}

std::string DescribeProtocol(const Protocol& protocol) {
  constexpr const char* kFills[] = {"", ", input filled after phase 1", ", input copied in on the stream"};
  constexpr const char* kOrders[] = {"", ", not waited for", ", launched after the next step",
                                     ", on another thread at the same time as the next step"};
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
  constexpr const char* kLaunchers[] = {"", ", launched by another thread"};
  constexpr const char* kFloatModes[] = {"", ", from a thread that flushes subnormals",
                                         ", from a thread that rounds up", ", from a thread that rounds down",
                                         ", from a thread that rounds toward zero"};
  constexpr const char* kPlacements[] = {"",
                                         ", with storage aligned to 32 bytes only",
                                         ", with each storage a whole allocation",
                                         ", with all storage in one allocation",
                                         ", with an unreadable page before each storage",
                                         ", with an unreadable page after the slack of each storage"};
  constexpr const char* kStrides[] = {"", ", with null strides for row-major tensors"};
  const auto of = [](const auto& texts, auto setting) { return std::string(texts[static_cast<int>(setting)]); };
  return of(kFills, protocol.fill) + of(kOrders, protocol.order) + of(kStreams, protocol.stream) +
         of(kReuses, protocol.reuse) + of(kMisuses, protocol.misuse) + of(kLaunchers, protocol.launcher) +
         of(kFloatModes, protocol.float_mode) + of(kPlacements, protocol.placement) + of(kStrides, protocol.strides) +
         (protocol.times > 1 ? fmt::format(", {} times", protocol.times) : "");
}

}  // namespace

std::string Describe(const Action& action) {
  const VerbInfo& verb = Info(action.verb);
  const auto operand = [](bool taken, const char* name, int number) {
    return taken ? fmt::format(" {} {}", name, number + 1) : "";
  };
  return fmt::format("{}{}{}{}", verb.name, operand(verb.takes_step, "step", action.step),
                     operand(verb.takes_event, "event", action.event),
                     operand(verb.takes_stream, "stream", action.stream));
}

bool IsPoison(const DTypeInfo& type, std::span<const std::byte> elements, int64_t index) {
  return std::ranges::all_of(elements.subspan(index * type.Size(), type.Size()),
                             [](std::byte byte) { return byte == kPoison; });
}

std::string DescribeResult(const DTypeInfo& type, std::span<const std::byte> elements, int64_t index) {
  std::string value = DescribeElement(type, elements, index);
  if (!IsPoison(type, elements, index)) return value;
  return type.kind == NumberKind::kInteger ? value + ", or never written" : "never written";
}

std::string Describe(const Shape& shape) {
  return fmt::format("[{}]", Join(shape, ", ", [](int64_t extent) { return std::to_string(extent); }));
}

std::string DescribeAttributes(const Call& call) {
  return Join(call.prototype().attributes(), ", ", [&](size_t position) { return DescribeArgument(call, position); });
}

std::string Describe(const Call& call) { return DescribeArguments(call, true) + DescribeProtocol(call.protocol); }

std::string DescribeWithoutData(const Call& call) { return DescribeArguments(call, false); }

std::string Describe(const Case& test_case) {
  const std::vector<Call>& steps = test_case.steps;
  if (steps.size() == 1 && test_case.script.empty()) return Describe(steps[0]);
  std::vector<std::string> lines;
  if (test_case.new_process) lines.emplace_back("as the first calls of a process:");
  for (size_t i = 0; i < steps.size(); ++i) {
    if (i < kShownSteps / 2 || i + kShownSteps / 2 >= steps.size()) {
      lines.push_back(fmt::format("step {}: {}", i + 1, Describe(steps[i])));
    } else if (i == kShownSteps / 2) {
      lines.push_back(fmt::format("... {} more ...", steps.size() - kShownSteps));
    }
  }
  const auto describe = [](const ScheduledAction& scheduled) { return Describe(scheduled.action); };
  if (!test_case.script.empty()) lines.push_back("script: " + Join(Schedule(test_case), ", ", describe));
  return Join(lines, "\n");
}

std::string DescribeElementAt(const Call& call, size_t position, int64_t index) {
  Shape places = call.TensorAt(position)->shape;
  for (int64_t& place : std::views::reverse(places)) {
    const int64_t extent = place;
    place = index % extent;
    index /= extent;
  }
  return NameOf(ParameterAt(call, position)) + Describe(places);
}

std::string DescribeResultElement(const Call& call, int64_t index, size_t output) {
  return DescribeElementAt(call, call.prototype().outputs()[output], index);
}

}  // namespace opconform::harness
