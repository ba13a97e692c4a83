# Loading the C++ runtime and a handful of small libraries takes longer than decoding a short trace.
option(RETRACE_QUICK_START "Link the C++ runtime and small libraries into bin/retrace" ${PROJECT_IS_TOP_LEVEL})

# retrace_link_for_quick_start(program layer...)
# Links the layers, users first, and leaves out each shared library that nothing calls. With RETRACE_QUICK_START, the
# static form of a small library goes first wherever the system has it.
function(retrace_link_for_quick_start program)
  list(TRANSFORM ARGN PREPEND retrace_)
  target_link_libraries(${program} PRIVATE ${ARGN})
  target_link_options(${program} PRIVATE LINKER:--as-needed)
  if(CMAKE_EXE_LINKER_FLAGS MATCHES "-fuse-ld=mold")
    target_link_options(${program} PRIVATE -fuse-ld=bfd)  # mold takes in unused objects, and with them their libraries.
  endif()
  if(NOT RETRACE_QUICK_START)
    return()
  endif()

  include(CheckLinkerFlag)
  check_linker_flag(CXX "-static-libstdc++;-static-libgcc" RETRACE_HAS_STATIC_RUNTIME)
  if(RETRACE_HAS_STATIC_RUNTIME)
    target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
  foreach(library IN ITEMS yaml-cpp snappy z brotlidec brotlicommon zstd deflate)
    find_library(RETRACE_STATIC_${library} lib${library}.a)
    mark_as_advanced(RETRACE_STATIC_${library})
    if(RETRACE_STATIC_${library})
      target_link_libraries(${program} PRIVATE "${RETRACE_STATIC_${library}}")
    endif()
  endforeach()
  # Shared libraries that use one of these keep their own copy.
  target_link_options(${program} PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)

  if(NOT TARGET retrace_static_fmt)
    add_library(retrace_static_fmt OBJECT "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/static_fmt.cpp")
    retrace_compile_options(retrace_static_fmt)
    target_compile_options(retrace_static_fmt PRIVATE -fno-inline)
    target_link_libraries(retrace_static_fmt PRIVATE fmt::fmt-header-only)
  endif()
  target_sources(${program} PRIVATE $<TARGET_OBJECTS:retrace_static_fmt>)
endfunction()
