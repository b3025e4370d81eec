# Installs berth::placement, as the component `library`.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/berth)
set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/berth)

foreach(layer model placement)
  set_target_properties(berth_${layer} PROPERTIES EXPORT_NAME ${layer})
  install(TARGETS berth_${layer} EXPORT berth-targets COMPONENT library INCLUDES DESTINATION ${header_dir})
  install(DIRECTORY src/${layer} DESTINATION ${header_dir} COMPONENT library FILES_MATCHING PATTERN *.h)
endforeach()
install(EXPORT berth-targets NAMESPACE berth:: DESTINATION ${config_dir} COMPONENT library)

# Every later release keeps the interface, and so satisfies a request for an earlier one.
write_basic_package_version_file(berth-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/berth-config.cmake ${PROJECT_BINARY_DIR}/berth-config-version.cmake
        DESTINATION ${config_dir} COMPONENT library)
