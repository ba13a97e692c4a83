# What `cmake --install` puts below its prefix. The programs find each other by these relative places (see
# base/own_programs.hpp), so an installation can be moved.
include(CMakePackageConfigHelpers)

set(package_folder share/cmake/Retrace)
set_target_properties(retrace_tests PROPERTIES EXPORT_NAME tests)
set_target_properties(retrace retrace_tests retrace-worker PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS retrace retrace_tests EXPORT RetraceTargets RUNTIME DESTINATION bin)
install(TARGETS retrace-worker RUNTIME DESTINATION libexec/retrace)
install(EXPORT RetraceTargets NAMESPACE Retrace:: DESTINATION ${package_folder})

# Nothing is linked into the user's programs, so their pointer size does not matter.
write_basic_package_version_file(RetraceConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/RetraceConfig.cmake cmake/RetraceDiscoverCases.cmake cmake/RetraceAddTests.cmake
              cmake/RetraceSkipGuard.cmake "${PROJECT_BINARY_DIR}/RetraceConfigVersion.cmake" DESTINATION ${package_folder})

install(FILES docs/manifest.schema.json DESTINATION share/retrace)
install(FILES README.md DESTINATION share/doc/retrace)
install(FILES LICENSE DESTINATION share/doc/retrace RENAME copyright)
install(DIRECTORY docs examples DESTINATION share/doc/retrace PATTERN build EXCLUDE)

# Installs as `file` what retrace prints for the other arguments.
function(retrace_install_printed file)
  set(output "${PROJECT_BINARY_DIR}/${file}")
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${output}" COMMAND retrace ${ARGN} > "${output}" DEPENDS retrace VERBATIM)
  target_sources(retrace_manuals PRIVATE "${output}")
  cmake_path(GET file PARENT_PATH destination)
  install(FILES "${output}" DESTINATION "${destination}")
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_target(retrace_manuals ALL)
  retrace_install_printed(share/man/man1/retrace.1 manual)
  retrace_install_printed(share/bash-completion/completions/retrace completion bash)
  retrace_install_printed(share/zsh/site-functions/_retrace completion zsh)
  retrace_install_printed(share/fish/vendor_completions.d/retrace.fish completion fish)
endif()
