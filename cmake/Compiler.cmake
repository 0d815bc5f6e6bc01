# Settings that every target of this project is compiled with.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# Clang 14, the default of Debian 12, cannot compile the views of libstdc++, and says so in pages of errors.
include(CheckCXXSourceCompiles)
check_cxx_source_compiles("#include <ranges>\nint main() { int a[] = {0}; return *std::views::reverse(a).begin(); }"
                          OPCONFORM_HAS_VIEWS)
if(NOT OPCONFORM_HAS_VIEWS)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} cannot compile the range views of C++20. "
          "Build opconform with GCC 12 or Clang 19, or later. `opconform fuzz` needs only Clang's libFuzzer, "
          "which may be that of Clang 14.")
endif()

if(PROJECT_IS_TOP_LEVEL)
  find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    unset(CMAKE_CXX_COMPILER_LAUNCHER CACHE)
  endif()
endif()

# Unoptimised, the oracle and the kernels are too slow to use, whatever the project that fetched them is built as.
if(NOT PROJECT_IS_TOP_LEVEL OR NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()

include_directories("${PROJECT_SOURCE_DIR}")

# Error bounds count every rounding, so the compiler may not fuse any away.
add_compile_options(-ffp-contract=off)
# Designated initializers leave out the fields that keep their defaults.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(OPCONFORM_WERROR)
  add_compile_options(-Werror)
endif()
if(OPCONFORM_SANITIZE)
  add_compile_options(-fsanitize=${OPCONFORM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${OPCONFORM_SANITIZE})
  # A sanitizer cannot see an index that is past a vector's size but inside its capacity.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()

# Makes `#pragma omp simd` count in these files. Under a sanitizer a loop stays scalar, which Clang would warn of.
function(opconform_vectorize)
  set_source_files_properties(${ARGN} PROPERTIES
    COMPILE_OPTIONS "-fopenmp-simd;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>")
endfunction()
