# The program that builds a user's Ascend C source against the kit.
find_package(nlohmann_json 3.11 REQUIRED)
find_library(MD_LIBRARY NAMES libmd.a md REQUIRED)

add_library(opconform_builder STATIC cache.cpp cmake_reader.cpp compiler.cpp host_build.cpp host_sources.cpp
                                     kernel_build.cpp launches.cpp layout.cpp line_counts.cpp missing.cpp process.cpp
                                     program_build.cpp project.cpp recipe.cpp record.cpp text.cpp tokens.cpp)
target_link_libraries(opconform_builder PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json ${MD_LIBRARY} Threads::Threads)
add_executable(build-operator main.cpp)
target_link_libraries(build-operator PRIVATE opconform_builder)
set_target_properties(build-operator PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opconform/kernel")
add_dependencies(opconform_framework build-operator)
# It waits for the compiler, so it need not be fast. Unoptimised, it compiles sooner.
target_compile_options(opconform_builder PUBLIC -O0)

if(OPCONFORM_BUILD_TESTS)
  opconform_add_gtest(npu_builder_tests SOURCES tests/builder_test.cpp LIBRARIES opconform_builder)
endif()
