# Builds the kernels with the vendor's compiler. The toolkit's scripts change directory-wide settings, so they get a
# directory of their own.
set(OPCONFORM_NPU_SOC Ascend910B1 CACHE STRING "The chip to build for, as aclrtGetSocName gives it")
set(OPCONFORM_NPU_RUN_MODE npu CACHE STRING "npu for a device, or sim for the vendor's simulator")

find_file(ascendc_cmake tikcpp/ascendc_kernel_cmake/ascendc.cmake
          PATHS "${OPCONFORM_CANN_ROOT}/compiler" "${OPCONFORM_CANN_ROOT}/tools" NO_DEFAULT_PATH NO_CACHE)
if(NOT ascendc_cmake)
  message(WARNING "${OPCONFORM_CANN_ROOT} has no Ascend C compiler, so the npu target is not built")
  return()
endif()
# A bare Ascend910B is the first-generation core.
if(NOT OPCONFORM_NPU_SOC MATCHES "^Ascend910(B[1-4]|_93)")
  message(FATAL_ERROR "OPCONFORM_NPU_SOC is ${OPCONFORM_NPU_SOC}; the kernels need an Atlas A2 or A3, such as Ascend910B1")
endif()
if(NOT OPCONFORM_NPU_RUN_MODE MATCHES "^(npu|sim)$")
  message(FATAL_ERROR "OPCONFORM_NPU_RUN_MODE is ${OPCONFORM_NPU_RUN_MODE}; it must be npu or sim")
endif()

set(ASCEND_CANN_PACKAGE_PATH "${OPCONFORM_CANN_ROOT}")
set(SOC_VERSION ${OPCONFORM_NPU_SOC})
set(RUN_MODE ${OPCONFORM_NPU_RUN_MODE})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set_directory_properties(PROPERTIES COMPILE_OPTIONS "") # our warnings are not for the generated launchers
include("${ascendc_cmake}")

ascendc_library(opconform_npu_kernels STATIC ${kernels})
ascendc_include_directories(opconform_npu_kernels PRIVATE "${PROJECT_SOURCE_DIR}")
