# Makes every binary need nothing but glibc 2.34. OPCONFORM_PORTABLE is the prefix of the static dependencies.
#
# The C++ runtime is linked in, not shipped beside the command, where it would displace the one that the library under
# test was built for.

# Neither a toolkit nor PyTorch can travel in the tarball.
set(OPCONFORM_CANN_ROOT OFF)
set(torch_include OFF)

add_library(opconform_old_glibc STATIC "${CMAKE_CURRENT_LIST_DIR}/old_glibc.cpp")
# A program exports only what it is told to, and opconform-fuzz must export libFuzzer's callbacks.
target_link_options(opconform_old_glibc INTERFACE
  "$<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>:LINKER:--exclude-libs=ALL>"
  -static-libstdc++ -static-libgcc "LINKER:--undefined=__wrap_arc4random"
  "LINKER:--wrap=hypot,--wrap=hypotf,--wrap=arc4random,--wrap=_dl_find_object")
link_libraries("$<BUILD_INTERFACE:opconform_old_glibc>")

install(DIRECTORY "${OPCONFORM_PORTABLE}/licenses" DESTINATION share/doc/opconform)
