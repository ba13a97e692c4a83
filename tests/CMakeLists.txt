set(own_manifest "${PROJECT_SOURCE_DIR}/fixtures/cases.yaml")

# The default manifest is found from the program, so neither an installed one nor a subproject's has a default.
set(manifest_from_program "")
if(PROJECT_IS_TOP_LEVEL)
  file(REAL_PATH "${PROJECT_BINARY_DIR}" real_build)
  file(REAL_PATH "${own_manifest}" real_manifest)
  file(RELATIVE_PATH manifest_from_program "${real_build}/bin" "${real_manifest}")
endif()

add_executable(retrace_tests retrace_tests.cpp)
add_executable(Retrace::tests ALIAS retrace_tests)
retrace_compile_options(retrace_tests)
target_compile_options(retrace_tests PRIVATE "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")  # For GoogleTest's messages.
target_compile_definitions(retrace_tests PRIVATE RETRACE_OWN_MANIFEST="${manifest_from_program}"
                                                 RETRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(retrace_tests PRIVATE retrace_cli GTest::gtest)
add_dependencies(retrace_tests retrace)  # Results name it in their commands, and it brings the worker.

include("${PROJECT_SOURCE_DIR}/cmake/RetraceDiscoverCases.cmake")
if(PROJECT_IS_TOP_LEVEL)
  retrace_discover_cases(MANIFEST "${own_manifest}")
endif()

if(RETRACE_OWN_TESTS)
  include(OwnTests.cmake)
endif()
