# The harness judged as a black box. The scripts here are the checks that are too long for CI: `./dev prove`.
opconform_add_gtest(harness_proof_tests SOURCES proof_test.cpp LIBRARIES opconform_reports opconform_abi_headers
                    LABEL slow)
target_compile_definitions(harness_proof_tests PRIVATE
  OPCONFORM="$<TARGET_FILE:opconform>"
  SPECIMEN="$<TARGET_FILE:opconform_specimen>"
  MINIMAL_SPECIMEN="$<TARGET_FILE:opconform_specimen_minimal>"
  COMPILER="${CMAKE_CXX_COMPILER}"
  ABI_HEADERS="${PROJECT_SOURCE_DIR}/ops/include"
  PROOF_DIR="${PROJECT_BINARY_DIR}/proof")
add_dependencies(harness_proof_tests opconform opconform_specimen opconform_specimen_minimal)

add_executable(plain_test EXCLUDE_FROM_ALL plain_test.cpp)
target_link_libraries(plain_test PRIVATE opconform_specimen opconform_abi_headers)
set_target_properties(plain_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
