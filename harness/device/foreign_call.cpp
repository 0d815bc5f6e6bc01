#include "harness/device/foreign_call.h"

#include <ffi.h>

#include <stdexcept>
#include <vector>

namespace opconform::harness {
namespace {

ffi_type* FfiType(const Parameter& parameter) {
  if (parameter.IsPointer()) return &ffi_type_pointer;
  const DTypeInfo& type = Info(parameter.dtype);
  if (type.IsFloating()) return type.part_size == 4 ? &ffi_type_float : &ffi_type_double;
  if (type.part_size == 1) return type.is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
  if (type.part_size == 2) return type.is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
  if (type.part_size == 4) return type.is_signed ? &ffi_type_sint32 : &ffi_type_uint32;
  return type.is_signed ? &ffi_type_sint64 : &ffi_type_uint64;
}

}  // namespace

PlanReturn CallPlan(void* function, const Prototype& prototype, std::span<AbiValue> arguments) {
  std::vector<ffi_type*> types;
  std::vector<void*> values;
  types.reserve(arguments.size());
  values.reserve(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter* parameter = i < prototype.parameters().size() ? &prototype.parameters()[i] : nullptr;
    if (parameter != nullptr && parameter->member) continue;
    types.push_back(parameter != nullptr ? FfiType(*parameter) : &ffi_type_pointer);
    values.push_back(&arguments[i]);
  }
  ffi_cif interface;
  if (ffi_prep_cif(&interface, FFI_DEFAULT_ABI, types.size(), &ffi_type_sint32, types.data()) != FFI_OK)
    throw std::logic_error("libffi cannot call " + prototype.plan_name());
  ffi_sarg status = 0;
  const auto start = std::chrono::steady_clock::now();
  ffi_call(&interface, reinterpret_cast<void (*)()>(function), &status, values.data());
  return {static_cast<int32_t>(status), std::chrono::steady_clock::now() - start};
}

}  // namespace opconform::harness
