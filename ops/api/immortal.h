#pragma once

namespace opconform::ops {

// The one T of the process. It is never destroyed, so that calls from static destructors and other threads stay safe.
template <typename T>
T& Immortal() {
  static T* const instance = new T;
  return *instance;
}

}  // namespace opconform::ops
