// Turns launches with <<<>>> into C++.
#pragma once

#include <string>
#include <string_view>

namespace opconform::ops::builder {

// Takes preprocessed source, so launches in macros and headers are there to see. Every token stays on its line.
// `kernel<T><<<configuration>>>(arguments)` becomes, with the names of ops/npu/direct/api/chevrons.h:
//
//   Chevrons(site, a probe of the kernel's type, a lambda that calls it, Configuration(configuration))(arguments)
//
// What is no well-formed launch is left for the compiler to refuse.
std::string RewriteLaunches(std::string_view source, bool auto_sync);

}  // namespace opconform::ops::builder
