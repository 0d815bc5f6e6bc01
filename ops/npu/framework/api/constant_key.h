// For a kernel that is compiled once for each tiling key, since it takes the key as a constant.
#pragma once

#ifdef TILING_KEY_VAR
#undef TILING_KEY_IS
#define TILING_KEY_IS(key) (&opconform::ops::framework::kIsDeclared<(key)> != nullptr && TILING_KEY_VAR == (key))
#endif
