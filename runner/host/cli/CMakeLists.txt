retrace_layer(cli USES report debugger LINKS CLI11::CLI11
              LIGHT command.cpp command_tree.cpp driver_options.cpp parser.cpp replay_command.cpp shared_options.cpp)
set_source_files_properties(commands.cpp launcher/main.cpp PROPERTIES
                            COMPILE_DEFINITIONS RETRACE_VERSION="${PROJECT_VERSION}")

add_executable(retrace-full main.cpp)
retrace_compile_options(retrace-full)
target_link_libraries(retrace-full PRIVATE retrace_cli)

add_executable(retrace launcher/main.cpp)
add_executable(Retrace::retrace ALIAS retrace)
retrace_compile_options(retrace)
retrace_link_for_quick_start(retrace cli debugger report suite driver protocol model trace image store manifest base)
add_dependencies(retrace retrace-full retrace-worker)
