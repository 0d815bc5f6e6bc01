#pragma once

namespace opconform::reports {

// The level of a run whose only calls are those that a program makes itself.
inline constexpr char kProgramLevel[] = "program";

}  // namespace opconform::reports
