find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)
find_library(MD_LIBRARY NAMES libmd.a md REQUIRED)

# Makes, runs and judges cases in the calling process.
add_library(opconform_harness_core STATIC
  cases/case_json.cpp cases/data.cpp cases/describe.cpp cases/dtype.cpp cases/golden.cpp cases/json_field.cpp
  cases/reproducer.cpp cases/script.cpp cases/shrink.cpp cases/view.cpp
  generate/combinations.cpp generate/contract.cpp generate/decoder.cpp generate/grow_call.cpp
  generate/inflict_faults.cpp generate/layout_cases.cpp generate/layouts.cpp generate/protocol.cpp generate/random.cpp
  generate/sizes.cpp generate/suite.cpp generate/sweeps.cpp generate/tiles.cpp
  judge/attribution.cpp judge/element_error.cpp judge/execute.cpp judge/independence.cpp judge/normality.cpp
  judge/scorecard.cpp judge/script_run.cpp judge/settled.cpp judge/significance.cpp judge/standards.cpp
  judge/status.cpp judge/step.cpp judge/values.cpp
  target/device.cpp target/guarded_tensor.cpp target/handles.cpp target/library.cpp)
# Lets GCC fill a range of bit patterns in vector lanes.
set_source_files_properties(cases/data.cpp PROPERTIES COMPILE_OPTIONS -ftree-vectorize)
file(GLOB operator_sources CONFIGURE_DEPENDS operators/*.cpp)
target_sources(opconform_harness_core PRIVATE ${operator_sources})
target_link_libraries(opconform_harness_core
  PUBLIC opconform_abi_headers opconform_oracle opconform_reports fmt::fmt nlohmann_json::nlohmann_json rapidcheck
  PRIVATE ${CMAKE_DL_LIBS})
file(GLOB golden_files CONFIGURE_DEPENDS ../golden/*.txt ../golden/regressions/*.json)
opconform_embed(opconform_harness_core golden_files.h opconform::harness::golden ${golden_files})
opconform_embed(opconform_harness_core reproducer_template.h opconform::harness::reproducer cases/reproducer.mustache)

# Spreads cases over worker processes, and turns their violations into findings.
add_library(opconform_harness_run STATIC
  run/call_clock.cpp run/inquiry.cpp run/post.cpp run/runner.cpp run/subject.cpp run/suspects.cpp run/targets.cpp run/triage.cpp
  run/wire.cpp run/worker.cpp)
target_link_libraries(opconform_harness_run PUBLIC opconform_harness_core PRIVATE ${MD_LIBRARY} Threads::Threads)
opconform_embed(opconform_harness_run npu_accuracy.h opconform::harness::npu_accuracy ../ops/npu/accuracy.json)

add_subdirectory(import)

add_executable(opconform
  campaign/campaign.cpp campaign/folder.cpp campaign/ledger.cpp campaign/shifts.cpp
  cli/fuzz_command.cpp cli/judging.cpp cli/list_command.cpp cli/main.cpp cli/report_command.cpp cli/run_command.cpp)
target_link_libraries(opconform PRIVATE opconform_harness_run opconform_harness_import CLI11::CLI11)
target_compile_definitions(opconform PRIVATE OPCONFORM_VERSION="${PROJECT_VERSION}")
# CLI11 takes three times as long to compile with optimisation, and parses one command line.
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(OPCONFORM_BUILD_TESTS)
  add_subdirectory(tests)
endif()
