# Adds libopconform_npu.so if a CANN toolkit is installed.

find_path(OPCONFORM_CANN_ROOT include/aclnn/opdev/common_types.h DOC "The CANN toolkit; OFF to build without one"
          PATHS ENV ASCEND_HOME_PATH ENV ASCEND_TOOLKIT_HOME
                /usr/local/Ascend/cann /usr/local/Ascend/ascend-toolkit/latest
                "$ENV{HOME}/Ascend/cann" "$ENV{HOME}/Ascend/ascend-toolkit/latest"
          NO_DEFAULT_PATH)
if(NOT OPCONFORM_CANN_ROOT OR OPCONFORM_SANITIZE)
  return()
endif()
find_file(ascendc_cmake tikcpp/ascendc_kernel_cmake/ascendc.cmake
          PATHS "${OPCONFORM_CANN_ROOT}/compiler" "${OPCONFORM_CANN_ROOT}/tools" NO_DEFAULT_PATH NO_CACHE)
if(NOT ascendc_cmake)
  message(WARNING "${OPCONFORM_CANN_ROOT} has no Ascend C compiler, so the npu target is not built")
  return()
endif()

set(OPCONFORM_NPU_SOC Ascend910B1 CACHE STRING "The chip to build for, as aclrtGetSocName gives it")
set(OPCONFORM_NPU_RUN_MODE npu CACHE STRING "npu for a device, or sim for the vendor's simulator")
if(NOT OPCONFORM_NPU_SOC MATCHES "^Ascend910(B[1-4]|_93)") # a bare Ascend910B is the first-generation core
  message(FATAL_ERROR "OPCONFORM_NPU_SOC is ${OPCONFORM_NPU_SOC}; it must be an Atlas A2 or A3, such as Ascend910B1")
endif()
if(NOT OPCONFORM_NPU_RUN_MODE MATCHES "^(npu|sim)$")
  message(FATAL_ERROR "OPCONFORM_NPU_RUN_MODE is ${OPCONFORM_NPU_RUN_MODE}; it must be npu or sim")
endif()

# A project of its own, because the toolkit's scripts work only with Makefiles and change global settings.
include(ExternalProject)
set(launchers "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libopconform_npu_launchers.so")
ExternalProject_Add(opconform_npu_launchers
  SOURCE_DIR "${CMAKE_CURRENT_LIST_DIR}"
  CMAKE_GENERATOR "Unix Makefiles"
  CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release "-DASCENDC_CMAKE=${ascendc_cmake}"
             "-DASCEND_CANN_PACKAGE_PATH=${OPCONFORM_CANN_ROOT}" -DSOC_VERSION=${OPCONFORM_NPU_SOC}
             -DRUN_MODE=${OPCONFORM_NPU_RUN_MODE} "-DOUTPUT_DIRECTORY=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
  BUILD_ALWAYS TRUE
  BUILD_BYPRODUCTS "${launchers}"
  INSTALL_COMMAND "")

opconform_add_ops_library(opconform_npu VENDOR_RUNTIME SOURCES ${back_end} toolkit/platform.cpp
                          LIBRARIES "${launchers}" opconform_ops_host_kernels ascendcl nnopbase)
add_dependencies(opconform_npu opconform_npu_launchers)
target_link_directories(opconform_npu PRIVATE "${OPCONFORM_CANN_ROOT}/lib64")
# The adapter sees the vendor's headers ahead of ours, which have the same names, and is not failed by their warnings.
set_source_files_properties(toolkit/platform.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${OPCONFORM_CANN_ROOT}/include;${OPCONFORM_CANN_ROOT}/include/aclnn" COMPILE_OPTIONS -Wno-error)
