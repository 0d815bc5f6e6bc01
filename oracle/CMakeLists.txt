find_package(Boost 1.81 REQUIRED)

add_library(opconform_oracle STATIC annex_g.cpp distributions.cpp error.cpp screen.cpp spelling.cpp
            formula/bessel.cpp formula/builder.cpp formula/function.cpp formula/multiprecision.cpp formula/parser.cpp
            tensor/evaluation.cpp tensor/tensor_parser.cpp tensor/tracer.cpp)
target_link_libraries(opconform_oracle PRIVATE Boost::headers)
opconform_vectorize(screen.cpp tensor/evaluation.cpp)

if(OPCONFORM_BUILD_TESTS)
  find_library(MPC_LIBRARY mpc REQUIRED)
  find_library(MPFR_LIBRARY mpfr REQUIRED)
  opconform_add_gtest(oracle_tests SOURCES tests/cross_check_test.cpp tests/error_test.cpp tests/formula_test.cpp
                      LIBRARIES opconform_oracle ${MPC_LIBRARY} ${MPFR_LIBRARY})
  # The tests write an input as a bare number, for which Clang alone asks for braces.
  target_compile_options(oracle_tests PRIVATE -Wno-missing-braces)
endif()
