# A project that runs its own cases with retrace. See docs/install.md.
cmake_minimum_required(VERSION 3.25)
project(Example LANGUAGES NONE)

set(RETRACE_GIT_URL "" CACHE STRING "Build retrace from this repository, in place of using an installed one")
set(RETRACE_GIT_TAG main CACHE STRING "Its branch, tag or commit")

if(RETRACE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Retrace GIT_REPOSITORY "${RETRACE_GIT_URL}" GIT_TAG "${RETRACE_GIT_TAG}")
  FetchContent_MakeAvailable(Retrace)
else()
  find_package(Retrace 1.0 REQUIRED)
endif()

enable_testing()
retrace_discover_cases(MANIFEST cases.yaml)
