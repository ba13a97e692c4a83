set(own_manifest "${PROJECT_SOURCE_DIR}/fixtures/cases.yaml")

add_executable(retrace_tests retrace_tests.cpp)
add_executable(Retrace::tests ALIAS retrace_tests)
retrace_compile_options(retrace_tests)
target_compile_definitions(retrace_tests PRIVATE RETRACE_DEFAULT_MANIFEST="${own_manifest}"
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
