# A user's project, which takes opconform from an installation or, given OPCONFORM_URL, from git.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
enable_testing()

if(OPCONFORM_URL)
  include(FetchContent)
  FetchContent_Declare(opconform GIT_REPOSITORY "${OPCONFORM_URL}" GIT_TAG "${OPCONFORM_TAG}")
  FetchContent_MakeAvailable(opconform)
else()
  find_package(opconform 0.1 REQUIRED)
endif()

add_executable(program program.cpp)
target_link_libraries(program PRIVATE opconform::host)
add_test(NAME program COMMAND program)

add_executable(bare_kernel bare_kernel.cpp)
target_link_libraries(bare_kernel PRIVATE opconform::model)
add_test(NAME bare_kernel COMMAND bare_kernel)

opconform_add_tests(opconform::host OPERATORS celu ARGS --dtype FLOAT16)

add_library(refusing SHARED refusing.cpp)
target_link_libraries(refusing PRIVATE opconform::headers)
opconform_add_tests(refusing WITH opconform::host OPERATORS erfc ARGS --dtype FLOAT16)
set_tests_properties(conformance.refusing.erfc PROPERTIES PASS_REGULAR_EXPRESSION "Does not conform")

# The same library owes nothing in a dtype that it does not declare.
add_library(declaring SHARED refusing.cpp)
target_link_libraries(declaring PRIVATE opconform::headers)
opconform_add_tests(declaring WITH opconform::host OPERATORS erfc SUPPORTS supports.json
                    ARGS --dtype FLOAT16 --filter "*/layout/*")

# Its second operator is known only from a description.
opconform_add_tests(refusing WITH opconform::host OPERATOR_FILES operators.json)
set_tests_properties(conformance.refusing.all PROPERTIES PASS_REGULAR_EXPRESSION "cube FLOAT: refused")

# A file of cases takes the place of the level.
opconform_add_tests(opconform::host OPERATORS erfc ARGS --cases cases.csv)
