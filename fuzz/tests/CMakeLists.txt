# Each target replays its corpus. Where its code counts edges, it also fuzzes for a fixed number of runs.
foreach(entry IN ITEMS calls:20000 sequences:5000 bindings:5000 differential:1500 runtime:3000 views:20000 cases:10000 atk:10000
                       ttk:10000 waivers:10000 supports:5000 accuracy:10000 operators:3000 results:2000)
  string(REPLACE ":" ";" entry ${entry})
  list(POP_FRONT entry name runs)
  set(corpus "${PROJECT_SOURCE_DIR}/fuzz/corpus/${name}")
  add_test(NAME fuzz.replay.${name} COMMAND opconform-fuzz-self ${name} "--replay=${corpus}")
  set_tests_properties(fuzz.replay.${name} PROPERTIES LABELS "fuzz;corpus" TIMEOUT 600)
  if(guided AND OPCONFORM_LIBFUZZER)
    add_test(NAME fuzz.bounded.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/bounded-run"
             $<TARGET_FILE:opconform-fuzz-self> ${name} ${runs} "${corpus}" "${CMAKE_CURRENT_BINARY_DIR}/${name}")
    set_tests_properties(fuzz.bounded.${name} PROPERTIES LABELS fuzz TIMEOUT 600)
  endif()
endforeach()

# A replay must be able to fail: to a parser, the bytes of another target's corpus are junk.
foreach(name IN ITEMS cases atk ttk waivers supports accuracy operators results)
  add_test(NAME fuzz.replay.${name}_refuses_junk
           COMMAND opconform-fuzz-self ${name} "--replay=${PROJECT_SOURCE_DIR}/fuzz/corpus/views")
  set_tests_properties(fuzz.replay.${name}_refuses_junk PROPERTIES LABELS fuzz PASS_REGULAR_EXPRESSION "too much of .* was refused")
endforeach()

if(OPCONFORM_LIBFUZZER)
  opconform_add_gtest(campaign_tests SOURCES campaign_test.cpp LIBRARIES opconform_trial LABEL slow)
  add_test(NAME fuzz.campaign_on_the_host_library COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/own-campaign"
           $<TARGET_FILE:opconform> "${CMAKE_CURRENT_BINARY_DIR}/campaign" $<BOOL:${guided}>)
  set_tests_properties(fuzz.campaign_on_the_host_library PROPERTIES LABELS "fuzz;route" TIMEOUT 600)
  find_program(OPCONFORM_CLANG NAMES clang++ clang++-19)
  if(OPCONFORM_CLANG AND NOT OPCONFORM_SANITIZE)
    add_test(NAME fuzz.campaign_on_an_instrumented_library
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/instrumented-campaign" $<TARGET_FILE:opconform>
                     $<TARGET_FILE:opconform_host> "${OPCONFORM_CLANG}" "${CMAKE_CURRENT_BINARY_DIR}/instrumented")
    set_tests_properties(fuzz.campaign_on_an_instrumented_library PROPERTIES LABELS fuzz TIMEOUT 600)
  endif()
endif()
