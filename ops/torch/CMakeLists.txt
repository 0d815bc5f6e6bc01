# PyTorch's own CMake package asks for much that two libraries and their headers do not need.
set(OPCONFORM_TORCH_ROOT "" CACHE PATH "Prefix of a libtorch installation, if it is not the system's")
find_path(torch_include ATen/ATen.h HINTS "${OPCONFORM_TORCH_ROOT}/include" NO_CACHE)
find_library(torch_cpu torch_cpu HINTS "${OPCONFORM_TORCH_ROOT}/lib" NO_CACHE)
if(NOT torch_include OR NOT torch_cpu)
  if(OPCONFORM_TORCH_ROOT)
    message(FATAL_ERROR "OPCONFORM_TORCH_ROOT is ${OPCONFORM_TORCH_ROOT}, which holds no libtorch")
  endif()
  return()
endif()

add_library(opconform_ops_aten STATIC aten.cpp term.cpp)
target_include_directories(opconform_ops_aten SYSTEM PRIVATE "${torch_include}")
# Named by flags, so that the folder may also supply other libraries: conda-forge's build needs its own C++ runtime.
cmake_path(GET torch_cpu PARENT_PATH torch_folder)
target_link_libraries(opconform_ops_aten PUBLIC opconform_abi_headers
  PRIVATE "-L${torch_folder}" "-Wl,-rpath,${torch_folder}" -ltorch_cpu -lc10 -l:libstdc++.so.6)

opconform_add_ops_library(opconform_torch SOURCES backend.cpp catalogue.cpp ../runtime/cpu_memory.cpp
                          LIBRARIES opconform_ops_aten MORE_OPERATORS)
target_sources(opconform_torch PRIVATE movement.cpp planner.cpp products.cpp reductions.cpp selection.cpp)
set_target_properties(opconform_torch PROPERTIES INSTALL_RPATH "$ORIGIN;${torch_folder}")

# A process has one C++ runtime. If libtorch brings its own, a program that loads this library must start with that one,
# by having this folder in its run path.
if(OPCONFORM_TORCH_ROOT AND EXISTS "${torch_folder}/libstdc++.so.6")
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/runtime")
  file(CREATE_LINK "${torch_folder}/libstdc++.so.6" "${CMAKE_CURRENT_BINARY_DIR}/runtime/libstdc++.so.6" SYMBOLIC)
  set(OPCONFORM_TORCH_RUNTIME "${CMAKE_CURRENT_BINARY_DIR}/runtime" CACHE INTERNAL "")
else()
  unset(OPCONFORM_TORCH_RUNTIME CACHE)
endif()
