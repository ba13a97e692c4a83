retrace_layer(window USES model LINKS Library::epoxy ${CMAKE_DL_LIBS})
target_compile_definitions(retrace_window PRIVATE EGL_NO_X11)
retrace_list_own_calls(window .)
