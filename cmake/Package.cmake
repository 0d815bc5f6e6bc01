# What other projects get, the same through FetchContent as from an installation, and the installation itself.

add_executable(opconform::opconform ALIAS opconform)
add_library(opconform::host ALIAS opconform_host)
set_target_properties(opconform_host PROPERTIES EXPORT_NAME host)
set_target_properties(opconform_abi_headers PROPERTIES EXPORT_NAME headers)
add_library(opconform::headers ALIAS opconform_abi_headers)
add_library(opconform::model ALIAS opconform_model)
set_target_properties(opconform_model PROPERTIES EXPORT_NAME model)
include("${CMAKE_CURRENT_LIST_DIR}/AddTests.cmake")

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# The command looks for its libraries in ../lib, so the folders are fixed and not those of GNUInstallDirs.
install(TARGETS opconform opconform_host opconform_abi_headers EXPORT opconformTargets
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib INCLUDES DESTINATION include/opconform)
install(TARGETS opconform_model EXPORT opconformTargets LIBRARY DESTINATION lib)
foreach(library IN ITEMS opconform_npu_sim opconform_npu opconform_torch)
  if(TARGET ${library})
    install(TARGETS ${library} LIBRARY DESTINATION lib)
  endif()
endforeach()
if(TARGET opconform_framework)
  install(TARGETS opconform_framework LIBRARY DESTINATION lib)
  install(DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opconform/kernel" DESTINATION lib/opconform
          PATTERN build-operator EXCLUDE)
  install(TARGETS build-operator RUNTIME DESTINATION lib/opconform/kernel)
endif()
if(TARGET opconform-fuzz)
  install(TARGETS opconform-fuzz RUNTIME DESTINATION bin)
endif()
install(PROGRAMS harness/run/slurm-array DESTINATION share/opconform)
if(TARGET opconform_npu)
  set_target_properties(opconform_npu PROPERTIES INSTALL_RPATH "$ORIGIN;${OPCONFORM_CANN_ROOT}/lib64")
  install(FILES "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libopconform_npu_launchers.so" DESTINATION lib)
endif()
install(DIRECTORY ops/include/ DESTINATION include/opconform)
install(DIRECTORY golden DESTINATION share/opconform OPTIONAL)
install(FILES ops/npu/accuracy.json DESTINATION share/opconform RENAME npu-accuracy.json)
install(FILES README.md README.zh-CN.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/doc/opconform OPTIONAL)
install(DIRECTORY docs examples DESTINATION share/doc/opconform)

# The toolkit is relative links, so the process holds one library under whichever names it is loaded.
set(toolkit "${PROJECT_BINARY_DIR}/staging/toolkit")
file(MAKE_DIRECTORY "${toolkit}/lib64")
file(CREATE_LINK ../../../include/opconform "${toolkit}/include" SYMBOLIC)
foreach(name IN ITEMS acl_rt ascendcl nnopbase opapi opapi_math opapi_nn opconform_host)
  file(CREATE_LINK ../../../libopconform_host.so "${toolkit}/lib64/lib${name}.so" SYMBOLIC)
endforeach()
install(DIRECTORY "${toolkit}" DESTINATION lib/opconform)

include(CMakePackageConfigHelpers)
set(version_file "${PROJECT_BINARY_DIR}/staging/opconformConfigVersion.cmake")
write_basic_package_version_file("${version_file}" COMPATIBILITY SameMinorVersion)
install(EXPORT opconformTargets NAMESPACE opconform:: DESTINATION lib/cmake/opconform)
install(FILES cmake/opconformConfig.cmake cmake/AddTests.cmake "${version_file}" DESTINATION lib/cmake/opconform)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "opconform-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
if(NOT OPCONFORM_PORTABLE)
  string(APPEND CPACK_PACKAGE_FILE_NAME "-system-libs")
endif()
include(CPack)

if(OPCONFORM_BUILD_TESTS)
  add_test(NAME install.works_from_any_prefix
           COMMAND "${CMAKE_CURRENT_LIST_DIR}/tests/install_test" "${PROJECT_BINARY_DIR}")
  set_tests_properties(install.works_from_any_prefix PROPERTIES LABELS slow TIMEOUT 600)
  # The tarballs and FetchContent are built this way, without the packages that the tests happen to find.
  add_test(NAME install.configures_without_the_tests
           COMMAND "${CMAKE_COMMAND}" --fresh -S "${PROJECT_SOURCE_DIR}" -B "${PROJECT_BINARY_DIR}/without-tests"
                   -G "${CMAKE_GENERATOR}" -DOPCONFORM_BUILD_TESTS=OFF)
  set_tests_properties(install.configures_without_the_tests PROPERTIES LABELS slow)
endif()
