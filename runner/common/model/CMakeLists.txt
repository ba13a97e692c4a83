retrace_layer(model HOT USES trace protocol)

find_file(RETRACE_GL_XML gl.xml PATHS /usr/share/khronos-api /usr/local/share/khronos-api REQUIRED
          NO_CMAKE_FIND_ROOT_PATH)
set(generator "${PROJECT_SOURCE_DIR}/scripts/dispatch")
add_custom_command(OUTPUT function_table.cpp
  COMMAND "${RETRACE_PYTHON}" -B "${generator}/generate.py" "${RETRACE_GL_XML}" function_table.cpp
  DEPENDS "${generator}/generate.py" "${generator}/registry.py" "${generator}/special_cases.toml" "${RETRACE_GL_XML}"
  VERBATIM)
add_custom_target(retrace_function_table DEPENDS function_table.cpp)
add_dependencies(retrace_generated retrace_function_table)
add_dependencies(retrace_model retrace_function_table)
target_sources(retrace_model PRIVATE function_table.cpp)
set_source_files_properties(function_table.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
