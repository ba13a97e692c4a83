# libfault_layer.so: a GL implementation that forwards to the system's and goes wrong on request. See faults.hpp.
find_file(RETRACE_GL_XML gl.xml PATHS /usr/share/khronos-api REQUIRED)
add_custom_command(OUTPUT gl_exports.cpp DEPENDS generate_exports.py "${RETRACE_GL_XML}" VERBATIM
  COMMAND "${RETRACE_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/generate_exports.py" "${RETRACE_GL_XML}" gl_exports.cpp)
add_custom_target(fault_layer_exports DEPENDS gl_exports.cpp)
add_dependencies(retrace_generated fault_layer_exports)

add_library(fault_layer MODULE draws.cpp egl_exports.cpp faults.cpp hooks.cpp renumber.cpp system_driver.cpp
                               "${CMAKE_CURRENT_BINARY_DIR}/gl_exports.cpp")
add_dependencies(fault_layer fault_layer_exports)
retrace_compile_options(fault_layer)
target_compile_options(fault_layer PRIVATE -O0)  # Thousands of functions compile in seconds.
target_include_directories(fault_layer PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fault_layer PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(fault_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
                                             CXX_VISIBILITY_PRESET hidden)
# The generated file spells GL's types as gl.xml does, and so cannot share a unity file with GL's headers.
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/gl_exports.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
