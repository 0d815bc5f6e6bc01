set(kernels celu erfc log2 normal reflection_pad1d)
list(TRANSFORM kernels REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/kernels/\\0.cpp")
set(back_end backend.cpp tiling.cpp)

# The model. Any kernel that includes kernel_operator.h and keeps to its subset can link it.
add_library(opconform_npu_model STATIC model/cast.cpp model/copy.cpp model/core.cpp model/device.cpp model/order.cpp
                                       model/vector.cpp)
target_include_directories(opconform_npu_model PUBLIC model/include)
target_link_libraries(opconform_npu_model PUBLIC fmt::fmt)
# Kernels read the same bytes as several types, and nothing looks at errno or the floating-point flags.
target_compile_options(opconform_npu_model PRIVATE -fno-strict-aliasing -fno-math-errno -fno-trapping-math)
if(NOT OPCONFORM_SANITIZE)
  set_source_files_properties(model/cast.cpp model/copy.cpp model/vector.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()

add_library(opconform_npu_on_model OBJECT ${back_end} ${kernels} simulated.cpp)
target_link_libraries(opconform_npu_on_model PUBLIC opconform_npu_model opconform_ops_api opconform_ops_host_kernels)

opconform_add_ops_library(opconform_npu_sim LIBRARIES opconform_npu_on_model opconform_ops_host_kernels)
# The back end calls the runtime, which must be this library's even if the process has loaded another.
target_link_options(opconform_npu_sim PRIVATE "LINKER:-Bsymbolic-functions")

find_path(OPCONFORM_CANN_ROOT include/aclnn/opdev/common_types.h DOC "The CANN toolkit; OFF to build without one"
          PATHS ENV ASCEND_HOME_PATH ENV ASCEND_TOOLKIT_HOME /usr/local/Ascend/cann
                /usr/local/Ascend/ascend-toolkit/latest "$ENV{HOME}/Ascend/cann" "$ENV{HOME}/Ascend/ascend-toolkit/latest"
          NO_DEFAULT_PATH)
if(OPCONFORM_CANN_ROOT AND NOT OPCONFORM_SANITIZE)
  add_subdirectory(toolkit)
endif()
if(TARGET opconform_npu_kernels)
  opconform_add_ops_library(opconform_npu VENDOR_RUNTIME SOURCES ${back_end} toolkit/platform.cpp
                            LIBRARIES opconform_npu_kernels opconform_ops_host_kernels nnopbase)
  # Ahead of ops/include, which has headers of the same names.
  target_compile_options(opconform_npu PRIVATE "SHELL:-isystem ${OPCONFORM_CANN_ROOT}/include/aclnn")
  set_source_files_properties(toolkit/platform.cpp PROPERTIES INCLUDE_DIRECTORIES "${OPCONFORM_CANN_ROOT}/include"
                                                              COMPILE_OPTIONS -Wno-error)
  target_link_options(opconform_npu PRIVATE "LINKER:--exclude-libs,ALL")
endif()

if(OPCONFORM_BUILD_TESTS)
  opconform_add_gtest(npu_model_tests SOURCES tests/model_test.cpp tests/violations_test.cpp
                      LIBRARIES opconform_npu_model)
  opconform_add_gtest(npu_kernel_tests SOURCES tests/kernels_test.cpp
                      LIBRARIES opconform_npu_on_model opconform_ops_api opconform_ops_runtime opconform_ops_host_kernels)
endif()
