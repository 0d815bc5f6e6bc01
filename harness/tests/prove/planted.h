// Each planted fault, with the flags of the run that must catch it.
#pragma once

#include <map>

#include "harness/tests/prove/trial.h"
#include "harness/tests/specimen/described_faults.h"
#include "harness/tests/specimen/faults.h"
#include "harness/tests/specimen/tensors/faults.h"

namespace opconform::specimen {

inline constexpr const char* kOperatorNames[] = {"celu", "log2", "erfc", "reflection_pad1d", "normal_tensor_float"};
inline constexpr const char* kOperatorFile = SOURCE_DIR "/harness/tests/specimen/operators.json";

inline Arguments WithChosenSeed(Arguments options) {
  if (const char* seed = std::getenv("OPCONFORM_PROOF_SEED")) options.insert(options.end(), {"--seed", seed});
  return options;
}

inline const char* DTypeNameOf(const Fault& fault) {
  static const std::map<aclDataType, const char*> names = {
      {ACL_FLOAT, "FLOAT"}, {ACL_FLOAT16, "FLOAT16"}, {ACL_BF16, "BF16"},           {ACL_DOUBLE, "DOUBLE"},
      {ACL_BOOL, "BOOL"},   {ACL_UINT8, "UINT8"},     {ACL_INT8, "INT8"},           {ACL_INT16, "INT16"},
      {ACL_INT32, "INT32"}, {ACL_INT64, "INT64"},     {ACL_COMPLEX64, "COMPLEX64"}, {ACL_COMPLEX128, "COMPLEX128"},
      {kAnyDtype, "FLOAT"}};
  return names.at(fault.dtype);
}

inline Arguments ReplayOptionsFor(const Fault& fault) {
  Arguments options = {"--accuracy", std::string(fault.accuracy)};
  if (fault.kind == kHang) options.insert(options.end(), {"--timeout", "0.5"});
  return options;
}

inline Arguments OptionsFor(const Fault& fault) {
  Arguments options = ReplayOptionsFor(fault);
  options.insert(options.end(), {"--op", kOperatorNames[fault.op], "--level", std::string(fault.level)});
  // One dtype's share of the cases saves time, and only makes the catch harder. Giant tensors come in few dtypes.
  if (fault.kind != kIndex32) options.insert(options.end(), {"--dtype", DTypeNameOf(fault)});
  if (fault.kind == kOtherOperator) options.insert(options.end(), {"--op", "log2"});
  return WithChosenSeed(options);
}

inline Arguments OptionsFor(const DescribedFault& fault) {
  Arguments options = {"--level", "quick", "--operators", kOperatorFile, "--op", std::string(fault.op)};
  if (fault.is_deviation) options.emplace_back("--pedantic");
  return options;
}

inline Arguments OptionsFor(const TensorFault& fault) {
  const std::string folder = SOURCE_DIR "/harness/tests/specimen/tensors/";
  return WithChosenSeed({"--operators", folder + "operators.json", "--supports", folder + "supports.json", "--op",
                         std::string(fault.op), "--dtype", std::string(fault.dtype), "--level",
                         std::string(fault.level)});
}

}  // namespace opconform::specimen
