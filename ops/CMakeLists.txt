# The public headers, laid out as in the CANN toolkit.
add_library(opconform_abi_headers INTERFACE)
target_include_directories(opconform_abi_headers INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")

find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)

# The two phases and the checks that any operator has. Needs api/descriptors.h to be defined.
add_library(opconform_ops_protocol STATIC api/executor.cpp api/overlap.cpp api/tensor.cpp)
target_link_libraries(opconform_ops_protocol PUBLIC opconform_abi_headers fmt::fmt Threads::Threads)

# The entry points of the five. Needs api/backend.h to be defined.
add_library(opconform_ops_api OBJECT api/operators.cpp api/plan_executor.cpp)
target_link_libraries(opconform_ops_api PUBLIC opconform_ops_protocol)

# Our own handles and runtime. Defines api/descriptors.h, and needs runtime/device.h.
add_library(opconform_ops_runtime OBJECT runtime/handles.cpp runtime/memory.cpp runtime/runtime.cpp runtime/stream.cpp)
target_link_libraries(opconform_ops_runtime PUBLIC opconform_ops_protocol)

# The CPU kernels behind host/kernels.h.
add_library(opconform_ops_host_kernels STATIC
  host/convert.cpp host/cpu_quota.cpp host/kernels.cpp host/loop.cpp host/pad.cpp host/simd/vector_kernels.cpp)
target_link_libraries(opconform_ops_host_kernels PUBLIC opconform_abi_headers PRIVATE hwy::hwy TBB::tbb)

# opconform_add_ops_library(<name> SOURCES <back end>... [LIBRARIES ...] [VENDOR_RUNTIME] [MORE_OPERATORS] [MODEL])
# Makes lib<name>.so, which exports the ABI and nothing else. With VENDOR_RUNTIME it holds only the operators, and the
# back end also defines api/descriptors.h for the vendor's handles. With MORE_OPERATORS it exports others than the five.
# A MODEL also exports opconform/model.h.
function(opconform_add_ops_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "VENDOR_RUNTIME;MORE_OPERATORS;MODEL" "" "SOURCES;LIBRARIES")
  add_library(${name} SHARED ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE opconform_ops_api ${arg_LIBRARIES})
  if(NOT arg_VENDOR_RUNTIME)
    target_link_libraries(${name} PRIVATE opconform_ops_runtime)
    target_link_libraries(${name} INTERFACE opconform_abi_headers)
  endif()
  set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  set_property(TARGET ${name} APPEND PROPERTY LINK_DEPENDS "${exports}")
  # nodelete: the library's threads may outlive a dlclose.
  target_link_options(${name} PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,nodelete")
  if(NOT OPCONFORM_SANITIZE) # Clang leaves a sanitizer's runtime to the executable
    target_link_options(${name} PRIVATE "LINKER:--no-undefined")
  endif()
  if(OPCONFORM_BUILD_TESTS AND NOT arg_VENDOR_RUNTIME AND NOT arg_MORE_OPERATORS)
    add_test(NAME ${name}.ExportsExactlyTheAbi
      COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DLIBRARY=$<TARGET_FILE:${name}>"
              "-DINCLUDE=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/include" "-DMODEL=${arg_MODEL}"
              -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/tests/check_exports.cmake")
    set_tests_properties(${name}.ExportsExactlyTheAbi PROPERTIES LABELS unit)
  endif()
endfunction()

opconform_add_ops_library(opconform_host
  SOURCES host/backend.cpp runtime/cpu_memory.cpp LIBRARIES opconform_ops_host_kernels)

# For small calls. GCC copies a plan with `rep movs`, which takes as long to start as a small kernel takes to run, and
# pairs up loads of words that were just stored singly, which stalls them.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(target IN ITEMS ops_protocol ops_api ops_runtime host)
    target_compile_options(opconform_${target} PRIVATE -mstringop-strategy=libcall -fno-plt -fno-tree-slp-vectorize)
  endforeach()
  target_compile_options(opconform_ops_host_kernels PRIVATE -mstringop-strategy=libcall -fno-plt)
endif()

add_subdirectory(npu)
add_subdirectory(torch)
if(OPCONFORM_BUILD_TESTS)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
