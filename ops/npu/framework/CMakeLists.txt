# The framework that runs a user's Ascend C operator on the model, and the kit that builds the operator against it.
add_library(opconform_framework SHARED definition.cpp diagnostics.cpp generate.cpp launch.cpp plan.cpp probes.cpp
                                       prototype.cpp staging.cpp template_keys.cpp trace.cpp ../../runtime/cpu_memory.cpp)
target_sources(opconform_framework PRIVATE build_settings.cpp tiling_data.cpp)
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

# Each of the vendor's names after the first is a header that only includes the first.
function(opconform_forward_headers own)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT "${kit}/include/${name}" CONTENT "#include \"${own}\"\n")
  endforeach()
endfunction()
set(api ops/npu/framework/api)
opconform_forward_headers(${api}/dtypes.h graph/c_types.h kernel_tiling/kernel_tiling.h)
opconform_forward_headers(${api}/template_keys.h ascendc/host_api/tiling/template_argument.h tiling/template_argument.h)
opconform_forward_headers(${api}/host.h
  register/op_def.h register/op_def_registry.h register/op_impl_registry.h register/tilingdata_base.h securec.h
  graph/types.h graph/utils/type_utils.h platform/platform_ascendc.h platform/platform_info.h
  tiling/platform/platform_ascendc.h tiling/tiling_api.h op_host/tiling_base_util.h op_host/tiling_util.h
  tiling/broadcast/broadcast_tiling.h lib/math/sin_tiling.h lib/math/cos_tiling.h op_host/tiling_templates_registry.h log/log.h op_common/log/log.h)
foreach(name IN ITEMS infer_shape_context infer_datatype_context tiling_context tiling_parse_context shape storage_shape
                      infer_shape_range_context tensor continuous_vector)
  opconform_forward_headers(${api}/host.h exe_graph/runtime/${name}.h runtime/${name}.h)
endforeach()
foreach(name IN ITEMS util/math_util util/platform_util util/shape_util util/const_util util/opbase_export
                      infershape_elewise_util infershape_broadcast_util)
  opconform_forward_headers(${api}/host.h ${name}.h op_host/${name}.h op_common/op_host/${name}.h)
endforeach()
foreach(name IN ITEMS acos acosh asin asinh atan atanh ceil cos cosh erf erfc floor log power round sign sin sinh tan tanh trunc)
  opconform_forward_headers(kernel_operator.h lib/math/${name}.h adv_api/math/${name}.h)
endforeach()
opconform_forward_headers(kernel_operator.h lib/pad/broadcast.h adv_api/pad/broadcast.h)
