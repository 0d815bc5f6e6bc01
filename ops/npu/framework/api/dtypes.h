// The graph engine's dtypes and formats, which both sides of an operator name. AscendCL numbers them alike.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/tilings.h"  // The vendor's kernel_tiling.h leads here.

// clang-format off
#define OPCONFORM_DTYPES(X) \
  X(FLOAT, 0) X(FLOAT16, 1) X(INT8, 2) X(INT32, 3) X(UINT8, 4) \
  X(INT16, 6) X(UINT16, 7) X(UINT32, 8) X(INT64, 9) X(UINT64, 10) \
  X(DOUBLE, 11) X(BOOL, 12) X(STRING, 13) X(COMPLEX64, 16) X(COMPLEX128, 17) \
  X(QINT8, 18) X(QINT16, 19) X(QINT32, 20) X(QUINT8, 21) X(QUINT16, 22) \
  X(BF16, 27) X(UNDEFINED, 28) X(INT4, 29) X(UINT1, 30) X(COMPLEX32, 33) \
  X(HIFLOAT8, 34) X(FLOAT8_E5M2, 35) X(FLOAT8_E4M3FN, 36)
#define OPCONFORM_FORMATS(X) \
  X(NCHW, 0) X(NHWC, 1) X(ND, 2) X(NC1HWC0, 3) X(FRACTAL_Z, 4) \
  X(HWCN, 16) X(NDHWC, 27) X(FRACTAL_NZ, 29) X(NCDHW, 30) X(NDC1HWC0, 32) \
  X(NC, 35) X(RESERVED, 40) X(NCL, 47)
// clang-format on

#define OPCONFORM_C_DTYPE(name, number) C_DT_##name = (number),
#define OPCONFORM_C_FORMAT(name, number) C_FORMAT_##name = (number),
enum C_DataType { OPCONFORM_DTYPES(OPCONFORM_C_DTYPE) };
enum C_Format { OPCONFORM_FORMATS(OPCONFORM_C_FORMAT) };

#define OPCONFORM_DTYPE(name, number) DT_##name = (number),
#define OPCONFORM_FORMAT(name, number) FORMAT_##name = (number),
namespace ge {
enum DataType { OPCONFORM_DTYPES(OPCONFORM_DTYPE) };
enum Format { OPCONFORM_FORMATS(OPCONFORM_FORMAT) };
}  // namespace ge
