# cpack reads this once for each kind of package. The library is in neither: it would need the -dev packages.

set(CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_BERTH_BINARY_DIR}" berth program /)
if(CPACK_GENERATOR STREQUAL "DEB")
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_BERTH_BINARY_DIR}" berth debian /)
endif()
