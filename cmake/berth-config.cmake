# Read by find_package(berth). The library is static, so its user links its private dependencies too.

include(CMakeFindDependencyMacro)
find_dependency(Boost 1.81 CONFIG)
find_dependency(fmt)
find_dependency(hwy)
find_dependency(tl-expected)
find_dependency(PkgConfig)

pkg_check_modules(re2 QUIET IMPORTED_TARGET re2)
if(NOT re2_FOUND)
  set(berth_FOUND FALSE)
  set(berth_NOT_FOUND_MESSAGE "berth needs RE2, which pkg-config does not find")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/berth-targets.cmake")
