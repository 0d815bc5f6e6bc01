set(kernels celu erfc log2 normal reflection_pad1d)
list(TRANSFORM kernels REPLACE ".+" "${CMAKE_CURRENT_LIST_DIR}/\\0.cpp")
