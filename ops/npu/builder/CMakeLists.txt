# The program that builds a user's Ascend C source against the kit.
find_package(nlohmann_json 3.11 REQUIRED)
find_library(MD_LIBRARY NAMES libmd.a md REQUIRED)

add_library(opconform_builder STATIC cache.cpp cmake_reader.cpp compiler.cpp host_build.cpp host_sources.cpp
                                     kernel_build.cpp layout.cpp line_counts.cpp missing.cpp process.cpp recipe.cpp text.cpp tokens.cpp)
target_sources(opconform_builder PRIVATE launches.cpp program_build.cpp project.cpp)
target_link_libraries(opconform_builder PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json ${MD_LIBRARY} Threads::Threads)
add_executable(build-operator main.cpp)
target_link_libraries(build-operator PRIVATE opconform_builder)
set_target_properties(build-operator PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opconform/kernel")
add_dependencies(opconform_framework build-operator)
# It waits for the compiler, so it need not be fast. As one unit, it compiles in a third of the time.
set_target_properties(opconform_builder PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
target_compile_options(opconform_builder PUBLIC -O0)

if(OPCONFORM_BUILD_TESTS)
  opconform_add_gtest(npu_builder_tests SOURCES tests/builder_test.cpp LIBRARIES opconform_builder)
endif()
