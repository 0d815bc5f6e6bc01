cmake_minimum_required(VERSION 3.25)
project(opconform VERSION 0.1.0 DESCRIPTION "Conformance harness for aclnn operator libraries" LANGUAGES CXX)

option(OPCONFORM_BUILD_TESTS "Build opconform's own tests" ${PROJECT_IS_TOP_LEVEL})
option(OPCONFORM_WERROR "Treat compiler warnings as errors" OFF)
set(OPCONFORM_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")
set(OPCONFORM_PORTABLE "" CACHE PATH "Prefix of the static dependencies; cmake/portable/make-tarball sets it")

include(cmake/Compiler.cmake)
if(OPCONFORM_PORTABLE)
  include(cmake/portable/Portable.cmake)
endif()
include(cmake/Embed.cmake)
if(OPCONFORM_BUILD_TESTS)
  enable_testing()
endif()
include(cmake/Testing.cmake)

add_subdirectory(ops)
add_subdirectory(oracle)
add_subdirectory(reports)
add_subdirectory(harness)

include(cmake/Package.cmake)
