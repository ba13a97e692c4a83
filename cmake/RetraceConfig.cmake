# find_package(Retrace) gives retrace_discover_cases(), and the programs Retrace::retrace and Retrace::tests.
include("${CMAKE_CURRENT_LIST_DIR}/RetraceTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/RetraceDiscoverCases.cmake")
