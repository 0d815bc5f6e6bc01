add_library(opconform_harness_import STATIC
  atk.cpp csv.cpp document.cpp field.cpp import.cpp python_literal.cpp ttk.cpp vendor.cpp waivers.cpp)
target_link_libraries(opconform_harness_import PUBLIC opconform_harness_core opconform_reports)

if(OPCONFORM_BUILD_TESTS)
  opconform_add_gtest(import_tests SOURCES tests/import_test.cpp
                      LIBRARIES opconform_harness_import)
endif()
