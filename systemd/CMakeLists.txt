install(FILES mitigation_exporter.sysusers DESTINATION lib/sysusers.d RENAME mitigation_exporter.conf)
install(PROGRAMS generator.sh DESTINATION lib/systemd/system-generators RENAME mitigation_exporter-generator)
install(FILES mitigation_exporter.default TYPE DOC)
install(FILES completion.sh DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions"
        RENAME mitigation_exporter)

configure_file(install_generated.cmake.in install_generated.cmake @ONLY)
install(CODE "set(program \"$<TARGET_FILE:mitigation_exporter>\")")
install(SCRIPT "${CMAKE_CURRENT_BINARY_DIR}/install_generated.cmake")

add_subdirectory(debian)
