# The public headers, laid out as in the CANN toolkit.
add_library(opconform_abi_headers INTERFACE)
target_include_directories(opconform_abi_headers INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
