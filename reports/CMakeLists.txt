find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp html/*.cpp)
add_library(opconform_reports STATIC ${sources})
target_link_libraries(opconform_reports PUBLIC fmt::fmt PRIVATE Boost::headers nlohmann_json::nlohmann_json)
target_include_directories(opconform_reports SYSTEM PRIVATE "${MUSTACHE_INCLUDE_DIR}")
# The fuzz targets replace this object with one that counts its edges.
set_source_files_properties(json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
file(GLOB templates CONFIGURE_DEPENDS html/templates/*)
opconform_embed(opconform_reports html_files.h opconform::reports ${templates})

if(OPCONFORM_BUILD_TESTS)
  opconform_add_gtest(reports_tests SOURCES tests/groups_test.cpp tests/reports_test.cpp tests/speed_test.cpp
                      LIBRARIES opconform_reports rapidcheck)

  # Writes reports of made-up results, for the tests that need a browser or an XML parser.
  add_executable(reports_example tests/example_main.cpp)
  target_link_libraries(reports_example PRIVATE opconform_reports)
  set_target_properties(reports_example PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_compile_options(reports_example PRIVATE -O0)
  add_test(NAME report.in_chromium COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/tests/browser_test" $<TARGET_FILE:reports_example>)
  set_tests_properties(report.in_chromium PROPERTIES LABELS slow TIMEOUT 300 SKIP_RETURN_CODE 77)
endif()
