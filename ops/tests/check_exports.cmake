# Fails unless LIBRARY exports exactly the functions that the headers under INCLUDE declare. Only a MODEL has its own.
file(GLOB_RECURSE headers "${INCLUDE}/*.h")
list(REMOVE_ITEM headers "${INCLUDE}/opconform/diagnostics.h") # only for an operator that is built from source
if(NOT MODEL)
  list(REMOVE_ITEM headers "${INCLUDE}/opconform/model.h")
endif()
foreach(header IN LISTS headers)
  file(READ "${header}" text)
  string(REGEX MATCHALL "\nACL_FUNC_VISIBILITY [^(]+" declarations "${text}")
  list(TRANSFORM declarations REPLACE ".*[ \n]" "")
  list(APPEND declared ${declarations})
endforeach()

execute_process(COMMAND "${NM}" --dynamic --defined-only --format=posix "${LIBRARY}"
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" exported "${symbols}")
list(TRANSFORM exported REPLACE " .*" "")

set(missing ${declared})
list(REMOVE_ITEM missing ${exported})
set(extra ${exported})
list(REMOVE_ITEM extra ${declared})
if(NOT declared OR missing OR extra)
  message(FATAL_ERROR "Declared but not exported: ${missing}\nExported but not declared: ${extra}")
endif()
