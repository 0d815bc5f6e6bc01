// What a program's host code may ask, beside the calls of ops/runtime.
#include "ops/api/error.h"
#include "ops/npu/direct/api/program.h"
#include "ops/npu/model/api/numbers.h"
#include "ops/npu/model_platform.h"

#include <bit>

using namespace opconform::ops;

float aclFloat16ToFloat(aclFloat16 value) { return std::bit_cast<half>(value); }

aclFloat16 aclFloatToFloat16(float value) { return half(value).bits; }

aclError aclrtGetRunMode(aclrtRunMode* mode) {
  return Guarded(__func__, [&] { *NotNull(mode, "runMode", ACL_ERROR_INVALID_PARAM) = ACL_HOST; });
}

// Each cube core comes with two vector cores.
aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value) {
  return Guarded(__func__, [&] {
    if (device != 0) throw Error(ACL_ERROR_RT_INVALID_DEVICEID, "deviceId is {}; the only device is 0", device);
    *NotNull(value, "value", ACL_ERROR_INVALID_PARAM) =
        ModelOptions().cores / (attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM ? 1 : 2);
  });
}
