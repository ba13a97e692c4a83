add_executable(trace_dump dump.cpp)
retrace_compile_options(trace_dump)
target_link_libraries(trace_dump PRIVATE retrace_trace)
