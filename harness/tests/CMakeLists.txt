add_subdirectory(specimen)
add_subdirectory(prove)

opconform_add_gtest(harness_tests SOURCES call_clock_test.cpp cases_test.cpp rules_test.cpp targets_test.cpp values_test.cpp
                    LIBRARIES opconform_harness_run)
target_compile_definitions(harness_tests PRIVATE
  GOLDEN_DIR="${PROJECT_SOURCE_DIR}/golden" SCRATCH_DIR="${PROJECT_BINARY_DIR}/scratch")

# Each operator on each of our own targets.
foreach(target IN ITEMS host npu-sim)
  foreach(operator IN ITEMS celu log2 erfc reflection_pad1d normal_tensor_float)
    set(test conformance.${target}.${operator})
    add_test(NAME ${test} COMMAND opconform run --target ${target} --op ${operator} --level quick --pedantic --unsafe
             --jobs 1 --timeout 60 --out "${PROJECT_BINARY_DIR}/conformance/${target}/${operator}")
    set_tests_properties(${test} PROPERTIES LABELS "conformance;${target};${operator}" TIMEOUT 900)
  endforeach()
endforeach()
