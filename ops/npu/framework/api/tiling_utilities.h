// Two helpers of opbase. They are not in host.h, because the repositories have their own of these names.
#pragma once

#include "ops/npu/framework/api/host.h"

namespace Ops::Base {

inline bool IsRegbaseSocVersion(const gert::NodeContext* /*context*/ = nullptr) { return false; }

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape kOneElement = {1};
  return shape.IsScalar() ? kOneElement : shape;  // NOLINT(bugprone-return-const-ref-from-parameter): as the toolkit's
}

}  // namespace Ops::Base
