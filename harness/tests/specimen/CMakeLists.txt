# A test-only aclnn library that is correct, or wrong in one chosen way; specimen.h says how to choose.
add_library(opconform_specimen_objects OBJECT calls.cpp checks.cpp conditions.cpp described.cpp elementwise.cpp
            held_plans.cpp launch.cpp normal.cpp pair.cpp runtime.cpp usage.cpp)
target_link_libraries(opconform_specimen_objects PUBLIC opconform_abi_headers)

function(opconform_link_specimen name exports)
  add_library(${name} SHARED)
  target_link_libraries(${name} PRIVATE opconform_specimen_objects)
  target_link_options(${name} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${exports}")
  set_target_properties(${name} PROPERTIES LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${exports}")
endfunction()

opconform_link_specimen(opconform_specimen exports.map)
opconform_link_specimen(opconform_specimen_minimal exports_minimal.map)
opconform_link_specimen(opconform_specimen_no_runtime exports_no_runtime.map)
opconform_link_specimen(opconform_specimen_erfc exports_erfc.map)
opconform_link_specimen(opconform_specimen_tensors exports.map)
target_sources(opconform_specimen_tensors PRIVATE tensors/moves.cpp tensors/norms.cpp tensors/reductions.cpp
               tensors/rows.cpp tensors/sums.cpp)

add_library(opconform_specimen_borrower SHARED borrower.cpp)
target_link_libraries(opconform_specimen_borrower PRIVATE opconform_host)
target_link_options(opconform_specimen_borrower PRIVATE LINKER:--no-as-needed)

add_library(opconform_saboteur SHARED saboteur.cpp)
target_link_libraries(opconform_saboteur PRIVATE opconform_host ${CMAKE_DL_LIBS})
target_compile_definitions(opconform_saboteur PRIVATE HOST_LIBRARY="$<TARGET_FILE:opconform_host>")
