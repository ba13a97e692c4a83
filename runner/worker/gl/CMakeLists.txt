retrace_layer(gl HOT USES model)
target_link_libraries(retrace_gl PUBLIC Library::epoxy PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(retrace_gl PUBLIC EGL_NO_X11)

# Every GL and EGL function that the worker's own code names. The list is rewritten only when it changes.
file(GLOB callers CONFIGURE_DEPENDS *.?pp ../probe/*.?pp ../player/*.?pp)
set(lister "${PROJECT_SOURCE_DIR}/scripts/dispatch/own_calls.py")
add_custom_command(OUTPUT own_calls.stamp BYPRODUCTS own_calls.inc
  COMMAND "${RETRACE_PYTHON}" -B "${lister}" own_calls.inc ${callers}
  COMMAND "${CMAKE_COMMAND}" -E touch own_calls.stamp
  DEPENDS "${lister}" ${callers}
  VERBATIM)
add_custom_target(retrace_own_calls DEPENDS own_calls.stamp)
add_dependencies(retrace_generated retrace_own_calls)
add_dependencies(retrace_gl retrace_own_calls)
target_include_directories(retrace_gl PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
