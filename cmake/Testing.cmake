if(OPCONFORM_BUILD_TESTS)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  include(GoogleTest)
endif()

# opconform_add_gtest(<name> SOURCES ... [LIBRARIES ...] [LABEL <ctest label, default unit>] [OPTIMIZED])
# Tests are compiled without optimisation, which halves their build time; OPTIMIZED is for those with hot loops.
# Those of the label `slow` are left out of a build with sanitizers.
# Under ctest, properties have a fixed seed. A test program that is run by itself draws a new one.
function(opconform_add_gtest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OPTIMIZED" "LABEL" "SOURCES;LIBRARIES")
  if(NOT arg_LABEL)
    set(arg_LABEL unit)
  endif()
  if(arg_LABEL STREQUAL "slow" AND OPCONFORM_SANITIZE)
    return()
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  if(NOT arg_OPTIMIZED)
    target_compile_options(${name} PRIVATE -O0)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${arg_LABEL} TIMEOUT 900 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()
