# The half of retrace_discover_cases() that runs when ctest starts.
cmake_policy(VERSION 3.25)

# retrace_tests' script calls this first, with a key for each test name. It sets `suffix` and `output` for the tests
# that follow, so that two calls whose names would collide share neither a test nor a folder.
function(_retrace_claim_names)
  foreach(key IN LISTS ARGN)
    get_property(taken GLOBAL PROPERTY "RETRACE_NAME_${key}${suffix}")
    if(taken)
      string(APPEND suffix ".${call}")
      break()
    endif()
  endforeach()
  foreach(key IN LISTS ARGN)
    set_property(GLOBAL PROPERTY "RETRACE_NAME_${key}${suffix}" TRUE)
  endforeach()
  set(suffix "${suffix}" PARENT_SCOPE)
  if(output STREQUAL "")
    set(output "${build_folder}/retrace-results${suffix}" PARENT_SCOPE)
  endif()
endfunction()

# Gives CTest `count` devices with one slot each. They join the resources of the project and of earlier calls.
function(_retrace_add_devices type count)
  set(spec [[{"version": {"major": 1, "minor": 0}, "local": [{}]}]])
  if(CTEST_RESOURCE_SPEC_FILE)
    file(READ "${CTEST_RESOURCE_SPEC_FILE}" spec)
  endif()
  string(JSON spec SET "${spec}" local 0 ${type} "[]")
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON spec SET "${spec}" local 0 ${type} ${index} "{\"id\": \"${index}\"}")
  endforeach()
  # It is replaced whole, since another ctest may be reading it.
  set(file "${script}-${type}.json")
  string(RANDOM part)
  file(WRITE "${file}.${part}" "${spec}")
  file(RENAME "${file}.${part}" "${file}")
  set(CTEST_RESOURCE_SPEC_FILE "${file}" PARENT_SCOPE)
endfunction()

function(_retrace_first_argument variable first)
  set(${variable} "${first}" PARENT_SCOPE)
endfunction()

# `options`, like the generated file, holds arguments of retrace_tests as CMake code.
function(_retrace_add_tests call is_multi_config script options suffix output build_folder)
  set(configuration "")
  if(is_multi_config)
    string(TOLOWER "${CTEST_CONFIGURATION_TYPE}" configuration)
  endif()
  if(NOT EXISTS "${script}-${configuration}.txt")
    message(FATAL_ERROR "retrace's tests cannot be listed: name a configuration of this build with ctest -C")
  endif()
  file(READ "${script}-${configuration}.txt" command)
  cmake_language(EVAL CODE "_retrace_first_argument(program ${command})")
  if(NOT EXISTS "${program}")
    message(FATAL_ERROR "retrace's tests cannot be listed: ${program} has not been built")
  endif()

  cmake_language(EVAL CODE "execute_process(COMMAND ${command} ${options} --ctest-script
                                                    --ctest-excerpts \"\${script}.excerpts\"
                                            RESULT_VARIABLE status OUTPUT_VARIABLE tests ERROR_VARIABLE cause)")
  if(NOT status EQUAL 0)
    # An error here stops ctest whatever it selects, which a failing stand-in test would not.
    message(FATAL_ERROR "retrace's tests cannot be listed (${status}):\n ${cause}")
  endif()
  cmake_language(EVAL CODE "${tests}")
  if(CTEST_RESOURCE_SPEC_FILE)
    set(CTEST_RESOURCE_SPEC_FILE "${CTEST_RESOURCE_SPEC_FILE}" PARENT_SCOPE)
  endif()
endfunction()
