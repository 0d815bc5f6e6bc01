# opconform_embed(<target> <header> <namespace> <file>...)
# Gives <target> a generated <header> with `kEmbeddedFiles`, the names and contents of the text files.
function(opconform_embed target header namespace)
  set(entries "")
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path)
    cmake_path(GET path FILENAME name)
    file(READ "${path}" content)
    string(APPEND entries "    {\"${name}\", R\"embedded(${content})embedded\"sv},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  endforeach()
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/${header}" @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace @namespace@ {
using namespace std::string_view_literals;
struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};
inline constexpr EmbeddedFile kEmbeddedFiles[] = {
@entries@};
}
]])
  target_include_directories(${target} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/generated")
endfunction()
