// Vector kernels include the cube's headers and open their namespace too, and use nothing from them.
#pragma once

#include "kernel_operator.h"

namespace matmul {}
