# The harness judged as a black box. The scripts here are the checks that are too long for CI: `./dev prove`.
set(sanitizer_flag -fno-sanitize=all)
if(OPCONFORM_SANITIZE)
  set(sanitizer_flag -fsanitize=${OPCONFORM_SANITIZE})
endif()
add_library(opconform_trial INTERFACE)
target_link_libraries(opconform_trial INTERFACE opconform_reports opconform_abi_headers)
target_compile_definitions(opconform_trial INTERFACE
  OPCONFORM="$<TARGET_FILE:opconform>"
  SPECIMEN="$<TARGET_FILE:opconform_specimen>"
  MINIMAL_SPECIMEN="$<TARGET_FILE:opconform_specimen_minimal>"
  NO_RUNTIME_SPECIMEN="$<TARGET_FILE:opconform_specimen_no_runtime>"
  ERFC_SPECIMEN="$<TARGET_FILE:opconform_specimen_erfc>"
  TENSOR_SPECIMEN="$<TARGET_FILE:opconform_specimen_tensors>"
  BORROWER="$<TARGET_FILE:opconform_specimen_borrower>"
  SABOTEUR="$<TARGET_FILE:opconform_saboteur>"
  COMPILER="${CMAKE_CXX_COMPILER}"
  SANITIZER_FLAG="${sanitizer_flag}"
  SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  PROOF_DIR="${PROJECT_BINARY_DIR}/proof")
add_dependencies(opconform_trial opconform opconform_specimen opconform_specimen_minimal opconform_specimen_no_runtime
                 opconform_specimen_erfc opconform_specimen_tensors opconform_specimen_borrower opconform_saboteur
                 opconform_framework opconform_model)

opconform_add_gtest(harness_proof_tests SOURCES described_test.cpp proof_test.cpp reproducer_test.cpp tensor_test.cpp
                    LIBRARIES opconform_trial opconform_harness_formats LABEL slow)
opconform_add_gtest(harness_command_tests SOURCES command_test.cpp LIBRARIES opconform_trial)

opconform_add_gtest(harness_verdict_tests
                    SOURCES bench_test.cpp cause_test.cpp explanation_test.cpp false_accusation_test.cpp false_pass_test.cpp
                            nothing_lost_test.cpp record_test.cpp tensor_commands_test.cpp
                    LIBRARIES opconform_trial LABEL slow)
opconform_add_gtest(harness_kernel_tests SOURCES kernel_axes_test.cpp kernel_coverage_test.cpp kernel_build_test.cpp kernel_calls_test.cpp
                    kernel_test.cpp kernel_verdict_test.cpp
                    LIBRARIES opconform_trial LABEL slow)
opconform_add_gtest(harness_program_tests SOURCES program_test.cpp LIBRARIES opconform_trial LABEL slow)
opconform_add_gtest(harness_saboteur_tests SOURCES saboteur_test.cpp LIBRARIES opconform_trial opconform_harness_run
                    LABEL slow)
opconform_add_gtest(harness_thread_tests SOURCES threads_test.cpp LIBRARIES opconform_trial LABEL threads)
add_dependencies(harness_thread_tests opconform_host opconform_npu_sim)

add_executable(one_cause_test EXCLUDE_FROM_ALL one_cause_test.cpp)
target_link_libraries(one_cause_test PRIVATE opconform_trial GTest::gmock_main)
set_target_properties(one_cause_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_executable(case_digests EXCLUDE_FROM_ALL case_digests.cpp)
target_link_libraries(case_digests PRIVATE opconform_harness_run)
set_target_properties(case_digests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_executable(plain_test EXCLUDE_FROM_ALL plain_test.cpp)
target_link_libraries(plain_test PRIVATE opconform_specimen opconform_abi_headers)
set_target_properties(plain_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

# Debian's, which sees python3-numpy, comes before any other in PATH.
find_program(OPCONFORM_PYTHON python3 HINTS /usr/bin)
opconform_add_gtest(harness_python_tests SOURCES python_test.cpp LIBRARIES opconform_trial LABEL slow)
target_compile_definitions(opconform_trial INTERFACE PYTHON="${OPCONFORM_PYTHON}")
add_test(NAME python.allowance COMMAND "${OPCONFORM_PYTHON}" -B "${PROJECT_SOURCE_DIR}/harness/tests/allowance_test.py")
set_tests_properties(python.allowance PROPERTIES LABELS unit)
