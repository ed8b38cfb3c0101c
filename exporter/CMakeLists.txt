add_layer(exporter
  USES collectors probes http formats evidence render
  LINKS CLI11::CLI11 civetweb::civetweb-cpp fmt::fmt nlohmann_json::nlohmann_json prometheus-cpp::core spdlog::spdlog
        SQLiteCpp yaml-cpp OpenSSL::SSL PkgConfig::event ${event_openssl_library}
        PkgConfig::crypt)
include(../cmake/commit.cmake)
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS
  EXPORTER_VERSION="${PROJECT_VERSION}" EXPORTER_COMMIT="${commit}")

add_executable(mitigation_exporter main.cpp)
target_link_libraries(mitigation_exporter PRIVATE exporter)
set_target_properties(mitigation_exporter PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
install(TARGETS mitigation_exporter)
