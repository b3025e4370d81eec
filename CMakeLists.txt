cmake_minimum_required(VERSION 3.24)
project(berth VERSION 0.1.0 DESCRIPTION "A cluster scheduler that ranks every node" LANGUAGES CXX)

option(BERTH_SANITIZE "Build with ASan, UBSan and library assertions" OFF)
option(BERTH_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(BERTH_TESTS "Offer the test and benchmark targets (needs GoogleTest and Google Benchmark)" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Dependencies.cmake)
include(cmake/Layer.cmake)
add_subdirectory(src)

if(BERTH_TESTS OR BERTH_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(BERTH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
