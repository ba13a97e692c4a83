# Built on request only, by scripts/benchmark.
add_executable(decode_benchmark EXCLUDE_FROM_ALL decode_benchmark.cpp)
retrace_compile_options(decode_benchmark)
retrace_link_for_quick_start(decode_benchmark trace base)

add_custom_target(benchmarks)
add_dependencies(benchmarks retrace retrace-worker decode_benchmark)

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(image_benchmark EXCLUDE_FROM_ALL image_benchmark.cpp)
  retrace_compile_options(image_benchmark)
  target_compile_options(image_benchmark PRIVATE -O2)
  target_link_libraries(image_benchmark PRIVATE retrace_image retrace_opencv benchmark::benchmark_main)
  add_dependencies(benchmarks image_benchmark)
endif()
