include("${CMAKE_CURRENT_LIST_DIR}/opconformTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddTests.cmake")
