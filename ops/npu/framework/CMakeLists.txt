# The framework that runs a user's Ascend C operator on the model, and the kit that builds the operator against it.
add_library(opconform_framework SHARED definition.cpp diagnostics.cpp generate.cpp launch.cpp plan.cpp probes.cpp
                                       prototype.cpp staging.cpp template_keys.cpp trace.cpp ../../runtime/cpu_memory.cpp)
target_sources(opconform_framework PRIVATE build_settings.cpp platform.cpp tiling_data.cpp)
# Kernels call all of the model. It goes in as objects, since the tarball's link hides whatever comes from an archive.
target_sources(opconform_framework PRIVATE $<TARGET_OBJECTS:opconform_npu_model>)
target_link_libraries(opconform_framework PRIVATE opconform_ops_runtime opconform_model_platform ${CMAKE_DL_LIBS})
target_link_options(opconform_framework PRIVATE "LINKER:-z,nodelete")
# A sanitizer's runtime is in the executable.
if(NOT OPCONFORM_SANITIZE)
  target_link_options(opconform_framework PRIVATE "LINKER:--no-undefined")
endif()

# The command finds the kit beside its libraries, in the build tree as in an installation.
set(kit "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opconform/kernel")
configure_file(generator_main.cpp "${kit}/generator_main.cpp" COPYONLY)
configure_file(../model/include/kernel_operator.h "${kit}/include/kernel_operator.h" COPYONLY)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" api/*.h ../model/api/*.h)
foreach(header IN LISTS headers)
  configure_file("${PROJECT_SOURCE_DIR}/${header}" "${kit}/include/${header}" COPYONLY)
endforeach()
foreach(header IN ITEMS acl/acl_base.h aclnn/acl_meta.h)
  configure_file("../../include/${header}" "${kit}/include/${header}" COPYONLY)
endforeach()

include(VendorHeaders.cmake)
