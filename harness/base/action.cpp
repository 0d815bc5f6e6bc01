#include "harness/base/action.h"

namespace opconform::harness {
namespace {

constexpr VerbInfo kVerbs[] = {
    {"plan", true, false, false},
    {"plan-repeatable", true, false, false},
    {"feed", true, false, true},
    {"launch", true, false, true},
    {"rebind", true, false, false},
    {"release", true, false, false},
    {"record", false, true, true},
    {"wait", false, true, true},
    {"sync-event", false, true, false},
    {"destroy-event", false, true, false},
    {"sync", false, false, true},
    {"renew-stream", false, false, true},
    {"launch-spent", true, false, true, true},
    {"destroy-spent", true, false, false, true},
    {"create", true, false, false},
    {"create-zeroed", true, false, false},
    {"fill", true, false, false},
    {"warm-up", true, false, true},
    {"restore", true, false, false},
    {"loop", true, false, true},
    {"await", true, false, false},
    {"check", true, false, false},
};

}  // namespace

const VerbInfo& Info(Verb verb) { return kVerbs[static_cast<size_t>(verb)]; }

std::span<const VerbInfo> ScriptVerbs() { return std::span(kVerbs).first(static_cast<size_t>(Verb::kCreate)); }

}  // namespace opconform::harness
