# libfault_layer.so: a GL implementation that forwards to the system's and goes wrong on request. See faults.hpp.
find_file(RETRACE_GL_XML gl.xml PATHS /usr/share/khronos-api REQUIRED)
add_custom_command(OUTPUT gl_exports.cpp DEPENDS generate_exports.py "${RETRACE_GL_XML}" VERBATIM
  COMMAND "${RETRACE_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/generate_exports.py" "${RETRACE_GL_XML}" gl_exports.cpp)
add_custom_target(fault_layer_exports DEPENDS gl_exports.cpp)
add_dependencies(retrace_generated fault_layer_exports)

add_library(fault_layer_gl OBJECT draws.cpp faults.cpp half_written.cpp hooks.cpp renumber.cpp system_driver.cpp
                                  timing.cpp "${CMAKE_CURRENT_BINARY_DIR}/gl_exports.cpp")
add_dependencies(fault_layer_gl fault_layer_exports)
add_library(fault_layer MODULE egl_exports.cpp $<TARGET_OBJECTS:fault_layer_gl>)
add_library(fault_layer_without_egl MODULE $<TARGET_OBJECTS:fault_layer_gl>)  # As gl4es is.
foreach(target IN ITEMS fault_layer_gl fault_layer fault_layer_without_egl)
  retrace_compile_options(${target})
  target_compile_options(${target} PRIVATE -O0)  # Thousands of functions compile in seconds.
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
                                             CXX_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
endforeach()
# The generated file spells GL's types as gl.xml does, and so cannot share a unity file with GL's headers.
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/gl_exports.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
