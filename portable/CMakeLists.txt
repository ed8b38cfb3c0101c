# What only the portable program needs. It is compiled in every build, so that the compiler and the linters see it.
add_library(portable OBJECT host_paths.cpp old_glibc.cpp)

if(PORTABLE_FOLDER)
  target_sources(mitigation_exporter PRIVATE $<TARGET_OBJECTS:portable>)
  target_link_options(mitigation_exporter PRIVATE -pie -static-libstdc++ -static-libgcc LINKER:--gc-sections
    LINKER:--wrap=X509_get_default_cert_file,--wrap=X509_get_default_cert_area)
  cmake_minimum_required(VERSION 3.24)  # for LINK_GROUP
  # A static library does not say what it needs, so these come last and are searched until nothing is missing.
  target_link_directories(mitigation_exporter PRIVATE
    "${portable_root}/usr/lib" "${portable_root}/usr/lib/x86_64-linux-gnu")
  target_link_libraries(base INTERFACE "$<LINK_GROUP:RESCAN,-lpq,-lpgcommon_shlib,-lpgport_shlib,-lssl,-lcrypto,-lz>")

  install(FILES "${PROJECT_BINARY_DIR}/sbom.cdx.json" TYPE DOC OPTIONAL)  # tools/package writes it
  install(DIRECTORY "${portable_root}/notices" TYPE DOC)
  install(FILES /usr/share/common-licenses/LGPL-2.1 DESTINATION "${CMAKE_INSTALL_DOCDIR}/notices")
endif()
