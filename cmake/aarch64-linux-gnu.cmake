# A toolchain file for the worker on 64-bit ARM, with Debian's g++-aarch64-linux-gnu. The libraries come from the root
# that the variable RETRACE_SYSROOT names, such as one of scripts/arm64-root, or else from this system's :arm64 packages.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

# CMake reads this file again at each configure, when the variable may be gone.
set(RETRACE_SYSROOT "$ENV{RETRACE_SYSROOT}" CACHE PATH "The root with the libraries for aarch64")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES RETRACE_SYSROOT)
if(RETRACE_SYSROOT)
  set(CMAKE_SYSROOT "${RETRACE_SYSROOT}")
  set(ENV{PKG_CONFIG_SYSROOT_DIR} "${RETRACE_SYSROOT}")
  set(CMAKE_DISABLE_FIND_PACKAGE_Snappy ON)  # Debian's package names a path outside the root; pkg-config knows better.
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
  foreach(kind IN ITEMS LIBRARY INCLUDE PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
  endforeach()
endif()
set(ENV{PKG_CONFIG_LIBDIR} "${RETRACE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${RETRACE_SYSROOT}/usr/share/pkgconfig")
