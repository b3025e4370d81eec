# Without BERTH_FUZZ the entry is only compiled, which keeps it from going stale.
add_library(berth_fuzz_targets STATIC targets.cpp template_target.cpp)
target_include_directories(berth_fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(berth_fuzz_targets PUBLIC berth::formats berth::templates)

if(NOT BERTH_FUZZ)
  add_library(berth_fuzz_entry OBJECT entry.cpp)
  target_link_libraries(berth_fuzz_entry PRIVATE berth_fuzz_targets)
  target_compile_definitions(berth_fuzz_entry PRIVATE BERTH_FUZZ_TARGET=hcl)
  return()
endif()

foreach(target hcl go_template quantity duration version)
  add_executable(fuzz_${target} entry.cpp)
  target_link_libraries(fuzz_${target} PRIVATE berth_fuzz_targets -fsanitize=fuzzer)
  target_compile_definitions(fuzz_${target} PRIVATE BERTH_FUZZ_TARGET=${target})
endforeach()
