// What the reader and the writer of case files must agree on.
#pragma once

#include <string_view>
#include <vector>

#include "harness/base/action.h"

namespace opconform::harness::case_schema {

inline constexpr std::string_view kFormat = "opconform-cases";
inline constexpr int kVersion = 1;

// The stored names of each protocol setting, in the order of its enumerators. The first is the default.
void ForEachSetting(auto& protocol, auto visit) {
  using Names = std::vector<std::string_view>;
  visit("fill", protocol.fill, Names{"before-plan", "after-plan", "in-stream"});
  visit("order", protocol.order, Names{"alone", "overlapped", "interleaved", "concurrent"});
  visit("stream", protocol.stream, Names{"first", "second", "default"});
  visit("reuse", protocol.reuse, Names{"none", "repeat", "rebind", "replan"});
  visit("misuse", protocol.misuse,
        Names{"none", "null-size-pointer", "null-executor-pointer", "null-executor", "null-workspace",
              "short-workspace", "spent-executor"});
  visit("launcher", protocol.launcher, Names{"same-thread", "other-thread"});
  visit("float_mode", protocol.float_mode, Names{"default", "flush-to-zero", "upward", "downward", "toward-zero"});
  visit("placement", protocol.placement,
        Names{"padded", "aligned-to-32", "whole-allocation", "arena", "after-guard-page", "before-guard-page"});
  visit("strides", protocol.strides, Names{"given", "null"});
}

// With how many values each can have. Operands are stored counting from 1, as findings count them.
void ForEachOperand(auto& action, size_t steps, auto visit) {
  const VerbInfo& verb = Info(action.verb);
  if (verb.takes_step) visit("step", action.step, static_cast<int64_t>(steps));
  if (verb.takes_event) visit("event", action.event, kScriptEvents);
  if (verb.takes_stream) visit("stream", action.stream, kScriptStreams);
}

}  // namespace opconform::harness::case_schema
