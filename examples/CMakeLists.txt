# A project that judges its operators through ctest. docs/tutorial.md goes through it.
cmake_minimum_required(VERSION 3.22)
project(opconform_examples LANGUAGES CXX)
find_package(opconform REQUIRED)
enable_testing()

# The library has only its operator. opconform::host lends it the runtime: tensors, memory and streams.
add_library(myops SHARED library/softsign.cpp)
target_compile_features(myops PRIVATE cxx_std_17)
target_link_libraries(myops PRIVATE opconform::host)
opconform_add_tests(myops OPERATOR_FILES library/operators.json)

# Ascend C operators are judged from their source folders.
opconform_add_tests(kernels/squared_difference OPERATOR_FILES kernels/squared_difference/operators.json)
opconform_add_tests(kernels/leaky_relu_custom OPERATORS leaky_relu)
opconform_add_tests(kernels/rms_norm_custom OPERATORS rms_norm)

# A program that launches with <<<>>> is judged on its own calls.
opconform_add_tests(kernels/scale_add.asc ARGS -- 5000)
