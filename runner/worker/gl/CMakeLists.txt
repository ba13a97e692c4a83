retrace_layer(gl HOT USES window)
target_link_libraries(retrace_gl PUBLIC Library::epoxy)
retrace_list_own_calls(gl . ../player ../probe ../tasks)
