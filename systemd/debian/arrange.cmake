# Run by CPack: moves the installed files to where Debian wants them, and adds those that only a package has.
set(root "${CPACK_TEMPORARY_DIRECTORY}")
set(docs "${root}/usr/share/doc/${CPACK_PACKAGE_NAME}")
set(data "/usr/share/${CPACK_PACKAGE_NAME}")
file(RENAME "${root}/usr/share/doc/mitigation_exporter" "${docs}")

# It may come to hold a password.
file(MAKE_DIRECTORY "${root}/etc/default")
file(RENAME "${docs}/mitigation_exporter.default" "${root}/etc/default/mitigation_exporter")
file(CHMOD "${root}/etc/default/mitigation_exporter" PERMISSIONS OWNER_READ OWNER_WRITE)

# Other programs read the dashboards and rules, and a host may be set to install nothing in /usr/share/doc.
file(MAKE_DIRECTORY "${root}${data}")
foreach(folder ansible dashboards kubernetes)
  file(RENAME "${docs}/${folder}" "${root}${data}/${folder}")
  file(CREATE_LINK "../../${CPACK_PACKAGE_NAME}/${folder}" "${docs}/${folder}" SYMBOLIC)
endforeach()
set(provider "${root}${data}/dashboards/provisioning/dashboards.yml")
file(READ "${provider}" text)
string(REPLACE /usr/local/share/doc/mitigation_exporter "${data}" text "${text}")
file(WRITE "${provider}" "${text}")

file(REMOVE "${docs}/LICENSE")
file(CREATE_LINK ../../common-licenses/Apache-2.0 "${docs}/LICENSE" SYMBOLIC)
configure_file("${CMAKE_CURRENT_LIST_DIR}/copyright" "${docs}/copyright" COPYONLY NO_SOURCE_PERMISSIONS)
file(READ "${CMAKE_CURRENT_LIST_DIR}/lintian-overrides" overrides)
if(CPACK_IS_PORTABLE)
  string(APPEND overrides "# The portable program holds its libraries, and sbom.cdx.json lists them.\n"
                          "mitigation-exporter: embedded-library *\n")
else()
  # Code from these libraries' headers is inside the program, so their notices go with it. Boost's licence asks for none.
  file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/header_libraries" libraries)
  foreach(library ${libraries})
    configure_file("/usr/share/doc/${library}/copyright" "${docs}/notices/${library}" COPYONLY)
  endforeach()
endif()
file(WRITE "${root}/usr/share/lintian/overrides/${CPACK_PACKAGE_NAME}" "${overrides}")

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file("${CMAKE_CURRENT_LIST_DIR}/changelog.in" "${docs}/changelog" @ONLY NO_SOURCE_PERMISSIONS)
execute_process(COMMAND gzip -9n "${docs}/changelog" "${root}/usr/share/man/man1/mitigation_exporter.1"
                COMMAND_ERROR_IS_FATAL ANY)
