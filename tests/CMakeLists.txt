find_package(GTest REQUIRED)
include(GoogleTest)

add_library(berth_fault_testing STATIC faults/dry_runs.cpp faults/generator.cpp faults/invariants.cpp faults/trial.cpp)
target_include_directories(berth_fault_testing PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(berth_fault_testing PUBLIC berth::sim berth::formats)
target_compile_definitions(berth_fault_testing PUBLIC BERTH_SCENARIO_DIR="${CMAKE_CURRENT_SOURCE_DIR}/scenarios")

add_executable(berth_faults faults/main.cpp)
target_link_libraries(berth_faults PRIVATE berth_fault_testing)

file(GLOB sources CONFIGURE_DEPENDS main.cpp agent/*.cpp control/*.cpp formats/*.cpp model/*.cpp net/*.cpp
     placement/*.cpp server/*.cpp store/*.cpp faults/*_test.cpp lifecycle/*.cpp calendar/*.cpp templates/*.cpp)
add_executable(berth_tests ${sources})
set_target_properties(berth_tests PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
target_link_libraries(berth_tests PRIVATE berth_fault_testing berth_fuzz_targets berth::agent berth::server
                                          GTest::gmock hwy::hwy spdlog::spdlog SQLiteCpp)
# The tests also write archives, for which libarchive needs libxml2.
target_link_libraries(berth_tests PRIVATE PkgConfig::absl_time ${ARCHIVE_LIBRARIES} xml2)
gtest_discover_tests(berth_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)

add_library(calendar_offset MODULE e2e/calendar_offset.cpp)
set_target_properties(calendar_offset PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# scripts/check-package builds these against the installed library. Here they give scripts/lint its compile commands.
file(GLOB programs CONFIGURE_DEPENDS released/*/library.cpp)
add_library(berth_released_programs OBJECT EXCLUDE_FROM_ALL ${programs})
set_target_properties(berth_released_programs PROPERTIES UNITY_BUILD OFF)
target_link_libraries(berth_released_programs PRIVATE berth::placement)
