# <name>_fuzzer.cpp is a libFuzzer target. scripts/fuzz builds and runs them, with the sanitizers on for every layer.
option(RETRACE_FUZZ "Build the fuzz targets (needs clang)" OFF)

set(trace_fuzzer_links retrace_trace Library::snappy)
set(plan_fuzzer_links retrace_plan)
set(reply_fuzzer_links retrace_protocol)
set(manifest_fuzzer_links retrace_compat)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  if(RETRACE_FUZZ)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})  # Known to the linters, and not built.
  endif()
  retrace_compile_options(${name})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE ${${name}_links})
endforeach()
