# tests/fuzz/run builds these. Every other build only lists them, for the linter.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzz EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz PRIVATE ..)
target_link_libraries(fuzz PRIVATE exporter PkgConfig::pq)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
set_target_properties(fuzz PROPERTIES UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
