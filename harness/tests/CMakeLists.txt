add_subdirectory(specimen)
add_subdirectory(prove)

opconform_add_gtest(harness_tests
  SOURCES call_clock_test.cpp cases_test.cpp decoder_test.cpp execute_test.cpp import_test.cpp import_axes_test.cpp leak_test.cpp
          machine_test.cpp memory_budget_test.cpp operator_file_test.cpp properties_test.cpp released_test.cpp rules_test.cpp
          targets_test.cpp values_test.cpp element_test.cpp tensor_shapes_test.cpp tensor_values_test.cpp
  LIBRARIES opconform_harness_run opconform_trial)
target_compile_definitions(harness_tests PRIVATE GOLDEN_DIR="${PROJECT_SOURCE_DIR}/golden"
  RELEASED_DIR="${CMAKE_CURRENT_SOURCE_DIR}/released" SCRATCH_DIR="${PROJECT_BINARY_DIR}/scratch")

opconform_add_gtest(harness_catalogue_tests SOURCES catalogue_contract_test.cpp catalogue_values_test.cpp
  LIBRARIES opconform_harness_formats opconform_trial)

add_test(NAME layers.check_can_fail COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/layers_test")
set_tests_properties(layers.check_can_fail PROPERTIES LABELS unit)

add_test(NAME docs.commands_and_links COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/docs_test")
set_tests_properties(docs.commands_and_links PROPERTIES LABELS unit)

# The tests of the label `slow` do the same and more, but are not built under a sanitizer.
if(OPCONFORM_SANITIZE)
  foreach(route IN ITEMS library model described tensors finding file shards bench source)
    add_test(NAME route.${route} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/route_test" $<TARGET_FILE:opconform>
             "${PROJECT_BINARY_DIR}/routes" ${route})
    set_tests_properties(route.${route} PROPERTIES LABELS route TIMEOUT 900
                         ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER} -fsanitize=${OPCONFORM_SANITIZE}")
  endforeach()
endif()

# Each operator on each of our own targets.
foreach(target IN ITEMS host npu-sim)
  foreach(operator IN ITEMS celu log2 erfc reflection_pad1d normal_tensor_float)
    set(test conformance.${target}.${operator})
    add_test(NAME ${test} COMMAND opconform run --target ${target} --op ${operator} --level quick --pedantic --unsafe
             --jobs 1 --timeout 60 --out "${PROJECT_BINARY_DIR}/conformance/${target}/${operator}")
    set_tests_properties(${test} PROPERTIES LABELS "conformance;${target};${operator}" TIMEOUT 900)
  endforeach()
endforeach()
