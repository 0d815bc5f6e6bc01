include(kernels/Sources.cmake)
set(back_end backend.cpp self_test.cpp tiling.cpp)

# The model. Any kernel that includes kernel_operator.h and keeps to its subset can link it.
file(GLOB model_sources CONFIGURE_DEPENDS model/*.cpp)
add_library(opconform_npu_model STATIC ${model_sources})
target_include_directories(opconform_npu_model PUBLIC model/include)
target_link_libraries(opconform_npu_model PUBLIC fmt::fmt Threads::Threads)
# Kernels read the same bytes as several types, and nothing looks at errno or the floating-point flags.
target_compile_options(opconform_npu_model PRIVATE -fno-strict-aliasing -fno-math-errno -fno-trapping-math)
if(NOT OPCONFORM_SANITIZE)
  set_source_files_properties(model/cast.cpp model/choice.cpp model/global_memory.cpp model/rearrange.cpp
                              model/vector.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()

add_library(opconform_model_platform OBJECT model_platform.cpp)
target_link_libraries(opconform_model_platform PUBLIC opconform_npu_model opconform_abi_headers)

add_library(opconform_npu_on_model OBJECT ${back_end} ${kernels} simulated.cpp)
target_sources(opconform_npu_on_model INTERFACE $<TARGET_OBJECTS:opconform_model_platform>)
target_link_libraries(opconform_npu_on_model PUBLIC opconform_npu_model opconform_ops_api opconform_ops_host_kernels)

opconform_add_ops_library(opconform_npu_sim MODEL LIBRARIES opconform_npu_on_model opconform_ops_host_kernels)
# The back end calls the runtime, which must be this library's even if the process has loaded another.
target_link_options(opconform_npu_sim PRIVATE "LINKER:-Bsymbolic-functions")

# Under a sanitizer, CXX must name the same compiler and sanitizers when an operator is built against it.
add_subdirectory(framework)
add_subdirectory(builder)
add_subdirectory(direct)
include(toolkit/Toolkit.cmake)
set_target_properties(opconform_npu_model opconform_framework opconform_builder PROPERTIES UNITY_BUILD ${OPCONFORM_UNITY})

if(OPCONFORM_BUILD_TESTS)
  opconform_add_gtest(npu_model_tests SOURCES tests/lenient_test.cpp tests/model_test.cpp tests/violations_test.cpp
                                              tests/collective_calls_test.cpp tests/basic_calls_test.cpp
                                              tests/vector_calls_test.cpp tests/library_calls_test.cpp
                      LIBRARIES opconform_npu_model)
  set_target_properties(npu_model_tests PROPERTIES UNITY_BUILD ${OPCONFORM_UNITY})
  opconform_add_gtest(npu_kernel_tests SOURCES tests/kernels_test.cpp
                      LIBRARIES opconform_npu_on_model opconform_ops_api opconform_ops_runtime opconform_ops_host_kernels)
  find_program(OPCONFORM_CLANG_19 clang++-19)
  if(OPCONFORM_CLANG_19)
    add_test(NAME DeviceLanguage.EachRuleRefusesAKernel COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/tests/device-language-test")
    set_tests_properties(DeviceLanguage.EachRuleRefusesAKernel PROPERTIES LABELS slow)
  endif()
endif()
