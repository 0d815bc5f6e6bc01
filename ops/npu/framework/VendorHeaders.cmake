# The names of the toolkit's headers. Each is made in the kit as a file that only includes one of ours.

# opconform_forward(<our header> [UNDER <folder>...] NAMES <name without .h>...)
function(opconform_forward own)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "UNDER;NAMES")
  if(NOT arg_UNDER)
    set(arg_UNDER .)
  endif()
  foreach(folder IN LISTS arg_UNDER)
    foreach(name IN LISTS arg_NAMES)
      file(CONFIGURE OUTPUT "${kit}/include/${folder}/${name}.h" CONTENT "#include \"${own}\"\n")
    endforeach()
  endforeach()
endfunction()
set(api ops/npu/framework/api)

# Both sides
opconform_forward(${api}/dtypes.h NAMES graph/c_types kernel_tiling/kernel_tiling)
opconform_forward(${api}/template_keys.h UNDER ascendc/host_api/tiling tiling utils/tiling NAMES template_argument)

# metadef, the graph engine and the runtime
opconform_forward(${api}/host.h NAMES securec base/err_msg platform_ascendc tiling_api tiling/tiling_api)
opconform_forward(${api}/host.h UNDER register
  NAMES op_def op_def_registry op_impl_registry op_impl_kernel_registry register register_types tilingdata_base)
opconform_forward(${api}/host.h UNDER graph
  NAMES ascend_string error_codes ge_error_codes graph operator tensor types utils/type_utils)
opconform_forward(${api}/graph_prototype.h NAMES graph/operator_reg)
opconform_forward(${api}/host.h UNDER exe_graph/runtime runtime
  NAMES compute_node_info continuous_vector extended_kernel_context infer_datatype_context infer_shape_context
        infer_shape_range_context kernel_context kernel_run_context range runtime_attrs runtime_tensor shape storage_format
        storage_shape stride tensor tiling_context tiling_data tiling_parse_context)
opconform_forward(${api}/host.h UNDER platform
  NAMES platform_ascendc platform_info platform_info_def platform_infos_def soc_spec)
opconform_forward(${api}/host.h UNDER tiling utils/tiling NAMES platform/platform_ascendc)
opconform_forward(${api}/logging.h NAMES base/alog_pub base/dlog_pub base/log_types toolchain/slog dlog_pub slog)

# opbase
set(host_folders . op_host op_common/op_host)
opconform_forward(${api}/host.h UNDER . op_common NAMES log/log log/error_code)
opconform_forward(${api}/host.h UNDER ${host_folders}
  NAMES util/const_util util/math_util util/opbase_export util/platform_util util/shape_util infershape_broadcast_util
        infershape_elewise_util infershape_reduce_util)
opconform_forward(${api}/host.h UNDER . aclnn NAMES opdev/platform)
opconform_forward(${api}/host_numbers.h UNDER ${host_folders} NAMES util/bfloat16 util/fp16)
opconform_forward(${api}/tiling_base.h UNDER ${host_folders} NAMES tiling_base_class)
opconform_forward(${api}/tiling_utilities.h UNDER ${host_folders} NAMES tiling_base_util)
opconform_forward(${api}/kernel_utilities.h UNDER op_kernel op_common/op_kernel NAMES math_util platform_util)
opconform_forward(${api}/atvoss.h UNDER atvoss op_common/atvoss
  NAMES broadcast/broadcast_tiling elewise/elewise_base_struct elewise/elewise_tiling reduce/reduce_tiling
        reduce/reduce_tiling_data)
# The repositories' own, for a folder that was copied out of one.
opconform_forward(${api}/tiling_utilities.h UNDER op_host NAMES tiling_templates_registry tiling_util)

# The basic API
set(interfaces atomic block_sync cache common data_copy determine_compute_sync dump_tensor limits list_tensor proposal
    scalar set_atomic swap_mem sys_var utils vec_bilinearinterpolation vec_binary vec_binary_scalar vec_brcb vec_cmpsel
    vec_createvecindex vec_duplicate vec_gather vec_gather_mask vec_mulcast vec_reduce vec_scatter vec_ternary_scalar
    vec_transpose vec_unary vec_vconv vec_vpadding)
list(TRANSFORM interfaces REPLACE ".+" "operator_\\0_intf")
set(basic ${interfaces} base_types basic_intf common event log macros operator_intf struct_binary struct_brcb
    struct_data_copy struct_gather struct_proposal struct_transpose struct_unary struct_vdeq tensor tpipe type utils vec_intf)
list(TRANSFORM basic PREPEND kernel_)
opconform_forward(kernel_operator.h UNDER . basic_api NAMES ${basic})
opconform_forward(kernel_operator.h UNDER utils
  NAMES debug/asc_assert debug/asc_dump debug/asc_printf std/algorithm std/cmath std/tuple std/type_traits std/utility)
opconform_forward(kernel_operator.h UNDER impl/dav_c220 dav_c220 NAMES kernel_operator_reg_others_impl)
opconform_forward(${api}/no_cube.h NAMES lib/matmul_intf lib/matrix/matmul/matmul adv_api/matmul_intf adv_api/kernel_api)

# The high-level API. A function has a header, an older one for it, and one for its tiling.
function(opconform_forward_library group)
  foreach(name IN LISTS ARGN)
    opconform_forward(kernel_operator.h UNDER lib adv_api NAMES ${group}/${name})
    opconform_forward(kernel_operator.h UNDER lib NAMES ${group}/kernel_operator_${name}_intf)
    opconform_forward(${api}/host.h UNDER lib adv_api NAMES ${group}/${name}_tiling)
  endforeach()
endfunction()
opconform_forward_library(math acos acosh asin asinh atan atanh axpy ceil clamp cos cosh cumsum digamma erf erfc exp floor
                          fmod frac lgamma log power round sign sin sinh tan tanh trunc xor)
opconform_forward_library(activation geglu gelu logsoftmax reglu sigmoid silu simplesoftmax softmax softmaxflash
                          softmaxflashv2 softmaxgrad swiglu swish)
opconform_forward_library(normalization batchnorm deepnorm groupnorm layernorm layernormgrad layernormgradbeta normalize
                          rmsnorm welfordfinalize)
opconform_forward_library(quantization ascend_antiquant ascend_dequant ascend_quant)
opconform_forward_library(reduce mean reduce reduce_xor_sum sum)
opconform_forward_library(filter dropout)
opconform_forward_library(index arithprogression)
opconform_forward_library(pad broadcast pad)
opconform_forward_library(select selectwithbytesmask)
opconform_forward_library(sort sort topk)
opconform_forward_library(transpose confusion_transpose)
# Older releases gave these a folder each.
foreach(name IN ITEMS gelu sigmoid silu softmax swiglu swish)
  opconform_forward(kernel_operator.h NAMES lib/${name}/kernel_operator_${name}_intf)
endforeach()
opconform_forward(${api}/host.h UNDER tiling NAMES broadcast/broadcast_tiling softmax/softmax_tiling sort/sort_tiling_intf)
