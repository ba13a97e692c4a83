# Gives a layer own_calls.inc, which lists every GL and EGL function that the sources of these folders name.
# The list is rewritten only when it changes.
function(retrace_list_own_calls layer)
  list(TRANSFORM ARGN APPEND "/*.?pp" OUTPUT_VARIABLE patterns)
  file(GLOB callers CONFIGURE_DEPENDS ${patterns})
  set(lister "${PROJECT_SOURCE_DIR}/scripts/dispatch/own_calls.py")
  add_custom_command(OUTPUT own_calls.stamp BYPRODUCTS own_calls.inc
    COMMAND "${RETRACE_PYTHON}" -B "${lister}" own_calls.inc ${callers}
    COMMAND "${CMAKE_COMMAND}" -E touch own_calls.stamp
    DEPENDS "${lister}" ${callers}
    VERBATIM)
  add_custom_target(retrace_${layer}_own_calls DEPENDS own_calls.stamp)
  add_dependencies(retrace_generated retrace_${layer}_own_calls)
  add_dependencies(retrace_${layer} retrace_${layer}_own_calls)
  target_include_directories(retrace_${layer} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
