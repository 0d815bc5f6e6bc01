# usage: cmake -DOPCONFORM_OUT=FOLDER [-DNAME=VALUE]... -P read-project.cmake
#
# Runs the CMakeLists.txt of the working folder as a script, with no toolkit, and with FOLDER as its build folder.
# Each line of FOLDER/targets.txt then has a target, a property and a value, with tabs between them. * is any target.
cmake_minimum_required(VERSION 3.16)
set(CMAKE_BINARY_DIR "${OPCONFORM_OUT}")
set(CMAKE_CURRENT_BINARY_DIR "${OPCONFORM_OUT}")
file(WRITE "${OPCONFORM_OUT}/targets.txt" "")

function(opconform_note target property)
  foreach(value IN LISTS ARGN)
    if(value MATCHES "^(PRIVATE|PUBLIC|INTERFACE|SYSTEM|BEFORE|AFTER|STATIC|SHARED|OBJECT|EXCLUDE_FROM_ALL)$")
      continue()
    endif()
    # A script cannot evaluate generator expressions. All languages are compiled alike, so a test of that holds.
    string(REGEX REPLACE "^\\$<(\\$<COMPILE_LANGUAGE:[A-Z,]*>|BUILD_INTERFACE):" "" value "${value}")
    if(value MATCHES "\\$<")
      file(APPEND "${OPCONFORM_OUT}/targets.txt" "${target}\tignored\t${value}\n")
      continue()
    endif()
    string(REGEX REPLACE ">$" "" value "${value}")
    if(property MATCHES "source|include")
      get_filename_component(value "${value}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
    endif()
    file(APPEND "${OPCONFORM_OUT}/targets.txt" "${target}\t${property}\t${value}\n")
  endforeach()
endfunction()

# Defines the command. Its body gets the arguments as ${ARGV}.
function(opconform_define command body)
  file(WRITE "${OPCONFORM_OUT}/command.cmake" "function(${command})\n${body}\nendfunction()")
  include("${OPCONFORM_OUT}/command.cmake")
endfunction()

opconform_define(add_executable [[opconform_note(${ARGV0} kind executable)
                                  add_library(${ARGV})]])
foreach(pair IN ITEMS add_library:source target_sources:source target_include_directories:include
                      target_compile_definitions:define target_compile_options:option target_link_libraries:link)
  string(REPLACE ":" ";" pair ${pair})
  list(POP_FRONT pair command)
  opconform_define(${command} "list(POP_FRONT ARGV target)\nopconform_note(\${target} ${pair} \${ARGV})")
endforeach()
# The builder takes only the options that it knows, so the other words of a property do no harm.
foreach(pair IN ITEMS include_directories:include add_compile_definitions:define add_definitions:option
                      add_compile_options:option set_target_properties:option set_source_files_properties:option)
  string(REPLACE ":" ";" pair ${pair})
  list(POP_FRONT pair command)
  opconform_define(${command} "opconform_note(* ${pair} \${ARGV})")
endforeach()
foreach(command IN ITEMS add_custom_command add_custom_target add_dependencies add_link_options add_test enable_language
                         enable_testing find_package install link_directories link_libraries set_property
                         set_tests_properties target_compile_features target_link_directories target_link_options)
  opconform_define(${command} "")
endforeach()

macro(project name)
  set(PROJECT_NAME ${name})
  set(PROJECT_SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  set(PROJECT_BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}")
endmacro()
function(configure_file input output)
  get_filename_component(input "${input}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  get_filename_component(output "${output}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  _configure_file("${input}" "${output}" ${ARGN})
endfunction()
function(add_subdirectory opconform_folder)
  get_filename_component(CMAKE_CURRENT_SOURCE_DIR "${opconform_folder}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  include("${CMAKE_CURRENT_SOURCE_DIR}/CMakeLists.txt")
  opconform_note(* option ${CMAKE_CXX_FLAGS} ${CMAKE_ASC_FLAGS})
  if(CMAKE_CXX_STANDARD MATCHES "^2")
    opconform_note(* option -std=c++${CMAKE_CXX_STANDARD})
  endif()
endfunction()

add_subdirectory(.)
