find_package(Boost 1.81 REQUIRED)
find_package(cereal REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)
find_library(ELF_LIBRARY NAMES libelf.a elf REQUIRED)
find_library(Z_LIBRARY NAMES libz.a z REQUIRED)
find_library(FFI_LIBRARY NAMES libffi_pic.a ffi REQUIRED)
find_path(FFI_INCLUDE_DIR ffi.h REQUIRED)
find_library(MD_LIBRARY NAMES libmd.a md REQUIRED)

# Each folder that the file `layers` names is a library, which may use only those before it. `check-layers` tests that.
file(STRINGS layers layers REGEX "^[a-z]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS layers)
set(below opconform_abi_headers opconform_oracle opconform_reports)
foreach(layer IN LISTS layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")
  add_library(opconform_harness_${layer} STATIC ${sources})
  target_link_libraries(opconform_harness_${layer} PUBLIC ${below})
  set(below opconform_harness_${layer})
endforeach()

target_include_directories(opconform_harness_device SYSTEM PRIVATE "${FFI_INCLUDE_DIR}")
target_link_libraries(opconform_harness_device PRIVATE ${ELF_LIBRARY} ${Z_LIBRARY} ${FFI_LIBRARY} ${CMAKE_DL_LIBS})
target_link_libraries(opconform_harness_check PRIVATE Boost::headers)
target_link_libraries(opconform_harness_generate PUBLIC rapidcheck)
target_link_libraries(opconform_harness_formats PRIVATE nlohmann_json::nlohmann_json)
target_link_libraries(opconform_harness_run PRIVATE Boost::headers cereal::cereal ${MD_LIBRARY} Threads::Threads)
# libbacktrace comes with GCC, in a folder whose other headers are for GCC alone.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libbacktrace.a OUTPUT_VARIABLE backtrace
                OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET backtrace PARENT_PATH gcc_folder)
find_library(BACKTRACE_LIBRARY NAMES libbacktrace.a backtrace HINTS "${gcc_folder}" REQUIRED)
find_file(BACKTRACE_HEADER backtrace.h HINTS "${gcc_folder}/include" REQUIRED)
configure_file("${BACKTRACE_HEADER}" "${PROJECT_BINARY_DIR}/generated/backtrace.h" COPYONLY)
target_link_libraries(opconform_harness_run PRIVATE ${BACKTRACE_LIBRARY} ${CMAKE_DL_LIBS})
target_compile_definitions(opconform_harness_cli PUBLIC OPCONFORM_VERSION="${PROJECT_VERSION}")

file(GLOB golden_files CONFIGURE_DEPENDS ../golden/*.txt ../golden/regressions/*.json)
opconform_embed(opconform_harness_formats golden_files.h opconform::harness::golden ${golden_files})
file(GLOB catalogue_files CONFIGURE_DEPENDS ../catalogue/*.json)
opconform_embed(opconform_harness_formats shipped_operators.h opconform::harness::shipped ${catalogue_files})
opconform_embed(opconform_harness_formats reproducer_template.h opconform::harness::reproducer formats/reproducer.mustache)
opconform_embed(opconform_harness_run npu_accuracy.h opconform::harness::npu_accuracy ../ops/npu/accuracy.json)
# Each module may import those before it.
set(python_modules call functions vendor allowance server)
list(TRANSFORM python_modules REPLACE ".+" "operators/python/opconform_\\0.py")
opconform_embed(opconform_harness_run python_script.h opconform::harness::python_script operators/python/start.py
                ${python_modules})

opconform_vectorize(base/data.cpp base/dtype.cpp check/independence.cpp check/normality.cpp
                    operators/random/checker.cpp)

add_executable(opconform cli/main.cpp)
target_link_libraries(opconform PRIVATE opconform_harness_cli CLI11::CLI11)

if(OPCONFORM_BUILD_TESTS)
  add_subdirectory(tests)
endif()
