# The .deb, which tools/package makes. It takes the same build as `cmake --install`.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME mitigation-exporter)  # Debian allows no underscore
set(CPACK_PACKAGE_CONTACT "The mitigation_exporter project <nobody@mitigation-exporter.invalid>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Prometheus exporter for the cost of CPU vulnerability mitigations")
set(CPACK_PACKAGE_DESCRIPTION_FILE "${CMAKE_CURRENT_SOURCE_DIR}/description")
set(CPACK_STRIP_FILES ON)
set(CPACK_SET_DESTDIR ON)  # or the unit would name the program in the staging folder
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/arrange.cmake")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "systemd | systemd-standalone-sysusers | systemd-sysusers")
if(PORTABLE_FOLDER)
  set(CPACK_IS_PORTABLE ON)
  string(PREPEND CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28), ")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS prometheus)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_SOURCE_DIR}/conffiles")
foreach(script postinst prerm postrm)
  configure_file(${script}.sh ${script} COPYONLY)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_BINARY_DIR}/${script}")
endforeach()

include(CPack)
