find_package(Threads REQUIRED)
file(GLOB runtime_folders /usr/lib/llvm-*/lib/clang/*/lib/linux /usr/lib*/clang/*/lib/linux
     /usr/lib*/clang/*/lib/${CMAKE_SYSTEM_PROCESSOR}-*)
list(SORT runtime_folders COMPARE NATURAL ORDER DESCENDING)
find_library(OPCONFORM_LIBFUZZER
  NAMES libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a libclang_rt.fuzzer_no_main.a HINTS ${runtime_folders}
  DOC "Clang's libFuzzer without its main function; OFF builds no fuzzer")

# An instrumented library finds its callbacks in the program that loads it. A sanitizer's runtime exports its own.
if(NOT OPCONFORM_SANITIZE)
  set(export_callbacks "LINKER:--export-dynamic-symbol=__sanitizer_cov_*,--export-dynamic-symbol=__sancov_lowest_stack")
  target_sources(opconform PRIVATE no_coverage.cpp)
  target_link_options(opconform PRIVATE ${export_callbacks})
endif()

if(OPCONFORM_LIBFUZZER)
  add_library(opconform_libfuzzer OBJECT libfuzzer.cpp)
  # Nothing in the executable refers to the callbacks that an instrumented library needs.
  target_link_libraries(opconform_libfuzzer
    PUBLIC opconform_harness_run "$<LINK_LIBRARY:WHOLE_ARCHIVE,${OPCONFORM_LIBFUZZER}>" Threads::Threads)
  target_compile_definitions(opconform_libfuzzer PUBLIC OPCONFORM_HAS_LIBFUZZER)

  add_executable(opconform-fuzz worker/features.cpp worker/main.cpp)
  target_link_libraries(opconform-fuzz PRIVATE opconform_libfuzzer)
  target_link_options(opconform-fuzz PRIVATE ${export_callbacks})
  add_dependencies(opconform opconform-fuzz)
else()
  message(STATUS "opconform: libFuzzer was not found, so `opconform fuzz` will not work; Debian has it in libclang-rt-dev")
endif()

if(NOT OPCONFORM_BUILD_TESTS)
  return()
endif()

add_executable(opconform-fuzz-self
  targets/cases.cpp targets/main.cpp targets/parsers.cpp targets/runtime.cpp targets/views.cpp)
target_link_libraries(opconform-fuzz-self
  PRIVATE opconform_harness_run $<TARGET_NAME_IF_EXISTS:opconform_libfuzzer> ${CMAKE_DL_LIBS})
add_dependencies(opconform-fuzz-self opconform_host opconform_npu_sim)

# Only what is under test counts its edges. The judges do not, or the search would be after their branches.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND OPCONFORM_SANITIZE MATCHES "address")
  set(count_edges -fsanitize-coverage=inline-8bit-counters,pc-table)
  foreach(target IN ITEMS ops_api ops_runtime ops_host_kernels host npu_on_model harness_formats)
    target_compile_options(opconform_${target} PRIVATE ${count_edges})
  endforeach()
  # These copies displace the plain ones in their libraries.
  set(parsers ../oracle/formula/parser.cpp ../reports/json.cpp)
  target_sources(opconform-fuzz-self PRIVATE ${parsers})
  set_source_files_properties(${parsers} targets/runtime.cpp targets/views.cpp PROPERTIES COMPILE_OPTIONS ${count_edges})
  set(guided ON)
endif()

add_subdirectory(tests)
