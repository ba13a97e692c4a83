cmake_minimum_required(VERSION 3.25)
project(Retrace VERSION 1.0.0 DESCRIPTION "Trace regression suite for graphics drivers" LANGUAGES C CXX)

option(RETRACE_OWN_TESTS "Build retrace's own unit and end-to-end tests" OFF)
option(RETRACE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Layers.cmake)

if(PROJECT_IS_TOP_LEVEL)
  enable_testing()
endif()
add_custom_target(retrace_generated)  # All generated sources, for tools that read them without a build.
add_subdirectory(runner)
add_subdirectory(tests)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(fixtures/scenes)
  add_subdirectory(benchmarks)
endif()
