# Gives one of our targets the language level and the warnings, without passing any flag on to its users.
function(retrace_compile_options target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${RETRACE_WERROR}>:-Werror>)
  # At -O3, GCC 12 sees overlapping copies in every `"text" + std::string` (its bug 105651).
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Wno-restrict>)
  endif()
endfunction()

# retrace_layer(name [HOT] [USES layer...] [LINKS library...])
# Makes the current folder of runner/ the static library retrace_<name>, without its main.cpp.
# A HOT layer runs for every call or pixel, and is optimised even where the build type is left empty.
function(retrace_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "HOT" "" "USES;LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(retrace_${name} STATIC ${sources} CMakeLists.txt)
  set_target_properties(retrace_${name} PROPERTIES LINKER_LANGUAGE CXX)
  retrace_compile_options(retrace_${name})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH side)
  target_include_directories(retrace_${name} PUBLIC "${side}")
  list(TRANSFORM layer_USES PREPEND retrace_)
  target_link_libraries(retrace_${name} PUBLIC ${layer_USES} PRIVATE ${layer_LINKS})
  if(layer_HOT)
    target_compile_options(retrace_${name} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
  endif()
endfunction()
