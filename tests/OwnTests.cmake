# retrace's tests of itself. In each folder of tests/:
#   *_test.cpp   unit tests of the layer of that name, linked into bin/<layer>_test (label "unit")
#   test_*.py    tests of the built programs, one CTest test a file (label "end-to-end")
include(GoogleTest)
find_package(rapidcheck REQUIRED)
set(RETRACE_CORPUS "${PROJECT_SOURCE_DIR}/../shared/corpus" CACHE PATH "Real traces; tests that need them skip without")

add_library(test_support STATIC support/corpus.cpp)
retrace_compile_options(test_support)
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(test_support PRIVATE RETRACE_CORPUS="${RETRACE_CORPUS}"
                                                RETRACE_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC retrace_base GTest::gmock rapidcheck)
add_custom_target(unit_tests)

file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
foreach(folder IN LISTS entries)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  endif()

  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(sources)
    add_executable(${folder}_test ${sources})
    retrace_compile_options(${folder}_test)
    target_compile_options(${folder}_test PRIVATE -O0)  # Halves the time that they take to compile.
    target_link_libraries(${folder}_test PRIVATE retrace_${folder} test_support GTest::gmock_main)
    add_dependencies(unit_tests ${folder}_test)
    gtest_discover_tests(${folder}_test TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                         PROPERTIES LABELS unit TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
  endif()

  file(GLOB scripts CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE ".*/test_([^/]*)\\.py$" "${folder}.\\1" name "${script}")
    add_test(NAME ${name} COMMAND "${RETRACE_PYTHON}" -B -m pytest -q -rs -p no:cacheprovider "${script}")
    set_tests_properties(${name} PROPERTIES LABELS end-to-end TIMEOUT 1200 SKIP_RETURN_CODE 77
      ENVIRONMENT "RETRACE_BUILD=${PROJECT_BINARY_DIR};RETRACE_CORPUS=${RETRACE_CORPUS}")
  endforeach()
endforeach()

target_link_libraries(manifest_test PRIVATE retrace_compat)  # Its tests load rows from files, as the commands do.

# It builds retrace again, so it is the longest test and starts first.
set_tests_properties(install.fetch_content PROPERTIES TIMEOUT 3600 COST 1000 PROCESSORS 2)
# Both write the build folder's install_manifest.txt.
set_tests_properties(install.install install.debian PROPERTIES RESOURCE_LOCK install_manifest)
target_link_libraries(manifest_test PRIVATE retrace_compat)
