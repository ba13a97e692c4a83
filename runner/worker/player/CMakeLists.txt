retrace_layer(player USES plan probe protocol LINKS Library::vulkan)

add_executable(retrace-worker main.cpp)
retrace_compile_options(retrace-worker)
target_link_libraries(retrace-worker PRIVATE retrace_player)
