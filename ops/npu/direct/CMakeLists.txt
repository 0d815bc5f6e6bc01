# The model with a runtime of its own, for programs that launch with <<<>>> and for users' tests of bare kernels.
add_library(opconform_model SHARED bare.cpp checked_launch.cpp heap.cpp host_calls.cpp program.cpp)
target_sources(opconform_model PRIVATE $<TARGET_OBJECTS:opconform_npu_model>)
target_include_directories(opconform_model PRIVATE include)
target_link_libraries(opconform_model PRIVATE opconform_ops_runtime opconform_model_platform)
target_link_options(opconform_model PRIVATE "LINKER:-z,nodelete")
if(NOT OPCONFORM_SANITIZE)
  target_link_options(opconform_model PRIVATE "LINKER:--no-undefined")
endif()

set(kit "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opconform/kernel")
target_include_directories(opconform_model SYSTEM INTERFACE "$<BUILD_INTERFACE:${kit}/include>"
                                                            "$<INSTALL_INTERFACE:lib/opconform/kernel/include>")
# Kernels read the same bytes as several types, and the core neither fuses nor traps on overflow.
target_compile_options(opconform_model INTERFACE -fno-strict-aliasing -fwrapv -ffp-contract=off -fsigned-char)
target_compile_features(opconform_model INTERFACE cxx_std_17)

file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" api/*.h)
foreach(header IN LISTS headers)
  configure_file("${PROJECT_SOURCE_DIR}/${header}" "${kit}/include/${header}" COPYONLY)
endforeach()
configure_file(include/opconform/launch.h "${kit}/include/opconform/launch.h" COPYONLY)
foreach(header IN ITEMS acl/acl.h acl/acl_rt.h)
  configure_file("../../include/${header}" "${kit}/include/${header}" COPYONLY)
endforeach()
opconform_forward(kernel_operator.h NAMES cpu_debug_launch)
foreach(file IN ITEMS program_start.cpp read-project.cmake)
  configure_file(${file} "${kit}/${file}" COPYONLY)
endforeach()

if(OPCONFORM_BUILD_TESTS)
  opconform_add_gtest(npu_direct_tests SOURCES tests/bare_test.cpp tests/launches_test.cpp
                      LIBRARIES opconform_model opconform_builder)
  # The project's folder is on the include path, so the kit's copies of its headers must not be read as well.
  target_include_directories(npu_direct_tests PRIVATE include ../model/include)
endif()
