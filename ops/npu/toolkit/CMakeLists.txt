# Builds the kernels with the vendor's compiler, into a library of their launchers. Toolkit.cmake runs this project.
cmake_minimum_required(VERSION 3.25)
project(opconform_npu_launchers LANGUAGES C CXX)

cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../../..")
include("${root}/ops/npu/kernels/Sources.cmake")
include("${ASCENDC_CMAKE}")

ascendc_library(kernels STATIC ${kernels})
ascendc_include_directories(kernels PRIVATE "${root}")

add_library(opconform_npu_launchers SHARED launchers.cpp)
target_compile_features(opconform_npu_launchers PRIVATE cxx_std_17)
target_include_directories(opconform_npu_launchers PRIVATE "${root}")
target_link_libraries(opconform_npu_launchers PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,kernels>")
# The simulator's runtime is needed even where only the libraries after it call it.
target_link_options(opconform_npu_launchers PRIVATE "LINKER:--no-as-needed")
set_target_properties(opconform_npu_launchers PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${OUTPUT_DIRECTORY}")
