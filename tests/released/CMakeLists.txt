# Builds each release's library.cpp as its user would, against an installed Berth. scripts/check-package runs this.
cmake_minimum_required(VERSION 3.24)
project(released_programs LANGUAGES CXX)

file(GLOB programs RELATIVE ${PROJECT_SOURCE_DIR} */library.cpp)
foreach(program IN LISTS programs)
  cmake_path(GET program PARENT_PATH release)
  find_package(berth ${release} REQUIRED)
  add_executable(library-${release} ${program})
  target_link_libraries(library-${release} PRIVATE berth::placement)
endforeach()
