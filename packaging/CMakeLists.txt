# Installs the component `program`, and has cpack make a .deb and a tarball of it.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(share ${CMAKE_INSTALL_DATADIR})
set(doc ${CMAKE_INSTALL_DOCDIR})

install(TARGETS berth)
install(DIRECTORY systemd/ DESTINATION lib/systemd/system)
install(DIRECTORY default DESTINATION ${share}/berth)
install(FILES prometheus/alerts.yaml DESTINATION ${share}/berth/prometheus)
install(FILES ../README.md ../LICENSE DESTINATION ${doc})
install(DIRECTORY ../docs ../examples DESTINATION ${doc})
include(Licences.cmake)

# Made while installing, so that an ordinary build does not have to run the binary.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
install(CODE "set(berth ${CMAKE_CROSSCOMPILING_EMULATOR} \"$<TARGET_FILE:berth>\")\nset(generated \"${generated}\")")
install(SCRIPT Generate.cmake)
install(FILES ${generated}/berth.bash DESTINATION ${share}/bash-completion/completions RENAME berth)
install(FILES ${generated}/berth.fish DESTINATION ${share}/fish/vendor_completions.d)
install(FILES ${generated}/berth.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/deployment.schema.json DESTINATION ${share}/berth)

# Debian's zsh looks in one directory under /usr and in another under /usr/local.
install(FILES ${generated}/berth.zsh DESTINATION ${share}/zsh/site-functions RENAME _berth)
set(deb_only COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES ${generated}/berth.zsh DESTINATION ${share}/zsh/vendor-completions RENAME _berth ${deb_only})
install(FILES ../LICENSE DESTINATION ${doc} RENAME copyright ${deb_only})
install(FILES default/berth-server DESTINATION /etc/default ${deb_only})
install(FILES default/berth-agent DESTINATION /etc/default PERMISSIONS OWNER_READ OWNER_WRITE ${deb_only})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME berth-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Berth maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Berth decides which machine runs each pod, runs it there, and keeps it running
when machines fail. This package has the server, the agent and the client.")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/Components.cmake)
set(CPACK_BERTH_BINARY_DIR ${PROJECT_BINARY_DIR})
set(CPACK_MONOLITHIC_INSTALL ON)
# Otherwise the directories of a package would follow the umask of whoever made it.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libnftables1, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "podman | docker.io, git")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
