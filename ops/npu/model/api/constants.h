// The constants of Ascend C's library. Many are undocumented, but its header shows them and kernels use them.
#pragma once

#include <cstdint>

namespace AscendC {

enum class EngineType : int32_t { AIC = 1, AIV = 2 };
inline constexpr int32_t MIX = 0;
inline constexpr int32_t AIC = 1;
inline constexpr int32_t AIV = 2;
inline constexpr int32_t g_coreType = AIV;

// Blocks and repeats.
inline constexpr uint16_t ONE_BLK_SIZE = 32;
inline constexpr uint16_t DEFAULT_C0_SIZE = 32;
inline constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr uint8_t MAX_REPEAT_TIMES = 255;
inline constexpr int32_t DEFAULT_BLK_NUM = 8;
inline constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
inline constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
inline constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
inline constexpr int32_t BLOCK_CUBE = 16;
inline constexpr int32_t CUBE_MAX_SIZE = 256;
inline constexpr int32_t BYTE_PER_FRACTAL = 512;
inline constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;

// Elements.
inline constexpr uint8_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr uint32_t B8_BYTE_SIZE = 1;
inline constexpr uint32_t B16_BYTE_SIZE = 2;
inline constexpr uint32_t B32_BYTE_SIZE = 4;
inline constexpr uint32_t B64_BYTE_SIZE = 8;
inline constexpr uint32_t B8_DATA_NUM_PER_BLOCK = 32;
inline constexpr uint32_t B16_DATA_NUM_PER_BLOCK = 16;
inline constexpr uint32_t B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
inline constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr uint8_t ONE_BLK_HALF_NUM = 16;
inline constexpr uint8_t ONE_BLK_FLOAT_NUM = 8;
inline constexpr uint8_t ONE_REPEAT_HALF_SIZE = 128;
inline constexpr uint8_t ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr uint32_t MAX_REPEAT_HALF_SIZE = 128 * 255;
inline constexpr uint32_t MAX_REPEAT_FLOAT_SIZE = 64 * 255;
inline constexpr uint32_t F32_INF = 0x7f800000;
inline constexpr uint32_t F32_NEG_INF = 0xff800000;
inline constexpr uint32_t F32_NAN = 0x7fc00000;

// Masks.
inline constexpr uint64_t FULL_MASK = UINT64_MAX;
inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};

// The Unified Buffer, whose top some calls use as scratch.
inline constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
inline constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
inline constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE - TMP_UB_SIZE;
inline constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;

inline constexpr uint64_t RESERVED_WORKSPACE = 16 << 20;

}  // namespace AscendC
