find_package(Catch2 CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/(accuracy|fleet|fuzz|ports)/")
add_executable(unit_tests ${sources})
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(unit_tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(unit_tests PRIVATE exporter Catch2::Catch2 fmt::fmt)
target_compile_definitions(unit_tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                                              CATCH2_MAJOR_VERSION=${Catch2_VERSION_MAJOR})
target_compile_options(unit_tests PRIVATE -O0)  # they take far longer to optimise than to run
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_test(NAME unit_tests COMMAND unit_tests)

foreach(program syscall_mix slow_calls)
  add_executable(${program} accuracy/${program}.cpp)
  target_link_libraries(${program} PRIVATE os)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endforeach()

if(NOT SANITIZE)
  foreach(source fleet/replay_host.cpp accuracy/judge_thunks.cpp accuracy/fit_thunks.cpp)
    cmake_path(GET source STEM program)
    add_executable(${program} ${source})
    target_include_directories(${program} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  endforeach()
  target_link_libraries(replay_host PRIVATE exporter)
  target_link_libraries(judge_thunks PRIVATE probes)
  target_link_libraries(fit_thunks PRIVATE model)
endif()

add_subdirectory(fuzz)
