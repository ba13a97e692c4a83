# Built on request only, by scripts/benchmark.
add_custom_target(benchmarks)
add_dependencies(benchmarks retrace retrace_tests)

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(image_benchmark EXCLUDE_FROM_ALL image_benchmark.cpp)
  retrace_compile_options(image_benchmark)
  target_compile_options(image_benchmark PRIVATE -O2)
  target_link_libraries(image_benchmark PRIVATE retrace_image Library::opencv benchmark::benchmark_main)
  add_dependencies(benchmarks image_benchmark)
endif()
