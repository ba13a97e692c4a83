retrace_layer(tasks USES probe machine LINKS Library::vulkan ${CMAKE_DL_LIBS})

add_executable(retrace-worker main.cpp)
retrace_compile_options(retrace-worker)
target_link_libraries(retrace-worker PRIVATE retrace_tasks)
