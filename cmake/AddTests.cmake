# opconform_add_tests(<library or folder> [OPERATORS <name>...] [WITH <library>...] [LEVEL <level>] [ACCURACY <standard>]
#                     [WAIVERS <file>] [SUPPORTS <file>] [OPERATOR_FILES <file>...] [ARGS <argument>...])
#
# Adds ctest tests with the label `conformance` that judge a shared library, given as a target or a path: one test for
# each of the OPERATORS, or else one for those of the OPERATOR_FILES, or else one for the five. The name `exported` stands
# for `--op all`. WITH names further libraries to load, such as a runtime that <library> does not link.
# A folder holds an Ascend C operator, as for `--kernel`; its one entry of OPERATORS names what it computes.
# A source file, or a folder, may also be a program that launches its own kernels.
# LEVEL defaults to quick, unless ARGS has --cases.
# Each test leaves its report in opconform/<test>/ in the current binary folder.
function(opconform_add_tests library)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LEVEL;ACCURACY;WAIVERS;SUPPORTS" "OPERATORS;OPERATOR_FILES;WITH;ARGS")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "opconform_add_tests cannot use: ${arg_UNPARSED_ARGUMENTS} ${arg_KEYWORDS_MISSING_VALUES}")
  endif()

  set(files "")
  foreach(item IN LISTS library arg_WITH)
    if(TARGET "${item}")
      list(APPEND files "$<TARGET_FILE:${item}>")
    else()
      cmake_path(ABSOLUTE_PATH item)
      list(APPEND files "${item}")
    endif()
  endforeach()
  list(JOIN files "," files)

  if(arg_LEVEL)
    list(PREPEND arg_ARGS --level ${arg_LEVEL})
  elseif(NOT arg_ARGS MATCHES "(^|;)--(cases|level)($|[;=])")
    list(PREPEND arg_ARGS --level quick)
  endif()
  set(flag --target)
  if(IS_DIRECTORY "${files}" OR files MATCHES "\\.(asc|cpp)$")
    set(flag --kernel)
    string(REGEX REPLACE "/+$" "" library "${files}")
  endif()
  set(arguments run ${flag} "${files}")
  foreach(option IN ITEMS accuracy waivers supports)
    string(TOUPPER ${option} keyword)
    if(arg_${keyword})
      list(APPEND arguments --${option} "${arg_${keyword}}")
    endif()
  endforeach()

  foreach(file IN LISTS arg_OPERATOR_FILES)
    list(APPEND arguments --operators "${file}")
  endforeach()

  cmake_path(GET library STEM name)
  string(MAKE_C_IDENTIFIER "${name}" name)
  if(NOT arg_OPERATORS)
    set(arg_OPERATORS all)
  endif()
  foreach(operator IN LISTS arg_OPERATORS)
    set(test conformance.${name}.${operator})
    set(narrowing "")
    if(operator STREQUAL "exported")
      set(narrowing --op all)
    elseif(NOT operator STREQUAL "all")
      set(narrowing --op ${operator})
    endif()
    # Relative names of waivers, limits and cases are those of the caller's folder.
    add_test(NAME ${test} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMAND opconform::opconform ${arguments} ${narrowing} --out "${CMAKE_CURRENT_BINARY_DIR}/opconform/${test}"
              ${arg_ARGS})
    set_tests_properties(${test} PROPERTIES LABELS conformance)
  endforeach()
endfunction()
