#pragma once

#include <memory>

#include "harness/base/catalogue.h"

namespace opconform::harness {

std::shared_ptr<const Operator> MakeCelu();
std::shared_ptr<const Operator> MakeLog2();
std::shared_ptr<const Operator> MakeErfc();
std::shared_ptr<const Operator> MakeReflectionPad1d();
std::shared_ptr<const Operator> MakeNormalTensorFloat();

inline Catalogue BuiltInOperators() {
  Catalogue catalogue;
  for (const auto make : {MakeCelu, MakeLog2, MakeErfc, MakeReflectionPad1d, MakeNormalTensorFloat})
    catalogue.Add(make());
  return catalogue;
}

}  // namespace opconform::harness
