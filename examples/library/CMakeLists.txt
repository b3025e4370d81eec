cmake_minimum_required(VERSION 3.24)
project(place_web LANGUAGES CXX)

set(BERTH_GIT_URL "" CACHE STRING "Build Berth from this repository, in place of finding it installed")
set(BERTH_GIT_TAG main CACHE STRING "The commit, tag or branch to build")

if(BERTH_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(berth GIT_REPOSITORY ${BERTH_GIT_URL} GIT_TAG ${BERTH_GIT_TAG})
  FetchContent_MakeAvailable(berth)
else()
  find_package(berth 0.1 REQUIRED)
endif()

add_executable(place_web main.cpp)
target_link_libraries(place_web PRIVATE berth::placement)
