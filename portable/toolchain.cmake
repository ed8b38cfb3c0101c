# Builds against glibc 2.28 and the static libraries that libraries.sh has put in $PORTABLE_FOLDER, and no others.
set(PORTABLE_FOLDER "$ENV{PORTABLE_FOLDER}" CACHE PATH "What portable/libraries.sh has filled")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PORTABLE_FOLDER)
set(portable_root "${PORTABLE_FOLDER}/root")

set(CMAKE_C_COMPILER "${PORTABLE_FOLDER}/toolchain/bin/x86_64-conda-linux-gnu-gcc")
set(CMAKE_CXX_COMPILER "${PORTABLE_FOLDER}/toolchain/bin/x86_64-conda-linux-gnu-g++")
set(CMAKE_LIBRARY_ARCHITECTURE x86_64-linux-gnu)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_SKIP_RPATH ON)

set(CMAKE_FIND_ROOT_PATH "${portable_root}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${portable_root}")
set(ENV{PKG_CONFIG_LIBDIR} "${portable_root}/usr/lib/pkgconfig:${portable_root}/usr/lib/x86_64-linux-gnu/pkgconfig")

foreach(language C CXX)
  set(CMAKE_${language}_STANDARD_INCLUDE_DIRECTORIES "${portable_root}/usr/include")
  # Before glibc 2.34 these were apart from libc, and the prebuilt libraries do not ask for them.
  set(CMAKE_${language}_STANDARD_LIBRARIES "-lpthread -ldl -lrt -lm")
endforeach()
