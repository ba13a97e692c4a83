retrace_layer(cli USES trim report debugger compat LINKS CLI11::CLI11)
set_source_files_properties(commands.cpp PROPERTIES COMPILE_DEFINITIONS RETRACE_VERSION="${PROJECT_VERSION}")

add_executable(retrace main.cpp)
add_executable(Retrace::retrace ALIAS retrace)
retrace_compile_options(retrace)
target_link_libraries(retrace PRIVATE retrace_cli)
add_dependencies(retrace retrace-worker)
