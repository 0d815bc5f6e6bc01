// Comes before each .asc file, which the vendor's compiler gives its keywords and built-in functions unasked.
#pragma once

// The vendor's headers bring these in, and programs rely on that.
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <string>

#include "ops/npu/direct/api/program.h"
#include "ops/npu/framework/api/built_ins.h"

namespace AscendC {

inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace + RESERVED_WORKSPACE; }
inline void SetSysWorkspace(uint8_t* /*workspace*/) {}

}  // namespace AscendC
