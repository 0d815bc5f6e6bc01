#include "harness/formats/reproducer_actions.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "harness/base/allocation.h"
#include "harness/base/describe.h"
#include "harness/base/lower.h"
#include "harness/base/review.h"
#include "harness/base/tensor.h"
#include "harness/base/text.h"

namespace opconform::harness {
namespace {

// Up to this many parts, data is listed even if it came from a recipe.
constexpr int64_t kListedParts = 64;
// GCC's time and memory grow with the square of a function's length, and a case may have a thousand calls.
constexpr int kActionsPerFunction = 64;

std::string List(const Shape& numbers) { return "{" + Join(numbers, ", ", IntegerLiteral) + "}"; }

std::string DTypeConstant(DType dtype) {
  if (Info(dtype).kind == NumberKind::kNotANumber) return fmt::format("aclDataType({})", static_cast<int>(dtype));
  return "ACL_" + Name(dtype);
}

class Writer {
 public:
  Writer(const Case& test_case, const Violation& violation, Product product) : case_(test_case), product_(product) {
    const std::vector<Action> actions = Lower(case_);
    for (int i = 0, part = 1; i < std::ssize(actions); ++part) {
      functions_ += fmt::format("\nvoid Part{}() {{\n", part);
      for (; i < std::ssize(actions) && i < part * kActionsPerFunction; ++i) {
        TakeAsItsCaller(actions[i]);
        if (i == violation.action && !violation.claim.probe.empty()) Line("if (!Holds()) Fail();");
      }
      functions_ += "}\n";
      run_ += fmt::format("  Part{}();\n", part);
    }
    for (const int buffer : shared_) run_ += fmt::format("  buffer{} = nullptr;\n", buffer);
  }

  ActionCode Code() const { return {variables_ + functions_, run_, helpers_}; }

 private:
  template <typename... Arguments>
  void Line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    functions_ += indent_ + fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  std::string Declare(std::string_view type, std::string name) {
    variables_ += fmt::format("{} {};\n", type, name);
    return name;
  }

  std::string StreamOf(const Action& action) {
    if (action.stream == 1) helpers_.insert("second_stream");
    return std::array{"first_stream", "second_stream", "nullptr"}.at(action.stream);
  }

  // The lines that `write` gives, as the body of a lambda between the two texts.
  void InLambda(const std::string& before, const auto& write, const char* after) {
    Line("{}[] {{", before);
    indent_ += "  ";
    write();
    indent_.resize(indent_.size() - 2);
    Line("}}{};", after);
  }

  // On the action's thread; and in its step's floating-point mode, unless it makes data.
  void TakeAsItsCaller(const Action& action) {
    using enum Verb;
    constexpr const char* kModes[] = {"", "FE_TONEAREST, true", "FE_UPWARD, false", "FE_DOWNWARD, false",
                                      "FE_TOWARDZERO, false"};
    const FloatMode mode = case_.steps[action.step].protocol.float_mode;
    const auto in_its_mode = [&] {
      if (mode == FloatMode::kDefault ||
          !Contains(std::array{kPlan, kPlanRepeatable, kWarmUp, kLaunch, kAwait}, action.verb))
        return Take(action);
      helpers_.insert("modes");
      InLambda(fmt::format("InMode({}, ", kModes[static_cast<int>(mode)]), [&] { Take(action); }, ")");
    };
    if (!action.on_other_thread || action.verb == kLoop) return in_its_mode();
    helpers_.insert("threads");
    InLambda("OnOtherThread(", in_its_mode, ").get()");
  }

  void Loop(const Action& action) {
    using enum Verb;
    const int i = action.step;
    const auto times = [&](int step) { return case_.steps[step].protocol.times; };
    const Protocol& protocol = case_.steps[i].protocol;
    helpers_.insert("loop");
    const auto whole_call = [&] {
      TakeAsItsCaller({protocol.RepeatsExecutor() ? kPlanRepeatable : kPlan, i});
      TakeAsItsCaller({.verb = kLaunch,
                       .step = i,
                       .stream = action.stream,
                       .on_other_thread = protocol.launcher == Launcher::kOtherThread});
      TakeAsItsCaller({kAwait, i});
      if (protocol.RepeatsExecutor())
        Line("if (s[{0}].repeatable) aclDestroyAclOpExecutor(s[{0}].executor), s[{0}].repeatable = false;", i);
    };
    InLambda(fmt::format("s[{}].call = ", i), whole_call, "");
    if (action.on_other_thread) {
      waiting_loop_ = i;
    } else if (const std::optional<int> other = std::exchange(waiting_loop_, std::nullopt)) {
      helpers_.insert({"threads", "at_once"});
      Line("AtOnce(s[{}], {}, s[{}], {});", *other, times(*other), i, times(i));
    } else {
      Line("Loop(s[{}], {});", i, times(i));
    }
  }

  void Take(const Action& action) {
    using enum Verb;
    const int i = action.step;
    const std::string stream = StreamOf(action);
    const std::string& function = case_.steps[i].prototype().name();
    if (Info(action.verb).takes_event) helpers_.insert("events");
    switch (action.verb) {
      case kCreate:
      case kCreateZeroed:
        return Create(i, action.verb == kCreateZeroed);
      case kPlan:
      case kPlanRepeatable:
        return Plan(action);
      case kFill:
        return Line("Fill(s[{}], false);", i);
      case kFeed:
        helpers_.insert("feed");
        return Line("Feed(s[{}], {});", i, stream);
      case kWarmUp:
        helpers_.insert("warm_up");
        return Line("WarmUp(s[{}], {}, {});", i, function, stream);
      case kRestore:
        return Line("Restore(s[{}]);", i);
      case kRebind:
        helpers_.insert("rebind");
        return Line("Rebind(s[{}]);", i);
      case kLaunch:
        return Line("if (s[{0}].live) Launch(s[{0}], {1}, {2}{3});", i, function, stream,
                    MisuseArgument(action.misuse));
      case kLaunchSpent:
        return Line("if (s[{0}].spent) Launch(s[{0}], {1}, {2}, kSpentExecutor);", i, function, stream);
      case kLoop:
        return Loop(action);
      case kAwait:
        return Line("if (s[{0}].launched) CHECK(aclrtSynchronizeStream(s[{0}].stream));", i);
      case kCheck:
        return Line("ReadBack(s[{}]);", i);
      case kDestroySpent:
        return Line("if (s[{0}].spent) aclDestroyAclOpExecutor(s[{0}].executor);", i);
      case kRelease:
        return Line("Release(s[{}]);", i);
      case kRecord:
        Line("CHECK(aclrtCreateEvent(&events[{}]));", action.event);
        return Line("CHECK(aclrtRecordEvent(events[{}], {}));", action.event, stream);
      case kWait:
        return Line("CHECK(aclrtStreamWaitEvent({}, events[{}]));", stream, action.event);
      case kSyncEvent:
        return Line("CHECK(aclrtSynchronizeEvent(events[{}]));", action.event);
      case kDestroyEvent:
        return Line("CHECK(aclrtDestroyEvent(events[{}]));", action.event);
      case kSync:
        return Line("CHECK(aclrtSynchronizeStream({}));", stream);
      case kRenewStream:
        Line("CHECK(aclrtDestroyStream({}));", stream);
        return Line("CHECK(aclrtCreateStream(&{}));", stream);
    }
  }

  static const char* MisuseArgument(Misuse misuse) {
    if (misuse == Misuse::kNullExecutor) return ", kNullExecutor";
    if (misuse == Misuse::kNullWorkspace) return ", kNullWorkspace";
    return misuse == Misuse::kShortWorkspace ? ", kShortWorkspace" : "";
  }

  std::string Recipe(const Tensor& tensor) {
    const DTypeInfo& type = Info(tensor.dtype);
    const int64_t count = Count(tensor.shape);
    Data data = tensor.data;
    if (count > 0 && count * type.Parts() <= kListedParts) data = LiteralOf(type, Generate(data, type, 0, count));
    const auto hex = [&](uint64_t bits) { return HexPart(type, bits); };
    const auto listed = [&](const Literal& literal) {
      return fmt::format("Listed({{{}}})", Join(literal.parts, ", ", hex));
    };
    if (const auto* literal = std::get_if<Literal>(&data)) return listed(*literal);
    if (const auto* patched = std::get_if<Patched>(&data)) {
      helpers_.insert("patched");
      const auto text = [&](const auto& patch) { return fmt::format("{{{}, {}}}", patch.first, hex(patch.second)); };
      return fmt::format("Patched({}, {{{}}})", listed(patched->base), Join(patched->patches, ", ", text));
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
            ? fmt::format("Uniform({}, {}, {:#x}u, i)", NumberLiteral(uniform->low), NumberLiteral(uniform->high),
                          uniform->seed)
            : fmt::format("Bell({}, {}, {:#x}u, i)", NumberLiteral(bell->mean), NumberLiteral(bell->std), bell->seed);
    return lambda(fmt::format("Encode({}, {})", TypeOf(tensor), value));
  }

  static std::string TypeOf(const Tensor& tensor) {
    const DTypeInfo& type = Info(tensor.dtype);
    return fmt::format("Type{{{}, {}, {}, {}}}", DTypeConstant(tensor.dtype), type.part_size, type.Parts(),
                       type.IsFloating() ? type.format.precision : 0);
  }

  static std::string ViewOf(const Tensor& tensor) {
    return fmt::format("View{{{}, {}, {}, {}}}", TypeOf(tensor), List(tensor.shape), List(StridesOf(tensor)),
                       tensor.offset);
  }

  std::string NewBuffer(const std::string& memory, const Allocation& allocation, bool zeroed) {
    const std::string contents = Join(allocation.views, ", ", [&](const BufferView& view) {
      return fmt::format("{{{}, {}}}", ViewOf(*view.tensor), view.is_input ? Recipe(*view.tensor) : "kPoison");
    });
    const std::string used =
        Join(allocation.used, ", ", [](ByteRange range) { return List({range.begin, range.end}); });
    return fmt::format("NewBuffer({}, {}, {}, {}, {{{}}}, {{{}}}, {})", memory, allocation.storage_begin,
                       allocation.storage_end, allocation.slack_end, used, contents, zeroed);
  }

  std::string NewMemory(const Protocol& protocol, int64_t size) {
    if (protocol.placement == Placement::kArena)
      return fmt::format("Memory(arena, arena.get() + {})", std::exchange(arena_used_, arena_used_ + size));
    if (!protocol.HasGuardPage()) return fmt::format("Allocate({})", size);
    helpers_.insert("guard_page");
    return fmt::format("BesideGuardPage({}, {})", size, protocol.placement == Placement::kAfterGuardPage);
  }

  static std::string Variable(const Parameter& parameter, int step) {
    if (!parameter.member) return fmt::format("{}_{}", parameter.name, step);
    return fmt::format("member_{}_{}_{}", parameter.declared, *parameter.member, step);
  }

  void CreateTensor(int step, size_t position, bool zeroed) {
    const Call& call = case_.steps[step];
    const Parameter& parameter = call.prototype().parameters()[position];
    const Tensor& tensor = *call.TensorAt(position);
    const Allocation allocation = AllocationOf(case_, call, position);
    std::string buffer = NewBuffer(NewMemory(call.protocol, allocation.size), allocation, zeroed);
    if (tensor.buffer) {
      const std::string shared = fmt::format("buffer{}", *tensor.buffer);
      if (shared_.insert(*tensor.buffer).second) Line("{} = {};", Declare("std::shared_ptr<Buffer>", shared), buffer);
      buffer = shared;
    }
    const bool null_strides = call.protocol.strides == DenseStrides::kNull && IsDense(tensor);
    Line("AddTensor(s[{}], &{}, {}, {}, {},\n      {}, aclFormat({}), {}{});", step,
         Declare("aclTensor*", Variable(parameter, step)), parameter.IsRead(), parameter.IsWritten(), buffer,
         ViewOf(tensor), tensor.format, List(allocation.DeclaredStorage(tensor)),
         null_strides ? ", /*null_strides=*/true" : "");
  }

  void Create(int step, bool zeroed) {
    const Call& call = case_.steps[step];
    const bool in_arena = call.protocol.placement == Placement::kArena && !TensorsOf(call).empty();
    if (in_arena) Line("{{ const Memory arena = Allocate({});", ArenaSize(call));
    arena_used_ = 0;
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Parameter& parameter = call.prototype().parameters()[i];
      const auto* array = std::get_if<IntArray>(&call.arguments[i]);
      const auto* scalar = std::get_if<Scalar>(&call.arguments[i]);
      if (call.TensorAt(i) != nullptr) {
        CreateTensor(step, i, zeroed);
      } else if (array != nullptr && parameter.dtype != DType::kString) {
        Line("AddArray(s[{}], &{}, {});", step, Declare("aclIntArray*", Variable(parameter, step)), List(*array));
        helpers_.insert("array");
      } else if (scalar != nullptr && parameter.IsPointer()) {
        Line("AddScalar(s[{}], &{}, {}, {});  // {}", step, Declare("aclScalar*", Variable(parameter, step)),
             HexPart(Info(scalar->dtype), scalar->bits), DTypeConstant(scalar->dtype),
             Decimal(Info(scalar->dtype), scalar->bits));
        helpers_.insert("scalar");
      }
    }
    if (in_arena) Line("}}");
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const auto* list = std::get_if<TensorList>(&call.arguments[i]);
      if (list == nullptr) continue;
      const auto address = [&](const Parameter& member) { return "&" + Variable(member, step); };
      Line("AddList(s[{}], &{}, {{{}}});", step, Declare("aclTensorList*", Variable(ParameterAt(call, i), step)),
           Join(std::span(call.prototype().parameters()).subspan(i + 1, list->size), ", ", address));
      helpers_.insert("list");
    }
  }

  static std::string ArgumentText(const Argument& argument, const Parameter& parameter, int step) {
    if (std::holds_alternative<std::monostate>(argument)) return "nullptr";
    if (parameter.dtype == DType::kString) {
      const auto escaped = [](int64_t byte) { return fmt::format("\\{:03o}", byte & 0xff); };
      return '"' + Join(std::get<IntArray>(argument), "", escaped) + '"';
    }
    if (parameter.IsPointer()) return Variable(parameter, step);
    const Scalar& value = std::get<Scalar>(argument);
    const DTypeInfo& type = Info(value.dtype);
    if (parameter.role == Parameter::Role::kDType) return DTypeConstant(static_cast<DType>(value.bits));
    if (type.IsFloating()) return NumberLiteral(value.Value());
    return fmt::format("{}int{}_t({:#x}u)", type.is_signed ? "" : "u", 8 * type.part_size, value.bits);
  }

  void Plan(const Action& action) {
    const int step = action.step;
    const Call& call = case_.steps[step];
    std::vector<std::string> arguments;
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      if (!ParameterAt(call, i).member)
        arguments.push_back(ArgumentText(call.arguments[i], ParameterAt(call, i), step));
    }
    arguments.push_back(action.misuse == Misuse::kNullSizePointer ? "nullptr"
                                                                  : fmt::format("&s[{}].workspace_size", step));
    arguments.push_back(action.misuse == Misuse::kNullExecutorPointer ? "nullptr"
                                                                      : fmt::format("&s[{}].executor", step));
    Line("if (MayPlan(s[{0}])) s[{0}].status = {1}({2});", step, call.prototype().plan_name(), Join(arguments, ", "));
    // A call that should have been refused is never launched.
    if (RequiredRefusal(Review(call, product_)) != nullptr || HasNullArgument(call)) return;
    Line("AllocateWorkspace(s[{}]);", step);
    if (action.verb != Verb::kPlanRepeatable) return;
    helpers_.insert("repeatable");
    Line("MakeRepeatable(s[{}]);", step);
  }

  const Case& case_;
  Product product_;
  std::string variables_, functions_, run_;
  std::string indent_ = "  ";
  int64_t arena_used_ = 0;
  std::optional<int> waiting_loop_;
  std::set<std::string> helpers_;
  std::set<int> shared_;  // the case's buffers that have been made
};

}  // namespace

ActionCode CodeOfActions(const Case& test_case, const Violation& violation, Product product) {
  return Writer(test_case, violation, product).Code();
}

std::string IntegerLiteral(int64_t number) { return number == INT64_MIN ? "INT64_MIN" : std::to_string(number); }

std::string NumberLiteral(double value) {
  if (std::isnan(value)) return "NAN";
  return std::isinf(value) ? (value > 0 ? "INFINITY" : "-INFINITY") : fmt::format("{:#}", value);
}

}  // namespace opconform::harness
