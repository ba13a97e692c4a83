# retrace_embed(target function file...)
# Adds to the target a source file that defines `std::string_view retrace::<function>()`: the bytes of the files, one
# after the other. The caller declares the function in a header. This file is also the script that writes the source.
function(retrace_embed target function)
  set(files ${ARGN})
  list(TRANSFORM files PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded/${function}.cpp")
  add_custom_command(OUTPUT "${source}"
    COMMAND "${CMAKE_COMMAND}" "-DFUNCTION=${function}" "-DFILES=${files}" "-DSOURCE=${source}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    COMMENT "Embedding ${function}" VERBATIM)
  add_custom_target(retrace_embed_${function} DEPENDS "${source}")
  add_dependencies(retrace_generated retrace_embed_${function})
  add_dependencies(${target} retrace_embed_${function})
  target_sources(${target} PRIVATE "${source}")
endfunction()

if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  set(literal "")
  foreach(file IN LISTS FILES)
    file(READ "${file}" digits HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escapes "${digits}")
    string(APPEND literal "\n      \"${escapes}\"")
  endforeach()
  file(WRITE "${SOURCE}" "#include <string_view>

namespace retrace {
std::string_view ${FUNCTION}() {
  static constexpr char kBytes[] =${literal};
  return {kBytes, sizeof kBytes - 1};
}
}  // namespace retrace
")
endif()
